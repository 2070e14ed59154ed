// Objects crossing the borders of regions that one server runs.
//
//          Big (512 m)
//   West   Welcome   East      The half of West that borders Welcome lets no objects in.
//                            East's south-west corner is a parcel with room for 122 prims.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';

import { unpack } from './support/archive-comparison.js';
import { fromBinary } from './support/binary-llsd.js';
import { assertNear } from './support/checks.js';
import { alertsOf, grab, idOf, isAt, move, seesIn, sit, standing } from './support/crossing.js';
import { command } from './support/estate.js';
import { parsed, postLlsd, request, toLlsd } from './support/http.js';
import { GROUND_M, packRegion, part, textureEntry, xyz } from './support/objects.js';
import { Roamer, vector } from './support/roamer.js';
import { World } from './support/server.js';
import { rez, TO } from './support/taking.js';
import { nmv } from './support/viewer.js';
import { until } from './support/wait.js';

const NONE = nmv.UUID.zero();
const [BANNED_LIST, EAST_HALF] = [2, 1];
const [BAN_FROM_ESTATE, MOVE] = [64, 0x80000];
const SIT_TARGET = { SitTargetPosition: xyz(0, 0, 0.5) };

const kills = (simulator) =>
  simulator.received('KillObject').flatMap(({ ObjectData }) => ObjectData.map(({ ID }) => ID));

async function refused(roamer, pattern, act) {
  const count = () => alertsOf(roamer).filter((alert) => pattern.test(alert)).length;
  const earlier = count();
  await act();
  await until(() => `${pattern} among ${alertsOf(roamer).join(' | ')}`, () => count() > earlier);
}

async function exported(world, region) {
  const file = path.join(world.folder, `${region}.oar`);
  await world.run(['export', file, '--region', region]);
  return (await unpack(world, file)).objects;
}

