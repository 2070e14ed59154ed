// The terrain tools, terrain files by the viewer, wind and teleports, as a second client sees them.
import assert from 'node:assert/strict';
import test from 'node:test';

import { GROUND_M, packRegion } from './support/objects.js';
import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [RAISE, REVERT] = [1, 5];
const [LAND, WIND] = [0x4c, 0x37];
const LANDMARK = 3;
const RAW_BYTES = 256 * 256 * 13;
const NULL = nmv.UUID.zero();
const bytes = nmv.Utils.StringToBuffer;
const vector = (...xyz) => new nmv.Vector3(xyz);

const layers = (viewer, type) =>
  viewer.received('LayerData').filter(({ LayerID }) => LayerID.Type === type);
const handleOf = (viewer) => viewer.received('AgentMovementComplete')[0].Data.RegionHandle;
const heightAt = (viewer, x, y) => viewer.region.terrain[y]?.[x];
const seesHeight = (viewer, x, y, height) =>
  until(
    () => `${height} m at ${x},${y}, not ${heightAt(viewer, x, y)}`,
    () => Math.abs(heightAt(viewer, x, y) - height) < 0.1,
  );

const stroke = (Action, Seconds, [West, South, East, North]) => ({
  ModifyBlock: { Action, BrushSize: 0, Seconds, Height: 0 },
  ParcelData: [{ LocalID: -1, West, South, East, North }],
  ModifyBlockExtended: [{ BrushSize: 4 }],
});
const method = (...parameters) => ({
  AgentData: { TransactionID: NULL },
  MethodData: { Method: bytes('terrain'), Invoice: NULL },
  ParamList: parameters.map((each) => ({ Parameter: bytes(each) })),
});
const alertAfter = async (viewer, name, blocks) =>
  text((await viewer.ask(name, blocks, 'AlertMessage')).AlertData.Message);

async function upload(viewer, file) {
  const earlier = viewer.received('AlertMessage').length;
  const call = method('upload filename', '/home/ann/land.raw');
  const { XferID } = await viewer.ask('EstateOwnerMessage', call, 'RequestXfer');
  assert.equal(text(XferID.Filename), '/home/ann/land.raw');
  viewer.region.circuit.XferFileUp(XferID.ID, file).catch(() => {});
  const alert = await until('the outcome', () => viewer.received('AlertMessage')[earlier]);
  return text(alert.AlertData.Message);
}

