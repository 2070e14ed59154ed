// A region goes in and comes out again, and an independent reader finds every value as it was.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';

import { differencesBetween, unpack } from './support/archive-comparison.js';
import { CREATOR, makeFullArchive } from './support/full-archive.js';
import { sharedFile, World } from './support/server.js';
import { nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

// With the objects that lie inside the region. The larger ones need SKERRY_ALL_SAMPLES=1.
const SAMPLES = {
  penrose: 1,
  'terrain-512': 0,
  'made-mesh-cars': 108,
  'waterwars-rg12': 243,
  ...(process.env.SKERRY_ALL_SAMPLES && {
    blank: 0,
    faraway: 1198,
    'made-15k': 2652,
    'made-var-512': 705,
    'routing-hud': 1180,
    'routing-shared': 7822,
    'waterwars-rg01': 58,
  }),
};

async function exported(world) {
  const file = path.join(world.folder, 'out.oar');
  await world.run(['export', file]);
  return unpack(world, file);
}

for (const [name, objectCount] of Object.entries(SAMPLES)) {
  const file = sharedFile(`samples/${name}.oar`);
  test(`${name}.oar comes out as it went in`, { skip: !file && 'no sample' }, async (t) => {
    const world = await World.create(t);
    await world.run(['import', file]);
    const [before, after] = [await unpack(world, file), await exported(world)];
    assert.equal(after.objects.size, objectCount);
    assert.deepEqual(differencesBetween(before, after), []);
    assert.deepEqual([...before.assets.keys()].filter((key) => !after.assets.has(key)), []);
  });
}

test('a running region is exported', async (t) => {
  const world = await World.create(t, ['Ann']);
  const file = makeFullArchive(world);
  const { stdout } = await world.run(['import', file]);
  assert.match(stdout, /Skipped nothing/);
  assert.doesNotMatch(stdout, /Changed/);
  const before = await unpack(world, file);
  const ann = await Viewer.join(await world.serve(), 'Ann');
  const after = await exported(world);

  await t.test('with every field, and every asset however it is reached', () => {
    const others = differencesBetween(before, after).filter((line) => !/Environment/.test(line));
    assert.deepEqual(others, []);
    assert.deepEqual([after.objects.size, after.parcels.size], [1, 1]);
    for (const [name, content] of before.assets) {
      assert.ok(after.assets.get(name)?.equals(content), name);
    }
  });

  await t.test('with the environments of the region and its parcels', () => {
    const [parcel] = after.parcels.values();
    for (const xml of [after.settings.Environment.data, parcel.Environment]) {
      assert.match(xml, /<key>day_length<\/key><integer>21600</);
      assert.match(xml, /<key>track_altitudes<\/key><array><real>900</);
      assert.match(xml, /<string>Lake</);
    }
  });

  await t.test('with an edit that has just been made', async () => {
    const [lamp] = before.objects.keys();
    const prim = await until('the lamp', () => ann.prims.find((p) => `${p.FullID}` === lamp));
    const Name = nmv.Utils.StringToBuffer('Renamed');
    await ann.send('ObjectName', { ObjectData: [{ LocalID: prim.ID, Name }] });
    await until('the new name', async () => {
      return (await exported(world)).objects.get(lamp).SceneObjectPart.Name === 'Renamed';
    });
  });

  await t.test("a viewer is told an imported creator's name", async () => {
    const UUIDNameBlock = [{ ID: new nmv.UUID(CREATOR) }];
    const reply = await ann.ask('UUIDNameRequest', { UUIDNameBlock }, 'UUIDNameReply');
    const [{ FirstName, LastName }] = reply.UUIDNameBlock;
    assert.deepEqual([text(FirstName), text(LastName)], ['Zoë.Maker', '@grid.example:8002']);
  });
});
