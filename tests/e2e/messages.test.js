// Messages, gifts, teleport offers and mutes between two people, and what survives a crash.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import zlib from 'node:zlib';

import { assertNear } from './support/checks.js';
import { alerted, bytes, uuid } from './support/estate.js';
import { packInventory } from './support/inventory-archive.js';
import { DIALOG, flush, getsMessage, messagesOf, sendMessage } from './support/messages.js';
import { mute, unmute, watch } from './support/messages.js';
import { NO_COPY, packObjects, part } from './support/objects.js';
import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [TRANSFER, MODIFY, COPY] = [0x2000, 0x4000, 0x8000];
const NO_TRANSFER = 0x7fffffff & ~TRANSFER;
const [NOTECARD, FOLDER] = [7, 8];
const NULL = nmv.UUID.zero();
const KEPT = 'User not online - message will be stored and delivered later.';

const ITEMS = [
  ...['Plain', 'Unwanted', 'Late'].map((name) => ({ name })),
  ...['Only', 'Precious', 'Heirloom'].map((name) => ({ name, rights: NO_COPY })),
  { name: 'Bound', rights: NO_TRANSFER },
  { folder: 'Kit', name: 'Manual' },
  { folder: 'Kit', name: 'Licence', rights: NO_TRANSFER },
  { folder: 'Kit/Parts', name: 'Cog', rights: NO_COPY },
].map((item) => ({ folder: 'Cards', type: NOTECARD, ...item }));

// Read afresh from the server: every item and folder by name, with its `id` and `parent`'s name.
async function inventoryOf(viewer) {
  const all = {};
  let level = [{ id: `${viewer.agent.inventory.main.root}`, name: 'root' }];
  while (level.length > 0) {
    const wanted = { fetch_items: true, fetch_folders: true };
    const folders = level.map(({ id }) => ({ folder_id: id, ...wanted }));
    const reply = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
    const names = new Map(level.map(({ id, name }) => [id, name]));
    const enter = (row, id) =>
      (all[row.name] = { ...row, id: `${id}`, parent: names.get(`${row.parent_id}`) });
    reply.folders.flatMap((it) => it.items).forEach((row) => enter(row, row.item_id));
    level = reply.folders
      .flatMap((it) => it.categories)
      .map((row) => enter(row, row.category_id ?? row.folder_id));
  }
  return all;
}

const bucketOf = (...things) =>
  Buffer.concat(things.flatMap(({ id }) => [Buffer.from([FOLDER]), uuid(id).getBuffer()]));
const offer = (giver, to, ...things) =>
  sendMessage(giver, to, DIALOG.gift, { bucket: bucketOf(...things) });
const sentItems = (viewer, name) =>
  viewer.received(name).flatMap((message) => message.ItemData ?? message.InventoryData);

async function fetchMutes(viewer) {
  const request = { MuteData: { MuteCRC: 0 } };
  const { MuteData } = await viewer.ask('MuteListRequest', request, 'MuteListUpdate');
  return viewer.region.circuit.XferFileDown(text(MuteData.Filename), true, false, NULL, -1, true);
}

const acceptLure = (viewer, LureID, replyName) => {
  const Info = { AgentID: viewer.agent.agentID, SessionID: viewer.region.circuit.sessionID };
  const request = { Info: { ...Info, LureID, TeleportFlags: 4 } };
  return viewer.ask('TeleportLureRequest', request, replyName);
};

