// Changing and fetching inventory. A viewer's messages are handled in order, so the answer to a
// fetch over UDP shows the result of all that it sent before.
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import test from 'node:test';

import { postLlsd } from './support/http.js';
import { packInventory } from './support/inventory-archive.js';
import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const TYPE = { texture: 0, card: 2, landmark: 3, clothing: 5, object: 6, notecard: 7, script: 10 };
Object.assign(TYPE, { trash: 14, gesture: 21, link: 24, folderLink: 25, settings: 56 });
const [TRANSFER, MODIFY, COPY, MOVE] = [0x2000, 0x4000, 0x8000, 0x80000];
const NULL = nmv.UUID.zero();
const CROWDED = 2500; // many pages over UDP, a spooled reply over HTTP, and two turns of a purge

const bytes = (string) => nmv.Utils.StringToBuffer(string);
const uuid = (id = randomUUID()) => new nmv.UUID(String(id));
const names = (rows) => rows.map((row) => text(row.Name)).sort();
const same = (one, other) => assert.equal(JSON.stringify(one), JSON.stringify(other));
let lastCallback = 0;

const skeleton = (viewer) => [...viewer.agent.inventory.main.skeleton.values()];
const folderNamed = (viewer, name) => skeleton(viewer).find((each) => each.name === name).folderID;

async function list(viewer, FolderID, OwnerID = viewer.agent.agentID) {
  const earlier = viewer.received('InventoryDescendents').length;
  await viewer.send('FetchInventoryDescendents', {
    InventoryData: { FolderID, OwnerID, SortOrder: 0, FetchFolders: true, FetchItems: true },
  });
  return until('the whole folder', () => {
    const parts = viewer.received('InventoryDescendents').slice(earlier);
    const folders = parts.flatMap((part) => part.FolderData).filter((f) => !f.FolderID.isZero());
    const items = parts.flatMap((part) => part.ItemData).filter((item) => !item.ItemID.isZero());
    const { Descendents, Version: version } = parts[0]?.AgentData ?? {};
    return folders.length + items.length === Descendents && { folders, items, version };
  });
}

async function addFolder(viewer, name, ParentID = viewer.agent.inventory.main.root) {
  const FolderData = { FolderID: uuid(), ParentID, Type: -1, Name: bytes(name) };
  await viewer.send('CreateInventoryFolder', { FolderData });
  return FolderData.FolderID;
}

// Resolves to the block that echoes the callback: an item, or one with the null id.
async function callBack(viewer, name, blocksFor) {
  const id = ++lastCallback;
  await viewer.send(name, blocksFor(id));
  return until(`the answer to ${name}`, () =>
    [
      ...viewer.received('UpdateCreateInventoryItem').flatMap((message) => message.InventoryData),
      ...viewer.received('BulkUpdateInventory').flatMap((message) => message.ItemData),
    ].find((block) => block.CallbackID === id),
  );
}

const create = (viewer, FolderID, Type, name, more = {}) =>
  callBack(viewer, 'CreateInventoryItem', (CallbackID) => ({
    InventoryBlock: {
      ...{ CallbackID, FolderID, TransactionID: NULL, NextOwnerMask: MOVE | TRANSFER, Type },
      ...{ InvType: Type, WearableType: 0, Name: bytes(name), Description: bytes(''), ...more },
    },
  }));

const copy = (viewer, item, NewFolderID, name = '') =>
  callBack(viewer, 'CopyInventoryItem', (CallbackID) => ({
    InventoryData: [
      { CallbackID, OldAgentID: item.OwnerID, OldItemID: item.ItemID, NewFolderID },
    ].map((block) => ({ ...block, NewName: bytes(name) })),
  }));

const link = (viewer, OldItemID, FolderID, name) =>
  callBack(viewer, 'LinkInventoryItem', (CallbackID) => ({
    InventoryBlock: {
      ...{ CallbackID, FolderID, TransactionID: NULL, OldItemID, Type: TYPE.link, InvType: 0 },
      ...{ Name: bytes(name), Description: bytes('') },
    },
  }));

const update = (viewer, item, changes) =>
  viewer.send('UpdateInventoryItem', {
    AgentData: { TransactionID: NULL },
    InventoryData: [{ ...item, CallbackID: 0, TransactionID: NULL, ...changes }],
  });

const moveItem = (viewer, { ItemID }, FolderID, name = '') =>
  viewer.send('MoveInventoryItem', {
    AgentData: { Stamp: false },
    InventoryData: [{ ItemID, FolderID, NewName: bytes(name) }],
  });

