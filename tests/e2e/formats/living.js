// The part of a format's world that people make in a running server. Ann owns the estate, Bob is
// her friend, Cat is away while things are sent to her, and Dan is banned from everything.
import assert from 'node:assert/strict';

import { texture } from '../support/assets.js';
import { bytes, callCapability, command, estateOf, uuid } from '../support/estate.js';
import { createGroup, joinGroup, NONE, setRole } from '../support/groups.js';
import { parsed, request } from '../support/http.js';
import { DIALOG, flush, getsMessage, mute, sendMessage, watch } from '../support/messages.js';
import { LAST_NAME, PASSWORD } from '../support/server.js';
import { at, nmv, Viewer } from '../support/viewer.js';
import { until } from '../support/wait.js';
import { IDS } from './founding.js';
import { inventoryOf } from './observe.js';
import { query } from './stored.js';

const CONFIG = `
starting_balance = 500
upload_fee = 10
group_fee = 100
currency_symbol = K$
sign_up = invitation
`;
const [NOTICE, NOTICE_ITEM_ACCEPTED] = [32, 33];
const ESTATE_ADD = { allowed: 4, groups: 16, banned: 64, managers: 256 };
const TYPE = { object: 6, notecard: 7, link: 24 };
const BAKE_SLOTS = [8, 9, 10, 11, 20];
const [SKULL, CREATE_ROLE, RAISE, GIFT, MAY_TRANSFER] = [2, 4, 1, 5001, 0x2000];

const vector = (...xyz) => new nmv.Vector3(xyz);
const settle = (viewer) => flush(viewer, viewer);
const call = async (viewer, name, body) => parsed(await callCapability(viewer, name, body));
const itemNamed = async (viewer, name) =>
  Object.values((await inventoryOf(viewer)).items).find((item) => item.name === name);

async function upload(viewer, capability, details, body) {
  const { uploader } = await call(viewer, capability, details);
  const reply = await parsed(await request(uploader, { body }));
  assert.equal(reply.state, 'complete');
  return reply;
}

async function dress(viewer) {
  const ids = [];
  for (const slot of BAKE_SLOTS) {
    ids.push((await upload(viewer, 'UploadBakedTexture', {}, texture(100 + slot))).new_asset);
  }
  const look = await until('a look', () => viewer.received('AvatarAppearance')[0]);
  const entry = nmv.TextureEntry.from(look.ObjectData.TextureEntry);
  BAKE_SLOTS.forEach((slot, n) => (entry.faces[slot].textureID = uuid(ids[n])));
  await viewer.send('AgentSetAppearance', {
    AgentData: { SerialNum: 1, Size: vector(0.45, 0.6, 1.75) },
    WearableData: BAKE_SLOTS.map((TextureIndex) => ({ CacheID: nmv.UUID.random(), TextureIndex })),
    ObjectData: { TextureEntry: entry.toBuffer() },
    VisualParam: Array.from({ length: 253 }, (_, n) => ({ ParamValue: n % 251 })),
  });

  const hat = uuid((await itemNamed(viewer, 'Hat')).item_id);
  const words = { Name: bytes('Hat'), Description: bytes('') };
  const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
  await viewer.send('RezSingleAttachmentFromInv', {
    ObjectData: { ItemID: hat, OwnerID: uuid(viewer.id), AttachmentPt: SKULL, ...masks, ...words },
  });
  const FolderID = viewer.agent.inventory.findFolderForType(nmv.FolderType.CurrentOutfit);
  const link = { FolderID, OldItemID: hat, Type: TYPE.link, InvType: TYPE.object, ...words };
  await viewer.send('LinkInventoryItem', {
    InventoryBlock: { CallbackID: 1, TransactionID: NONE, ...link },
  });
}