test('two people write, give and invite', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  await world.run(['inventory', 'import', 'Ann Tester', packInventory(world, ITEMS, {})]);
  fs.rmSync(`${world.folder}/inventory-archive`, { recursive: true });
  const hat = { name: 'Hat', parts: [part('Hat')], rights: NO_COPY };
  await world.run(['inventory', 'import', 'Bob Tester', packObjects(world, [hat])]);
  let server = await world.serve();
  let [ann, bob, cat] = await Promise.all(
    [['Ann', at(60, 60)], ['Bob'], ['Cat']].map((each) => Viewer.join(server, ...each)),
  );
  const catId = cat.id;
  await cat.logOut();
  const things = await inventoryOf(ann);
  const give = async (name, to = bob.id) => {
    const item = await ann.commands.inventory.getInventoryItem(things[name].id);
    await ann.commands.comms.giveInventory(to, item);
  };
  await flush(ann, bob);

  await t.test('a message, typing and a busy reply arrive', async () => {
    const event = watch(bob.bot.clientEvents.onInstantMessage);
    const { comms } = ann.commands;
    await comms.startTypingIM(bob.id);
    await comms.stopTypingIM(bob.id);
    await comms.sendInstantMessage(bob.id, "héllo'); --");
    await sendMessage(ann, bob.id, DIALOG.busy, { words: 'away' });
    const flags = nmv.InstantMessageEventFlags;
    for (const flag of [flags.startTyping, flags.finishTyping, flags.busyResponse]) {
      await event((it) => it.flags === flag);
    }
    const { from, fromName } = await event((it) => it.message === "héllo'); --");
    assert.deepEqual([`${from}`, fromName], [ann.id, 'Ann Tester']);
  });

  await t.test('only the words of a message come from its sender', async () => {
    await sendMessage(ann, bob.id, DIALOG.plain, { words: 'forged', bucket: bytes('more') });
    const got = await getsMessage(bob, DIALOG.plain, 'forged');
    const [a, b] = [ann.id, bob.id].map((id) => uuid(id).getBuffer());
    assert.deepEqual(got.ID.getBuffer(), a.map((byte, index) => byte ^ b[index]));
    assert.deepEqual(
      [got.name, got.FromGroup, got.Offline, got.RegionID.isZero(), text(got.BinaryBucket)],
      ['Ann Tester', false, 0, true, ''],
    );
  });

  await t.test("the server's own dialogs, and messages to nobody, are refused", async () => {
    const names = ['box', 'fromObject', 'lure', 'lureTaken', 'summons', 'url', 'kick'];
    for (const name of names) {
      await alerted(ann, /may not send/, () => sendMessage(ann, bob.id, DIALOG[name]));
    }
    await alerted(ann, /no such person/, () => sendMessage(ann, NULL, DIALOG.plain));
    await flush(ann, bob);
    assert.deepEqual(names.flatMap((name) => messagesOf(bob, DIALOG[name])), []);
  });

  await t.test('a burst arrives in order, each message once', async () => {
    const lines = Array.from({ length: 40 }, (_, n) => `line ${n}`);
    await Promise.all(lines.map((line) => ann.commands.comms.sendInstantMessage(bob.id, line)));
    await flush(ann, bob);
    const got = messagesOf(bob, DIALOG.plain).map((it) => it.words);
    assert.deepEqual(got.filter((words) => words.startsWith('line')), lines);
  });

  await t.test("a gift comes before its offer, with the next owner's rights", async () => {
    const { Plain } = things;
    const [block] = (await ann.ask('FetchInventory', {
      InventoryData: [{ OwnerID: uuid(ann.id), ItemID: uuid(Plain.id) }],
    }, 'FetchInventoryReply')).InventoryData;
    const changed = { CallbackID: 0, TransactionID: NULL, NextOwnerMask: COPY, SaleType: 2 };
    await ann.send('UpdateInventoryItem', {
      AgentData: { TransactionID: NULL },
      InventoryData: [{ ...block, ...changed }],
    });
    const offers = [];
    bob.bot.clientEvents.onInventoryOffered.subscribe((event) =>
      offers.push([event, sentItems(bob, 'BulkUpdateInventory').at(-1)]),
    );
    const response = watch(ann.bot.clientEvents.onInventoryResponse);
    await give('Plain');
    const [event, item] = await until('the offer', () => offers[0]);
    assert.deepEqual([event.fromName, event.message], ['Ann Tester', 'Plain']);
    assert.deepEqual([item.OwnerMask & (TRANSFER | MODIFY | COPY), item.SaleType], [COPY, 0]);
    const { BinaryBucket } = await getsMessage(bob, DIALOG.gift, 'Plain');
    assert.deepEqual([...BinaryBucket], [NOTECARD, ...item.ItemID.getBuffer()]);
    await bob.commands.inventory.acceptInventoryOffer(event);
    assert.equal((await response()).accepted, true);
    assert.equal((await inventoryOf(bob)).Plain.parent, 'Notecards');
    assert.ok((await inventoryOf(ann)).Plain);
    await alerted(bob, /no such offer/, () => bob.commands.inventory.rejectInventoryOffer(event));
    const his = { id: item.ItemID };
    await alerted(bob, /no permission to transfer Plain/, () => offer(bob, ann.id, his));
  });

  await t.test('what is declined goes to the trash', async () => {
    const offered = watch(bob.bot.clientEvents.onInventoryOffered);
    const response = watch(ann.bot.clientEvents.onInventoryResponse);
    await give('Unwanted');
    await bob.commands.inventory.rejectInventoryOffer(await offered());
    assert.equal((await response()).accepted, false);
    assert.equal((await inventoryOf(bob)).Unwanted.parent, 'Trash');
  });

  await t.test('a no-copy item moves, and only once', async () => {
    await offer(ann, bob.id, things.Only);
    await alerted(ann, /Cannot give that/, () => offer(ann, catId, things.Only));
    assert.equal(`${sentItems(ann, 'RemoveInventoryItem').at(-1).ItemID}`, things.Only.id);
    assert.deepEqual([(await inventoryOf(ann)).Only, (await inventoryOf(bob)).Only.parent], [
      undefined,
      'Notecards',
    ]);
  });

  await t.test('a refused gift stays, and is put back in the viewer', async () => {
    await alerted(ann, /no permission to transfer/, () => offer(ann, bob.id, things.Bound));
    await alerted(bob, /Cannot give that/, () => offer(bob, catId, things.Late));
    await alerted(ann, /names nothing/, () => offer(ann, bob.id));
    await alerted(ann, /at most 250/, () => offer(ann, bob.id, ...Array(252).fill(things.Kit)));
    await alerted(ann, /no such person/, () => offer(ann, nmv.UUID.random(), things.Precious));
    await until('the item', () =>
      sentItems(ann, 'UpdateCreateInventoryItem').some((it) => text(it.Name) === 'Precious'),
    );
    const { Hat } = await inventoryOf(bob);
    await bob.send('RezSingleAttachmentFromInv', {
      ObjectData: {
        ...{ ItemID: uuid(Hat.id), OwnerID: uuid(bob.id), AttachmentPt: 2, ItemFlags: 0 },
        ...{ GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 },
        ...{ Name: bytes(''), Description: bytes('') },
      },
    });
    await alerted(bob, /you are wearing Hat/, () => offer(bob, ann.id, Hat));
    assert.equal((await inventoryOf(ann)).Hat, undefined);
  });

  await t.test('a folder is given without what cannot be transferred', async () => {
    const { Kit, Parts, Manual, Licence, Cog } = things;
    await offer(ann, bob.id, Kit, Parts, Manual, Licence, Cog, things.Late);
    const { BinaryBucket } = await getsMessage(bob, DIALOG.gift, 'Kit');
    const [his, hers] = [await inventoryOf(bob), await inventoryOf(ann)];
    assert.deepEqual(BinaryBucket, bucketOf(his.Kit));
    const names = ['Kit', 'Parts', 'Manual', 'Cog', 'Licence', 'Late'];
    const parents = ['root', 'Kit', 'Kit', 'Parts', undefined, undefined];
    assert.deepEqual(names.map((name) => his[name]?.parent), parents);
    assert.deepEqual(names.filter((name) => !hers[name]), ['Cog']);
    const folders = bob.received('BulkUpdateInventory').flatMap((it) => it.FolderData);
    assert.deepEqual(folders.map((it) => text(it.Name)), ['Kit', 'Parts']);
  });

  await t.test('a teleport offer is taken once, and only by its recipient', async () => {
    await sendMessage(bob, ann.id, DIALOG.askLure, { words: 'fetch me' });
    assert.equal((await getsMessage(ann, DIALOG.askLure, 'fetch me')).from, bob.id);
    const offered = watch(bob.bot.clientEvents.onLure);
    await ann.commands.comms.sendTeleport(bob.id, 'come');
    const lure = await offered();
    assert.deepEqual([lure.fromName, lure.lureMessage], ['Ann Tester', 'come']);
    const { BinaryBucket } = await getsMessage(bob, DIALOG.lure, 'come');
    assert.match(text(BinaryBucket), /^\d+\|\d+\|60\|60(\|\d+){4}\|(PG|M|A)$/);
    await acceptLure(ann, lure.lureID, 'TeleportFailed');
    await bob.commands.teleport.acceptTeleport(lure);
    const { Position } = await ann.sees(bob, (avatar) => avatar.Position.x < 70);
    assertNear(Position.y, 60, 2);
    await getsMessage(ann, DIALOG.lureTaken);
    for (const id of [lure.lureID, nmv.UUID.random()]) {
      const { Info } = await acceptLure(bob, id, 'TeleportFailed');
      assert.match(text(Info.Reason), /expired, or was never made/);
    }
    await alerted(ann, /not online/, () => ann.commands.comms.sendTeleport(catId, 'come'));
  });

  await t.test('a declined teleport offer is over', async () => {
    await bob.commands.comms.sendTeleport(ann.id, 'or here');
    const { ID } = await getsMessage(ann, DIALOG.lure, 'or here');
    await sendMessage(ann, bob.id, DIALOG.lureDeclined, { id: ID });
    await getsMessage(bob, DIALOG.lureDeclined);
    await acceptLure(ann, ID, 'TeleportFailed');
  });

  await t.test('nothing from someone who is muted arrives, but for a summons', async () => {
    const request = { MuteData: { MuteCRC: 0 } };
    const empty = await bob.ask('MuteListRequest', request, 'GenericMessage');
    assert.equal(text(empty.MethodData.Method), 'emptymutelist');
    await mute(bob, ann.id, 'Ann Tester');
    const earlier = bob.received('ImprovedInstantMessage').length;
    await ann.commands.comms.sendInstantMessage(bob.id, 'unheard');
    await ann.commands.comms.startTypingIM(bob.id);
    await ann.commands.comms.sendTeleport(bob.id, 'unheard');
    await offer(ann, bob.id, things.Precious);
    const RequestBlock = { Godlike: true, Token: NULL };
    await ann.ask('RequestGodlikePowers', { RequestBlock }, 'GrantGodlikePowers');
    await ann.commands.comms.sendTeleport(bob.id, 'now');
    const { ID } = await getsMessage(bob, DIALOG.summons, 'now');
    await acceptLure(bob, ID, 'TeleportLocal');
    await flush(bob, bob);
    assert.equal(bob.received('ImprovedInstantMessage').length, earlier + 2);
    assert.ok((await inventoryOf(ann)).Precious && !(await inventoryOf(bob)).Precious);
    await mute(bob, ann.id, 'Ann Tester', 1); // all but her text
    await flush(ann, bob);
    await mute(bob, NULL, 'Noisy box', 0, 0);
    await mute(bob, catId, 'Cat Tester');
    await unmute(bob, catId);
  });

  await t.test('after a crash, what was left for someone away is delivered once', async () => {
    await ann.commands.comms.startTypingIM(catId);
    await ann.commands.comms.sendInstantMessage(catId, 'call me');
    assert.equal((await getsMessage(ann, DIALOG.plain, KEPT)).from, catId);
    await alerted(ann, /inventory has been saved/, () => give('Heirloom', catId));
    const annId = ann.id;
    [ann, bob].forEach((viewer) => viewer.crash());
    await server.crash();

    server = await world.serve();
    [bob, cat] = await Promise.all(['Bob', 'Cat'].map((name) => Viewer.join(server, name)));
    const offered = watch(cat.bot.clientEvents.onInventoryOffered);
    await flush(bob, cat);
    assert.equal(cat.received('ImprovedInstantMessage').length, 1);
    await Promise.all([1, 2].map(() => cat.send('RetrieveInstantMessages')));
    await cat.commands.inventory.acceptInventoryOffer(await offered());
    await flush(cat, cat);
    assert.equal(cat.received('ImprovedInstantMessage').length, 4);
    const { from, Offline, Timestamp } = await getsMessage(cat, DIALOG.plain, 'call me');
    assert.deepEqual([from, Offline], [annId, 1]);
    assertNear(Timestamp, Date.now() / 1000, 600);
    assert.ok((await inventoryOf(cat)).Heirloom);

    ann = await Viewer.join(server, 'Ann');
    await ann.send('RetrieveInstantMessages');
    assert.equal((await getsMessage(ann, DIALOG.accepted)).name, 'Cat Tester');
    assert.equal((await inventoryOf(ann)).Heirloom, undefined);
  });

  await t.test('the mute list is fetched, and then taken from the cache', async () => {
    const file = await fetchMutes(bob);
    assert.equal(`${file}`, `0 ${NULL} Noisy box|\n1 ${ann.id} Ann Tester|1\n`);
    const gzipped = zlib.gzipSync(file);
    const MuteCRC = gzipped.readUInt32LE(gzipped.length - 8);
    await bob.ask('MuteListRequest', { MuteData: { MuteCRC } }, 'UseCachedMuteList');
    await unmute(bob, NULL, 'Noisy box');
    assert.equal(`${await fetchMutes(bob)}`, `1 ${ann.id} Ann Tester|1\n`);
  });

  await t.test('a flood is cut short, and its sender told', async () => {
    const flood = () => Array.from({ length: 400 }, () => sendMessage(cat, NULL, DIALOG.busy));
    await alerted(cat, /too fast/, () => Promise.all(flood()));
  });
});
