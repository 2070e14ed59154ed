// Firestorm's side of its recorded sessions, played against Skerry: every request gets its answer.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { FLAG } from './support/circuit.js';
import { credentials, logIn, parsed, postLlsd } from './support/http.js';
import { GROUND_M, packObjects, packRegion, part, xyz } from './support/objects.js';
import { Replay } from './support/replay.js';
import { LAST_NAME, sharedFile, World } from './support/server.js';
import { text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

// The only assets that may be missing.
const NOT_SKERRYS = [
  /^mesh_id=/, // the recorded scene's cars
  /^texture_id=00000000-0000-1111-9999-/, // the skin of OpenSimulator's default avatar
  // Ground textures, which a viewer also tries as materials.
  /^material_id=(0bc58228|63338ede|303cd381|53a2f406|b8d3965a|abb783e6|179cdabd|beb169c7)/,
];

const SCRIPT = 10;
const recording = (name) => sharedFile(`captures/viewer-${name}.pcap.gz`);

async function findObjectItem(server) {
  const login = await logIn(server.url, credentials('Ann'));
  const urls = await parsed(await postLlsd(login.seed_capability, ['FetchInventoryDescendents2']));
  const { folder_id } = login['inventory-skeleton'].find((folder) => folder.name === 'Things');
  const folders = [{ folder_id, fetch_items: true }];
  const reply = await parsed(await postLlsd(urls.FetchInventoryDescendents2, { folders }));
  return reply.folders[0].items[0].item_id;
}

// What the recorded viewer saw or built is stood in for by one seat, one item and one more avatar.
async function setUp(t) {
  const world = await World.create(t, ['Ann', 'Cat']);
  const scriptId = randomUUID();
  const script = { ItemID: scriptId, Name: 'Script', Type: SCRIPT, InvType: SCRIPT };
  const seat = part('Seat', {
    GroupPosition: xyz(126, 126, GROUND_M + 1),
    SitTargetPosition: xyz(0, 0, 0.5),
    TaskInventory: { TaskInventoryItem: script },
  });
  await world.run(['import', packRegion(world, [[seat]])]);
  const items = packObjects(world, [{ name: 'Hat', parts: [part('Hat')] }]);
  await world.run(['inventory', 'import', `Ann ${LAST_NAME}`, items]);
  const server = await world.serve();
  const other = await Viewer.join(server, 'Cat');
  const prim = await until('the seat', () => other.prims[0]);
  const standIns = {
    prim: { id: seat.UUID.UUID, localId: prim.ID, scriptId },
    objectItemId: await findObjectItem(server),
    otherId: other.id,
  };
  return [server, new Replay(server, standIns)];
}

const skip = !recording('login-cold') && 'the recordings are absent';

test('a real viewer gets an answer to all that it asks', { skip }, async (t) => {
  const [server, replay] = await setUp(t);
  const play = (name) =>
    t.test(name, async () => {
      await replay.play(recording(name));
      assert.doesNotMatch(server.stderr, /warning: Ann|error:/);
      const alerts = ['AlertMessage', 'AgentAlertMessage'].flatMap(
        (alert) => replay.circuit?.received(alert) ?? [],
      );
      assert.deepEqual(alerts.map(({ AlertData }) => text(AlertData.Message)), []);
    });

  await play('login-refused');
  await play('login-cold');

  await t.test('the arrival has the order, ids and sizes that a viewer needs', async () => {
    const { circuit, login } = replay;
    const [{ RegionInfo2, RegionInfo4 }] = circuit.received('RegionHandshake');
    assert.equal(`${RegionInfo4[0].RegionProtocols.toUnsigned()}`, `${1n << 63n}`);
    assert.match(`${RegionInfo2.RegionID}`, /[^0-]/);
    const [arrival] = circuit.received('AgentMovementComplete');
    const { AgentData, Data } = arrival;
    const { high, low } = Data.RegionHandle;
    assert.deepEqual(
      [`${AgentData.AgentID}`, `${AgentData.SessionID}`, high, low],
      [login.agent_id, login.session_id, login.region_x, login.region_y],
    );
    const own = circuit.messages
      .slice(circuit.messages.indexOf(arrival))
      .flatMap((message) => (message.name === 'ObjectUpdate' ? message.ObjectData : []))
      .find((block) => `${block.FullID}` === login.agent_id);
    assert.equal(own.PCode, 47);
    assert.match(text(own.NameValue), /FirstName .* Ann\nLastName .* Tester/);
    const count = (name) => circuit.received(name).length;
    await until('the land', () => count('LayerData') > 0 && count('ParcelOverlay') >= 4);
    await until('the parcel', () => replay.events.some((it) => it.message === 'ParcelProperties'));
    circuit.send(replay.bodyFor(replay.first.get('UseCircuitCode')), FLAG.reliable);
    await circuit.settled();
    const numbers = new Set(circuit.datagrams.map((datagram) => datagram.readUInt32BE(1)));
    assert.equal(Math.max(...numbers) - Math.min(...numbers) + 1, numbers.size);
    assert.ok(circuit.datagrams.every(({ length }) => length >= 7 && length <= 1400));
  });

  await t.test('a cache miss is answered', async () => {
    const [other] = server.viewers;
    const { prim } = replay.standIns;
    const updates = () =>
      ['ObjectUpdate', 'ObjectUpdateCompressed']
        .flatMap((name) => other.received(name).flatMap((message) => message.ObjectData))
        .filter((block) => (block.ID ?? block.Data.readUInt32LE(16)) === prim.localId).length;
    const earlier = updates();
    const ObjectData = [{ CacheMissType: 0, ID: prim.localId }];
    await other.send('RequestMultipleObjects', { ObjectData });
    await until('the prim', () => updates() > earlier);
  });

  await play('logout');
  await replay.ended();
  for (const name of ['login-warm', 'move', 'build', 'inventory', 'map', 'meet', 'land']) {
    await play(name);
  }

  await t.test('what the viewer built was resized, hollowed and linked', async () => {
    const [box, sphere] = replay.built.values();
    const blocks = replay.circuit.received('ObjectUpdate').flatMap((update) => update.ObjectData);
    const [root, child] = [box, sphere].map((id) => blocks.findLast(({ ID }) => ID === id));
    assert.deepEqual([root.Scale.x, root.ProfileHollow > 0, child.ParentID], [1, true, box]);
  });

  await t.test('it was taken, and what was rezzed was deleted', () => {
    const acks = replay.circuit.received('DeRezAck');
    assert.deepEqual(acks.map(({ TransactionData }) => TransactionData.Success), [true, true]);
  });

  await t.test('only assets of the recorded world were missing', () => {
    const isOthers = (asset) => NOT_SKERRYS.some((pattern) => pattern.test(asset));
    assert.deepEqual([...replay.missingAssets].filter((asset) => !isOthers(asset)), []);
  });

  await t.test('no message went unhandled', async () => {
    await replay.circuit.settled();
    assert.doesNotMatch(server.stderr, /no handler for/);
  });
  replay.circuit.close();
});
