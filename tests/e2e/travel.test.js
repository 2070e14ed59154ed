// Teleports and border crossings between the regions of one server.
//
//   Wide (512 m)  North    Corner            Far  ...  Vast (512 m)
//                 Welcome  East
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { alerted, alertsOf, bytes, command, godMode, uuid } from './support/estate.js';
import { createGroup, joinGroup } from './support/groups.js';
import { DIALOG, getsMessage, messagesOf, sendMessage } from './support/messages.js';
import { GROUND_M } from './support/objects.js';
import { Roamer, vector } from './support/roamer.js';
import { World } from './support/server.js';
import { balanceOf, cancel, cornerAt, failure, giveOutfit, itemIdsOf } from './support/travel.js';
import { pausedTeleport, pay, seesWearing, wear, wordsOf, wornBy } from './support/travel.js';
import { ANIMATION, CONTROL, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [WELCOME, FAR, VAST] = [cornerAt(1000, 1000), cornerAt(1010, 1000), cornerAt(1020, 1000)];
const NONE = nmv.UUID.zero();
const FLAG = { lure: 1 << 2, landmark: 1 << 3, home: 1 << 5, noCancel: 1 << 11, flying: 1 << 13 };
const [FRIENDSHIP_OFFERED, FRIENDSHIP_ACCEPTED] = [38, 39];
const LANDMARK = 3;
const ESTATE = { addManager: 256, removeManager: 512 };
const [FREEZE, THAW] = [1, 2];
const DANCE = '2a8eba1d-a7f8-5596-d44a-b4977bf8c8bb';
const HILL_M = 40;

const ground = (x, y) => vector(x, y, 0);
const flagsOf = (roamer) => roamer.current.lastFinishFlags;
const isNear = (x, y) => (it) => Math.hypot(it.position.x - x, it.position.y - y) < 1;
const reaches = (roamer, name, condition = () => true) =>
  roamer.sees(roamer.id, (it) => it.simulator.name === name && condition(it));

// Resolves once `act` has brought the roamer to that region.
async function goes(roamer, name, act) {
  const { events } = roamer.current;
  const earlier = events.length;
  await act();
  await roamer.arrivesIn(name);
  const finish = events.slice(earlier).find(({ message }) => message === 'TeleportFinish');
  roamer.current.lastFinishFlags = finish?.body.Info[0].TeleportFlags.readUInt32BE();
}

const teleport = (roamer, name, corner, position = ground(128, 128)) =>
  goes(roamer, name, () => roamer.teleport(corner, position));

const toLandmark = (roamer, LandmarkID) =>
  roamer.send('TeleportLandmarkRequest', { Info: { ...roamer.ids, LandmarkID } });

async function plays(roamer, id) {
  const isOwn = ({ Sender }) => `${Sender.ID}` === roamer.id;
  const find = () => roamer.current.received('AvatarAnimation').findLast(isOwn)?.AnimationList;
  return until(`animation ${id}`, () => find()?.find(({ AnimID }) => `${AnimID}` === `${id}`));
}

async function nameOf(roamer, [id, { localId }]) {
  const earlier = roamer.current.received('ObjectProperties').length;
  roamer.send('ObjectSelect', { ObjectData: [{ ObjectLocalID: localId }] });
  const blocks = () => roamer.current.received('ObjectProperties').slice(earlier);
  const isIt = ({ ObjectID }) => `${ObjectID}` === id;
  const find = () => blocks().flatMap((it) => it.ObjectData).find(isIt);
  return text((await until('properties', find)).Name);
}

function sanction(god, target, KickFlags) {
  const ids = { GodID: uuid(god.id), GodSessionID: god.ids.SessionID, AgentID: uuid(target.id) };
  return alerted(target, /administrator/, () =>
    god.send('GodKickUser', { UserInfo: { ...ids, KickFlags, Reason: bytes('') } }),
  );
}

const setRegion = (manager, { limit = 40 }) =>
  command(manager, 'setregioninfo', ['N', 'N', 'N', 'Y', limit, 1, 13, 'N', 'Y']);

// All that the roamer has sent its region has been dealt with when this resolves.
const settled = (roamer) => roamer.ask('RequestRegionInfo', {}, 'RegionInfo');

async function delta(manager, flags, person) {
  await command(manager, 'estateaccessdelta', [NONE, flags, person.id]);
  await settled(manager);
}

test('people travel between regions', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  const regions = [
    ['East', '1001,1000'],
    ['North', '1000,1001'],
    ['Corner', '1001,1001'],
    ['Wide', '998,1000', 512],
    ['Far', '1010,1000'],
    ['Vast', '1020,1000', 512],
  ];
  for (const region of regions) await world.addRegion(...region);
  const hill = Buffer.from(new Float32Array(256 * 256).fill(HILL_M).buffer);
  await world.run(['terrain', 'import', '--region', 'North', world.write('hill.r32', hill)]);
  await giveOutfit(world, 'Bob');
  const config = 'handover_timeout_s = 60\n';
  let server = await world.serve({ config });
  const items = await itemIdsOf(server, 'Bob');
  const ann = await Roamer.join(server, 'Ann', 'uri:Far&128&128&0');
  let bob = await Roamer.join(server, 'Bob', 'uri:Welcome&128&128&0');
  Object.values(items).forEach((id) => wear(bob, id));
  const wornIds = (await seesWearing(bob, bob.id, 2)).map(([id]) => id);
  const wearsItsOutfit = async () =>
    assert.deepEqual((await seesWearing(bob, bob.id, 2)).map(([id]) => id), wornIds);

  await t.test('an avatar arrives as it left, and the old region closes', async () => {
    const [welcome, [renamed]] = [bob.current, wornBy(bob, bob.id)];
    const AnimationList = [{ AnimID: uuid(DANCE), StartAnim: true }];
    bob.send('AgentAnimation', { AnimationList, PhysicalAvatarEventList: [] });
    const { AnimSequenceID } = await plays(bob, DANCE);
    bob.steer(CONTROL.fly);
    await plays(bob, ANIMATION.HOVER);
    bob.send('ObjectName', { ObjectData: [{ LocalID: renamed[1].localId, Name: bytes('Mine') }] });
    await teleport(bob, 'Far', FAR, vector(100, 110, 50));

    assert.equal(welcome.received('TeleportStart').length, 1);
    const progress = welcome.received('TeleportProgress').map(({ Info }) => text(Info.Message));
    assert.deepEqual(progress, ['contacting', 'sending_dest']);
    assert.ok(flagsOf(bob) & FLAG.flying);
    await ann.sees(bob.id, (it) => isNear(100, 110)(it) && it.position.z === 50);
    assert.equal((await plays(bob, DANCE)).AnimSequenceID, AnimSequenceID);
    await wearsItsOutfit();
    assert.equal(await nameOf(bob, wornBy(bob, bob.id)[0]), 'Mine');
    const [[shownId]] = await seesWearing(ann, bob.id, 1); // a HUD is its wearer's alone
    assert.ok(wornIds.includes(shownId));
    const isBobs = ({ Sender }) => `${Sender.ID}` === bob.id;
    await until('his appearance', () => ann.received('AvatarAppearance').find(isBobs));
    await until('the old region to close', () => welcome.isDisabled);
    assert.deepEqual([welcome.received('KillObject'), bob.disconnection], [[], undefined]);
    bob.steer(0);
  });

  await t.test('any cell of a large region can be named', async () => {
    await teleport(bob, 'Vast', cornerAt(1021, 1001), ground(10, 20));
    await reaches(bob, 'Vast', isNear(266, 276));
    assert.deepEqual([bob.current.corner, bob.current.size], [VAST, 512]);
    await until('him to be gone', () => !ann.objects.has(bob.id));
  });

  await t.test('a landmark, home and an offer lead to other regions', async () => {
    const InventoryBlock = {
      ...{ CallbackID: 1, FolderID: NONE, TransactionID: NONE, NextOwnerMask: 0, Type: LANDMARK },
      ...{ InvType: LANDMARK, WearableType: 0, Name: bytes('Vast'), Description: bytes('') },
    };
    const reply = 'UpdateCreateInventoryItem';
    const { InventoryData } = await bob.ask('CreateInventoryItem', { InventoryBlock }, reply);
    const home = { SimName: bytes(''), LocationID: 1, LocationLookAt: vector(1, 0, 0) };
    const StartLocationData = { ...home, LocationPos: vector(120, 130, GROUND_M) };
    await teleport(ann, 'Welcome', WELCOME);
    await delta(ann, ESTATE.addManager, bob); // who may then set a home anywhere
    await teleport(bob, 'Welcome', WELCOME);
    await alerted(bob, /Home position set/, () =>
      bob.send('SetStartLocationRequest', { StartLocationData }),
    );
    await delta(ann, ESTATE.removeManager, bob);
    await teleport(ann, 'Far', FAR);

    await goes(bob, 'Vast', () => toLandmark(bob, InventoryData[0].AssetID));
    await reaches(bob, 'Vast', isNear(266, 276));
    assert.equal(flagsOf(bob), FLAG.landmark);
    await goes(bob, 'Welcome', () => toLandmark(bob, NONE));
    await reaches(bob, 'Welcome', isNear(120, 130));
    assert.equal(flagsOf(bob), FLAG.home);

    const Info = { LureType: 0, Message: bytes('Come') };
    ann.send('StartLure', { Info, TargetData: [{ TargetID: uuid(bob.id) }] });
    const { ID: LureID } = await getsMessage(bob, DIALOG.lure);
    const acceptance = { Info: { ...bob.ids, LureID, TeleportFlags: FLAG.lure } };
    await goes(bob, 'Far', () => bob.send('TeleportLureRequest', acceptance));
    await ann.sees(bob.id, isNear(128, 128));
    await wearsItsOutfit();
  });

  await t.test('god powers travel, and so does the freeze of someone sent home', async () => {
    await godMode(ann);
    await sanction(ann, bob, FREEZE);
    await goes(bob, 'Welcome', () => command(ann, 'teleporthomeuser', [ann.id, bob.id]));
    assert.equal(flagsOf(bob), FLAG.home | FLAG.noCancel);
    assert.match(await failure(bob, () => bob.teleport(FAR, ground(9, 9))), /frozen/);
    await teleport(ann, 'Welcome', WELCOME);
    await sanction(ann, bob, THAW);
    await teleport(ann, 'Far', FAR);
  });

  await t.test('a refused teleport says why, and changes nothing', async () => {
    const reason = (corner = FAR) => failure(bob, () => bob.teleport(corner, ground(9, 9)));
    assert.match(await reason(cornerAt(1500, 1500)), /no region/);
    await setRegion(ann, { limit: 1 });
    await settled(ann);
    assert.match(await reason(), /full/);
    await setRegion(ann, {});
    await settled(ann);

    const go = await pausedTeleport(bob, FAR, ground(9, 9));
    await setRegion(ann, { limit: 1 });
    await settled(ann);
    assert.match(await failure(bob, go), /full/);
    await setRegion(ann, {});
    await settled(ann);
    await reaches(bob, 'Welcome', isNear(120, 130));
    await wearsItsOutfit();
  });

  await t.test('a teleport can be cancelled until the viewer arrives', async () => {
    const go = await pausedTeleport(bob, FAR, ground(9, 9));
    assert.match(await failure(bob, () => bob.teleport(VAST, ground(9, 9))), /already/);
    await alerted(bob, /between two regions/, () =>
      bob.send('DetachAttachmentIntoInv', { ObjectData: { ...bob.ids, ItemID: uuid(items.Hat) } }),
    );
    sendMessage(ann, bob.id, DIALOG.plain, { words: 'Stay' });
    assert.match(await failure(bob, () => cancel(bob)), /cancelled/);
    await getsMessage(bob, DIALOG.plain, 'Stay');
    go();
    await (await bob.looksInto('Far')).circuit.settled();
    await createGroup(ann, 'After the claim'); // commits are in order
    assert.equal(bob.current.name, 'Welcome');
    assert.notEqual(ann.objects.get(bob.id)?.simulator.name, 'Far');
    await teleport(bob, 'Far', FAR);
    await wearsItsOutfit();
  });

  await t.test('a traveller misses nothing, and friends notice nothing', async () => {
    sendMessage(ann, bob.id, FRIENDSHIP_OFFERED);
    const TransactionBlock = { TransactionID: (await getsMessage(bob, FRIENDSHIP_OFFERED)).ID };
    bob.send('AcceptFriendship', { TransactionBlock, FolderData: [] });
    const counts = (name) => [ann, bob].map((it) => it.received(name).length);
    const presence = () => ['OnlineNotification', 'OfflineNotification'].map(counts);
    await getsMessage(ann, FRIENDSHIP_ACCEPTED);
    const group = await createGroup(bob, 'Puffins');
    await joinGroup(ann, group);
    const before = presence();
    const say = (who, words) => sendMessage(who, group, DIALOG.line, { id: group, words });
    for (const who of [ann, bob]) sendMessage(who, group, DIALOG.groupChat, { id: group });
    const hasJoined = (who) => who.events('ChatterBoxSessionStartReply')[0];
    await until('both to join', () => [ann, bob].every(hasJoined));
    const balance = await balanceOf(bob);

    const go = await pausedTeleport(bob, WELCOME, ground(250, 128));
    sendMessage(ann, bob.id, DIALOG.plain, { words: 'On the way' });
    pay(ann, bob.id, 7);
    say(ann, 'In between');
    await getsMessage(ann, DIALOG.line, 'In between');
    await goes(bob, 'Welcome', go);
    const gets = (name, condition) => until(name, () => bob.current.received(name).find(condition));
    await gets('MoneyBalanceReply', (it) => it.MoneyData.MoneyBalance === balance + 7);
    await gets('AgentDataUpdate', (it) => it.AgentData.ActiveGroupID.equals(group));
    await getsMessage(bob, DIALOG.plain, 'On the way');
    say(bob, 'Arrived');
    await getsMessage(bob, DIALOG.line, 'Arrived');
    assert.deepEqual(wordsOf(bob.current, DIALOG.line), ['In between', 'Arrived']);
    assert.equal(messagesOf(bob, DIALOG.line).length, 2);
    assert.deepEqual(wordsOf(bob).filter((words) => words === 'On the way').length, 1);
    assert.deepEqual(presence(), before);
  });

  const crossings = () => bob.events('CrossedRegion').length;
  const placeAt = async (x, y, z = 0) => {
    bob.teleport(bob.current.corner, vector(x, y, z));
    await bob.sees(bob.id, isNear(x, y));
  };
  const crosses = async (name, controls, heading) => {
    await bob.looksInto(name);
    const earlier = crossings();
    bob.steer(controls, heading);
    await bob.arrivesIn(name);
    assert.equal(crossings(), earlier + 1);
    return bob.current.received('AgentMovementComplete').at(-1).Data.Position;
  };

  await t.test('someone runs across a border without a stop, and back', async () => {
    await placeAt(254, 128);
    bob.send('SetAlwaysRun', { AgentData: { AlwaysRun: true } });
    const welcome = bob.current;
    const handshakes = welcome.received('RegionHandshake').length;
    const { x, y } = await crosses('East', CONTROL.forward, 0);
    assert.ok(x >= 0.5 && x < 4 && Math.abs(y - 128) < 0.1, `${x}, ${y}`);
    await plays(bob, ANIMATION.RUN);
    const isOwn = ({ FullID }) => `${FullID}` === bob.id;
    const first = bob.current.received('ObjectUpdate').flatMap((it) => it.ObjectData).find(isOwn);
    assertNear(first.ObjectData.readFloatLE(28), 5.13, 0.3, 'its first speed there');
    await crosses('Welcome', CONTROL.forward, Math.PI);
    assert.equal(bob.current, welcome);
    assert.equal(welcome.received('RegionHandshake').length, handshakes);
    bob.steer(0);
    await wearsItsOutfit();
  });

  await t.test('someone crosses a corner, into a larger region, and up a cliff', async () => {
    bob.steer(CONTROL.fly);
    await placeAt(255.5, 255.5, 60);
    assert.equal((await crosses('Corner', CONTROL.fly | CONTROL.forward, Math.PI / 4)).z, 60);
    bob.steer(CONTROL.fly);
    await teleport(bob, 'North', cornerAt(1000, 1001), vector(1, 100, 60));
    const { x, y } = await crosses('Wide', CONTROL.fly | CONTROL.forward, Math.PI);
    assert.ok(x > 500 && Math.abs(y - 356) < 0.1, `${x}, ${y}`);
    bob.steer(0);
    await placeAt(511, 356);
    assert.ok((await crosses('North', CONTROL.forward, 0)).z > HILL_M);
    bob.steer(0);
    await wearsItsOutfit();
  });

  await t.test('a border is a wall if nothing lies beyond it, or that region refuses', async () => {
    await teleport(ann, 'East', cornerAt(1001, 1000));
    await setRegion(ann, { limit: 1 });
    await settled(ann);
    await teleport(bob, 'Welcome', WELCOME, ground(255, 1));
    await bob.looksInto('East');
    const earlier = crossings();
    bob.steer(CONTROL.forward, -Math.PI / 2);
    await bob.sees(bob.id, ({ position }) => position.y === 0.5);
    await alerted(bob, /full/, () => bob.steer(CONTROL.forward, 0));
    await bob.sees(bob.id, ({ position }) => position.x === 255.5);
    assert.equal(crossings(), earlier);
    await setRegion(ann, {});
    await bob.arrivesIn('East');
    assert.equal(alertsOf(bob).filter((alert) => /full/.test(alert)).length, 1);
    bob.steer(0);
  });

  await t.test('logging out or in again on the way leaves one avatar, or none', async () => {
    await placeAt(100, 100);
    let go = await pausedTeleport(bob, FAR, ground(9, 9));
    const earlier = bob;
    bob = await Roamer.join(server, 'Bob');
    go();
    await reaches(bob, 'East', isNear(100, 100));
    await until('the old session to end', () => earlier.disconnection);
    assert.equal(earlier.current.name, 'East');

    await teleport(bob, 'Far', FAR);
    go = await pausedTeleport(bob, cornerAt(1001, 1000), ground(9, 9));
    const offline = ann.received('OfflineNotification').length;
    await bob.logOut();
    go();
    await until('her to be told', () => ann.received('OfflineNotification').length > offline);
    await until('him to be gone', () => !ann.objects.has(bob.id));
    bob = await Roamer.join(server, 'Bob');
    await reaches(bob, 'Far', isNear(128, 128));
  });

  await t.test('an independent client teleports next door and back', async () => {
    const cat = await Viewer.join(server, 'Cat', { start: 'uri:Welcome&250&128&0' });
    for (let round = 0; round < 2; round++) {
      await cat.teleport(cornerAt(1001, 1000), ground(30, 40));
      await ann.sees(cat.id, (it) => it.simulator.name === 'East' && isNear(30, 40)(it));
      await cat.teleport(WELCOME, ground(250, 128));
      assert.equal(cat.region.regionName, 'Welcome');
    }
  });

  await t.test('after a crash people start where they last arrived, with their edits', async () => {
    await teleport(bob, 'Vast', VAST, ground(300, 400));
    [ann, bob].forEach((it) => it.crash());
    await server.crash();
    server = await world.serve({ config: 'handover_timeout_s = 1\n' });
    bob = await Roamer.join(server, 'Bob');
    await reaches(bob, 'Vast', isNear(300, 400));
    Object.values(items).forEach((id) => wear(bob, id));
    const names = [];
    for (const worn of await seesWearing(bob, bob.id, 2)) names.push(await nameOf(bob, worn));
    assert.ok(names.includes('Mine'), `${names}`);
  });

  await t.test('someone whose viewer never arrives stays', async () => {
    const stalled = () => pausedTeleport(bob, FAR, ground(9, 9));
    assert.match(await failure(bob, stalled), /in time/);
    await reaches(bob, 'Vast', isNear(300, 400));
  });
});