test('the ground is shaped from the viewer', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, [])]);
  let server = await world.serve();
  const join = () =>
    Promise.all([Viewer.join(server, 'Ann'), Viewer.join(server, 'Bob', at(40, 40))]);
  let [ann, bob] = await join();
  await bob.region.waitForTerrain();
  const restart = async () => {
    await server.stop();
    server = await world.serve();
    [ann, bob] = await join();
  };

  await t.test('only the changed patch is sent, and whoever stands there rises', async () => {
    const earlier = layers(bob, LAND).length;
    const { z } = bob.avatarOf(bob).Position;
    await ann.send('ModifyLand', stroke(RAISE, 3, [32, 32, 48, 48]));
    await seesHeight(bob, 40, 40, GROUND_M + 3);
    const sizes = layers(bob, LAND).map(({ LayerData }) => LayerData.Data.length);
    assert.deepEqual(sizes.slice(earlier), [14]); // one level patch
    await ann.sees(bob, ({ Position }) => Math.abs(Position.z - z - 3) < 0.05);
  });

  await t.test('undoing lets them down again', async () => {
    const { z } = bob.avatarOf(bob).Position;
    await ann.send('UndoLand');
    await seesHeight(bob, 40, 40, GROUND_M);
    await ann.sees(bob, ({ Position }) => Math.abs(Position.z - z + 3) < 0.05);
    assert.match(await alertAfter(ann, 'UndoLand'), /no recent change/);
  });

  await t.test('a stranger and a senseless stroke are refused', async () => {
    const earlier = layers(bob, LAND).length;
    assert.match(await alertAfter(bob, 'ModifyLand', stroke(RAISE, 3, [0, 0, 9, 9])), /not allow/);
    assert.match(await alertAfter(ann, 'ModifyLand', stroke(RAISE, NaN, [0, 0, 9, 9])), /no sense/);
    for (const call of [['bake'], ['download filename', 'x'], ['upload filename', 'x']]) {
      assert.match(await alertAfter(bob, 'EstateOwnerMessage', method(...call)), /^Cannot/);
    }
    for (const call of [[], ['melt'], ['upload filename']]) {
      assert.match(await alertAfter(ann, 'EstateOwnerMessage', method(...call)), /nothing else/);
    }
    assert.equal(layers(bob, LAND).length, earlier);
    assert.deepEqual([...bob.received('RequestXfer'), ...bob.received('InitiateDownload')], []);
  });

  await t.test('there is wind', () => until('wind', () => layers(bob, WIND).length > 0));

  await t.test('the ground and what it reverts to survive a restart', async () => {
    await ann.send('ModifyLand', stroke(RAISE, 2, [64, 64, 80, 80]));
    await ann.send('EstateOwnerMessage', method('bake'));
    await ann.send('ModifyLand', stroke(RAISE, 5, [64, 64, 80, 80]));
    await seesHeight(bob, 70, 70, GROUND_M + 7);
    await restart();
    await seesHeight(bob, 70, 70, GROUND_M + 7);
    await ann.send('ModifyLand', stroke(REVERT, 0.5, [0, 0, 256, 256]));
    await seesHeight(bob, 70, 70, GROUND_M + 2);
  });

  await t.test('a RAW file goes down, and a changed one comes up', async () => {
    await ann.commands.network.setBandwidth(10_000_000);
    const call = method('download filename', '/home/ann/old.raw');
    const { FileData } = await ann.ask('EstateOwnerMessage', call, 'InitiateDownload');
    assert.equal(text(FileData.ViewerFilename), '/home/ann/old.raw');
    const name = text(FileData.SimFilename);
    const file = await ann.region.circuit.XferFileDown(name, true, false, NULL, -1, false);
    assert.equal(file.length, RAW_BYTES);
    const offset = (x, y) => 13 * (256 * (255 - y) + x);
    assert.equal((file[offset(70, 70)] * file[offset(70, 70) + 1]) / 128, GROUND_M + 2);

    for (let i = 0; i < 256; i++) file.set([30, 128], offset(16 + (i % 16), 208 + (i >> 4)));
    assert.match(await upload(ann, file.subarray(0, 5000)), /^Cannot use the terrain file/);
    assert.equal(await upload(ann, file), 'The terrain has been uploaded.');
    await seesHeight(bob, 20, 215, 30);
    await seesHeight(bob, 70, 70, GROUND_M + 2);
  });

  const isAt = (x, y) => ({ Position }) => Math.hypot(Position.x - x, Position.y - y) < 0.05;
  const toLandmark = (LandmarkID) => ({
    Info: { AgentID: ann.agent.agentID, SessionID: ann.region.circuit.sessionID, LandmarkID },
  });

  await t.test('a teleport to a location lands on the ground there', async () => {
    const [Position, LookAt] = [vector(20, 215, 0), vector(21, 215, 0)];
    const Info = { RegionHandle: handleOf(ann), Position, LookAt };
    const landed = await ann.ask('TeleportLocationRequest', { Info }, 'TeleportLocal');
    const avatar = await bob.sees(ann, isAt(20, 215));
    assert.ok(avatar.Position.z > 30.5 && avatar.Position.z < 31.5, `${avatar.Position}`);
    assert.ok(landed.Info.LookAt.x > 0.99, `${landed.Info.LookAt}`);
  });

  await t.test('landmarks and home lead back', async () => {
    const InventoryBlock = {
      ...{ CallbackID: 1, FolderID: NULL, TransactionID: NULL, NextOwnerMask: 0, Type: LANDMARK },
      ...{ InvType: LANDMARK, WearableType: 0, Name: bytes('Hill'), Description: bytes('') },
    };
    const reply = 'UpdateCreateInventoryItem';
    const created = await ann.ask('CreateInventoryItem', { InventoryBlock }, reply);
    await ann.ask('TeleportLandmarkRequest', toLandmark(NULL), 'TeleportLocal');
    await bob.sees(ann, isAt(128, 128));
    const home = { SimName: bytes(''), LocationID: 1, LocationLookAt: vector(1, 0, 0) };
    const StartLocationData = { ...home, LocationPos: vector(100, 90, GROUND_M) };
    await ann.ask('SetStartLocationRequest', { StartLocationData }, 'AlertMessage');
    await ann.send('TeleportLandmarkRequest', toLandmark(created.InventoryData[0].AssetID));
    await bob.sees(ann, isAt(20, 215));
    await ann.send('TeleportLandmarkRequest', toLandmark(NULL));
    await bob.sees(ann, isAt(100, 90));
  });

  await t.test('a teleport to nowhere fails, and says why', async () => {
    const reason = async (...request) =>
      text((await ann.ask(...request, 'TeleportFailed')).Info.Reason);
    assert.match(await reason('TeleportLandmarkRequest', toLandmark(nmv.UUID.random())), /missing/);
    const RegionHandle = handleOf(ann).add(256);
    const Info = { RegionHandle, Position: vector(1, 1, 1), LookAt: vector(1, 0, 0) };
    assert.match(await reason('TeleportLocationRequest', { Info }), /no region/);
    await bob.sees(ann, isAt(100, 90));
  });
});
