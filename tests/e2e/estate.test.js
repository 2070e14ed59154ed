// Region/Estate and the god tools. Ann owns the estate, Max manages it, Pat owns a parcel, Sam is
// a stranger and Gus is a god.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import test from 'node:test';

import { notecard, texture, transfer } from './support/assets.js';
import { assertNear } from './support/checks.js';
import {
  alerted,
  alertsOf,
  bytes,
  callCapability,
  command,
  estateOf,
  godMode,
  uuid,
} from './support/estate.js';
import { credentials, logIn, parsed, request } from './support/http.js';
import { packInventory } from './support/inventory-archive.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { LAST_NAME, PASSWORD, World } from './support/server.js';
import { at, CONTROL, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const NONE = `${nmv.UUID.zero()}`;
const FLAG = {
  ...{ damage: 1, landmarks: 1 << 1, sandbox: 1 << 8 },
  ...{ noScripts: 1 << 13, public: 1 << 15, noFly: 1 << 19 },
};
const OPEN_ESTATE = FLAG.public | (1 << 5) | (1 << 9) | (1 << 20);
const LIST = { allowed: 1, groups: 2, banned: 4, managers: 8 };
const ADD = { allowed: 4, groups: 16, banned: 64, managers: 256 }; // twice that removes
const NO_REPLY = 1024;
const [COVENANT, SAND, STONE] = [randomUUID(), randomUUID(), randomUUID()];
const RULES = notecard('Be kind.');
const NOT_A_MANAGER = /only the estate's owner and managers may/;

const addAdmin = (world, name) =>
  world.run(['user', 'add', `${name} Tester`, '--password-stdin', '--admin'], `${PASSWORD}\n`);
const delta = (viewer, flags, id) => command(viewer, 'estateaccessdelta', [NONE, flags, id]);
const handshake = (viewer) => viewer.received('RegionHandshake').at(-1).RegionInfo;
const regionInfo = (viewer) => viewer.received('RegionInfo').at(-1).RegionInfo;
const shown = (viewer, condition) =>
  until(`${condition}`, () => condition({ ...handshake(viewer), ...regionInfo(viewer) }));
const sentOff = async (viewer, pattern) =>
  assert.match((await until('the end of a visit', () => viewer.disconnection)).message, pattern);
const primNamed = (viewer, ids, name) =>
  viewer.prims.find((prim) => `${prim.FullID}` === ids[name]);

function godKick(god, id, KickFlags, reason) {
  const GodSessionID = god.region.circuit.sessionID;
  const UserInfo = { GodID: uuid(god.id), GodSessionID, AgentID: uuid(id), KickFlags };
  return god.send('GodKickUser', { UserInfo: { ...UserInfo, Reason: bytes(reason) } });
}

const godUpdate = (god, changes) =>
  god.send('GodUpdateRegionInfo', {
    RegionInfo: { ...regionInfo(god), ...changes },
    RegionInfo2: [],
  });

async function setUp(t) {
  const world = await World.create(t, ['Ann', 'Max', 'Pat', 'Sam']);
  await addAdmin(world, 'Gus');
  const first = await world.serve();
  const pat = (await logIn(first.url, credentials('Pat'))).agent_id;
  await first.crash();

  const script = { ItemID: randomUUID(), Name: 'Script', Type: 10, InvType: 10 };
  const TaskInventoryItem = { ItemID: randomUUID(), Name: 'Sand', Type: 0, AssetID: SAND };
  const pats = { OwnerID: { UUID: pat } };
  const parts = [
    part('hub', { GroupPosition: xyz(40, 40, GROUND_M), TaskInventory: { TaskInventoryItem } }),
    part('crate', { GroupPosition: xyz(20, 20, GROUND_M + 1), Flags: 'Physics' }),
    part('marker', { GroupPosition: xyz(50, 60, GROUND_M + 1) }),
    part('atHome', { ...pats, GroupPosition: xyz(200, 100, GROUND_M) }),
    part('litter', { ...pats, GroupPosition: xyz(100, 100, GROUND_M) }),
    part('gadget', {
      ...pats,
      GroupPosition: xyz(100, 110, GROUND_M),
      TaskInventory: { TaskInventoryItem: script },
    }),
  ];
  const assets = { [`${SAND}_texture.jp2`]: texture(100), [`${STONE}_prmat.dat`]: '<llsd/>' };
  const objects = parts.map((each) => [each]);
  await world.run(['import', packRegion(world, objects, assets, { OwnerID: pat })]);
  const card = { folder: 'Things', name: 'Rules', type: 7, asset: COVENANT };
  const cards = packInventory(world, [card], { [`${COVENANT}_notecard.txt`]: RULES });
  await world.run(['inventory', 'import', `Ann ${LAST_NAME}`, cards]);
  return [world, Object.fromEntries(parts.map((each) => [each.Name, each.UUID.UUID]))];
}

test('an estate is run from the viewer', async (t) => {
  const [world, ids] = await setUp(t);
  let server = await world.serve();
  const join = (name, overrides) => Viewer.join(server, name, overrides);
  const refusalOf = async (name) => (await logIn(server.url, credentials(name))).message;
  const audit = async (...args) => (await world.run(['audit', '--last', '9999', ...args])).stdout;
  const names = ['Ann', 'Gus', 'Max', 'Pat', 'Sam'];
  const [ann, gus, ...others] = await Promise.all(names.map((name) => join(name)));
  let [max, pat, sam] = others;
  await until('the objects', () => [ann, sam].every((viewer) => viewer.prims.length === 6));
  const hub = primNamed(ann, ids, 'hub').ID;

  await t.test('a new manager is told at once, and cannot appoint or ban managers', async () => {
    assert.equal(handshake(max).IsEstateManager, false);
    await delta(ann, ADD.managers, max.id);
    await shown(max, (region) => region.IsEstateManager);
    await alerted(max, /only the estate's owner chooses/, () => delta(max, ADD.managers, sam.id));
    await alerted(max, /cannot be banned/, () => delta(max, ADD.banned, ann.id));
    const { owner, lists } = await estateOf(max);
    assert.deepEqual([owner, lists], [ann.id, { 1: [], 2: [], 4: [], 8: [max.id] }]);
  });

  await t.test('others are refused everything, are told, and change nothing', async () => {
    const state = async () => JSON.stringify([await estateOf(ann), regionInfo(ann), await audit()]);
    const before = await state();
    const methods = {
      estatechangeinfo: ['', 0, 0],
      estatechangecovenantid: [COVENANT],
      estateaccessdelta: [ann.id, ADD.banned, pat.id],
      setregioninfo: ['Y', 'Y', 'Y', 'Y', 5, 2, 21, 'Y', 'Y'],
      setregiondebug: ['Y', 'Y', 'Y'],
      setregionterrain: [5, 5, -5, 'Y', 'N', 0, 'Y', 'N', 0],
      texturedetail: [`0 ${SAND}`],
      textureheights: ['0 1 2'],
      texturecommit: [],
      telehub: ['connect', hub],
      scripts: [],
      colliders: [],
      estateobjectreturn: [0, pat.id],
      simulatormessage: [-1, -1, ann.id, 'Ann Tester', 'Go away'],
      instantmessage: ['Ann Tester', 'Go away'],
      kickestate: [pat.id],
      teleporthomeuser: [ann.id, pat.id],
      teleporthomeallusers: [ann.id],
      restart: [0],
      refreshmapvisibility: [],
    };
    const RequestData = { ReportType: 1, RequestFlags: 0, Filter: bytes(''), ParcelLocalID: 0 };
    const tryAll = async (viewer) => {
      const acts = [
        ...Object.entries(methods).map((method) => () => command(viewer, ...method)),
        () => command(viewer, 'telehub', ['delete'], 'GodlikeMessage'),
        () => viewer.send('SimWideDeletes', { DataBlock: { TargetID: uuid(pat.id), Flags: 0 } }),
        () => viewer.send('LandStatRequest', { RequestData }),
        () => callCapability(viewer, 'DispatchRegionInfo', { block_fly: true }),
        () => callCapability(viewer, 'EstateChangeInfo', { is_externally_visible: false }),
      ];
      await Promise.all(acts.map((act) => act()));
      const refusals = () => alertsOf(viewer).filter((alert) => NOT_A_MANAGER.test(alert));
      await until(() => `${alertsOf(viewer)}`, () => refusals().length === acts.length);
      assert.equal((await callCapability(viewer, 'EstateAccess')).status, 403);
      assert.deepEqual((await estateOf(viewer)).lists, {});
    };
    const tryAsGod = async (viewer) => {
      await Promise.all([
        godKick(viewer, pat.id, 0, ''),
        godUpdate(viewer, { RegionFlags: 0 }),
        viewer.send('StateSave', { DataBlock: { Filename: bytes('') } }),
        command(viewer, 'objectinfo', ['assetids', hub], 'GodlikeMessage'),
      ]);
      const refusals = () => alertsOf(viewer).filter((alert) => /takes god powers/.test(alert));
      await until(() => `${alertsOf(viewer)}`, () => refusals().length === 4);
    };
    await Promise.all([...[pat, sam, gus].map(tryAll), ...[ann, max, pat, sam, gus].map(tryAsGod)]);
    const RequestBlock = { Godlike: true, Token: uuid(NONE) };
    await alerted(max, /no god powers/, () => max.send('RequestGodlikePowers', { RequestBlock }));
    assert.equal(await state(), before);
    assert.deepEqual([pat.disconnection, pat.received('ImprovedInstantMessage')], [undefined, []]);
  });

  await t.test('malformed requests and unknown methods are refused', async () => {
    const before = await audit();
    const requests = [
      ['nonsense', [], /no such command/],
      ['setregioninfo', ['Y'], /lacks parameters/],
      ['setregioninfo', ['Y', 'Y', 'Y', 'Y', 5, 2, 22, 'Y', 'Y'], /no such maturity/],
      ['setregioninfo', ['Y', 'Y', 'Y', 'Y', 1e9, 2, 21, 'Y', 'Y'], /limit must be from 1/],
      ['setregiondebug', ['Y', 'Y', 'perhaps'], /not yes or no/],
      ['setregionterrain', ['nan', 5, -5, 0, 0, 0, 0, 0, 0], /"nan" is not a number/],
      ['setregionterrain', [1e20, 5, -5, 0, 0, 0, 0, 0, 0], /water height is out of range/],
      ['textureheights', ['0 1 2', '4 1 2'], /"4" is not a whole number/],
      ['textureheights', ['0 1'], /number of words/],
      ['texturedetail', [`0 ${SAND}`, `1 ${COVENANT}`], /no texture or material/],
      ['estateaccessdelta', [NONE, 0, sam.id], /names no list/],
      ['estateaccessdelta', [NONE, ADD.banned, 'Sam'], /"Sam" is not an id/],
      ['estatechangeinfo', ['', 1 << 28, 0], /no voice service/],
      ['estatechangecovenantid', [COVENANT], /a notecard of yours/],
      ['telehub', ['spawnpoint add', hub], /no telehub is connected/],
      ['telehub', ['connect'], /no object .* is selected/],
      ['telehub', ['spawnpoint remove', 0], /no such spawn point/],
      ['kickestate', [ann.id], /as much authority/],
      ['kickestate', [randomUUID()], /not in this estate/],
      ['restart', [-1], /no restart is pending/],
      ['restart', [1e30], /delay must be/],
    ];
    await Promise.all(
      requests.map(([method, parameters, pattern]) =>
        alerted(max, pattern, () => command(max, method, parameters)),
      ),
    );
    for (const body of [[], { agent_limit: 'many' }, { block_fly: 'x' }, { prim_bonus: -1 }]) {
      assert.equal((await callCapability(max, 'DispatchRegionInfo', body)).status, 400);
    }
    assert.equal(await audit(), before);
  });

  await t.test('everyone sees what the owner, a manager and a god change', async () => {
    assert.equal(await godMode(gus), 250);
    for (const [water, viewer] of [ann, max, gus].entries()) {
      await command(viewer, 'setregionterrain', [water, 30, -4, 'Y', 'N', 0, 'Y', 'N', 0]);
      await until('the water', () => handshake(sam).WaterHeight === water);
    }
    await command(ann, 'setregioninfo', ['N', 'N', 'Y', 'Y', '60.0', '1.0', 13, 'N', 'Y']);
    await shown(sam, (region) => region.RegionFlags & FLAG.damage && region.MaxAgents === 60);
    const tab = { block_fly: true, agent_limit: 50, prim_bonus: 1.5, sim_access: '21' };
    await parsed(await callCapability(max, 'DispatchRegionInfo', tab));
    await command(max, 'setregiondebug', ['Y', 'N', 'N']);
    await command(max, 'texturedetail', [`0 ${SAND}`, `1 ${STONE}`]);
    await command(max, 'textureheights', ['3 7.5 70']);
    await estateOf(max);
    await godUpdate(gus, { RegionFlags: regionInfo(max).RegionFlags | FLAG.sandbox });
    await assertSettings(sam);
    assert.match(await audit('--by', 'Max Tester'), new RegExp(`ground material 2 ${STONE}`));
  });

  await t.test('a god can forbid landmarks', async () => {
    await assertSettings(gus);
    const { RegionFlags } = regionInfo(gus);
    await godUpdate(gus, { RegionFlags: RegionFlags & ~FLAG.landmarks });
    await shown(sam, (region) => !(region.RegionFlags & FLAG.landmarks));
    const InventoryBlock = {
      ...{ CallbackID: 0, FolderID: uuid(NONE), TransactionID: uuid(NONE), NextOwnerMask: 0 },
      ...{ Type: 3, InvType: 3, WearableType: 0, Name: bytes('Here'), Description: bytes('') },
    };
    const mark = () => sam.send('CreateInventoryItem', { InventoryBlock });
    await alerted(sam, /does not allow landmarks/, mark);
    await godUpdate(gus, { RegionFlags });
    await shown(sam, (region) => region.RegionFlags & FLAG.landmarks);
  });

  await t.test('the covenant can be read by anyone', async () => {
    await command(ann, 'estatechangecovenantid', [COVENANT]);
    const told = () => `${sam.received('EstateCovenantReply').at(-1)?.Data.CovenantID}`;
    await until('the covenant', () => told() === COVENANT);
    assert.deepEqual(await transfer(sam, { source: 4, type: 0 }), RULES);
  });

  await t.test("a message reaches everyone, under its sender's real name", async () => {
    await command(max, 'simulatormessage', [-1, -1, ann.id, 'Ann Tester', 'Tea\n\x1b[2J']);
    const { MessageBlock } = await until('it', () => sam.received('ImprovedInstantMessage')[0]);
    assert.deepEqual([MessageBlock.Dialog, text(MessageBlock.FromAgentName)], [1, 'Max Tester']);
    assert.match(await audit(), /UTC {2}Welcome {2}Max Tester told everyone: Tea\\x0a\\x1b\[2J\n/i);
  });

  await t.test('lists are right at 63, 64 and 500 entries, and refuse more', async () => {
    const members = Array.from({ length: 500 }, () => randomUUID());
    const add = async (list, from, to) => {
      for (; from < to; from += 50) {
        const some = members.slice(from, Math.min(from + 50, to));
        await Promise.all(some.map((id) => delta(max, ADD[list] | NO_REPLY, id)));
      }
      const estate = await estateOf(max);
      assert.deepEqual(estate.lists[LIST[list]].sort(), members.slice(0, to).sort());
      return estate.packets[LIST[list]];
    };
    assert.deepEqual(await add('allowed', 0, 63), [63]);
    assert.deepEqual(await add('allowed', 63, 64), [63, 1]);
    assert.deepEqual(await add('allowed', 64, 500), [...Array(7).fill(63), 59]);
    await alerted(max, /at most 500 allowed/, () => delta(max, ADD.allowed, sam.id));
    // An open window fetches the lists again on any RegionInfo.
    const prompts = ann.received('RegionInfo').length;
    await delta(max, ADD.banned, members[0]);
    await until("the owner's prompt", () => ann.received('RegionInfo').length > prompts);
    const lists = await parsed(await callCapability(max, 'EstateAccess'));
    assert.deepEqual(lists.AllowedAgents.map(({ id }) => id).sort(), members.slice(1).sort());
    assert.deepEqual([lists.Managers, lists.AllowedGroups], [[{ agent_id: max.id }], []]);
    const [{ id, banning_id, ban_date }] = lists.BannedAgents;
    assert.deepEqual([id, banning_id], [members[0], max.id]);
    assert.match(ban_date, /^2\d{3}-\d\d-\d\d \d\d:\d\d/);
  });

  await t.test('a ban and a private estate send people off and keep them out', async () => {
    await delta(max, ADD.banned, sam.id);
    await sentOff(sam, /banned from this estate/);
    assert.match(await refusalOf('Sam'), /banned from this estate/);
    await delta(max, ADD.allowed, sam.id);
    await estateOf(max);
    await parsed(await callCapability(max, 'EstateChangeInfo', { is_externally_visible: false }));
    await sentOff(pat, /private/);
    assert.match(await refusalOf('Pat'), /private/);
    sam = await join('Sam');
    assert.equal(handshake(sam).RegionFlags & FLAG.public, 0);
    await command(ann, 'estatechangeinfo', ['', OPEN_ESTATE, 0]);
    await shown(sam, (region) => region.RegionFlags & FLAG.public);
  });

  await t.test('the agent limit and the rating are enforced', async () => {
    await parsed(await callCapability(ann, 'DispatchRegionInfo', { agent_limit: 4 }));
    assert.match(await refusalOf('Pat'), /full/);
    const moderate = { access_prefs: { max: 'M' } };
    await parsed(await callCapability(sam, 'UpdateAgentInformation', moderate));
    await parsed(await callCapability(ann, 'DispatchRegionInfo', { sim_access: 42 }));
    await sentOff(sam, /maturity rating/);
    assert.match(await refusalOf('Sam'), /maturity rating/);
    await world.run(['user', 'rating', 'Sam Tester', '--set', 'A']);
    await parsed(await callCapability(ann, 'DispatchRegionInfo', { agent_limit: 50 }));
    sam = await join('Sam', at(100, 140));
    await parsed(await callCapability(ann, 'DispatchRegionInfo', { sim_access: 21 }));
  });

  await t.test('a telehub takes spawn points, and visitors appear at them', async () => {
    const marker = primNamed(ann, ids, 'marker').ID;
    await command(max, 'telehub', ['connect', hub]);
    await command(max, 'telehub', ['spawnpoint add', hub]);
    await command(max, 'telehub', ['spawnpoint add', marker]);
    await estateOf(max);
    await command(gus, 'telehub', ['spawnpoint remove', 0], 'GodlikeMessage');
    const info = await until('the telehub', () => gus.received('TelehubInfo')[0]);
    assert.equal(text(info.TelehubBlock.ObjectName), 'hub');
    assert.deepEqual(info.SpawnPointBlock.map((it) => it.SpawnPointPos.toArray()), [[10, 20, 1]]);
    await command(max, 'teleporthomeuser', [max.id, sam.id]);
    await ann.sees(sam, ({ Position }) => Math.hypot(Position.x - 100, Position.y - 140) > 10);
    await parsed(await callCapability(max, 'EstateChangeInfo', { allow_direct_teleport: false }));
    pat = await join('Pat', at(100, 200));
    await ann.sees(pat, ({ Position }) => Math.hypot(Position.x - 50, Position.y - 60) < 2);
    const teleports = () => [ann, gus, pat].map((it) => it.received('TeleportLocal').length);
    await command(max, 'teleporthomeallusers', [max.id]);
    await until('only those of lower rank to be sent home', () => `${teleports()}` === '0,0,1');
  });

  await t.test('the top colliders are what has moved, and no script has a cost', async () => {
    const replies = [];
    max.bot.clientEvents.onLandStatReplyEvent.subscribe((reply) => replies.push(reply));
    const top = async (ReportType, RequestFlags = 0, filter = '') => {
      const RequestData = { ReportType, RequestFlags, Filter: bytes(filter), ParcelLocalID: 0 };
      await max.send('LandStatRequest', { RequestData });
      return (await until('the list', () => replies.pop())).objects;
    };
    const [crate, ...rest] = await top(1, 2, 'ANN');
    assert.deepEqual([crate.objectName, crate.ownerName, rest], ['crate', 'Ann Tester', []]);
    assert.equal(`${crate.ownerID}`, ann.id);
    assert.deepEqual([await top(1, 4, 'barrel'), await top(0)], [[], []]);
  });

  await t.test("one owner's objects are returned, by kind and by land", async () => {
    const left = () => ['gadget', 'litter', 'atHome'].filter((name) => primNamed(ann, ids, name));
    const sweep = (Flags) =>
      max.send('SimWideDeletes', { DataBlock: { TargetID: uuid(pat.id), Flags } });
    await alerted(max, /Returning 1 object of Pat Tester/, () => sweep(4));
    await until('the scripted one to go', () => `${left()}` === 'litter,atHome');
    await sweep(1);
    await until("the one on others' land to go", () => `${left()}` === 'atHome');
    await command(ann, 'estateobjectreturn', [2, pat.id]);
    await until('the last to go', () => left().length === 0);
    await until('three items', () => pat.received('UpdateCreateInventoryItem').length === 3);
    assert.ok(primNamed(ann, ids, 'hub'));
  });

  await t.test('a god freezes, kicks, lists assets and saves', async () => {
    await alerted(sam, /Stand still/, () => godKick(gus, sam.id, 1, 'Stand still'));
    const { x } = ann.avatarOf(sam).Position;
    sam.steer(CONTROL.forward);
    pat.steer(CONTROL.forward, Math.PI / 2);
    const { y } = ann.avatarOf(pat).Position;
    await ann.sees(pat, ({ Velocity, Position }) => Velocity.y > 1 || Position.y > y + 1);
    await estateOf(sam);
    assertNear(ann.avatarOf(sam).Position.x, x, 0.01);
    assert.equal(ann.avatarOf(sam).Velocity.x, 0);
    await alerted(sam, /Go on/, () => godKick(gus, sam.id, 2, 'Go on'));
    sam.steer(CONTROL.forward, 0.1);
    await ann.sees(sam, ({ Velocity }) => Velocity.x > 1);

    await alerted(gus, /as much a god/, () => godKick(gus, ann.id, 0, ''));
    await godKick(gus, sam.id, 0, 'Enough');
    await sentOff(sam, /Enough/);
    await command(max, 'kickestate', [pat.id]);
    await sentOff(pat, /kicked from the estate/);
    const listAssets = () => command(gus, 'objectinfo', ['assetids', hub], 'GodlikeMessage');
    await alerted(gus, new RegExp(`contents:\n${SAND}$`), listAssets);
    await alerted(gus, /another estate/, () => godUpdate(gus, { EstateID: 7 }));
    await godUpdate(gus, { SimName: bytes('Haven') });
    const called = () => [handshake(ann), regionInfo(ann)].map(({ SimName }) => text(SimName));
    await until('the new name', () => `${called()}` === 'Haven,Haven');
    const save = () => gus.send('StateSave', { DataBlock: { Filename: bytes('') } });
    await alerted(gus, /region is saved/, save);
    assert.equal(await godMode(gus, false), 0);
    await alerted(gus, /takes god powers/, save);
  });

  await t.test('abuse reports are kept for the operator, five an hour', async () => {
    const picture = texture(500);
    const report = { summary: 'Noise\x7f', details: 'one\nReport 9', 'abuser-id': sam.id };
    const plan = await parsed(await callCapability(max, 'SendUserReportWithScreenshot', report));
    assert.equal((await parsed(await request(plan.uploader, { body: picture }))).state, 'complete');
    for (let n = 0; n < 4; n++) await parsed(await callCapability(max, 'SendUserReport', report));
    const ReportData = {
      ...{ ReportType: 3, Category: 55, CheckFlags: 0, Position: new nmv.Vector3([1, 2, 3]) },
      ...Object.fromEntries(
        ['ScreenshotID', 'ObjectID', 'AbuserID', 'AbuseRegionID'].map((key) => [key, uuid(NONE)]),
      ),
      ...Object.fromEntries(
        ['AbuseRegionName', 'Summary', 'Details', 'VersionString'].map((key) => [key, bytes('x')]),
      ),
    };
    await alerted(max, /5 reports within an hour/, () => max.send('UserReport', { ReportData }));
    await ann.send('UserReport', { ReportData });
    await estateOf(ann);
    await world.run(['reports', '--delete', '2']);
    const { stdout } = await world.run(['reports']);
    assert.equal(`${stdout.match(/(?<=^Report )\d/gm)}`, '1,3,4,5,6');
    assert.match(stdout, /from: Max Tester\n {2}about: Sam Tester\n/);
    assert.match(stdout, /summary: Noise\\x7f\n {2}\| one\n {2}\| Report 9\n/i);
    assert.match(stdout, /from: Ann Tester\n {2}place: Haven \(1, 2, 3\)\n {2}category: 55/);
    const file = `${world.folder}/picture.j2c`;
    await world.run(['reports', '--screenshot', '1', '--to', file]);
    assert.deepEqual(fs.readFileSync(file), picture);
  });

  await t.test('a restart warns, can be cancelled, sends everyone off and reopens', async () => {
    await alerted(gus, /restart in 120 seconds/, () => command(max, 'restart', [120]));
    const [info] = gus.received('AlertMessage').at(-1).AlertInfo;
    assert.equal(text(info.Message), 'RegionRestartMinutes');
    assert.match(text(info.ExtraParams), /'MINUTES':i2/);
    await alerted(gus, /^Region restart cancelled/, () => command(ann, 'restart', [-1]));
    await command(max, 'restart', [1]);
    await Promise.all([ann, max, gus].map((viewer) => sentOff(viewer, /restarting/)));
    await server.logged(/Haven has restarted/);
    assert.equal((await logIn(server.url, credentials('Sam'))).login, 'true');
  });

  await t.test('all of it survives the end of the process', async () => {
    await server.crash();
    server = await world.serve();
    const start = { start: 'uri:Haven&200&200&0' };
    [max, sam] = await Promise.all([join('Max'), join('Sam', start)]);
    await assertSettings(sam);
    const { covenant, lists } = await estateOf(max);
    assert.deepEqual([covenant, lists[8], lists[1].length], [COVENANT, [max.id], 500]);
    await command(max, 'telehub', ['info ui']);
    const info = await until('the telehub', () => max.received('TelehubInfo')[0]);
    assert.deepEqual([`${info.TelehubBlock.ObjectID}`, info.SpawnPointBlock.length], [ids.hub, 1]);
    assert.equal(text(handshake(sam).SimName), 'Haven');
    const log = await audit();
    for (const deed of [
      'Ann Tester added Max Tester to the estate managers',
      'Max Tester removed Sam Tester from the banned residents',
      'Max Tester changed the estate: public access off',
      'Gus Tester took up god powers',
      'Gus Tester renamed the region to Haven',
      'Gus Tester kicked Sam Tester as a god: Enough',
      'Max Tester returned the scripted objects of Pat Tester (1)',
      'Ann Tester cancelled the restart',
    ]) {
      assert.ok(log.includes(`${deed}\n`), deed);
    }
  });
});

function assertSettings(viewer) {
  const flags = FLAG.damage | FLAG.noFly | FLAG.noScripts | FLAG.sandbox;
  return shown(
    viewer,
    (region) =>
      (region.RegionFlags & flags) === flags &&
      `${region.TerrainDetail0}` === SAND &&
      region.TerrainStartHeight11 === 7.5 &&
      region.WaterHeight === 2 &&
      region.TerrainLowerLimit === -4 &&
      region.ObjectBonusFactor === 1.5 &&
      region.MaxAgents === 50 &&
      region.SimAccess === 21,
  );
}

test('the first admin owns the estate at once, though the server is running', async (t) => {
  const world = await World.create(t);
  await world.run(['user', 'add', `Sam ${LAST_NAME}`, '--password-stdin'], `${PASSWORD}\n`);
  const server = await world.serve();
  const sam = await Viewer.join(server, 'Sam');
  assert.equal(`${handshake(sam).SimOwner}`, NONE);
  await addAdmin(world, 'Ann');
  const ann = await Viewer.join(server, 'Ann');
  assert.ok(handshake(ann).IsEstateManager);
  await shown(sam, (region) => `${region.SimOwner}` === ann.id);
  await until("Ann's land", () => `${sam.parcels.at(-1)?.OwnerID}` === ann.id);
});
