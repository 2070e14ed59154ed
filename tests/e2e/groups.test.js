// Groups, as a second viewer sees them and after a restart. Ann owns the estate, Pat founds the
// group, and Sam and Kim come and go.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { alerted, bytes, callCapability, command, godMode, uuid } from './support/estate.js';
import { createGroup, joinGroup, leaveGroup, NONE, setRole, termsOf } from './support/groups.js';
import { packInventory } from './support/inventory-archive.js';
import { GROUND_M, NO_COPY, packRegion, part, xyz } from './support/objects.js';
import { psql } from './support/postgres.js';
import { LAST_NAME, World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const CROWD = Number(process.env.SKERRY_GROUP_MEMBERS ?? 2000);
const PLOT = { West: 32, South: 32, East: 64, North: 64 };
const OVERLAY = { others: 1, group: 2 };
const FLAG = { modify: 1 << 2, groupOwned: 1 << 18 };
const [ACCESS_GROUP, ACCESS_LIST] = [1 << 8, 1 << 9];
const [NOTICE, ITEM_ACCEPTED, NOTICE_REQUESTED] = [32, 33, 37];
const [UPDATE_ALL, CREATE, DELETE] = [3, 4, 5];

const powersOf = (...bits) => {
  const mask = bits.reduce((all, bit) => all | (1n << BigInt(bit)), 0n);
  return nmv.Utils.HexToLong(mask.toString(16).padStart(16, '0'));
};
const [CHANGE_POWERS, DESCRIBE_LAND, MANIPULATE, SEND_NOTICES] = [10, 18, 38, 42];

const seesTitle = (viewer, other, title) =>
  viewer.sees(other, (avatar) => (avatar.NameValue.get('Title')?.value ?? '') === title);

const messagesOf = (viewer, dialog) =>
  viewer.received('ImprovedInstantMessage').filter((it) => it.MessageBlock.Dialog === dialog);

function sendMessage(viewer, Dialog, fields) {
  const MessageBlock = {
    ...{ FromGroup: false, ToAgentID: NONE, ParentEstateID: 0, RegionID: NONE, Offline: 0 },
    ...{ Position: nmv.Vector3.getZero(), Dialog, ID: NONE, Timestamp: 0 },
    ...{ FromAgentName: bytes('Forged'), Message: bytes(''), BinaryBucket: bytes('') },
    ...fields,
  };
  return viewer.send('ImprovedInstantMessage', { MessageBlock, EstateBlock: { EstateID: 0 } });
}

// Resolves to the event that `act` causes.
async function eventOf(viewer, name, act) {
  let event;
  const subscription = viewer.bot.clientEvents[name].subscribe((it) => (event = it));
  await act();
  await until(name, () => event);
  subscription.unsubscribe();
  return event;
}

// All that the viewer sent earlier has been dealt with when this resolves.
const activeGroupOf = async (viewer) =>
  (await viewer.ask('AgentDataUpdateRequest', {}, 'AgentDataUpdate')).AgentData;

async function itemsNamed(viewer, name) {
  const ids = [...viewer.agent.inventory.main.skeleton.keys()];
  const folders = ids.map((id) => ({ folder_id: id, fetch_items: true }));
  const reply = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
  return reply.folders.flatMap((folder) => folder.items).filter((item) => item.name === name);
}

// Resolves to every block of the replies, once there are as many as they say.
async function listOf(viewer, GroupID, name, totalOf) {
  const RequestID = nmv.UUID.random();
  await viewer.send(`${name}Request`, { GroupData: { GroupID, RequestID } });
  return until(name, () => {
    const own = (reply) => (reply.GroupData ?? reply.AgentData).RequestID.equals(RequestID);
    const replies = viewer.received(`${name}Reply`).filter(own);
    const blocks = replies.flatMap((reply) => reply.MemberData);
    return replies.length > 0 && blocks.length === totalOf(replies[0]) && blocks;
  });
}
const membersOf = (viewer, id) =>
  listOf(viewer, id, 'GroupMembers', (reply) => reply.GroupData.MemberCount);
const pairsOf = (viewer, id) =>
  listOf(viewer, id, 'GroupRoleMembers', (reply) => reply.AgentData.TotalPairs);

// Far more accounts than could be made one by one, each of them in every role but the owners'.
function addCrowd(world, groupId) {
  if (world.database) addCrowdInPostgres(world, groupId);
  else addCrowdInSqlite(world, groupId);
}

function addCrowdInPostgres(world, groupId) {
  psql(world.database, `
    INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email, god_level,
      created_at) SELECT gen_random_uuid(), 'Crowd', n, 'crowd ' || n, '', '', 0, 0
      FROM generate_series(1, ${CROWD}) AS n;
    INSERT INTO group_members SELECT '${groupId}', id, 0, '${'0'.repeat(32)}', 0, 1, 1, 0
      FROM accounts WHERE first_name = 'Crowd';
    INSERT INTO group_role_members SELECT g.id, a.id, r.id FROM accounts a, groups g
      JOIN group_roles r ON r.group_id = g.id AND r.id <> g.owner_role_id
      WHERE g.id = '${groupId}' AND a.first_name = 'Crowd';
    UPDATE groups SET member_count = member_count + ${CROWD} WHERE id = '${groupId}'`);
}

function addCrowdInSqlite(world, groupId) {
  const script = `
import os, sqlite3, sys, uuid
group = uuid.UUID(sys.argv[2]).bytes
people = [{"id": os.urandom(16), "n": str(n), "group": group} for n in range(int(sys.argv[3]))]
with sqlite3.connect(sys.argv[1]) as db:
    for sql in [
        "INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email,"
        " god_level, created_at) VALUES (:id, 'Crowd', :n, 'crowd ' || :n, '', '', 0, 0)",
        "INSERT INTO group_members VALUES (:group, :id, 0, zeroblob(16), 0, 1, 1, 0)",
        "INSERT INTO group_role_members SELECT g.id, :id, r.id FROM groups g JOIN group_roles r"
        " ON r.group_id = g.id AND r.id <> g.owner_role_id WHERE g.id = :group",
        "UPDATE groups SET member_count = member_count + 1 WHERE id = :group",
    ]:
        db.executemany(sql, people)`;
  const file = path.join(world.data, 'skerry.db');
  execFileSync('python3', ['-c', script, file, `${groupId}`, `${CROWD}`]);
}

// With SKERRY_GROUP_MEMBERS set, also reports the processor time that the server spent on it.
async function measured(t, server, what, act) {
  if (!process.env.SKERRY_GROUP_MEMBERS) return act();
  const tasks = `/proc/${server.child.pid}/task`;
  const read = (task, name) => fs.readFileSync(`${tasks}/${task}/${name}`, 'utf8');
  const usedMs = (isRegion) =>
    fs
      .readdirSync(tasks)
      .filter((task) => (read(task, 'comm') === 'region\n') === isRegion)
      .reduce((sum, task) => sum + parseInt(read(task, 'schedstat')) / 1e6, 0);
  const before = [true, false].map(usedMs);
  const result = await act();
  const [region, others] = [true, false].map((it, n) => (usedMs(it) - before[n]).toFixed(1));
  t.diagnostic(`${what}: ${region} ms on the region's thread, ${others} ms on the others`);
  return result;
}

test('a group is founded, joined and run', async (t) => {
  const world = await World.create(t, ['Ann', 'Pat', 'Sam', 'Kim']);
  const box = part('Box', { GroupPosition: xyz(20, 24, GROUND_M + 1) });
  await world.run(['import', packRegion(world, [[box]])]);
  const items = [
    { folder: 'Things', name: 'Chart', type: 0 },
    { folder: 'Things', name: 'Ticket', type: 0, rights: NO_COPY },
  ];
  await world.run(['inventory', 'import', `Pat ${LAST_NAME}`, packInventory(world, items, {})]);
  let server = await world.serve();
  const ann = await Viewer.join(server, 'Ann', at(20, 20));
  let [pat, sam] = await Promise.all([
    Viewer.join(server, 'Pat', at(50, 50)),
    Viewer.join(server, 'Sam', at(34, 40)),
  ]);
  const crew = nmv.UUID.random();
  let GroupID, OwnerRole, LocalID;

  const editCrew = (viewer, UpdateType, title, ...bits) =>
    viewer.send('GroupRoleUpdate', {
      AgentData: { GroupID },
      RoleData: [
        {
          ...{ RoleID: crew, Name: bytes('Crew'), Description: bytes(''), Title: bytes(title) },
          ...{ Powers: powersOf(...bits), UpdateType },
        },
      ],
    });
  const invite = (guest) =>
    eventOf(guest, 'onGroupInvite', () => pat.commands.group.sendGroupInvite(GroupID, guest.id));

  await t.test('its founder wears its title, and anyone reads its profile', async () => {
    GroupID = await createGroup(pat, 'Harbour Guild', { OpenEnrollment: false });
    await seesTitle(sam, pat, 'Owner');
    await assert.rejects(createGroup(sam, 'HARBOUR guild'), /another group has that name/);
    const change = { GroupData: { GroupID, ...termsOf() } };
    await alerted(sam, /not a member/, () => sam.send('UpdateGroupInfo', change));
    Object.assign(change.GroupData, { Charter: bytes('Sailors only.'), OpenEnrollment: false });
    await pat.send('UpdateGroupInfo', change);
    assert.equal(text((await activeGroupOf(pat)).GroupName), 'Harbour Guild');

    const profile = await sam.commands.group.getGroupProfile(GroupID);
    ({ OwnerRole } = profile);
    assert.deepEqual(
      [profile.Charter, `${profile.FounderID}`, profile.GroupMembershipCount, profile.MemberTitle],
      ['Sailors only.', pat.id, 1, ''],
    );
    const UUIDNameBlock = [{ ID: GroupID }, { ID: crew }];
    const names = await sam.ask('UUIDGroupNameRequest', { UUIDNameBlock }, 'UUIDGroupNameReply');
    const texts = names.UUIDNameBlock.map((block) => text(block.GroupName));
    assert.deepEqual(texts, ['Harbour Guild', 'Unknown group']);
  });

  await t.test('a closed group takes an invitation that stands', async () => {
    const { group } = sam.commands;
    assert.equal(await joinGroup(sam, GroupID), false);
    await alerted(sam, /not a member/, () => sam.send('ActivateGroup', { AgentData: { GroupID } }));
    const forged = { from: GroupID, inviteID: GroupID };
    await alerted(sam, /no invitation/, () => group.acceptGroupInvite(forged));
    const declined = await invite(sam);
    assert.match(declined.message, /^Pat Tester has invited you to join the group Harbour Guild/);
    await group.rejectGroupInvite(declined);
    await alerted(sam, /no invitation/, () => group.acceptGroupInvite(declined));

    await group.acceptGroupInvite(await invite(sam));
    await seesTitle(pat, sam, 'Member');
    const members = await pat.commands.group.getMemberList(GroupID);
    const rows = members.map((it) => [it.Title, `${it.AgentID}`, it.IsOwner, it.OnlineStatus]);
    assert.deepEqual(rows.sort(), [
      ['Member', sam.id, false, 'Online'],
      ['Owner', pat.id, true, 'Online'],
    ]);
    const outside = await ann.commands.group.getMemberList(GroupID);
    assert.deepEqual(
      outside.map((it) => [`${it.AgentID}`, it.OnlineStatus]),
      [[pat.id, 'unknown']],
    );
  });

  await t.test('roles give titles, and nobody takes one or adds to one', async () => {
    await editCrew(pat, CREATE, 'Deckhand', CHANGE_POWERS);
    await activeGroupOf(pat);
    const wear = () => sam.send('GroupTitleUpdate', { AgentData: { GroupID, TitleRoleID: crew } });
    await alerted(sam, /do not have that role/, wear);
    await alerted(sam, /do not allow/, () => setRole(sam, GroupID, sam, crew));
    await alerted(sam, /only an owner/, () => setRole(sam, GroupID, sam, OwnerRole));
    await setRole(pat, GroupID, sam, crew);
    await activeGroupOf(pat);
    await wear();
    await seesTitle(ann, sam, 'Deckhand');
    const greedy = () => editCrew(sam, UPDATE_ALL, 'Deckhand', CHANGE_POWERS, SEND_NOTICES);
    await alerted(sam, /do not have yourself/, greedy);

    await editCrew(pat, UPDATE_ALL, 'Bosun', MANIPULATE, DESCRIBE_LAND);
    await seesTitle(ann, sam, 'Bosun');
    const roles = await sam.commands.group.getGroupRoles(GroupID);
    const counts = Object.fromEntries(roles.map((role) => [role.Name, role.Members]));
    assert.deepEqual(counts, { Everyone: 2, Officers: 0, Owners: 1, Crew: 1 });
    const asking = { AgentData: { GroupID, RequestID: NONE } };
    const { GroupData } = await sam.ask('GroupTitlesRequest', asking, 'GroupTitlesReply');
    const titles = GroupData.map((it) => `${text(it.Title)} ${it.Selected}`);
    assert.deepEqual(titles, ['Member false', 'Bosun true']);
    await sam.send('ActivateGroup', { AgentData: { GroupID: NONE } });
    await seesTitle(ann, sam, '');
    await sam.send('ActivateGroup', { AgentData: { GroupID } });
    await seesTitle(ann, sam, 'Bosun');
  });

  await t.test('a notice reaches those who want it, with a copy of its attachment', async () => {
    const attaching = async (name) => {
      const [{ item_id }] = await itemsNamed(pat, name);
      const map = `<map><key>item_id</key><uuid>${item_id}</uuid></map>`;
      const BinaryBucket = bytes(`<? LLSD/XML ?>\n<llsd>${map}</llsd>\n`);
      const Message = bytes('Tides|See the chart.');
      return sendMessage(pat, NOTICE, { ToAgentID: GroupID, Message, BinaryBucket });
    };
    await alerted(sam, /do not allow/, () => sam.commands.group.sendGroupNotice(GroupID, 'A', 'B'));
    await alerted(pat, /copy and transfer/, () => attaching('Ticket'));
    const notice = await eventOf(sam, 'onGroupNotice', () => attaching('Chart'));
    assert.deepEqual(
      [`${notice.groupID}`, notice.fromName, notice.subject, notice.message],
      [`${GroupID}`, 'Pat Tester', 'Tides', 'See the chart.'],
    );
    const { ID, BinaryBucket } = messagesOf(sam, NOTICE)[0].MessageBlock;
    assert.deepEqual([BinaryBucket[0], text(BinaryBucket.subarray(18))], [1, 'Chart']);
    await alerted(ann, /not a member/, () => sendMessage(ann, ITEM_ACCEPTED, { ID }));
    await sendMessage(sam, ITEM_ACCEPTED, { ID });
    await until('the copy', async () => (await itemsNamed(sam, 'Chart')).length === 1);

    const Data = { GroupID, AcceptNotices: false };
    await sam.send('SetGroupAcceptNotices', { Data, NewData: { ListInProfile: false } });
    const update = await until('the choices', () =>
      sam.events('AgentGroupDataUpdate').find((it) => !it.GroupData[0].AcceptNotices),
    );
    const [{ GroupID: id, GroupName, GroupPowers }] = update.GroupData;
    assert.deepEqual(
      [`${update.AgentData[0].AgentID}`, `${id}`, GroupName, update.NewGroupData[0].ListInProfile],
      [sam.id, `${GroupID}`, 'Harbour Guild', false],
    );
    const powers = Buffer.from(GroupPowers.octets).readBigUInt64BE();
    const held = [MANIPULATE, SEND_NOTICES].map((bit) => (powers >> BigInt(bit)) & 1n);
    assert.deepEqual(held, [1n, 0n]);
    const quiet = () => pat.commands.group.sendGroupNotice(GroupID, 'Fog', 'Stay in.');
    await eventOf(pat, 'onGroupNotice', quiet);
    const history = (viewer) =>
      viewer.ask('GroupNoticesListRequest', { Data: { GroupID } }, 'GroupNoticesListReply');
    const headings = (await history(sam)).Data;
    const subjects = headings.map((it) => `${text(it.Subject)} ${it.HasAttachment}`);
    assert.deepEqual(subjects, ['Fog false', 'Tides true']);
    assert.equal(`${(await history(ann)).Data[0].NoticeID}`, `${NONE}`);
    await sam.send('GroupNoticeRequest', { Data: { GroupNoticeID: headings[0].NoticeID } });
    const asked = await until('the notice', () => messagesOf(sam, NOTICE_REQUESTED)[0]);
    assert.equal(text(asked.MessageBlock.Message), 'Fog|Stay in.');
    assert.deepEqual([messagesOf(sam, NOTICE).length, messagesOf(ann, NOTICE).length], [1, 0]);
  });

  await t.test('a deeded object answers to a role, from the moment that changes', async () => {
    const { ID } = await until('the box', () => sam.prims[0]);
    const ObjectData = [{ ObjectLocalID: ID }];
    const seesFlags = (wanted) =>
      until(`flags ${wanted}`, () => {
        const updates = sam.received('ObjectUpdate').flatMap((it) => it.ObjectData);
        const flags = updates.findLast((it) => it.ID === ID)?.UpdateFlags;
        return (flags & (FLAG.modify | FLAG.groupOwned)) === wanted;
      });
    const setOwner = (viewer, OwnerID, id) =>
      viewer.send('ObjectOwner', {
        HeaderData: { Override: false, OwnerID, GroupID: id },
        ObjectData,
      });
    const setGroup = (viewer) => viewer.send('ObjectGroup', { AgentData: { GroupID }, ObjectData });
    await alerted(ann, /not in that group/, () => setGroup(ann));
    await godMode(ann);
    const solo = await createGroup(ann, 'Holding');
    await setOwner(ann, uuid(ann.id), NONE);
    await ann.send('ObjectGroup', { AgentData: { GroupID: solo }, ObjectData });
    const deedAndLeave = () => Promise.all([setOwner(ann, NONE, solo), leaveGroup(ann, solo)]);
    await alerted(ann, /still owns land or objects/, deedAndLeave);
    await setOwner(ann, uuid(pat.id), NONE);
    await activeGroupOf(ann);
    await setGroup(pat);
    await setOwner(pat, NONE, GroupID);
    await seesFlags(FLAG.modify | FLAG.groupOwned);

    const rename = (name) =>
      sam.send('ObjectName', { ObjectData: [{ LocalID: ID, Name: bytes(name) }] });
    await rename('Sea chest');
    await activeGroupOf(sam);
    await editCrew(pat, UPDATE_ALL, 'Bosun', DESCRIBE_LAND);
    await seesFlags(FLAG.groupOwned);
    await alerted(sam, /^Cannot/, () => rename('Mine'));
    const [seen] = (await ann.ask('ObjectSelect', { ObjectData }, 'ObjectProperties')).ObjectData;
    assert.deepEqual([text(seen.Name), `${seen.GroupID}`], ['Sea chest', `${GroupID}`]);
  });

  const plotOf = (viewer) => viewer.parcels.findLast((parcel) => parcel.SequenceID >= 0) ?? {};
  const seesPlotAs = (viewer, kind) =>
    until(`overlay ${kind}`, () => {
      const chunk = viewer.received('ParcelOverlay').findLast((it) => !it.ParcelData.SequenceID);
      return (chunk?.ParcelData.Data[8 * 64 + 8] & 7) === kind;
    });
  const changePlot = (viewer, changes) =>
    callCapability(viewer, 'ParcelPropertiesUpdate', { local_id: LocalID, ...changes });

  await t.test('deeded land answers to a role, and puts off whoever is ejected', async () => {
    await ann.send('ParcelDivide', { ParcelData: PLOT });
    await until('the plot', () => plotOf(pat).Area === 1024);
    ({ LocalID } = plotOf(pat));
    await ann.send('ParcelGodForceOwner', { Data: { OwnerID: uuid(pat.id), LocalID } });
    await until('its owner', () => `${plotOf(pat).OwnerID}` === pat.id);
    const parcel_flags = Buffer.alloc(4);
    parcel_flags.writeUInt32BE((plotOf(pat).ParcelFlags | ACCESS_GROUP | ACCESS_LIST) >>> 0);
    await changePlot(pat, { group_id: `${GroupID}`, parcel_flags });
    await pat.send('ParcelDeedToGroup', { Data: { GroupID, LocalID } });
    await seesPlotAs(sam, OVERLAY.group);
    await changePlot(sam, { name: 'Guildhall' });
    await until('the name', () => plotOf(pat).Name === 'Guildhall' && plotOf(pat).IsGroupOwned);

    await editCrew(pat, DELETE, 'Bosun');
    await seesTitle(ann, sam, 'Member');
    await alerted(sam, /does not allow/, () => changePlot(sam, { name: 'Mine' }));
    await alerted(sam, /do not allow/, () => sam.commands.group.ejectFromGroup(GroupID, pat.id));
    assert.equal(plotOf(sam).LocalID, LocalID);
    await alerted(sam, /^Cannot enter/, () => pat.commands.group.ejectFromGroup(GroupID, sam.id));
    await pat.sees(sam, ({ Position: { x, y } }) => x < 32 || y < 32);
    await seesPlotAs(sam, OVERLAY.others);
    await seesTitle(pat, sam, '');
  });

  await t.test('a ban keeps someone out until it is lifted', async () => {
    const { group } = pat.commands;
    const invitation = await invite(sam);
    await group.banMembers(GroupID, sam.id);
    const bans = await group.getBanList(GroupID);
    assert.deepEqual(
      bans.map((ban) => `${ban.AgentID}`),
      [sam.id],
    );
    await assert.rejects(sam.commands.group.unbanMembers(GroupID, sam.id));
    await alerted(sam, /banned/, () => sam.commands.group.acceptGroupInvite(invitation));
    await group.unbanMembers(GroupID, sam.id);
    await sam.commands.group.acceptGroupInvite(invitation);
    await seesPlotAs(sam, OVERLAY.group);
    assert.equal(await leaveGroup(pat, GroupID), false);
  });

  await t.test('a private estate refuses those outside its group', async () => {
    await command(ann, 'estateaccessdelta', [ann.id, 16, GroupID]);
    await callCapability(ann, 'EstateChangeInfo', { is_externally_visible: false });
    await assert.rejects(Viewer.login(server, 'Kim'), /estate|region/);
    await sam.logOut();
    await eventOf(pat, 'onGroupNotice', () =>
      pat.commands.group.sendGroupNotice(GroupID, 'Missed', 'While you were away.'),
    );
  });

  await t.test('all of it is there after a restart', async () => {
    await server.stop();
    addCrowd(world, GroupID);
    server = await world.serve();
    [pat, sam] = await Promise.all(['Pat', 'Sam'].map((name) => Viewer.join(server, name)));
    await seesTitle(sam, pat, 'Owner');
    await seesTitle(pat, sam, 'Member');
    await seesPlotAs(sam, OVERLAY.group);
    await Promise.all([sam, pat].map((viewer) => viewer.send('RetrieveInstantMessages')));
    const missed = await until('the missed notice', () => messagesOf(sam, NOTICE)[0]);
    assert.equal(text(missed.MessageBlock.Message), 'Missed|While you were away.');
    await activeGroupOf(pat);
    assert.deepEqual([messagesOf(sam, NOTICE).length, messagesOf(pat, NOTICE).length], [1, 0]);
  });

  await t.test('a large group is listed whole in all three ways, and gets a notice', async () => {
    const lists = [
      ['GroupMembersRequest', () => membersOf(sam, GroupID), 'AgentID', CROWD + 2],
      ['GroupRoleMembersRequest', () => pairsOf(sam, GroupID), 'MemberID', CROWD + 1],
      ['GroupMemberData', () => sam.commands.group.getMemberList(GroupID), 'AgentID', CROWD + 2],
    ];
    for (const [name, list, key, count] of lists) {
      const rows = await measured(t, server, name, list);
      assert.equal(new Set(rows.map((row) => `${row[key]}`)).size, count);
    }
    const send = () => pat.commands.group.sendGroupNotice(GroupID, 'Welcome', 'All of you.');
    const notice = await measured(t, server, 'a notice', () => eventOf(sam, 'onGroupNotice', send));
    assert.equal(notice.subject, 'Welcome');
  });

  await t.test('whoever leaves the group of a private estate is sent off', async () => {
    await sam.send('LeaveGroupRequest', { GroupData: { GroupID } });
    await until('the end of the visit', () => sam.disconnection);
  });

  await t.test('a sole member dissolves a group by leaving or by stepping down', async () => {
    assert.equal(await leaveGroup(pat, await createGroup(pat, 'Solo')), true);
    const id = await createGroup(pat, 'Solo');
    const { OwnerRole: owners } = await pat.commands.group.getGroupProfile(id);
    await alerted(pat, /Solo, so it is dissolved/, () => setRole(pat, id, pat, owners, false));
    await createGroup(pat, 'Solo');
  });
});