async function describe(viewer) {
  const picture = uuid(IDS.picture);
  await viewer.send('AvatarPropertiesUpdate', {
    PropertiesData: {
      ...{ ImageID: picture, FLImageID: picture, AllowPublish: true, MaturePublish: true },
      ...{ AboutText: bytes("It's <b>me</b>\n\\ ☃"), FLAboutText: bytes('Zoë') },
      ProfileURL: bytes('https://example.org/bob'),
    },
  });
  await viewer.send('AvatarInterestsUpdate', {
    PropertiesData: {
      ...{ WantToMask: 3, WantToText: bytes('Sail'), LanguagesText: bytes('Manx') },
      ...{ SkillsMask: 0x80000001, SkillsText: bytes('Knots') },
    },
  });
  const { xCoordinate, yCoordinate } = viewer.region;
  const posting = (name) => ({
    ...{ Name: bytes(name), Desc: bytes(`About ${name}`), SnapshotID: picture, ParcelID: NONE },
    PosGlobal: vector(xCoordinate * 256 + 200, yCoordinate * 256 + 100, 30),
  });
  const favourite = { PickID: nmv.UUID.random(), CreatorID: uuid(viewer.id), SortOrder: 0 };
  await viewer.send('PickInfoUpdate', {
    Data: { ...favourite, TopPick: false, Enabled: true, ...posting('Fields') },
  });
  // One that renewed itself would change the balance from week to week.
  const terms = { PriceForListing: 50, Category: 1, ParentEstate: 0, ClassifiedFlags: 0 };
  await viewer.send('ClassifiedInfoUpdate', {
    Data: { ClassifiedID: nmv.UUID.random(), ...terms, ...posting('Hats') },
  });
  await call(viewer, 'AgentPreferences', {
    default_object_perm_masks: { Everyone: 0x8000, Group: 0x80000, NextOwner: MAY_TRANSFER },
    ...{ hover_height: 0.25, language: 'fr', language_is_public: true },
  });
}

async function befriend(ann, bob) {
  const requests = watch(bob.bot.clientEvents.onFriendRequest);
  await ann.commands.friends.sendFriendRequest(bob.id, 'Friends?');
  await bob.commands.friends.acceptFriendRequest(await requests());
  await settle(bob);
  await ann.commands.friends.grantFriendRights(bob.id, 7);
  await ann.send('AvatarNotesUpdate', { Data: { TargetID: uuid(bob.id), Notes: bytes('Owes') } });
  await ann.commands.comms.sendTeleport(bob.id, 'Come over');
  await mute(bob, IDS.Dan, `Dan ${LAST_NAME}`, 1);
  await mute(bob, NONE, 'Noisy box', 0, 0);
}

// Its next owner cannot copy the attachment, so the notice remembers who took one.
async function sendNotice(ann, bob, GroupID) {
  const details = { asset_type: 'texture', name: 'Chart', next_owner_mask: MAY_TRANSFER };
  const chart = await upload(ann, 'NewFileAgentInventory', details, texture(300));
  const map = `<map><key>item_id</key><uuid>${chart.new_inventory_item}</uuid></map>`;
  const bucket = bytes(`<? LLSD/XML ?>\n<llsd>${map}</llsd>\n`);
  await sendMessage(ann, GroupID, NOTICE, { words: 'Tides|See the chart.', bucket });
  const { ID } = await getsMessage(bob, NOTICE);
  await sendMessage(bob, GroupID, NOTICE_ITEM_ACCEPTED, { id: ID });
}

async function runGroup(ann, bob) {
  const terms = { MembershipFee: 5, InsigniaID: uuid(IDS.picture), AllowPublish: true };
  const GroupID = await createGroup(ann, 'Ferry Company', terms);
  assert.ok(await joinGroup(bob, GroupID));
  const RoleID = nmv.UUID.random();
  const words = { Name: bytes('Crew'), Description: bytes('On deck'), Title: bytes('Bosun') };
  const Powers = nmv.Utils.HexToLong('0000044000040000');
  await ann.send('GroupRoleUpdate', {
    AgentData: { GroupID },
    RoleData: [{ RoleID, ...words, Powers, UpdateType: CREATE_ROLE }],
  });
  await setRole(ann, GroupID, bob, RoleID);
  await settle(ann);
  await bob.send('GroupTitleUpdate', { AgentData: { GroupID, TitleRoleID: RoleID } });
  await bob.commands.grid.payGroup(GroupID, 16, 'Fare');
  await sendNotice(ann, bob, GroupID);
  await ann.commands.group.banMembers(GroupID, IDS.Dan);
  await ann.commands.group.sendGroupInvite(GroupID, IDS.Cat);
  await ann.commands.comms.sendGroupMessage(GroupID, 'Quiet, please');
  await ann.commands.comms.moderateGroupChat(GroupID, bob.id, true, false);
  return GroupID;
}

