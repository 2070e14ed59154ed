// Taking, deleting, returning and rezzing: what a second viewer sees, and what a restart leaves.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import test from 'node:test';

import { toXml } from './support/archive.js';
import { assertNear } from './support/checks.js';
import { GROUND_M, NO_COPY, packObjects, packRegion, part, xyz } from './support/objects.js';
import { LAST_NAME, sharedFile, World } from './support/server.js';
import { derez, objectItemsOf, restore, rez, TO } from './support/taking.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const ALL = 0x7fffffff;
const [MODIFY, COPY] = [0x4000, 0x8000];
const [OBJECT, NOTECARD] = [6, 7];
const SEVERAL_OBJECTS = 0x200000;
const COALESCED = sharedFile('samples/object-coalesced.xml');
const WEST = [60, 60, GROUND_M];
const EAST = [200, 60, GROUND_M]; // where only Ann may build

// Its hover text is its name, so that a viewer knows it without asking.
const named = (name, elements) => part(name, { Text: name, ...elements });
const placed = (name, x, elements) =>
  named(name, { GroupPosition: xyz(x, 100, GROUND_M + 1), ...elements });

const ASSET_IDS = { Seed: randomUUID(), Gem: randomUUID(), Letter: randomUUID() };
const assetOf = (name) => toXml('SceneObjectGroup', { RootPart: { SceneObjectPart: named(name) } });
const held = (Name, rights, Type = OBJECT) => ({
  ...{ ItemID: randomUUID(), AssetID: ASSET_IDS[Name], Name, Type, InvType: Type },
  ...{ BasePermissions: rights, CurrentPermissions: rights, NextPermissions: rights },
});
const [seed, gem] = [held('Seed', ALL), held('Gem', NO_COPY)];
const letter = held('Letter', ALL, NOTECARD);
const chest = placed('Chest', 110, { TaskInventory: { TaskInventoryItem: [seed, gem, letter] } });

const EMBEDDED_ID = randomUUID();
const LETTER = `Linden text version 2
{
LLEmbeddedItems version 1
{
count 1
{
ext char index 0
\tinv_item\t0
\t{
\t\titem_id\t${EMBEDDED_ID}
\tpermissions 0
\t{
\t\tbase_mask\t7fffffff
\t\towner_mask\t7fffffff
\t\tnext_owner_mask\t7fffffff
\t\towner_id\t${randomUUID()}
\t}
\t\tasset_id\t${ASSET_IDS.Seed}
\t\ttype\tobject
\t\tinv_type\tobject
\t\tname\tSeed|
\t}
}
}
Text length 0
}
`;

// All of it is Ann's, who owns the estate.
const OBJECTS = [
  [placed('Table', 100), named('Leg', { OffsetPosition: xyz(0, 0, -0.5) })],
  [placed('Cup', 102)],
  [placed('Saucer', 105)],
  [placed('Freebie', 107, { EveryoneMask: COPY, NextOwnerMask: ALL & ~MODIFY })],
  [chest],
];
const ASSETS = {
  [`${ASSET_IDS.Seed}_object.xml`]: assetOf('Seed'),
  [`${ASSET_IDS.Gem}_object.xml`]: assetOf('Gem'),
  [`${ASSET_IDS.Letter}_notecard.txt`]: LETTER,
};
const BOBS_ITEMS = [
  { name: 'Sword', rights: NO_COPY, parts: [named('Sword')] },
  { name: 'Crate', parts: [named('Crate')] },
  { name: 'Bubble', parts: [named('Bubble', { Flags: 'TemporaryOnRez' })] },
  { name: 'Rubble', rights: NO_COPY, xml: '<SceneObjectGroup><RootPart>' },
  { name: 'Letter', type: NOTECARD, asset: ASSET_IDS.Letter },
  ...(COALESCED ? [{ name: 'Cars', flags: SEVERAL_OBJECTS, xml: fs.readFileSync(COALESCED) }] : []),
];

const all = (viewer, name) => viewer.prims.filter((prim) => prim.Text === name);
async function sees(viewer, name, count = 1) {
  await until(`${count} of ${name}`, () => all(viewer, name).length === count);
  return all(viewer, name)[0];
}
const itemsNamed = async (viewer, name) =>
  (await objectItemsOf(viewer)).filter((item) => item.name === name);
