// What an operator and the residents see of a stored world, as plain data. The maker records it,
// and the test looks again. Nothing here may depend on the date, so what expires is left to the
// counts of rows. Add what a new format needs under a new key: older records are not asked for it.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import path from 'node:path';

import { unpack } from '../support/archive-comparison.js';
import { callCapability, estateOf, uuid } from '../support/estate.js';
import { credentials, logIn, parsed, request } from '../support/http.js';
import { DIALOG, flush, messagesOf } from '../support/messages.js';
import { nmv, text, Viewer } from '../support/viewer.js';
import { until } from '../support/wait.js';

const NONE = nmv.UUID.zero();

const hashOf = (bytes) => bytes && createHash('sha256').update(bytes).digest('hex');
const keyed = (rows, keyOf) => Object.fromEntries(rows.map((row) => [`${keyOf(row)}`, row]));
const pick = (from, keys) => Object.fromEntries(keys.split(' ').map((key) => [key, from[key]]));

// The client's ids, texts and vectors become strings and arrays.
function plain(value) {
  if (value instanceof nmv.UUID) return `${value}`;
  if (value instanceof nmv.Vector3) return [value.x, value.y, value.z];
  if (Buffer.isBuffer(value)) return value.at(-1) === 0 ? text(value) : value.toString('hex');
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, member]) => [key, plain(member)]));
}

// A line for each recorded value that is gone or has changed. A later version may show more
// members, but not longer or shorter lists.
export function differences(recorded, seen, place = '') {
  const isAlike =
    recorded instanceof Object &&
    seen instanceof Object &&
    (!Array.isArray(recorded) || recorded.length === seen.length);
  if (isAlike) {
    const inside = (key) => differences(recorded[key], seen[key], `${place}/${key}`);
    return Object.keys(recorded).flatMap(inside);
  }
  const [before, after] = [recorded, seen].map((value) => JSON.stringify(value));
  return before === after ? [] : [`${place}: ${before} became ${after}`];
}

async function exportOf(world, name, command, extension) {
  const file = path.join(world.folder, `${name}.${extension}`);
  await world.run([...command, file]);
  const { assets, terrain, baked, ...rest } = await unpack(world, file);
  const hashes = Object.fromEntries([...assets].map(([key, bytes]) => [key, hashOf(bytes)]));
  return plain({ ...rest, assets: hashes, terrain: hashOf(terrain), baked: hashOf(baked) });
}

// It comes before any server runs, since visitors change a parcel's traffic.
export async function observeAsOperator(world, { lastName }) {
  const region = (name) => exportOf(world, name, ['export', '--region', name], 'oar');
  const lines = async (...args) => (await world.run(args)).stdout.trimEnd().split('\n');
  const bob = `Bob ${lastName}`;
  return {
    regions: { Welcome: await region('Welcome'), Harbour: await region('Harbour') },
    inventory: await exportOf(world, 'Bob', ['inventory', 'export', bob], 'iar'),
    accounts: await lines('user', 'list'),
    quota: await lines('user', 'quota', bob),
    statement: await lines('money', 'show', bob),
    audit: await lines('audit'),
    reports: await lines('reports'),
  };
}

// Every item and folder, read afresh from the server, by id.
export async function inventoryOf(viewer) {
  const wanted = { owner_id: viewer.id, fetch_items: true, fetch_folders: true };
  const ids = [...viewer.agent.inventory.main.skeleton.keys()];
  const body = { folders: ids.map((folder_id) => ({ folder_id, ...wanted })) };
  const reply = await parsed(await callCapability(viewer, 'FetchInventoryDescendents2', body));
  const items = reply.folders.flatMap((folder) => folder.items);
  const folders = reply.folders.flatMap((folder) => folder.categories);
  return {
    items: keyed(items, (item) => item.item_id),
    folders: keyed(
      folders.map((folder) => pick(folder, 'category_id parent_id name type_default')),
      (folder) => folder.category_id,
    ),
  };
}

async function call(viewer, method, ids, replyName) {
  const earlier = viewer.received(replyName).length;
  await viewer.callMethod(method, ids.map(String));
  return (await until(replyName, () => viewer.received(replyName)[earlier])).Data;
}

async function belongingsOf(viewer) {
  const MoneyData = { TransactionID: NONE };
  const money = await viewer.ask('MoneyBalanceRequest', { MoneyData }, 'MoneyBalanceReply');
  const { GroupName, GroupTitle } = (
    await viewer.ask('AgentDataUpdateRequest', {}, 'AgentDataUpdate')
  ).AgentData;
  return {
    ...{ id: viewer.id, balance: money.MoneyData.MoneyBalance, GroupName, GroupTitle },
    inventory: await inventoryOf(viewer),
    preferences: await parsed(await callCapability(viewer, 'AgentPreferences', {})),
    info: (await viewer.ask('UserInfoRequest', {}, 'UserInfoReply')).UserData,
  };
}

async function profileOf(viewer, other) {
  const profile = await viewer.commands.agent.getAvatarProperties(other.id);
  const interests = await until('the interests', () => viewer.received('AvatarInterestsReply')[0]);
  const [{ PickID }] = await call(viewer, 'avatarpicksrequest', [other.id], 'AvatarPicksReply');
  return {
    ...pick(profile, 'ImageID FLImageID AboutText FLAboutText BornOn ProfileURL'),
    interests: interests.PropertiesData,
    pick: await call(viewer, 'pickinforequest', [other.id, PickID], 'PickInfoReply'),
    note: await call(viewer, 'avatarnotesrequest', [other.id], 'AvatarNotesReply'),
  };
}

