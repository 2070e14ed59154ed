// Moving a world to PostgreSQL, losing the connection to it, and two servers that share it.
// It needs tools/with-postgres.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import test from 'node:test';

import { alerted, bytes, command, godMode, uuid } from './support/estate.js';
import { createGroup, joinGroup } from './support/groups.js';
import { parsed, request } from './support/http.js';
import { DIALOG, flush, getsMessage, messagesOf, watch } from './support/messages.js';
import { GROUND_M, NO_COPY, packRegion, part, xyz } from './support/objects.js';
import { createSchema, POSTGRES, psql } from './support/postgres.js';
import { Relay } from './support/relay.js';
import { LAST_NAME, PASSWORD, skerry, World } from './support/server.js';
import { objectItemsOf, rez } from './support/taking.js';
import { CONTROL, nmv, NO_TURN, speedOf, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

assert.ok(POSTGRES, 'run this through tools/with-postgres');

async function assertFails(args, status, pattern) {
  const run = await skerry(args);
  assert.match(run.stderr, pattern);
  assert.equal(run.status, status);
  assert.doesNotMatch(run.stderr, /secret/);
}

test('a world moves to PostgreSQL once, and not while it is served', async (t) => {
  const world = await World.create(t);
  const url = world.database;
  world.database = undefined;
  await world.run(['user', 'add', `Ann ${LAST_NAME}`, '--password-stdin', '--admin'], PASSWORD);
  const box = part('Box', { GroupPosition: xyz(128, 130, GROUND_M) });
  await world.run(['import', packRegion(world, [[box]])]);
  const migrate = ['migrate', '--data', world.data, '--to', url];

  const old = await world.serve();
  await assertFails(migrate, 1, /in use by skerry serve/);
  await old.stop();
  await assertFails(['check', '--database', url], 1, /holds no world/);

  assert.match((await world.run(['migrate', '--to', url])).stdout, /Copied \d+ rows/);
  await assertFails(migrate, 1, /already holds a world/);
  const before = await world.run(['check']);
  fs.rmSync(world.data, { recursive: true });
  assert.equal((await skerry(['check', '--database', url])).stdout, before.stdout);
  assert.match(before.stdout, /objects: 1,/);

  await Viewer.login(await world.serve({ config: `database = ${url}\n` }), 'Ann');
  assert.ok(!fs.existsSync(world.data));
  await assertFails(['import', packRegion(world, [[box]]), '--database', url], 1,
    /in use by skerry serve \(process \d+ on /);
});

test('no failure shows the password', async (t) => {
  const world = await World.create(t);
  const away = `postgresql://ann:secret@/world?host=${world.folder}`;
  await assertFails(['check', '--database', away], 1, /^skerry: cannot reach PostgreSQL: .*\n$/);
  await assertFails(['check', '--data', away], 2, /pass a URL as --database/);
  await assertFails(['check', '--database', `${away}&secret`], 2, /--database: expected/);
  await assertFails(['migrate', '--to', `${away}&secret`], 2, /--to: expected/);
  const config = world.write('skerry.ini', `database = ${away}&secret\n`);
  await assertFails(['serve', '--config', config], 1, /line 1: database: expected/);
  const crowded = createSchema();
  psql(crowded, 'CREATE TABLE invoices ()');
  await assertFails(['check', '--database', `${crowded}&password=secret`], 1, /another program/);
});

test('a lost connection', async (t) => {
  const world = await World.create(t, ['Ann']);
  const direct = world.database;
  const relay = new Relay(t, world);
  await relay.start();

  // Were a saved commit run again, the name would be taken.
  for (const lost of ['request', 'answer']) {
    await t.test(`saves a commit once when its ${lost} is lost`, async () => {
      relay.cutsAt = lost;
      const added = await world.run(['user', 'add', `Lost ${lost}`, '--password-stdin'], PASSWORD);
      assert.match(added.stderr, /lost the connection/);
      assert.equal(psql(direct, `SELECT count(*) FROM accounts WHERE last_name = '${lost}'`), '1');
    });
  }
});

const inRegion = (name, x = 128) => ({ start: `uri:${name}&${x}&128&0` });
const told = (viewer, name, other) =>
  viewer.received(name).filter((it) => `${it.AgentBlock[0].AgentID}` === other.id);
const putOut = (viewer, pattern) =>
  until(`a kick with ${pattern}`, () => pattern.test(viewer.disconnection?.message));
const linesOf = (server, pattern) => server.stderr.split('\n').filter((it) => pattern.test(it));

test('a commit whose outcome cannot be learned', async (t) => {
  const NOTECARD = 7;
  const holder = (name, Name, x) => {
    const ids = { ItemID: { UUID: randomUUID() }, AssetID: { UUID: randomUUID() } };
    const rights = { BasePermissions: NO_COPY, CurrentPermissions: NO_COPY };
    const TaskInventoryItem = { ...ids, ...rights, Name, Type: NOTECARD, InvType: NOTECARD };
    const GroupPosition = xyz(x, 130, GROUND_M);
    return part(name, { GroupPosition, TaskInventory: { TaskInventoryItem } });
  };
  const [chest, hat] = [holder('Chest', 'Ticket', 126), holder('Hat', 'Feather', 127)];
  const world = await World.create(t, ['Ann']);
  const direct = world.database;
  await world.run(['import', packRegion(world, [[chest], [hat]])]);
  const relay = new Relay(t, world);
  await relay.start();
  const server = await world.serve({ config: 'lease_s = 5\n' });
  let ann = await Viewer.join(server, 'Ann');

  const primOf = ({ Name, UUID }) =>
    until(Name, () => ann.prims.find((it) => `${it.FullID}` === UUID.UUID));
  const rename = ({ ID }, name) =>
    ann.send('ObjectName', { ObjectData: [{ LocalID: ID, Name: bytes(name) }] });
  const itemCount = (name) =>
    Number(psql(direct, `SELECT count(*) FROM inventory_items WHERE name = '${name}'`));

  async function contentsOf({ FullID }) {
    const url = await ann.region.caps.getCapability('RequestTaskInventory');
    return (await parsed(await request(`${url}?task_id=${FullID}`))).contents;
  }

  async function inDoubt(words, act) {
    const count = () => linesOf(server, /may or may not.*\(transaction/).length;
    const earlier = count();
    relay.doubtsAfter = words;
    await act();
    await until('a commit in doubt', () => count() > earlier);
  }

  // The edit would save the prim as the region remembers it, with the item still inside.
  async function takeOutAndEdit(prim) {
    const [{ name, item_id }] = await contentsOf(prim);
    const InventoryData = { LocalID: prim.ID, ItemID: uuid(item_id) };
    const starts = linesOf(server, /is running on/).length;
    await inDoubt(name, () => Promise.all([
      ann.send('MoveTaskInventory', { AgentData: { FolderID: nmv.UUID.zero() }, InventoryData }),
      rename(prim, 'Stale'),
    ]));
    await putOut(ann, /restarting, because its database failed/);
    await until('the region', () => linesOf(server, /is running on/).length > starts);
    ann = await Viewer.join(server, 'Ann');
    assert.equal(itemCount(name), 1);
  }

  await t.test('stops nothing if it is repeated, or is not about the region', async () => {
    const prim = await primOf(chest);
    await alerted(ann, /being saved again/, () => inDoubt('Coffer', () => rename(prim, 'Coffer')));
    await inDoubt('Puffins', () => assert.rejects(createGroup(ann, 'Puffins')));
    await rename(prim, 'Casket');
    await until('a later save', () =>
      psql(direct, "SELECT count(*) FROM objects WHERE position('Casket' IN record) > 0") === '1');
    assert.equal(ann.disconnection, undefined);
  });

  await t.test('does not double an item that leaves an object', async () => {
    await takeOutAndEdit(await primOf(chest));
    assert.deepEqual(await contentsOf(await primOf(chest)), []);
    assert.equal(linesOf(server, /Welcome cannot tell.*loaded again/).length, 1);
  });

  await t.test('does not double an item that leaves an attachment', async () => {
    const worn = () => until('the hat', () => ann.prims.find((it) => it.ParentID > 0));
    const ObjectData = [{ ObjectLocalID: (await primOf(hat)).ID, Rotation: NO_TURN }];
    await ann.send('ObjectAttach', { AgentData: { AttachmentPoint: 2 }, ObjectData });
    await takeOutAndEdit(await worn());
    const [item] = await objectItemsOf(ann);
    await rez(ann, item.id, [120, 130, GROUND_M]);
    const rezzed = await until('the hat', () =>
      ann.prims.find((it) => it.ParentID === 0 && `${it.FullID}` !== chest.UUID.UUID));
    assert.deepEqual(await contentsOf(rezzed), []);
  });
});

test('two servers are one world', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  const direct = world.database;
  const box = part('Box', { GroupPosition: xyz(128, 130, GROUND_M) });
  await world.run(['import', packRegion(world, [[box]])]);
  await world.addRegion('Far', '1010,1000');
  const relay = new Relay(t, world);
  await relay.start();
  const near = await world.serve({ regions: ['Welcome'] });
  const far = await world.serve({ regions: ['Far'] });
  await until('both regions to run', () =>
    psql(direct, 'SELECT count(DISTINCT server_id) FROM regions WHERE udp_port > 0') === '2');
  const ann = await Viewer.join(far, 'Ann', inRegion('Welcome'));
  let bob = await Viewer.join(near, 'Bob', inRegion('Far', 60));
  let cat = await Viewer.join(near, 'Cat', inRegion('Welcome', 120));
  const group = await createGroup(ann, 'Puffins');

  async function chatInGroup(words) {
    const lines = watch(bob.bot.clientEvents.onGroupChat);
    await ann.commands.comms.sendGroupMessage(group, words);
    await lines((line) => line.message === words);
  }
  const learnsBalance = (viewer, balance) =>
    until(`a balance of ${balance}`, () =>
      viewer.received('MoneyBalanceReply').some((it) => it.MoneyData.MoneyBalance === balance));

  await t.test('a login at either reaches a region of the other', () => {
    assert.deepEqual([ann.region.regionName, bob.region.regionName], ['Welcome', 'Far']);
    assert.deepEqual([ann.region.circuit.port, bob.region.circuit.port], [near.port, far.port]);
  });

  await t.test('messages arrive once and in order, and leave no rows', async () => {
    const sent = Array.from({ length: 8 }, (_, n) => `${n}`);
    for (const words of sent) await ann.commands.comms.sendInstantMessage(bob.id, words);
    await getsMessage(bob, DIALOG.plain, sent.at(-1));
    assert.deepEqual(messagesOf(bob, DIALOG.plain).map((it) => it.words), sent);
    await joinGroup(bob, group);
    await chatInGroup('anyone?');
    await until('an empty post', () => psql(direct, 'SELECT count(*) FROM post') === '0');
  });

  await t.test('money from a person or a command shows at once', async () => {
    const balance = await bob.commands.grid.getBalance();
    await world.run(['money', 'grant', `Ann ${LAST_NAME}`, '50']);
    await ann.commands.grid.payAvatar(bob.id, 7, 'tea');
    await learnsBalance(bob, balance + 7);
    await world.run(['money', 'grant', `Bob ${LAST_NAME}`, '100']);
    await learnsBalance(bob, balance + 107);
  });

  await t.test('a new login ends the old one, and starts where that was', async () => {
    const requests = watch(bob.bot.clientEvents.onFriendRequest);
    await ann.commands.friends.sendFriendRequest(bob.id, 'Friends?');
    await bob.commands.friends.acceptFriendRequest(await requests());
    await until('word of Ann', () => told(bob, 'OnlineNotification', ann).length > 0);
    const earlier = bob;
    bob = await Viewer.join(near, 'Bob', { start: 'last' });
    await putOut(earlier, /another place/);
    assert.equal(bob.region.regionName, 'Far');
    await bob.sees(bob, ({ Position }) => Math.round(Position.x) === 60);
    await until('word of his return', () => told(ann, 'OnlineNotification', bob).length > 0);
    assert.equal(told(ann, 'OfflineNotification', bob).length, 1);
  });

  await t.test('while the database is away people walk and chat, and an edit waits', async () => {
    const LocalID = ann.prims.find((it) => `${it.FullID}` === box.UUID.UUID).ID;
    relay.stop();
    await Promise.all([near, far].map((server) => server.logged(/lost the connection/)));
    await alerted(ann, /not saved yet.*cannot reach its database/, () =>
      ann.send('ObjectName', { ObjectData: [{ LocalID, Name: bytes('Chest') }] }));
    await alerted(ann, /cannot reach its database/, () =>
      ann.commands.comms.sendInstantMessage(bob.id, 'too soon'));
    await ann.commands.comms.say('still here');
    await cat.hears('still here');
    cat.steer(CONTROL.forward);
    await ann.sees(cat, (avatar) => speedOf(avatar) > 1);
    await assert.rejects(Viewer.login(far, 'Cat'), /database cannot be reached/);
    await cat.logOut();

    await alerted(ann, /being saved again/, () => relay.start());
    await until("Cat's leaving to be saved", () =>
      psql(direct, 'SELECT count(region_id) FROM visits') === '2');
    await flush(ann, bob);
    await flush(bob, ann);
    await chatInGroup('back again');
    for (const server of [near, far]) {
      assert.equal(linesOf(server, /lost the connection/).length, 1, server.stderr);
      assert.equal(linesOf(server, /connected to the database/).length, 1, server.stderr);
    }
  });

  await t.test("the estate's word, kicks and bans, and a god's, reach everywhere", async () => {
    await command(ann, 'simulatormessage', ['Ann Tester', 'Here only']);
    await command(ann, 'instantmessage', ['Ann Tester', 'Tea time']);
    assert.equal((await getsMessage(bob, DIALOG.box)).words, 'Tea time');
    await godMode(ann);
    const UserInfo = { GodID: uuid(ann.id), GodSessionID: ann.region.circuit.sessionID };
    Object.assign(UserInfo, { AgentID: uuid(bob.id), KickFlags: 1, Reason: bytes('Stand still') });
    await alerted(bob, /Stand still/, () => ann.send('GodKickUser', { UserInfo }));
    await command(ann, 'kickestate', [bob.id]);
    await putOut(bob, /kicked from the estate/);
    cat = await Viewer.join(near, 'Cat', inRegion('Far'));
    await command(ann, 'estateaccessdelta', [ann.id, 64, cat.id]);
    await putOut(cat, /banned/);
  });

  await t.test('word of returned objects finds their owner', async () => {
    const away = await Viewer.join(far, 'Ann', inRegion('Far'));
    await alerted(away, /1 of your objects in Welcome was returned/, () =>
      command(away, 'estateobjectreturn', [2, away.id]));
    await until('the item', () =>
      away.received('BulkUpdateInventory').some((it) => text(it.ItemData[0].Name) === 'Chest'));
  });

  await t.test('whoever was on a dead server can log in again', async () => {
    await far.crash();
    const again = await Viewer.join(near, 'Ann', inRegion('Far'));
    await flush(again, again);
  });
});