const itemOf = async (viewer, name) => (await itemsNamed(viewer, name))[0];
const alertsOf = (viewer) =>
  viewer.received('AlertMessage').map((it) => text(it.AlertData.Message));
const select = (viewer, { ID }) =>
  viewer.ask('ObjectSelect', { ObjectData: [{ ObjectLocalID: ID }] }, 'ObjectProperties');
const destroy = (viewer, { ID }) =>
  viewer.send('ObjectDelete', { AgentData: { Force: true }, ObjectData: [{ ObjectLocalID: ID }] });

function wear(viewer, id) {
  const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
  const texts = { Name: Buffer.from([0]), Description: Buffer.from([0]) };
  const ids = { ItemID: new nmv.UUID(id), OwnerID: viewer.agent.agentID };
  const ObjectData = { ...ids, AttachmentPt: 6, ...masks, ...texts };
  return viewer.send('RezSingleAttachmentFromInv', { ObjectData });
}
const takeOff = (viewer, id) =>
  viewer.send('DetachAttachmentIntoInv', {
    ObjectData: { AgentID: viewer.agent.agentID, ItemID: new nmv.UUID(id) },
  });

function assertAt({ Position }, place) {
  [...'xyz'].forEach((axis, n) => assertNear(Position[axis], place[n], 0.001, axis));
}

async function isTold(viewer, pattern, act) {
  const earlier = alertsOf(viewer).length;
  await act();
  assert.match(await until(pattern, () => alertsOf(viewer)[earlier]), pattern);
}