async function runEstate(ann, bob, groupId) {
  const members = { allowed: IDS.Cat, groups: groupId, banned: IDS.Dan, managers: bob.id };
  for (const [list, id] of Object.entries(members)) {
    await command(ann, 'estateaccessdelta', [NONE, ESTATE_ADD[list], id]);
  }
  await command(ann, 'estatechangecovenantid', [IDS.rules]);
  await command(ann, 'texturedetail', [0, 1, 2, 3].map((layer) => `${layer} ${IDS.stone}`));
  await command(ann, 'texturecommit');
  await call(ann, 'DispatchRegionInfo', { sim_access: 21 });
  await ann.send('ModifyLand', {
    ModifyBlock: { Action: RAISE, BrushSize: 0, Seconds: 3, Height: 0 },
    ParcelData: [{ LocalID: -1, West: 8, South: 8, East: 24, North: 24 }],
    ModifyBlockExtended: [{ BrushSize: 4 }],
  });
  const home = { LocationPos: vector(50, 60, 22), LocationLookAt: vector(0, 1, 0) };
  const StartLocationData = { SimName: bytes(''), LocationID: 1, ...home };
  await ann.ask('SetStartLocationRequest', { StartLocationData }, 'AlertMessage');
  const { LocalID } = await until('her parcel', () => ann.parcels[0]);
  await call(ann, 'ParcelPropertiesUpdate', { local_id: LocalID, group_id: `${groupId}` });
  await ann.send('ParcelDeedToGroup', { Data: { GroupID: groupId, LocalID } });
  await until('the deed', () => ann.parcels.at(-1).IsGroupOwned);
  await estateOf(ann);
  const report = { summary: 'Noise', details: 'All night', 'abuser-id': IDS.Dan, category: 55 };
  await upload(bob, 'SendUserReportWithScreenshot', report, texture(200));
}

async function writeToCat(ann, bob) {
  await ann.commands.comms.sendInstantMessage(IDS.Cat, 'Call me, Zoë');
  const { item_id } = await itemNamed(ann, 'Rules');
  const bucket = Buffer.concat([Buffer.from([TYPE.notecard]), uuid(item_id).getBuffer()]);
  await sendMessage(ann, IDS.Cat, DIALOG.gift, { bucket });
  await bob.commands.friends.sendFriendRequest(IDS.Cat, 'Later?');
  await bob.send('MoneyTransferRequest', {
    MoneyData: {
      ...{ SourceID: uuid(bob.id), DestID: uuid(IDS.Cat), Amount: 33, TransactionType: GIFT },
      ...{ Flags: 0, AggregatePermNextOwner: 0, AggregatePermInventory: 0 },
      Description: bytes('For the fish'),
    },
  });
}

async function inviteByWeb(server) {
  const post = async (path, value, headers) => {
    const reply = await request(`${server.url}api/${path}`, {
      body: JSON.stringify(value),
      headers: { 'Content-Type': 'application/json', ...headers },
    });
    assert.equal(reply.status, 200, `${reply.body}`);
    return reply;
  };
  const { headers, body } = await post('session', { name: `Ann ${LAST_NAME}`, password: PASSWORD });
  const [Cookie] = headers['set-cookie'][0].split(';');
  const proof = { Cookie, 'X-CSRF-Token': JSON.parse(body).csrf_token };
  await post('admin/invitations', { note: 'For Eve', uses: 2, valid_s: 3600 }, proof);
}

export async function live(world) {
  const server = await world.serve({ config: CONFIG });
  const ann = await Viewer.join(server, 'Ann', at(50, 60));
  const bob = await Viewer.join(server, 'Bob', at(55, 66));
  await dress(bob);
  await describe(bob);
  await befriend(ann, bob);
  await runEstate(ann, bob, await runGroup(ann, bob));
  await writeToCat(ann, bob);
  const EventID = Number(query(world, 'SELECT id FROM events')[0]);
  await bob.send('EventNotificationAddRequest', { EventData: { EventID } });
  await inviteByWeb(server);
  for (const viewer of [ann, bob]) await settle(viewer);
  await until('the map', () => query(world, 'SELECT zoom FROM map_tiles').length > 0);
  for (const viewer of [ann, bob]) await viewer.logOut();
  await server.stop();
}
