// Looking, hearing and working across borders.
//
//   Big (512 m) lies north of both:   | West | Welcome | East |
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { alerted, bytes, command, uuid } from './support/estate.js';
import { parsed, postLlsd } from './support/http.js';
import { DIALOG, sendMessage } from './support/messages.js';
import { GROUND_M, NO_COPY, packObjects, packRegion, part, xyz } from './support/objects.js';
import { POSTGRES } from './support/postgres.js';
import { Roamer, vector } from './support/roamer.js';
import { World } from './support/server.js';
import { at, CONTROL, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const require = createRequire(import.meta.url);
const MESSAGES = require('@caspertech/node-metaverse/dist/lib/classes/MessageClasses.js');

const NONE = nmv.UUID.zero();
const BAN = 64;
const LOOK_AT = 14;
const MAY_MODIFY = 4;
const FETCH = 'FetchInventoryDescendents2';

const crate = part('Crate', { GroupPosition: xyz(5, 128, GROUND_M + 0.25) });
const shed = part('Shed', { GroupPosition: xyz(200, 128, GROUND_M + 0.25) });

const join = (server, name, place, settings) =>
  Roamer.join(server, name, `uri:${place.join('&')}&0`, { drawDistance: 64, ...settings });
const namesOpen = (roamer) => roamer.open.map(({ name }) => name).sort();
const disabled = (simulator) => until(`${simulator.name} to close`, () => simulator.isDisabled);
const messageTo = ({ current }) =>
  until('a message', () => current.received('ImprovedInstantMessage')[0]);
const count = (list, wanted) => list.filter((each) => each === wanted).length;

async function fourRegions(t, names) {
  const world = await World.create(t, names);
  await world.addRegion('East', '1001,1000');
  await world.addRegion('West', '999,1000');
  await world.addRegion('Big', '1000,1001', 512);
  await world.run(['import', '--region', 'Welcome', packRegion(world, [])]); // for level land
  const archive = packRegion(world, [[crate], [shed]], {}, { SeeAVs: 0 });
  await world.run(['import', '--region', 'East', archive]);
  return world;
}

async function moveTo(roamer, x, y) {
  roamer.teleport(roamer.current.corner, vector(x, y, 0));
  await roamer.sees(roamer.id, ({ position }) => Math.hypot(position.x - x, position.y - y) < 1);
}

async function nameOf(simulator, ObjectLocalID) {
  const ObjectData = [{ ObjectLocalID }];
  const reply = await simulator.ask('ObjectSelect', { ObjectData }, 'ObjectProperties');
  return text(reply.ObjectData[0].Name);
}

async function idOfItem(simulator, name) {
  const folders = simulator.roamer.reply['inventory-skeleton'];
  const reply = await parsed(await postLlsd(simulator.capabilities[FETCH], { folders }));
  const items = reply.folders.flatMap((folder) => folder.items);
  return uuid(`${items.find((item) => item.name === name).item_id}`);
}

// Each message that leaves a circuit open, with one of each block, about that thing.
function* everyMessage(roamer, id, localId) {
  const valueOf = (field, value) => {
    if (field === 'CircuitCode') return roamer.reply.circuit_code;
    if (value instanceof nmv.UUID) return roamer.ids[field] ?? id;
    if (value instanceof nmv.Vector3) return vector(6, 128, GROUND_M);
    if (/^(Object)?LocalID$/.test(field)) return localId;
    return typeof value === 'number' ? 1 : value;
  };
  const fill = (block) =>
    Array.isArray(block)
      ? block.map(fill)
      : Object.fromEntries(Object.entries(block).map((it) => [it[0], valueOf(...it)]));
  for (const Message of Object.values(MESSAGES).filter((it) => /Message$/.test(it.name))) {
    const message = new Message();
    if (/^(Logout|PacketAck|UseCircuit|Agent(Pause|Throttle))/.test(message.name)) continue;
    message.readFromBuffer(Buffer.alloc(4096, 1), 0);
    if (Array.isArray(message.AgentData)) continue; // only servers send these
    const blocks = Object.entries(message).filter(([, value]) => typeof value === 'object');
    yield [message.name, Object.fromEntries(blocks.map(([name, block]) => [name, fill(block)]))];
  }
}

describe('borders', { concurrency: true }, () => {
  test('a viewer beside a border', async (t) => {
    const world = await fourRegions(t, ['Ann', 'Bob', 'Cat']);
    const hat = { name: 'Hat', parts: [part('Hat')], rights: NO_COPY };
    await world.run(['inventory', 'import', 'Ann Tester', packObjects(world, [hat])]);
    const server = await world.serve();
    const [ann, bob, cat] = await Promise.all([
      join(server, 'Ann', ['Welcome', 250, 128], { capabilityNames: [FETCH] }),
      join(server, 'Bob', ['East', 2, 128]),
      join(server, 'Cat', ['Welcome', 200, 128]),
    ]);
    const [east, bobsWelcome, catsEast] = await Promise.all([
      ann.looksInto('East'),
      bob.looksInto('Welcome'),
      cat.looksInto('East'),
    ]);
    const { localId } = await ann.sees(crate.UUID.UUID);

    await t.test('is sent the land, objects and avatars of the region beyond it', async () => {
      const names = ann.current.events.map(({ message }) => message);
      assert.deepEqual(
        names.filter((name) => /^(Enable|Establish)/.test(name)),
        ['EnableSimulator', 'EstablishAgentCommunication'],
      );
      assert.deepEqual(east.corner, { x: 1001 * 256, y: 1000 * 256 });
      assert.equal((await ann.sees(bob.id)).simulator, east);
      await until('the overlay', () => east.received('ParcelOverlay').length === 4);
      await until('terrain', () => east.received('LayerData').length > 0);
      const dots = await until('dots', () => east.received('CoarseLocationUpdate').at(-1));
      assert.deepEqual(dots.AgentData.map(({ AgentID }) => `${AgentID}`), [bob.id]);
      await moveTo(bob, 2, 130);
      await ann.sees(bob.id, ({ position }) => position.y > 129);
      for (const name of ['AgentMovementComplete', 'SimStats', 'AgentDataUpdate']) {
        assert.deepEqual(east.received(name), []);
      }
    });

    await t.test('hears chat from there once, by distance', async () => {
      for (const manner of ['whisper', 'typing', 'say', 'shout']) bob.say(manner, manner);
      await Promise.all([ann.hears('shout'), cat.hears('shout')]);
      ann.say('over');
      await Promise.all([ann.hears('over'), bob.hears('over')]);
      assert.deepEqual(ann.heard, ['whisper', '', 'say', 'shout', 'over']);
      assert.deepEqual(cat.heard, ['shout']);
      assert.equal(count(bob.heard, 'over'), 1);
      assert.equal(text(ann.chat[0].FromName), 'Bob Tester');
    });

    await t.test('hears sounds and sees gazes from there', async () => {
      const [SoundID, ID] = [nmv.UUID.random(), nmv.UUID.random()];
      const ids = { OwnerID: NONE, ObjectID: NONE, ParentID: NONE };
      const place = { Handle: { low: 0, high: 0 }, Position: vector(0, 0, 0) };
      bob.send('SoundTrigger', { SoundData: { SoundID, ...ids, ...place, Gain: 1 } });
      const TypeData = Buffer.concat([uuid(bob.id).getBuffer(), Buffer.alloc(41)]);
      const gaze = { ID, AgentID: uuid(bob.id), Type: LOOK_AT, Duration: 2, TypeData };
      bob.send('ViewerEffect', { Effect: [{ ...gaze, Color: Buffer.alloc(4) }] });
      const { SoundData } = await until('a sound', () => east.received('SoundTrigger')[0]);
      assert.equal(SoundData.Handle.high, east.corner.x);
      const { Effect } = await until('a gaze', () => east.received('ViewerEffect')[0]);
      assert.equal(`${Effect[0].ID}`, `${ID}`);
    });

    await t.test('edits there what its rights allow', async () => {
      const rename = (simulator, name) =>
        simulator.send('ObjectName', { ObjectData: [{ LocalID: localId, Name: bytes(name) }] });
      rename(east, 'Chest');
      assert.equal(await nameOf(east, localId), 'Chest');
      await alerted(catsEast, /./, () => rename(catsEast, 'Mine'));
      assert.equal(await nameOf(catsEast, localId), 'Chest');
    });

    await t.test('gains rights there that it is given at home', async () => {
      const to = { ToAgentID: uuid(cat.id), RegionID: NONE, ID: NONE, Position: vector(0, 0, 0) };
      const words = { FromAgentName: bytes('Ann'), Message: bytes(''), BinaryBucket: bytes('') };
      const numbers = { FromGroup: false, ParentEstateID: 0, Offline: 0, Timestamp: 0, Dialog: 38 };
      ann.send('ImprovedInstantMessage', {
        MessageBlock: { ...to, ...words, ...numbers },
        EstateBlock: { EstateID: 0 },
        MetaData: [],
      });
      const offer = await messageTo(cat);
      const TransactionBlock = { TransactionID: offer.MessageBlock.ID };
      cat.send('AcceptFriendship', { TransactionBlock, FolderData: [{ FolderID: NONE }] });
      await messageTo(ann);
      ann.send('GrantUserRights', { Rights: [{ AgentRelated: uuid(cat.id), RelatedRights: 5 }] });
      const blocks = () => catsEast.received('ObjectUpdate').flatMap((each) => each.ObjectData);
      await until('the right to modify', () =>
        blocks().some(({ ID, UpdateFlags }) => ID === localId && UpdateFlags & MAY_MODIFY),
      );
    });

    await t.test('cannot sit, copy, speak or arrive there', async () => {
      ann.say('from nowhere', 'shout', east);
      east.completeMovement();
      const TargetObject = { TargetID: uuid(crate.UUID.UUID), Offset: vector(0, 0, 0) };
      await alerted(east, /sit there.*another region/, () =>
        east.send('AgentRequestSit', { TargetObject }),
      );
      await alerted(east, /another region/, () =>
        east.send('ObjectDuplicate', {
          AgentData: { GroupID: NONE },
          SharedData: { Offset: vector(0, 0, 1), DuplicateFlags: 0 },
          ObjectData: [{ ObjectLocalID: localId }],
        }),
      );
      bob.say('nobody came');
      await bob.hears('nobody came');
      assert.ok(!bob.heard.includes('from nowhere'));
      assert.equal(bob.objects.get(ann.id).simulator, bobsWelcome);
      assert.deepEqual(east.received('AgentMovementComplete'), []);
    });

    await t.test('cannot set its home there, or give away what it may be wearing', async () => {
      const place = { LocationPos: vector(5, 5, GROUND_M), LocationLookAt: vector(1, 0, 0) };
      const StartLocationData = { SimName: bytes(''), LocationID: 1, ...place };
      await alerted(east, /set your home.*another region/, () =>
        east.send('SetStartLocationRequest', { StartLocationData }),
      );
      const bucket = Buffer.concat([Buffer.alloc(1), (await idOfItem(east, 'Hat')).getBuffer()]);
      await alerted(east, /may be wearing Hat/, () =>
        sendMessage(east, bob.id, DIALOG.gift, { bucket }),
      );
    });

    await t.test('stops seeing a region that bans it', async () => {
      await command(east, 'estateaccessdelta', [NONE, BAN, cat.id]);
      await disabled(catsEast);
    });

    await t.test('can send any message there without getting an avatar', async () => {
      for (const id of [crate.UUID.UUID, bob.id]) {
        for (const [name, blocks] of everyMessage(ann, uuid(id), localId)) {
          east.send(name, blocks, 0);
        }
        await east.ask('EconomyDataRequest', {}, 'EconomyData');
        await east.ask('RequestRegionInfo', {}, 'RegionInfo');
      }
      assert.deepEqual(east.received('AgentMovementComplete'), []);
      assert.equal(bob.objects.get(ann.id).simulator, bobsWelcome);
    });

    await t.test('takes its children with it when it logs out', async () => {
      await ann.logOut();
      await disabled(east);
      assert.doesNotMatch(server.stderr, /Ann Tester (arrived in|left) East/);
    });
  });

  test('the regions in sight', async (t) => {
    const world = await fourRegions(t, ['Ann']);
    const server = await world.serve({ config: 'cull_by_distance = true\n' });
    const ann = await join(server, 'Ann', ['Welcome', 230, 128]);
    const east = await ann.looksInto('East');

    await t.test('follow the draw distance, whatever their size', async () => {
      await ann.sees(crate.UUID.UUID);
      assert.deepEqual(namesOpen(ann), ['East', 'Welcome']);
      assert.ok(!ann.objects.has(shed.UUID.UUID));
      ann.drawDistance = 256;
      assert.equal((await ann.looksInto('Big')).size, 512);
      await Promise.all([ann.looksInto('West'), ann.sees(shed.UUID.UUID)]);
    });

    await t.test('close only when they are well out of sight', async () => {
      ann.drawDistance = 64;
      await moveTo(ann, 180, 128);
      await Promise.all(['Big', 'West'].map((name) => ann.looksInto(name).then(disabled)));
      assert.deepEqual(namesOpen(ann), ['East', 'Welcome']);
      assert.ok(!east.isDisabled);
    });
  });

  test('an avatar that changes regions', async (t) => {
    const world = await fourRegions(t, ['Ann', 'Bob']);
    await world.addRegion('Far', '2000,2000');
    const server = await world.serve();
    const [ann, bob] = await Promise.all([
      join(server, 'Ann', ['Welcome', 253, 128], { drawDistance: 260 }),
      join(server, 'Bob', ['Welcome', 250, 135]),
    ]);
    const names = ['Big', 'East', 'Welcome', 'West'];
    const circuits = await Promise.all(names.map((name) => ann.looksInto(name)));

    await t.test('keeps its circuits, and hears each line once as it crosses', async () => {
      const lines = [];
      ann.steer(CONTROL.forward);
      while (ann.current.name !== 'East' || lines.length % 5 > 0) {
        lines.push(`line ${lines.length}`);
        bob.say(lines.at(-1), 'shout');
        const gapMs = lines.length < 40 ? 25 : 110; // within what one speaker may say
        await Promise.all([ann.hears(lines.at(-1)), pause(gapMs)]);
      }
      ann.steer(0);
      await bob.sees(ann.id, ({ simulator }) => simulator.name === 'East');
      assert.deepEqual(ann.heard, lines);
      assert.deepEqual(new Set(ann.open), new Set(circuits));
      for (const each of circuits) assert.equal(each.received('RegionHandshake').length, 1);
    });

    await t.test('leaves them all behind when it teleports far away', async () => {
      ann.teleport({ x: 2000 * 256, y: 2000 * 256 }, vector(128, 128, 30));
      await ann.arrivesIn('Far');
      await Promise.all(circuits.map(disabled));
      assert.deepEqual(namesOpen(ann), ['Far']);
      assert.equal(ann.disconnection, undefined);
      assert.equal(ann.events('EnableSimulator').length, circuits.length - 1);
    });
  });

  test('a viewer that connects to no neighbour', async (t) => {
    const world = await fourRegions(t, ['Ann', 'Bob', 'Cat']);
    const server = await world.serve({ config: 'admission_timeout_s = 3\n' });
    const ann = await Viewer.join(server, 'Ann', at(250, 128));
    ann.agent.cameraFar = 512;
    ann.steer(0);

    await t.test('is offered each once, with nothing in the log', async () => {
      const ports = () => ann.events('EnableSimulator').map((it) => it.SimulatorInfo[0].Port);
      await until('a third offer, after two have lapsed', () => ports().length >= 3);
      assert.equal(new Set(ports()).size, ports().length);
      assert.doesNotMatch(server.stderr, /no UDP|left/);
    });

    await t.test('hears chat across borders, but none from a private parcel', async () => {
      const [bob, cat] = await Promise.all([
        join(server, 'Bob', ['East', 200, 250]),
        join(server, 'Cat', ['Big', 400, 5]),
      ]);
      bob.say('private', 'shout');
      cat.say('public', 'shout');
      await Promise.all([bob.hears('private'), cat.hears('public')]);
      await moveTo(bob, 50, 128);
      bob.say('near', 'shout');
      await ann.hears('near');
      await moveTo(bob, 120, 250);
      bob.say('open', 'shout');
      await cat.hears('open');
      assert.deepEqual(cat.heard, ['public', 'open']);
    });
  });

  test('regions on two servers', { skip: !POSTGRES }, async (t) => {
    const world = await fourRegions(t, ['Ann', 'Bob']);
    const config = 'silence_timeout_s = 3\n';
    const first = await world.serve({ config, regions: ['Welcome'] });
    const ann = await join(first, 'Ann', ['Welcome', 250, 128]);
    let second;

    await t.test('open when they start, and carry chat', async () => {
      second = await world.serve({ config, regions: ['East'] });
      const bob = await join(second, 'Bob', ['East', 2, 128]);
      await ann.sees(bob.id);
      bob.say('hello');
      await ann.hears('hello');
    });

    await t.test('close when they stop, and open again', async () => {
      await Promise.all([ann.looksInto('East').then(disabled), second.stop()]);
      second = await world.serve({ config, regions: ['East'] });
      await ann.sees(crate.UUID.UUID);
    });

    await t.test('drop a child whose own region has died', async () => {
      await Promise.all([ann.looksInto('East').then(disabled), first.crash()]);
    });
  });
});
