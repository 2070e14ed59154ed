// Permissions, the contents of prims and edited attachments: what a second viewer sees, and what is
// left after a crash.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { notecard, transfer } from './support/assets.js';
import { parsed, postLlsd, request } from './support/http.js';
import { packInventory } from './support/inventory-archive.js';
import { GROUND_M, NO_COPY, packObjects, packRegion, part, xyz } from './support/objects.js';
import { LAST_NAME, World } from './support/server.js';
import { nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [TRANSFER, MODIFY, COPY, MOVE, ALL] = [0x2000, 0x4000, 0x8000, 0x80000, 0x7fffffff];
const RIGHTS = TRANSFER | MODIFY | COPY;
const FIELD = { base: 1, owner: 2, everyone: 8, nextOwner: 16 };
const FLAG = { modify: 1 << 2, yours: 1 << 5, move: 1 << 8, empty: 1 << 11 };
const [TEXTURE, OBJECT, NOTECARD, SCRIPT] = [0, 6, 7, 10];
const POSITION_OF_OBJECT = 9;
const NOT_PERMITTED = -3;
const ZERO = nmv.UUID.zero();

const bytes = (words) => nmv.Utils.StringToBuffer(words);
const uuid = (id) => new nmv.UUID(`${id}`);
const onGround = (x) => ({ GroupPosition: xyz(x, 100, GROUND_M + 1) });

const held = (Name, Type, elements = {}) => {
  const ids = { ItemID: { UUID: randomUUID() }, AssetID: { UUID: randomUUID() } };
  return { ...ids, Name, Type, InvType: Type, ...elements };
};
const holding = (...TaskInventoryItem) => ({ TaskInventory: { TaskInventoryItem } });

const BOOKS = Array.from({ length: 100 }, (_, n) =>
  held(`Book ${n}`, NOTECARD, { Description: n === 1 ? `a|b\n${'é'.repeat(120)}` : `No. ${n}` }),
);
const PARTS = {
  box: part('Box', onGround(101)),
  lid: part('Lid'),
  shelf: part('Shelf', { ...onGround(102), ...holding(...BOOKS) }),
  gift: part('Gift', {
    ...onGround(103),
    NextOwnerMask: MOVE | MODIFY | TRANSFER,
    ...holding(held('Secret', SCRIPT, { NextPermissions: TRANSFER })),
  }),
};

async function setUp(t) {
  const world = await World.create(t, ['Ann', 'Bob']);
  const { box, lid, shelf, gift } = PARTS;
  await world.run(['import', packRegion(world, [[box, lid], [shelf], [gift]])]);
  // Its asset has another owner than its item.
  const hat = part('Hat', {
    OwnerID: { UUID: randomUUID() },
    Future: 'kept',
    ...holding(held('Charm', SCRIPT, { NextPermissions: COPY | TRANSFER })),
  });
  packObjects(world, [{ name: 'Hat', parts: [hat] }]);
  const asset = randomUUID();
  const items = [
    { folder: 'Things', name: 'Note', type: NOTECARD, asset },
    { folder: 'Things', name: 'Ticket', type: TEXTURE, rights: NO_COPY },
  ];
  const file = packInventory(world, items, { [`${asset}_notecard.txt`]: notecard('first') });
  for (const name of ['Ann', 'Bob']) {
    await world.run(['inventory', 'import', `${name} ${LAST_NAME}`, file]);
  }
  return world;
}

const url = (viewer, name) => viewer.region.caps.getCapability(name);

async function itemsNamed(viewer, name) {
  const ids = [...viewer.agent.inventory.main.skeleton.keys()];
  const folders = ids.map((id) => ({ folder_id: id, fetch_items: true }));
  const reply = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
  return reply.folders.flatMap((folder) => folder.items).filter((item) => item.name === name);
}

const idOf = async (viewer, name) => (await itemsNamed(viewer, name))[0].item_id;

const primOf = (viewer, { Name, UUID }) =>
  until(Name, () => viewer.prims.find((prim) => `${prim.FullID}` === UUID.UUID));

const updatesOf = (viewer, prim) =>
  viewer.received('ObjectUpdate').flatMap((all) => all.ObjectData.filter((o) => o.ID === prim.ID));

const seesFlags = (viewer, prim, mask, wanted) =>
  until(`flags ${wanted}`, () => {
    const newest = updatesOf(viewer, prim).at(-1);
    return newest && (newest.UpdateFlags & mask) === wanted;
  });

const propertiesOf = (viewer, prim) =>
  viewer
    .received('ObjectProperties')
    .flatMap((reply) => reply.ObjectData.filter((block) => block.ObjectID.equals(prim.FullID)));

const blocksFor = (prim) => ({ ObjectData: [{ ObjectLocalID: prim.ID }] });

async function select(viewer, prim) {
  const earlier = propertiesOf(viewer, prim).length;
  await viewer.send('ObjectSelect', blocksFor(prim));
  return until('properties', () => propertiesOf(viewer, prim)[earlier]);
}

async function assertRefused(viewer, action, words) {
  const earlier = viewer.received('AlertMessage').length;
  await action();
  const alert = await until('an alert', () => viewer.received('AlertMessage')[earlier]);
  assert.match(text(alert.AlertData.Message), words);
}

const setMask = (viewer, prim, Field, Mask, isSet) =>
  viewer.send('ObjectPermissions', {
    HeaderData: { Override: false },
    ObjectData: [{ ObjectLocalID: prim.ID, Field, Set: Number(isSet), Mask }],
  });

const setOwner = (viewer, prim, OwnerID, GroupID = ZERO) =>
  viewer.send('ObjectOwner', {
    HeaderData: { Override: true, OwnerID, GroupID },
    ...blocksFor(prim),
  });

const listing = async (viewer, prim) =>
  parsed(await request(`${await url(viewer, 'RequestTaskInventory')}?task_id=${prim.FullID}`));

// Resolves to the items, once they have exactly these names.
async function holds(viewer, prim, names) {
  let items = [];
  const seen = () => `${items.map((item) => item.name).sort()}`;
  await until(
    () => `${names}, not ${seen()}`,
    async () => {
      items = (await listing(viewer, prim)).contents;
      return seen() === `${[...names].sort()}`;
    },
  );
  return names.map((name) => items.find((item) => item.name === name));
}

function itemBlock(id, { name = '', NextOwnerMask = ALL } = {}) {
  const ids = ['FolderID', 'CreatorID', 'OwnerID', 'GroupID', 'TransactionID'];
  const zeros = 'GroupMask EveryoneMask Type InvType Flags SaleType SalePrice CreationDate CRC';
  return {
    ...Object.fromEntries(ids.map((key) => [key, ZERO])),
    ...Object.fromEntries(zeros.split(' ').map((key) => [key, 0])),
    ...{ ItemID: uuid(id), BaseMask: ALL, OwnerMask: ALL, NextOwnerMask, GroupOwned: false },
    ...{ Name: bytes(name), Description: bytes('') },
  };
}

const update = (viewer, prim, id, details) =>
  viewer.send('UpdateTaskInventory', {
    UpdateData: { LocalID: prim.ID, Key: 0 },
    InventoryData: itemBlock(id, details),
  });

const inPrim = ({ ID }, item) => ({ InventoryData: { LocalID: ID, ItemID: uuid(item.item_id) } });
const remove = (viewer, prim, item) => viewer.send('RemoveTaskInventory', inPrim(prim, item));
const takeOut = (viewer, prim, item) =>
  viewer.send('MoveTaskInventory', { AgentData: { FolderID: ZERO }, ...inPrim(prim, item) });

const hasCount = (viewer, name, count) =>
  until(`${count} of ${name}`, async () => (await itemsNamed(viewer, name)).length === count);

async function save(viewer, name, prim, item, body) {
  const details = { task_id: `${prim.FullID}`, item_id: `${item.item_id}` };
  const first = await parsed(await postLlsd(await url(viewer, name), details));
  return first.uploader ? parsed(await request(first.uploader, { body })) : first;
}

const read = (viewer, prim, item, type) =>
  transfer(viewer, { type, prim: prim.FullID, item: item.item_id });

// Resolves to the attachment's root.
async function wear(viewer, itemId) {
  const seen = () =>
    viewer
      .received('ObjectUpdate')
      .flatMap((all) => all.ObjectData.filter((block) => block.NameValue.includes(`${itemId}`)));
  const known = seen().map((block) => block.ID);
  const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
  const names = { Name: bytes(''), Description: bytes('') };
  const ids = { ItemID: uuid(itemId), OwnerID: viewer.agent.agentID };
  const ObjectData = { ...ids, AttachmentPt: 2, ...masks, ...names };
  await viewer.send('RezSingleAttachmentFromInv', { ObjectData });
  return until('the attachment', () => seen().find((block) => !known.includes(block.ID)));
}

test('permissions and contents', async (t) => {
  const world = await setUp(t);
  let server, ann, bob;
  async function start() {
    server = await world.serve();
    [ann, bob] = await Promise.all(['Ann', 'Bob'].map((name) => Viewer.join(server, name)));
  }
  await start();
  const [box, lid, shelf, gift] = await Promise.all(
    Object.values(PARTS).map((each) => primOf(bob, each)),
  );

  await t.test("a change of masks reaches others' flags and properties", async () => {
    await select(bob, box);
    await setMask(ann, box, FIELD.everyone, MOVE | MODIFY, true);
    await seesFlags(bob, lid, FLAG.move | FLAG.modify | FLAG.yours, FLAG.move);
    await until('the mask', () => propertiesOf(bob, box).at(-1).EveryoneMask === MOVE);
  });

  await t.test('a refusal tells the user and puts the picture back', async () => {
    const counts = () => [updatesOf(bob, box), updatesOf(bob, lid), propertiesOf(bob, box)];
    for (const [action, words] of [
      [() => setMask(bob, box, FIELD.everyone, COPY, true), /permissions: it is not yours/],
      [() => setOwner(bob, box, bob.agent.agentID), /owner: only an administrator/],
    ]) {
      const earlier = counts().map((list) => list.length);
      await assertRefused(bob, action, words);
      await until('the picture', () => counts().every((list, n) => list.length > earlier[n]));
      assert.equal(propertiesOf(bob, box).at(-1).EveryoneMask, MOVE);
    }
    const group = { AgentData: { GroupID: nmv.UUID.random() }, ...blocksFor(box) };
    await assertRefused(ann, () => ann.send('ObjectGroup', group), /not in that group/);
    await assertRefused(ann, () => setMask(ann, box, FIELD.base, COPY, false), /administrator/);
    await assertRefused(ann, () => setMask(ann, box, 3, COPY, false), /no such mask/);
    await assertRefused(ann, () => setOwner(ann, box, ZERO), /must have an owner/);
  });

  await t.test('a lock stops the owner too', async () => {
    await setMask(ann, box, FIELD.owner, MOVE | MODIFY, false);
    await seesFlags(bob, box, FLAG.move, 0);
    const note = await idOf(ann, 'Note');
    await assertRefused(ann, () => update(ann, box, note), /locked/);
    await setMask(ann, box, FIELD.owner, MOVE | MODIFY, true);
    await seesFlags(ann, box, FLAG.modify, FLAG.modify);
  });

  await t.test('100 items are listed both ways, and a stranger gets no asset ids', async () => {
    for (const viewer of [ann, bob]) {
      const prim = await primOf(viewer, PARTS.shelf);
      const byFile = () => {
        const listed = prim.waitForTaskInventory();
        viewer.send('RequestTaskInventory', { InventoryData: { LocalID: prim.ID } });
        return listed;
      };
      for (const list of [byFile, () => prim.updateInventory()]) {
        prim.inventory = [];
        await list();
        const assetOf = (book) => (viewer === ann ? book.AssetID.UUID : `${ZERO}`);
        assert.deepEqual(
          prim.inventory.map((item) => [item.name, item.type, `${item.assetID}`]),
          BOOKS.map((book) => [book.Name, NOTECARD, assetOf(book)]),
        );
      }
    }
    const lines = Buffer.concat(ann.received('SendXferPacket').map((it) => it.DataPacket.Data));
    assert.ok(lines.toString('latin1').split('\n').every((line) => line.length < 255));
    const [book] = (await listing(bob, shelf)).contents;
    assert.equal(await read(bob, shelf, book, NOTECARD), NOT_PERMITTED);
    await assertRefused(bob, () => takeOut(bob, shelf, book), /not yours/);
    await assertRefused(bob, () => remove(bob, shelf, book), /not yours/);
    const unknown = `${await url(bob, 'RequestTaskInventory')}?task_id=`;
    assert.equal((await request(unknown + randomUUID())).status, 404);
    assert.equal((await request(`${unknown}x`)).status, 400);
  });

  await t.test('copies go in, are renamed, saved and deleted', async () => {
    const note = await idOf(ann, 'Note');
    await update(ann, lid, note);
    await update(ann, lid, note);
    const [first, second] = await holds(bob, lid, ['Note', 'Note 1']);
    await seesFlags(bob, lid, FLAG.empty, 0);
    await update(ann, lid, second.item_id, { name: 'Letter', NextOwnerMask: COPY });
    await remove(ann, lid, first);
    const [letter] = await holds(ann, lid, ['Letter']);
    assert.equal(letter.permissions.next_owner_mask & RIGHTS, COPY);
    assert.equal((await listing(bob, lid)).inventory_serial, 4);
    const saved = await save(ann, 'UpdateNotecardTaskInventory', lid, letter, notecard('second'));
    assert.equal(saved.state, 'complete');
    await takeOut(ann, lid, letter);
    await hasCount(ann, 'Letter', 1);
    await hasCount(ann, 'Note', 1);
    await assertRefused(ann, () => update(ann, lid, randomUUID()), /no such item|no item/);
  });

  await t.test('a new script can be edited, and never runs', async () => {
    await ann.send('RezScript', {
      AgentData: { GroupID: ZERO },
      UpdateBlock: { ObjectLocalID: box.ID, Enabled: true },
      InventoryBlock: itemBlock(ZERO, { name: 'New Script' }),
    });
    const [script] = await holds(bob, box, ['New Script']);
    assert.match(`${await read(ann, box, script, SCRIPT)}`, /state_entry/);
    await save(ann, 'UpdateScriptTask', box, script, 'default {}');
    assert.equal(`${await read(ann, box, script, SCRIPT)}`, 'default {}');

    const Script = { ObjectID: box.FullID, ItemID: uuid(script.item_id), Running: true };
    await assertRefused(ann, () => ann.send('SetScriptRunning', { Script }), /does not run/);
    await assertRefused(bob, () => bob.send('SetScriptRunning', { Script }), /not yours/);
    await assertRefused(bob, () => bob.send('ScriptReset', { Script }), /not yours/);
    const own = await primOf(ann, PARTS.box);
    await own.updateInventory();
    const [item] = own.inventory;
    assert.equal(await item.isScriptRunning(), false);
    const released = await ann.ask('ForceScriptControlRelease', {}, 'ScriptControlChange');
    assert.ok(released.Data.length === 2 && released.Data.every((data) => !data.TakeControls));
  });

  await t.test("a god's gift applies the next owner's masks, inside too", async () => {
    const RequestBlock = { Godlike: true, Token: ZERO };
    await ann.ask('RequestGodlikePowers', { RequestBlock }, 'GrantGodlikePowers');
    await setOwner(ann, gift, bob.agent.agentID);
    await seesFlags(bob, gift, FLAG.yours, FLAG.yours);
    await seesFlags(ann, gift, FLAG.yours | FLAG.modify, FLAG.modify);
    RequestBlock.Godlike = false;
    await ann.ask('RequestGodlikePowers', { RequestBlock }, 'GrantGodlikePowers');
    await seesFlags(ann, gift, FLAG.modify, 0);
    const properties = await select(bob, gift);
    assert.equal(properties.OwnerMask & RIGHTS, MODIFY | TRANSFER);
    assert.equal(`${properties.LastOwnerID}`, ann.id);
    const [secret] = await holds(bob, gift, ['Secret']);
    assert.equal(secret.permissions.owner_mask & RIGHTS, TRANSFER);
    assert.equal(await read(bob, gift, secret, SCRIPT), NOT_PERMITTED);
    await assertRefused(bob, () => update(bob, gift, secret.item_id, { name: 'Mine' }), /modify/);
  });

  await t.test('a refused no-copy item is given back to the viewer', async () => {
    const ticket = await idOf(bob, 'Ticket');
    await assertRefused(bob, () => update(bob, box, ticket), /not yours/);
    const [{ ItemID }] = bob.received('UpdateCreateInventoryItem').at(-1).InventoryData;
    assert.equal(`${ItemID}`, `${ticket}`);
  });

  await t.test('an attachment keeps its edits when it is worn again at once', async () => {
    const hatId = await idOf(bob, 'Hat');
    const hat = await wear(bob, hatId);
    const [charm] = await holds(bob, hat, ['Charm']);
    assert.equal(charm.permissions.owner_mask & RIGHTS, COPY | TRANSFER);
    await assertRefused(ann, () => remove(ann, hat, charm), /someone else is wearing/);
    await assertRefused(bob, () => update(bob, hat, hatId), /wearing it/);
    const sent = [remove(bob, hat, charm), bob.send('ObjectDetach', blocksFor(hat))];
    await holds(bob, await wear(bob, hatId), []);
    await Promise.all(sent);
  });

  await t.test('and on leaving, and shortly after an edit', async () => {
    const hatId = await idOf(ann, 'Hat');
    let hat = await wear(ann, hatId);
    await select(ann, hat);
    await setMask(ann, hat, FIELD.nextOwner, MODIFY, false);
    const Data = Buffer.from(Float32Array.of(0, 0, 0.75).buffer);
    const ObjectData = [{ ObjectLocalID: hat.ID, Type: POSITION_OF_OBJECT, Data }];
    await ann.send('MultipleObjectUpdate', { ObjectData });
    await ann.logOut();
    ann = await Viewer.join(server, 'Ann');
    hat = await wear(ann, hatId);
    assert.equal(hat.ObjectData.readFloatLE(8), 0.75);
    const nextRights = async () =>
      (await itemsNamed(ann, 'Hat'))[0].permissions.next_owner_mask & RIGHTS;
    assert.equal(await nextRights(), COPY | TRANSFER);
    const [charm] = await holds(ann, hat, ['Charm']);
    const Script = { ObjectID: hat.FullID, ItemID: uuid(charm.item_id), Running: false };
    await ann.send('SetScriptRunning', { Script });
    await setMask(ann, hat, FIELD.nextOwner, COPY, false);
    await until('the save', async () => (await nextRights()) === TRANSFER);
    assert.match(`${await transfer(ann, { type: OBJECT, item: hatId })}`, /<ScriptStopped>true</);
  });

  await t.test('a no-copy item is in exactly one place, also after a crash', async () => {
    const hat = bob.prims.findLast((prim) => prim.ParentID === bob.avatarOf(bob).ID);
    for (const [viewer, prim] of [[ann, shelf], [bob, hat]]) {
      const ticket = await idOf(viewer, 'Ticket');
      const earlier = viewer.received('RemoveInventoryItem').length;
      await update(viewer, prim, ticket);
      await until('the removal', () => viewer.received('RemoveInventoryItem')[earlier]);
    }
    await server.crash();
    await start();

    assert.equal((await itemsNamed(bob, 'Hat'))[0].permissions.owner_mask & COPY, 0);
    for (const [viewer, prim] of [[ann, shelf], [bob, await wear(bob, await idOf(bob, 'Hat'))]]) {
      await hasCount(viewer, 'Ticket', 0);
      const tickets = async () =>
        (await listing(viewer, prim)).contents.filter((item) => item.name === 'Ticket');
      const [ticket] = await tickets();
      takeOut(viewer, prim, ticket);
      await assertRefused(viewer, () => takeOut(viewer, prim, ticket), /holds that item/);
      await hasCount(viewer, 'Ticket', 1);
      assert.deepEqual(await tickets(), []);
    }
    const [hatItem] = await itemsNamed(bob, 'Hat');
    assert.equal(hatItem.permissions.owner_mask & RIGHTS, RIGHTS);
    const xml = await transfer(bob, { type: OBJECT, item: hatItem.item_id });
    assert.match(`${xml}`, /<Future>kept</);
  });

  await t.test('masks, owners and contents are as they were', async () => {
    assert.equal((await select(bob, box)).EveryoneMask, MOVE);
    assert.equal(`${(await select(ann, gift)).OwnerID}`, bob.id);
    const [letter] = await holds(ann, lid, ['Letter']);
    assert.deepEqual(await read(ann, lid, letter, NOTECARD), notecard('second'));
  });
});