test('objects pass between the world and inventories', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, OBJECTS, ASSETS)]);
  await world.run(['inventory', 'import', `Bob ${LAST_NAME}`, packObjects(world, BOBS_ITEMS)]);
  const server = await world.serve();
  const [ann, bob] = await Promise.all(
    ['Ann', 'Bob'].map((name) => Viewer.join(server, name, at(90, 90))),
  );
  await until('the scene', () => ann.prims.length === 6 && bob.prims.length === 6);
  const folderId = (viewer, name) =>
    [...viewer.agent.inventory.main.skeleton].find(([, folder]) => folder.name === name)[0];

  await t.test('a linkset is taken to a folder, and rezzed resting on the ground', async () => {
    const folder = folderId(ann, 'Notecards');
    assert.ok(await derez(ann, [await sees(ann, 'Table')], TO.inventory, folder));
    await sees(bob, 'Table', 0);
    await sees(bob, 'Leg', 0);
    const item = await itemOf(ann, 'Table');
    assert.equal(item.folder, 'Notecards');
    await rez(ann, item.id, WEST, { RezSelected: true });
    const table = await sees(bob, 'Table');
    assertAt(table, [60, 60, GROUND_M + 0.75]);
    assert.equal((await sees(bob, 'Leg')).ParentID, table.ID);
    const isOffered = ({ Flags }) => (Flags & nmv.PrimFlags.CreateSelected) !== 0;
    assert.deepEqual([await sees(ann, 'Table'), table].map(isOffered), [true, false]);
    assert.equal(`${(await select(ann, table)).ObjectData[0].FolderID}`, folder);
    assert.ok(await itemOf(ann, 'Table'));
  });

  await t.test('several become one item, and are restored from the trash', async () => {
    const both = [await sees(ann, 'Cup'), await sees(ann, 'Saucer')];
    assert.ok(await derez(ann, both, TO.trash));
    await sees(bob, 'Saucer', 0);
    const item = await itemOf(ann, 'Cup');
    assert.deepEqual([item.folder, item.flags], ['Trash', SEVERAL_OBJECTS]);
    await restore(ann, item.id);
    assertAt((await sees(bob, 'Cup')), [102, 100, GROUND_M + 1]);
    assertAt((await sees(bob, 'Saucer')), [105, 100, GROUND_M + 1]);
    assert.equal(await itemOf(ann, 'Cup'), undefined);
  });

  await t.test("a stranger gets only what is offered, with the next owner's rights", async () => {
    const [cup, freebie] = [await sees(bob, 'Cup'), await sees(bob, 'Freebie')];
    for (const destination of [...Object.values(TO), 0, 200]) {
      await isTold(bob, /^Cannot /, async () => assert.ok(!(await derez(bob, [cup], destination))));
    }
    await isTold(bob, /Cannot destroy/, () => destroy(bob, cup));
    await isTold(bob, /not yours/, () => derez(bob, [cup, freebie], TO.copy));
    const { permissions, flags } = await itemOf(bob, 'Freebie');
    assert.deepEqual([permissions.owner_mask & (COPY | MODIFY), flags], [COPY, 0]);
    assert.deepEqual(['Cup', 'Freebie'].map((name) => all(ann, name).length), [1, 1]);
  });

  await t.test('a refused rez gives the viewer its no-copy item back', async () => {
    const itemsSent = () => bob.received('UpdateCreateInventoryItem');
    const refusals = [
      ['Sword', EAST, /does not let you build/],
      ['Sword', [1e30, 0, 0], /no place/],
      ['Sword', [300, 60, 30], /outside the region/],
      ['Rubble', WEST, /Cannot rez it/],
    ];
    for (const [name, place, pattern] of refusals) {
      const { id } = await itemOf(bob, name);
      const earlier = itemsSent().length;
      await isTold(bob, pattern, () => rez(bob, id, place, { RemoveItem: true }));
      const again = await until('the item', () => itemsSent()[earlier]);
      assert.equal(`${again.InventoryData[0].ItemID}`, id);
    }
    const { id } = await itemOf(bob, 'Sword');
    await isTold(ann, /Cannot rez it/, () => rez(ann, id, WEST));
  });

  await t.test('a no-copy item is not rezzed while worn, nor twice', async () => {
    const { id } = await itemOf(bob, 'Sword');
    wear(bob, id);
    await isTold(bob, /you are wearing it/, () => rez(bob, id, WEST));
    await sees(ann, 'Sword');
    await takeOff(bob, id);
    await sees(ann, 'Sword', 0);
    await isTold(bob, /Cannot rez it/, () => Promise.all([rez(bob, id, WEST), rez(bob, id, WEST)]));
    const sword = await sees(ann, 'Sword');
    assert.equal(await itemOf(bob, 'Sword'), undefined);
    await isTold(bob, /may not be copied/, () => derez(bob, [sword], TO.copy));
  });

  await t.test("the land's owner returns it, and its owner is told", async () => {
    await isTold(bob, /^1 of your objects in Welcome was returned/, async () =>
      derez(ann, [await sees(ann, 'Sword')], TO.owner),
    );
    await sees(ann, 'Sword', 0);
    const { folder, permissions } = await itemOf(bob, 'Sword');
    assert.deepEqual([folder, permissions.owner_mask & COPY], ['Lost And Found', 0]);
  });

  await t.test('no name or description keeps an object from being returned or saved', async () => {
    await rez(bob, (await itemOf(bob, 'Sword')).id, WEST);
    const LocalID = (await sees(bob, 'Sword')).ID;
    const [Name, Description] = ['Odd\nsword\x01\0', '\t\x7f\x85!\0'].map((it) => Buffer.from(it));
    await bob.send('ObjectName', { ObjectData: [{ LocalID, Name }] });
    await bob.send('ObjectDescription', { ObjectData: [{ LocalID, Description }] });
    assert.deepEqual((await select(bob, { ID: LocalID })).ObjectData[0].Name, Name);
    await isTold(bob, /was returned/, () => derez(ann, [{ ID: LocalID }], TO.owner));
    const { id, desc } = await itemOf(bob, 'Odd sword ');
    assert.equal(desc, '    !');

    await sees(bob, 'Sword', 0);
    await wear(bob, id);
    const worn = { LocalID: (await sees(bob, 'Sword')).ID, Name: Buffer.from('Worn\tsword\0') };
    await bob.send('ObjectName', { ObjectData: [worn] });
    await takeOff(bob, id);
    await until('the new name', () => itemOf(bob, 'Worn sword'));
  });

  const holderId = chest.UUID.UUID;

  await t.test("a prim's no-copy item leaves it once, and only for its owner", async () => {
    await isTold(bob, /not yours/, () => rez(bob, seed.ItemID, WEST, { holderId }));
    await isTold(ann, /outside/, () => rez(ann, gem.ItemID, [-9, 0, 30], { holderId }));
    await rez(ann, gem.ItemID, WEST, { holderId });
    await sees(bob, 'Gem');
    await isTold(ann, /Cannot rez it/, () => rez(ann, gem.ItemID, WEST, { holderId }));
  });

  await t.test('an object is saved back into the prim that it came from', async () => {
    await rez(ann, seed.ItemID, WEST, { holderId });
    const first = await sees(ann, 'Seed');
    assert.equal(`${(await select(ann, first)).ObjectData[0].FromTaskID}`, holderId);
    const Scale = new nmv.Vector3([2, 2, 2]);
    await ann.send('ObjectScale', { ObjectData: [{ ObjectLocalID: first.ID, Scale }] });
    assert.ok(await derez(ann, [first], TO.prim, holderId));
    await rez(ann, seed.ItemID, WEST, { holderId });
    await sees(bob, 'Seed', 2);
    await until('both sizes', () => all(bob, 'Seed').every((prim) => prim.Scale.x === 2));
    const cup = await sees(ann, 'Cup');
    await isTold(ann, /came from/, () => derez(ann, [cup], TO.prim, holderId));
  });

  await t.test('an object is rezzed from a notecard, in an inventory or in a prim', async () => {
    const folder_id = folderId(bob, 'Things');
    const folders = [{ folder_id, fetch_items: true }];
    const reply = await bob.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
    const notecardId = reply.folders[0].items.find((item) => item.type === NOTECARD).item_id;
    await rez(bob, EMBEDDED_ID, WEST, { notecardId });
    await sees(ann, 'Seed', 3);
    await rez(ann, EMBEDDED_ID, WEST, { notecardId: letter.ItemID, holderId });
    await sees(bob, 'Seed', 4);
    await isTold(ann, /Cannot rez it/, () => rez(ann, EMBEDDED_ID, WEST, { notecardId }));
  });

  await t.test('a god copies whatever the masks say, and destroys', async () => {
    await rez(bob, (await itemOf(bob, 'Crate')).id, WEST);
    const crate = await sees(ann, 'Crate');
    await isTold(ann, /administrator/, () => derez(ann, [crate], TO.god));
    const RequestBlock = { Godlike: true, Token: nmv.UUID.zero() };
    await ann.ask('RequestGodlikePowers', { RequestBlock }, 'GrantGodlikePowers');
    assert.ok(await derez(ann, [crate], TO.god));
    assert.equal(`${(await itemOf(ann, 'Crate')).permissions.owner_id}`, ann.id);
    await destroy(ann, crate);
    await sees(bob, 'Crate', 0);
    assert.equal((await itemsNamed(bob, 'Crate')).length, 1);
  });

  await t.test("OpenSimulator's coalesced item is rezzed whole", { skip: !COALESCED }, async () => {
    const earlier = ann.prims;
    await rez(bob, (await itemOf(bob, 'Cars')).id, [3, 60, GROUND_M]); // moved in from the edge
    await until('its prims', () => ann.prims.length === earlier.length + 217);
    const roots = ann.prims.filter((prim) => !earlier.includes(prim) && !prim.ParentID);
    assert.equal(roots.length, 109);
    assert.ok(await derez(bob, roots, TO.trash));
    await until('them to go', () => ann.prims.length === earlier.length);
  });

  await t.test('after a crash all is as it was, but for what was temporary', async () => {
    const names = (viewer) => viewer.prims.map((prim) => prim.Text).sort();
    const lasting = names(ann);
    await rez(bob, (await itemOf(bob, 'Bubble')).id, WEST);
    await sees(ann, 'Bubble');
    await server.crash();
    server.viewers.splice(0).forEach((viewer) => viewer.crash());
    const again = await Viewer.join(await world.serve(), 'Ann', at(90, 90));
    const { stdout } = await world.run(['check']);
    assert.match(stdout, new RegExp(`prims: ${lasting.length},[^]*Faults: 0`));
    await until('the scene', () => again.prims.length === lasting.length);
    assert.deepEqual(names(again), lasting);
    await isTold(again, /Cannot rez it/, () => rez(again, gem.ItemID, WEST, { holderId }));
  });
});