async function groupOf(viewer) {
  const { AgentData } = await viewer.ask('AgentDataUpdateRequest', {}, 'AgentDataUpdate');
  const [id, { group }] = [AgentData.ActiveGroupID, viewer.commands];
  const terms = 'Name Charter InsigniaID FounderID MembershipFee OpenEnrollment Money OwnerRole';
  const members = (await group.getMemberList(id)).map((it) => pick(it, 'AgentID Title IsOwner'));
  const roles = (await group.getGroupRoles(id)).map((it) => ({ ...it, Powers: `${it.Powers}` }));
  return {
    ...pick(await group.getGroupProfile(id), terms),
    members: keyed(members, (member) => member.AgentID),
    roles: keyed(roles, (role) => role.RoleID),
    bans: (await group.getBanList(id)).map((ban) => ban.AgentID),
  };
}

async function looksOf(viewer, other) {
  const isOthers = (message) => `${message.Sender.ID}` === other.id;
  const look = await until('the looks', () => viewer.received('AvatarAppearance').find(isOthers));
  const { textureID } = nmv.TextureEntry.from(look.ObjectData.TextureEntry).faces[8];
  const assets = await viewer.region.caps.getCapability('ViewerAsset');
  const { ID } = await viewer.sees(other);
  const updates = () => viewer.received('ObjectUpdate').flatMap((update) => update.ObjectData);
  const worn = await until('the attachment', () => updates().find((it) => it.ParentID === ID));
  return {
    shape: Buffer.from(look.VisualParam.map((block) => block.ParamValue)).toString('hex'),
    head: [textureID, hashOf((await request(`${assets}/?texture_id=${textureID}`)).body)],
    attachment: pick(worn, 'NameValue State Scale'),
  };
}

async function primsOf(viewer, { objects }) {
  const parts = Object.values(objects).flatMap(({ SceneObjectPart, OtherParts }) =>
    [SceneObjectPart].concat(OtherParts?.SceneObjectPart ?? []),
  );
  const find = (id) => until(id, () => viewer.prims.find((prim) => `${prim.FullID}` === id));
  const prims = await Promise.all(parts.map((part) => find(part.UUID.UUID)));
  const shown = prims.map((prim) => pick(prim, 'FullID ID CRC Position Scale Text MediaURL'));
  return keyed(shown, (prim) => prim.FullID);
}

async function mailOf(viewer) {
  await viewer.send('RetrieveInstantMessages');
  await flush(viewer, viewer);
  return [DIALOG.plain, DIALOG.gift]
    .flatMap((dialog) => messagesOf(viewer, dialog))
    .filter((message) => message.from !== viewer.id)
    .map((message) => pick(message, 'Dialog from name words Timestamp ID'));
}

async function mutesOf(viewer) {
  const asking = { MuteData: { MuteCRC: 0 } };
  const { MuteData } = await viewer.ask('MuteListRequest', asking, 'MuteListUpdate');
  const name = text(MuteData.Filename);
  const file = await viewer.region.circuit.XferFileDown(name, true, false, NONE, -1, true);
  return `${file}`.trimEnd().split('\n').sort();
}

async function eventOf(viewer, reminder) {
  const EventData = { EventID: reminder.event_id };
  return (await viewer.ask('EventInfoRequest', { EventData }, 'EventInfoReply')).EventData;
}

// `regions` is what the operator saw, and says which prims to wait for.
export async function observeAsResidents(server, { lastName, password }, regions) {
  const reply = await logIn(server.url, { ...credentials('Bob', password), last: lastName });
  assert.equal(reply.login, 'true', reply.message);
  const [reminder] = reply.event_notifications;
  const join = (name, start) => Viewer.join(server, name, { lastName, password, start });
  const [ann, bob, cat] = await Promise.all([
    join('Ann', 'home'),
    join('Bob', 'last'),
    join('Cat', 'uri:Harbour&100&100&40'),
  ]);
  const placeOf = (viewer) => {
    const { x, y } = viewer.received('AgentMovementComplete')[0].Data.Position;
    return [viewer.region.regionName, Math.round(x), Math.round(y)];
  };
  const { owner, covenant, lists } = await estateOf(ann);
  const [{ SceneObjectPart: lamp }] = Object.values(regions.Harbour.objects);
  const UUIDNameBlock = [{ ID: uuid(lamp.CreatorID.UUID) }];
  return plain({
    Ann: { ...(await belongingsOf(ann)), home: placeOf(ann) },
    Bob: { ...(await belongingsOf(bob)), last: placeOf(bob), mutes: await mutesOf(bob) },
    Cat: { ...(await belongingsOf(cat)), mail: await mailOf(cat) },
    friends: reply['buddy-list'],
    profile: await profileOf(ann, bob),
    looks: await looksOf(ann, bob),
    group: await groupOf(ann),
    estate: { owner, covenant, lists },
    event: await eventOf(bob, reminder),
    creator: (await cat.ask('UUIDNameRequest', { UUIDNameBlock }, 'UUIDNameReply')).UUIDNameBlock,
    Welcome: await primsOf(ann, regions.Welcome),
    Harbour: await primsOf(cat, regions.Harbour),
  });
}