const moveFolder = (viewer, FolderID, ParentID) =>
  viewer.send('MoveInventoryFolder', {
    AgentData: { Stamp: false },
    InventoryData: [{ FolderID, ParentID }],
  });

const purge = (viewer, FolderID) =>
  viewer.send('PurgeInventoryDescendents', { InventoryData: { FolderID } });

const alerted = (viewer, pattern) =>
  until(`an alert like ${pattern}`, () =>
    viewer.received('AlertMessage').some(({ AlertData }) => pattern.test(text(AlertData.Message))),
  );

function upload(viewer, TransactionID, name) {
  const lines = [
    ...['LLWearable version 22', name, '', '\tpermissions 0', '\t{', '\t}', '\tsale_info\t0'],
    ...['\t{', '\t}', 'type 4', 'parameters 0', 'textures 0', ''],
  ];
  const AssetData = Buffer.from(lines.join('\n'));
  return viewer.send('AssetUploadRequest', {
    AssetBlock: {
      TransactionID,
      Type: TYPE.clothing,
      Tempfile: false,
      StoreLocal: false,
      AssetData,
    },
  });
}

function assetOf(viewer, transaction) {
  const ids = [transaction, viewer.region.circuit.secureSessionID].map((id) => id.getBuffer());
  return new nmv.UUID(createHash('md5').update(Buffer.concat(ids)).digest(), 0).toString();
}