test('objects cross into neighbouring regions', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Eve']);
  const { stdout: accounts } = await world.run(['user', 'list']);
  const bobId = accounts.split('\n').find((line) => line.includes('Bob')).match(/[-\da-f]{36}/)[0];
  const bobs = { OwnerID: { UUID: bobId } };

  const note = { ItemID: { UUID: `${nmv.UUID.random()}` }, Name: 'Note', Type: 7, InvType: 7 };
  const chest = standing('Chest', 250, 100, {
    ...{ ObjectSaleType: 2, SalePrice: 7, NextOwnerMask: 0x82000, MediaUrl: 'x-mv:0000000001/0' },
    TaskInventory: { TaskInventoryItem: { ...note, AssetID: { UUID: `${nmv.UUID.random()}` } } },
  });
  const materialId = randomUUID();
  const media = toLlsd([{ home_url: 'https://example.org/' }]);
  const lid = part('Lid', {
    ...{ OffsetPosition: xyz(0, 0, 1), MediaUrl: `x-mv:0000000017/${NONE}` },
    Shape: {
      TextureEntry: textureEntry(materialId),
      MatOvrd: 'AQILAHsnbWYnOnIwLjV9', // face 2 has {'mf':r0.5}
      Media: `<OSMedia type="sl" version="0.1"><OSData><llsd>${media}</llsd></OSData></OSMedia>`,
    },
  });
  const bricks = Array.from({ length: 30 }, (_, n) => standing(`Brick ${n}`, 250, 130 + n));
  const crate = standing('Crate', 4, 100, bobs);
  const marble = standing('Marble', 3, 110, { ...bobs, Flags: 'Physics' });
  const cart = standing('Cart', 254, 70, { ...bobs, Flags: 'Physics', EveryoneMask: MOVE });
  const puck = standing('Puck', 252, 90, { Flags: 'Physics' });
  const ramp = part('Ramp', {
    GroupPosition: xyz(252.5, 80, GROUND_M + 3),
    ...{ Scale: xyz(6, 4, 0.2), RotationOffset: { X: 0, Y: 0.38, Z: 0, W: 0.925 } },
  });
  const ball = part('Ball', {
    GroupPosition: xyz(253, 80, GROUND_M + 3.2),
    Shape: { PCode: 9, ProfileCurve: 5, PathCurve: 32, PathScaleX: 100, PathScaleY: 100 },
  });
  const boat = standing('Boat', 250, 110, SIT_TARGET);
  const stern = part('Stern', { OffsetPosition: xyz(-2, 0, 0), ...SIT_TARGET });
  const sledge = standing('Sledge', 250, 120, { ...SIT_TARGET, Flags: 'Physics' });
  const heap = [standing('Heap', 250, 2), ...Array.from({ length: 122 }, () => part('Pebble'))];
  const singles = [...bricks, crate, marble, cart, puck, ramp, ball, sledge].map((it) => [it]);

  await world.addRegion('East', '1001,1000');
  await world.addRegion('West', '999,1000');
  await world.addRegion('Big', '1000,1001', 512);
  await world.run(['import', packRegion(world, []), '--region', 'West']);
  const Bitmap = Buffer.alloc(512).fill(1, 0, 1).toString('base64');
  const nook = packRegion(world, [], {}, { Bitmap, OwnerID: bobId });
  await world.run(['import', nook, '--region', 'East']);
  const assets = { [`${materialId}_material.xml`]: `<llsd>${toLlsd({ SpecExp: 9 })}</llsd>` };
  const full = packRegion(world, [[chest, lid], [boat, stern], heap, ...singles], assets);
  await world.run(['import', full, '--region', 'Welcome']);
  const before = await exported(world, 'Welcome');

  let server = await world.serve();
  const capabilityNames = ['RenderMaterials', 'ModifyMaterialParams', 'ObjectMedia'];
  const wide = { drawDistance: 400, capabilityNames };
  const [ann, bob, eve] = await Promise.all([
    Roamer.join(server, 'Ann', 'uri:Welcome&245&105&0', wide),
    Roamer.join(server, 'Bob', 'uri:Welcome&245&115&0', wide),
    Roamer.join(server, 'Eve', 'uri:East&20&100&0', wide),
  ]);
  const welcome = await eve.looksInto('Welcome');
  await Promise.all([ann.looksInto('East'), bob.looksInto('East'), bob.looksInto('West')]);

  await t.test('one that is dragged over is in the neighbour before it is killed', async () => {
    const old = await Promise.all([chest, lid].map((thing) => seesIn(eve, thing, 'Welcome')));
    await move(ann, [chest, 260, 101]);
    await seesIn(eve, chest, 'East', isAt(4, 101));
    await until('the kill', () => kills(welcome).includes(old[0].localId));
    const now = await Promise.all([chest, lid].map((thing) => seesIn(eve, thing, 'East')));
    now.forEach(({ localId }, link) => assert.notEqual(localId, old[link].localId));
  });

  await t.test('its materials and media are served by the neighbour', async () => {
    const { RenderMaterials, ObjectMedia } = eve.current.capabilities;
    const { Zipped } = await parsed(await request(RenderMaterials));
    assert.deepEqual(fromBinary(zlib.inflateSync(Zipped)).map((it) => it.Material.SpecExp), [9]);
    const reply = await parsed(await postLlsd(ObjectMedia, { verb: 'GET', object_id: idOf(lid) }));
    assert.equal(reply.object_media_data[0].home_url, 'https://example.org/');

    const { localId } = await seesIn(eve, lid, 'East');
    const overrides = `{'id':i${localId},'te':[i2],'od':[{'mf':r0.5}]}`;
    const streamed = () =>
      eve.current.received('GenericStreamingMessage').map(({ DataBlock }) => `${DataBlock.Data}`);
    await until(() => `${overrides} among ${streamed()}`, () => streamed().includes(overrides));
  });

  await t.test('a selection crosses to several regions at once, of any size', async () => {
    const [north, corner, ...others] = bricks;
    const moves = others.map((brick, n) => [brick, 258, 130 + n]);
    await move(ann, [north, 200, 257], [corner, 300, 290], ...moves);
    await Promise.all(moves.map(([brick, , y]) => seesIn(eve, brick, 'East', isAt(2, y))));
    await seesIn(eve, north, 'Big', isAt(200, 1));
    await seesIn(eve, corner, 'Big', isAt(300, 34));
  });

  await t.test('it can be dragged back at once, from across the border', async () => {
    for (let round = 0; round < 2; round++) {
      await seesIn(ann, bricks[2], 'East');
      await move(ann, [bricks[2], -3, 130]);
      await seesIn(ann, bricks[2], 'Welcome', isAt(253, 130));
      await move(ann, [bricks[2], 258, 130]);
    }
    await seesIn(eve, bricks[2], 'East', isAt(2, 130));
    assert.deepEqual(alertsOf(ann), []);
  });

  await t.test('a copy or a rez that lands across the border goes there', async () => {
    const liesInEast = (x, y) => () =>
      [...eve.objects.values()].some((it) => it.simulator.name === 'East' && isAt(x, y, 0.1)(it));
    const ObjectData = [{ ObjectLocalID: (await ann.sees(idOf(ramp))).localId }];
    const SharedData = { Offset: vector(10, -60, 0), DuplicateFlags: 0 };
    ann.send('ObjectDuplicate', { AgentData: { GroupID: NONE }, SharedData, ObjectData });
    await until('the copy', liesInEast(6.5, 20));

    const AgentBlock = {
      ...{ GroupID: NONE, Destination: TO.copy, DestinationID: NONE },
      ...{ TransactionID: nmv.UUID.random(), PacketCount: 1, PacketNumber: 0 },
    };
    const taken = { AgentBlock, ObjectData };
    const item = await ann.current.ask('DeRezObject', taken, 'UpdateCreateInventoryItem');
    rez(ann, item.InventoryData[0].ItemID, [264, 40, GROUND_M]);
    await until('the rezzed one', liesInEast(8, 40));
  });

  await t.test('where there is no region the edge refuses it', async () => {
    await refused(bob, /outside the region/, () => move(bob, [crate, 4, -2]));
  });

  await t.test("the target's rules for entry, building and room leave it in place", async () => {
    const { localId } = await seesIn(bob, crate, 'Welcome');
    await refused(bob, /into West: .*not let objects in/, () => move(bob, [crate, -2, 100]));

    const SharedData = { Offset: vector(-8, 3, 0), DuplicateFlags: 0 };
    const ObjectData = [{ ObjectLocalID: localId }];
    const copy = { AgentData: { GroupID: NONE }, SharedData, ObjectData };
    await refused(bob, /into West: .*not let you build/, () => bob.send('ObjectDuplicate', copy));
    await until('the copy', () => [...bob.objects.values()].some(isAt(0, 103, 0.1)));

    await refused(ann, /into East: this parcel is full/, () => move(ann, [heap[0], 258, 2]));
    assert.equal((await seesIn(eve, crate, 'Welcome', isAt(4, 100))).localId, localId);
  });

  await t.test('a physical one that is refused stops at the edge', async () => {
    await grab(bob, marble, -5, 110, 0.25);
    await seesIn(bob, marble, 'Welcome', isAt(0, 110, 0.2));
  });

  await t.test('a physical one follows the hand that draws it over', async () => {
    await grab(ann, puck, 262, 90, 2);
    await seesIn(eve, puck, 'East', isAt(6, 90, 0.5));
    await grab(ann, puck, 12, 90, 2);
    await seesIn(eve, puck, 'East', isAt(12, 90, 0.5));
  });

  await t.test('a rolling one rolls on', async () => {
    const { localId: ObjectLocalID } = await ann.sees(idOf(ball));
    const flags = { UsePhysics: true, IsTemporary: false, IsPhantom: false, CastsShadows: false };
    ann.send('ObjectFlagUpdate', { AgentData: { ObjectLocalID, ...flags }, ExtraPhysics: [] });
    await seesIn(eve, ball, 'East', ({ position }) => position.x > 3);
  });

  await t.test('a physical one carries its sitter over, and moves on', async () => {
    await sit(bob, sledge);
    await grab(ann, sledge, 264, 120, 1);
    await bob.arrivesIn('East');
    const { localId } = await seesIn(eve, sledge, 'East', ({ position }) => position.x > 2);
    await eve.sees(bob.id, ({ parentId }) => parentId === localId);
  });

  await t.test('a sitter is not sent on again until its viewer has settled', async () => {
    const send = bob.send;
    bob.send = (name, ...rest) => name === 'AgentUpdate' || send.call(bob, name, ...rest);
    await grab(ann, sledge, -8, 120, 1);
    await bob.arrivesIn('Welcome');
    const onItsWay = ({ position }) => position.x < 254;
    const { localId: formerId } = await seesIn(ann, sledge, 'Welcome', onItsWay);
    await move(ann, [sledge, 260, 120]);
    await seesIn(eve, sledge, 'East');
    const { localId } = await seesIn(eve, bricks[3], 'East');
    await move(ann, [bricks[3], -3, 131]); // a whole crossing takes longer than a hand-over
    await until('the kill', () => kills(eve.current).includes(localId));
    assert.equal(bob.current.name, 'Welcome');

    bob.send = send;
    await bob.arrivesIn('East');
    await until('the end of the crossing', () => kills(welcome).includes(formerId));
    bob.teleport(welcome.corner, vector(245, 115, 0));
    await bob.arrivesIn('Welcome');
  });

  await t.test('those who sit on one cross with it, each on the same prim', async () => {
    await Promise.all([sit(ann, boat), sit(bob, stern)]);
    const placesOf = () => [ann, bob].map(({ id }) => eve.objects.get(id).position);
    await Promise.all([ann, bob].map(({ id }) => eve.sees(id, ({ parentId }) => parentId > 0)));
    const places = placesOf();
    await move(ann, [boat, 266, 110]);
    await Promise.all([ann.arrivesIn('East'), bob.arrivesIn('East')]);
    const { localId } = await seesIn(eve, boat, 'East', isAt(10, 110));
    const isAboard = ({ simulator, parentId }) => simulator.name === 'East' && parentId === localId;
    for (const viewer of [ann, bob, eve]) {
      await Promise.all([ann, bob].map(({ id }) => viewer.sees(id, isAboard)));
    }
    placesOf().forEach(({ x }, index) => assertNear(x, places[index].x, 0.01, 'the seat'));
  });

  await t.test('one who is banned there is left standing, and so are their objects', async () => {
    const Data = { Flags: BANNED_LIST, LocalID: EAST_HALF, SequenceID: 1, Sections: 0 };
    const List = [{ ID: new nmv.UUID(bobId), Time: 0, Flags: 0 }];
    const former = await ann.looksInto('Welcome');
    former.send('ParcelAccessListUpdate', { Data: { ...Data, TransactionID: NONE }, List });
    await former.ask('ParcelAccessListRequest', { Data }, 'ParcelAccessListReply');

    await move(bob, [crate, 260, 95]);
    await seesIn(bob, crate, 'East');
    await refused(bob, /into Welcome: .*banned/, () => move(bob, [crate, -2, 95]));

    await move(ann, [boat, -6, 110]);
    await ann.arrivesIn('Welcome');
    await eve.sees(ann.id, ({ simulator, parentId }) => simulator === welcome && parentId > 0);
    await eve.sees(bob.id, ({ simulator, parentId }) => simulator.name === 'East' && !parentId);
    await seesIn(bob, boat, 'Welcome');
  });

  await t.test('a physical one stops at an estate that is closed to its owner', async () => {
    await command(ann, 'estateaccessdelta', [NONE, BAN_FROM_ESTATE, bobId]);
    await until('the ban', () => bob.disconnection);
    await grab(ann, cart, 262, 70, 0.25);
    await seesIn(ann, cart, 'Welcome', isAt(256, 70, 0.2));
    const { localId } = await seesIn(eve, bricks[4], 'East');
    await move(ann, [bricks[4], -3, 132]);
    await until('the kill', () => kills(eve.current).includes(localId));
    await seesIn(eve, cart, 'Welcome');
  });

  await t.test('all is as it was but the place, also after a crash', async () => {
    await server.crash();
    await world.run(['check']);
    const [home, east] = await Promise.all(['Welcome', 'East'].map((it) => exported(world, it)));
    const MOVED = ['GroupPosition', 'RezzedAt', 'LocalId', 'ParentID', 'RegionHandle'];
    const unlessMoved = (key, value) => (MOVED.includes(key) ? undefined : value);
    const lasting = (objects) => JSON.stringify(objects.get(idOf(chest)), unlessMoved);
    assert.match(lasting(east), /"SalePrice":"7"/);
    assert.match(lasting(east), /"Name":"Note"/);
    assert.deepEqual(JSON.parse(lasting(east)), JSON.parse(lasting(before)));
    assert.ok(!home.has(idOf(chest)));
    assert.ok(home.has(idOf(marble)), server.stderr);

    server = await world.serve();
    const again = await Roamer.join(server, 'Eve', 'uri:East&20&100&0', wide);
    await seesIn(again, chest, 'East', isAt(4, 101));
    await seesIn(again, crate, 'East', isAt(4, 95));
    await seesIn(again, marble, 'Welcome', isAt(0, 110, 0.5));
    await seesIn(again, bricks[1], 'Big', isAt(300, 34));
  });
});