test('inventory', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const embedded = { id: randomUUID(), asset: randomUUID(), notecard: randomUUID() };
  const notecard = [
    ...['inv_item\t0', `item_id\t${embedded.id}`, `asset_id\t${embedded.asset}`, 'name\tPlace|'],
    ...['base_mask', 'owner_mask', 'next_owner_mask'].map((mask) => `${mask}\t7fffffff`),
    'Text length 0',
  ];
  const archive = packInventory(
    world,
    [
      { folder: 'Gifts', name: 'Unique', type: TYPE.object, rights: TRANSFER | MOVE },
      { folder: 'Gifts', name: 'Guide', type: TYPE.notecard, asset: embedded.notecard },
      ...Array.from({ length: CROWDED }, (_, i) => ({ folder: 'Crowded', name: `${i}`, type: 0 })),
    ],
    {
      [`${embedded.notecard}_notecard.txt`]: notecard.join('\n'),
      [`${embedded.asset}_landmark.txt`]: 'x',
    },
  );
  await world.run(['inventory', 'import', 'Ann Tester', archive]);
  let server = await world.serve();
  let ann = await Viewer.join(server, 'Ann', at(100, 120));
  const bob = await Viewer.join(server, 'Bob');
  const [trash, gifts] = ['Trash', 'Gifts'].map((name) => folderNamed(ann, name));
  const gift = async (name) => (await list(ann, gifts)).items.find((i) => text(i.Name) === name);

  await t.test(
    'a change raises a version by one, and if it went as asked has no reply',
    async () => {
      const box = await addFolder(ann, 'Box');
      const note = await create(ann, box, TYPE.notecard, 'Note');
      const twin = await copy(ann, note, box, 'Twin');
      assert.equal(twin.AssetID.toString(), note.AssetID.toString());
      const pointer = await link(ann, note.ItemID, box, 'Link');
      assert.deepEqual(
        [pointer.Type, pointer.InvType, `${pointer.AssetID}`],
        [24, 7, `${note.ItemID}`],
      );
      assert.equal((await link(ann, trash, box, 'To trash')).Type, TYPE.folderLink);
      const replies = ann.received('UpdateCreateInventoryItem').length;
      await update(ann, note, { Name: bytes('Renamed'), NextOwnerMask: COPY | MOVE });
      await ann.send('ChangeInventoryItemFlags', {
        InventoryData: [{ ItemID: note.ItemID, Flags: 4 }],
      });
      await moveItem(ann, twin, trash, 'Rubbish');
      await ann.send('RemoveInventoryItem', { InventoryData: [{ ItemID: pointer.ItemID }] });
      const { items, version } = await list(ann, box);
      assert.deepEqual([names(items), version], [['Renamed', 'To trash'], 9]);
      assert.deepEqual([items[0].NextOwnerMask, items[0].Flags], [COPY | MOVE, 4]);
      assert.equal(ann.received('UpdateCreateInventoryItem').length, replies);

      const FolderData = [{ FolderID: box, ParentID: trash, Type: -1, Name: bytes('Old box') }];
      await ann.send('UpdateInventoryFolder', { FolderData });
      const full = await list(ann, trash);
      assert.deepEqual(names([...full.folders, ...full.items]), ['Old box', 'Rubbish']);
      await purge(ann, trash);
      assert.deepEqual(await list(ann, trash), {
        folders: [],
        items: [],
        version: full.version + 1,
      });
      assert.equal(ann.received('AlertMessage').length, 0);
    },
  );

  await t.test(
    'new items get a starting asset, and the usual folder if none is named',
    async () => {
      const landmark = await create(ann, NULL, TYPE.landmark, 'Here');
      assert.equal(`${landmark.FolderID}`, `${folderNamed(ann, 'Landmarks')}`);
      const asset = await ann.commands.asset.downloadAsset(TYPE.landmark, landmark.AssetID);
      assert.match(
        `${asset}`,
        RegExp(`region_id ${ann.region.regionID}\nlocal_pos 100.00 120.00 `),
      );
      // Firestorm names a transaction for settings, and uploads nothing under it.
      const more = { TransactionID: uuid(), WearableType: 1 };
      const water = await create(ann, NULL, TYPE.settings, 'Water', more);
      assert.deepEqual([water.InvType, water.Flags, water.AssetID.isZero()], [25, 1, false]);
      assert.ok(!(await create(ann, NULL, TYPE.card, 'bob.tester')).ItemID.isZero());
      assert.ok((await create(ann, NULL, TYPE.object, 'From nothing')).ItemID.isZero());
      await alerted(ann, /^Cannot create the item: .* must be uploaded\.$/);
    },
  );

  await t.test('an item gets its upload, whichever comes first', async () => {
    const [first, second] = [uuid(), uuid()];
    await upload(ann, first, 'Shirt');
    const more = { TransactionID: first, WearableType: 4 };
    const shirt = await create(ann, NULL, TYPE.clothing, 'Shirt', more);
    assert.deepEqual(
      [`${shirt.AssetID}`, shirt.InvType, shirt.Flags],
      [assetOf(ann, first), 18, 4],
    );
    await update(ann, shirt, { TransactionID: second });
    await update(ann, shirt, { Name: bytes('Renamed meanwhile') });
    await upload(ann, second, 'Better shirt');
    const saved = await until('the new asset', () =>
      ann
        .received('UpdateCreateInventoryItem')
        .find(({ InventoryData: [item] }) => `${item.AssetID}` === assetOf(ann, second)),
    );
    assert.deepEqual(names(saved.InventoryData), ['Renamed meanwhile']);
  });

  await t.test('a library item can be fetched and copied', async () => {
    const library = ann.agent.inventory.library;
    const shelf = [...library.skeleton.values()].find((folder) => !folder.parentID.isZero());
    const [item] = (await list(ann, shelf.folderID, library.owner)).items;
    const wanted = { InventoryData: [{ OwnerID: item.OwnerID, ItemID: item.ItemID }] };
    same((await ann.ask('FetchInventory', wanted, 'FetchInventoryReply')).InventoryData, [item]);
    const mine = await copy(ann, item, NULL);
    assert.deepEqual([`${mine.OwnerID}`, `${mine.AssetID}`], [ann.id, `${item.AssetID}`]);
  });

  await t.test('a refusal is explained, and the viewer is told what is true', async () => {
    const unique = await gift('Unique');
    const before = await list(ann, gifts);
    const copies = await Promise.all([copy(ann, unique, gifts), copy(ann, unique, gifts)]);
    assert.ok(copies.every((block) => block.ItemID.isZero()));
    await alerted(ann, /no permission to copy Unique/);
    await update(ann, unique, { Name: bytes('Mine'), OwnerMask: COPY | MODIFY });
    const after = await list(ann, gifts);
    same([after.items, after.version], [before.items, before.version + 2]);
    assert.deepEqual(names(ann.received('UpdateCreateInventoryItem').at(-1).InventoryData), [
      'Unique',
    ]);

    const outer = await addFolder(ann, 'Outer', trash);
    await moveFolder(ann, outer, await addFolder(ann, 'Inner', outer));
    await alerted(ann, /cannot be put inside itself/);
    await ann.send('RemoveInventoryObjects', { FolderData: [{ FolderID: trash }], ItemData: [] });
    await alerted(ann, /Trash is a system folder/);
    assert.deepEqual(names((await list(ann, trash)).folders), ['Outer']);
    const restored = ann.received('BulkUpdateInventory').flatMap((message) => message.FolderData);
    assert.deepEqual(
      [names(restored), `${restored[0].ParentID}`],
      [['Outer', 'Trash'], `${trash}`],
    );
    await ann.send('RemoveInventoryFolder', { FolderData: [{ FolderID: outer }] });
    assert.deepEqual((await list(ann, trash)).folders, []);
  });

  await t.test(
    'an outfit takes the item, and leaves a copy only of what may be copied',
    async () => {
      const outfit = await addFolder(ann, 'Outfit');
      const ObjectData = (await list(ann, gifts)).items.map(({ ItemID }) => ({
        OldItemID: ItemID,
        OldFolderID: gifts,
      }));
      await ann.send('CreateNewOutfitAttachments', {
        HeaderData: { NewFolderID: outfit },
        ObjectData,
      });
      assert.deepEqual(names((await list(ann, outfit)).items), ['Guide', 'Unique']);
      assert.deepEqual(names((await list(ann, gifts)).items), ['Guide']);
    },
  );

  await t.test('an item is copied out of a notecard', async () => {
    const events = [];
    ann.bot.clientEvents.onBulkUpdateInventoryEvent.subscribe((event) => events.push(event));
    const body = { 'notecard-id': `${(await gift('Guide')).ItemID}`, 'item-id': embedded.id };
    await ann.region.caps.capsPostXML('CopyInventoryFromNotecard', { ...body, 'callback-id': 7 });
    const [item] = (await until('the event', () => events[0])).itemData;
    assert.deepEqual([item.name, item.callbackID, `${item.assetID}`], ['Place', 7, embedded.asset]);
  });

  await t.test("another account's inventory can be neither read nor changed", async () => {
    const before = await list(ann, gifts);
    const [guide] = before.items;
    const own = folderNamed(bob, 'Objects');
    assert.deepEqual((await list(bob, gifts, ann.agent.agentID)).items, []);
    await bob.send('FetchInventory', { InventoryData: [guide] });
    assert.ok((await copy(bob, guide, own)).ItemID.isZero());
    assert.ok((await link(bob, guide.ItemID, own, 'Link')).ItemID.isZero());
    assert.equal(`${(await create(bob, gifts, TYPE.notecard, 'Spam')).OwnerID}`, bob.id);
    await update(bob, guide, { Name: bytes('Stolen') });
    await moveItem(bob, guide, own);
    await moveFolder(bob, gifts, own);
    await addFolder(bob, 'Intruder', gifts);
    await purge(bob, gifts);
    await bob.send('RemoveInventoryObjects', {
      FolderData: [{ FolderID: gifts }],
      ItemData: [guide],
    });
    assert.deepEqual((await list(bob, own)).items, []);
    assert.equal(bob.received('FetchInventoryReply').length, 0);
    same(await list(ann, gifts), before);
  });

  await t.test('a crowded folder arrives whole over HTTP and UDP, and is purged', async () => {
    const crowded = folderNamed(ann, 'Crowded');
    const url = await ann.region.caps.getCapability('FetchInventoryDescendents2');
    const xml = `${(await postLlsd(url, { folders: [{ folder_id: `${crowded}` }] })).body}`;
    assert.equal(xml.match(/<key>item_id</g).length, CROWDED);
    assert.ok(xml.startsWith('<llsd><map>'));
    assert.ok(xml.endsWith(`<integer>${CROWDED}</integer></map></array></map></llsd>`));
    const { items } = await list(ann, crowded);
    assert.equal(new Set(names(items)).size, CROWDED);
    await purge(ann, crowded);
    assert.deepEqual((await list(ann, crowded)).items, []);
  });

  await t.test('what was confirmed, and which gestures are active, survive a crash', async () => {
    const wave = await create(ann, gifts, TYPE.gesture, 'Wave');
    const bow = await create(ann, gifts, TYPE.gesture, 'Bow');
    const Data = [wave, bow].map(({ ItemID, AssetID }) => ({ ItemID, AssetID, GestureFlags: 0 }));
    await ann.send('ActivateGestures', { AgentData: { Flags: 0 }, Data });
    await ann.send('DeactivateGestures', { AgentData: { Flags: 0 }, Data: Data.slice(1) });
    await update(ann, wave, { Name: bytes('Big wave') });
    await create(ann, gifts, TYPE.script, 'Last');
    await server.crash();
    [ann, bob].forEach((viewer) => viewer.crash());

    server = await world.serve();
    ann = await Viewer.join(server, 'Ann');
    assert.deepEqual(names((await list(ann, gifts)).items), ['Big wave', 'Bow', 'Guide', 'Last']);
    const active = ann.agent.gestures.map(({ itemID, assetID }) => `${itemID} ${assetID}`);
    assert.deepEqual(active, [`${wave.ItemID} ${wave.AssetID}`]);
  });
});
