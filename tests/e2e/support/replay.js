// Plays a recorded viewer's side against a live server, and checks each answer. It waits for
// answers, never for time. Acks, pongs and event polls follow the live server, not the recording.
import assert from 'node:assert/strict';
import { setImmediate as breathe } from 'node:timers/promises';
import zlib from 'node:zlib';

import { fromBinary, toBinary } from './binary-llsd.js';
import { bodyOf, Circuit, FLAG } from './circuit.js';
import { credentials, parsed, postLlsd, request } from './http.js';
import { messageOf, readRecording } from './recording.js';
import { NULL_ID, Substitution } from './substitution.js';
import { text } from './viewer.js';
import { until } from './wait.js';

const OBJECT = 6;
const CREATE_SELECTED = 2;
const NEW_ITEM = 'UpdateCreateInventoryItem';
const KEPT_HEADERS = ['range', 'accept', 'content-type'];
const FIRST_LOCAL_ID_AT = 37; // in a message of local ids: after its number, two ids and a count
// Where other messages name the prim, and how far apart if they name several.
const PRIM_AT = { ObjectPermissions: [38, 10], RequestTaskInventory: [36], RezScript: [52] };

// The message or event that must follow each request. The others need none.
const REPLIES = {
  CompleteAgentMovement: 'AgentMovementComplete',
  StartPingCheck: 'CompletePingCheck',
  LogoutRequest: 'LogoutReply',
  EconomyDataRequest: 'EconomyData',
  MoneyBalanceRequest: 'MoneyBalanceReply',
  AgentDataUpdateRequest: 'AgentDataUpdate',
  AgentWearablesRequest: 'AgentWearablesUpdate',
  AgentCachedTexture: 'AgentCachedTextureResponse',
  AgentRequestSit: 'AvatarSitResponse',
  AssetUploadRequest: 'AssetUploadComplete',
  CreateInventoryItem: NEW_ITEM,
  LinkInventoryItem: NEW_ITEM,
  TransferRequest: 'TransferInfo',
  RezMultipleAttachmentsFromInv: 'ObjectUpdate',
  ObjectDetach: 'KillObject',
  DeRezObject: 'DeRezAck',
  ObjectSelect: 'ObjectProperties',
  ObjectPermissions: 'ObjectProperties',
  RequestTaskInventory: 'ReplyTaskInventory',
  RezScript: 'ObjectProperties',
  GetScriptRunning: 'ScriptRunningReply',
  ObjectShape: 'ObjectUpdate',
  MultipleObjectUpdate: 'ObjectUpdate',
  RequestObjectPropertiesFamily: 'ObjectPropertiesFamily',
  ParcelPropertiesRequest: 'ParcelProperties',
  ParcelDwellRequest: 'ParcelDwellReply',
  ParcelAccessListRequest: 'ParcelAccessListReply',
  ParcelInfoRequest: 'ParcelInfoReply',
  RequestRegionInfo: 'RegionInfo',
  EstateCovenantRequest: 'EstateCovenantReply',
  'EstateOwnerMessage getinfo': 'EstateOwnerMessage',
  'EstateOwnerMessage estatechangeinfo': 'EstateOwnerMessage',
  'EstateOwnerMessage estateaccessdelta': 'EstateOwnerMessage',
  'EstateOwnerMessage setregionterrain': 'RegionInfo',
  MuteListRequest: 'GenericMessage', // emptymutelist
  AvatarPropertiesRequest: 'AvatarPropertiesReply',
  'GenericMessage avatarnotesrequest': 'AvatarNotesReply',
  'GenericMessage avatarpicksrequest': 'AvatarPicksReply',
  'GenericMessage avatargroupsrequest': 'AvatarGroupsReply',
  MapBlockRequest: 'MapBlockReply',
  MapItemRequest: 'MapItemReply',
  MapNameRequest: 'MapBlockReply',
  UUIDNameRequest: 'UUIDNameReply',
  PlacesQuery: 'PlacesReply',
};

// What each reply must hold.
const KEYS = {
  get_grid_info: ['login', 'gridname'],
  login: ['login', 'message'],
  seed: ['EventQueueGet', 'ViewerAsset'],
  SimulatorFeatures: ['MeshRezEnabled', 'OpenSimExtras'],
  ExtEnvironment: ['environment', 'success'],
  AgentPreferences: ['default_object_perm_masks', 'hover_height'],
  UpdateAgentLanguage: ['language'],
  GetDisplayNames: ['agents'],
  AvatarPickerSearch: ['agents'],
  CreateInventoryCategory: ['folder_id', 'parent_id', 'name', 'type'],
  FetchInventoryDescendents2: ['folders'],
  FetchLibDescendents2: ['folders'],
  FetchInventory2: ['items'],
  FetchLib2: ['items'],
  UploadBakedTexture: ['uploader'],
  UpdateNotecardAgentInventory: ['uploader'],
  UpdateScriptTask: ['uploader'],
  uploader: ['new_asset'],
  RenderMaterials: ['Zipped'],
  EstateAccess: ['AllowedAgents', 'AllowedGroups', 'BannedAgents', 'Managers'],
  DispatchRegionInfo: [],
  RemoteParcelRequest: ['parcel_id'],
  ParcelPropertiesUpdate: [], // its answer is an event
};

// For URLs that the recorded seed does not tell apart, or at all: the first whose pattern is in the
// request's line, its body or the recorded reply.
const SIGNS = [
  ['get_grid_info', /^\/get_grid_info/],
  ['login', /login_to_simulator/],
  ['map_tile', /^\/map-/],
  ['seed', /<string>EventQueueGet/],
  ['EventQueueGet', /<key>done</],
  ['ExtEnvironment', /<key>environment</],
  ['AgentPreferences', /^\S+ <llsd>\s*<map>\s*<key>(default_object_perm_masks|hover_height)</],
  ['UpdateNotecardAgentInventory', /^\S+ <llsd>\s*<map>\s*<key>item_id<\/key>\s*<uuid>/],
  ['RemoteParcelRequest', /<key>location</],
  ['ParcelPropertiesUpdate', /<key>any_av_sounds</],
  ['EstateAccess', /<key>AllowedAgents</],
  ['DispatchRegionInfo', /<key>agent_limit</],
  ['AvatarPickerSearch', /page_size=/],
];

const OBJECT_DATA_KEYS = {
  GetObjectCost: 'linked_set_resource_cost',
  GetObjectPhysicsData: 'PhysicsShapeType',
};

const offeredIn = (update) => update.ObjectData.filter((it) => it.UpdateFlags & CREATE_SELECTED);
const parsedBody = (body) => parsed({ status: 200, body });
const unzip = ({ Zipped }) => fromBinary(zlib.inflateSync(Zipped));
const pathOf = (url) => new URL(url, 'http://recorded').pathname.replace(/\/$/, '');

export class Replay {
  ids = new Substitution();
  #names = new Map(); // of the recorded capabilities, by path
  #uploaders = new Map(); // live URLs by recorded path
  #newItems = []; // made by the live server, and not yet by the recorded one
  #newPrims = []; // likewise
  built = new Map(); // the live local ids of what the viewer made, by the recorded ones
  #polling;
  events = [];
  missingAssets = new Set();
  first = new Map(); // by name, the first datagram of each kind

  // The stand-ins are a `prim` with `id`, `localId` and `scriptId`, an `objectItemId`, and the
  // `otherId` of a second avatar.
  constructor(server, standIns) {
    Object.assign(this, { server, standIns });
  }

  async play(file) {
    const sent = new Map(); // by recorded sequence number
    for (const step of readRecording(file)) {
      if (!step.isUdp) await this.#playRequest(step);
      else if (step.toServer) await this.#playDatagram(step.payload, sent);
      else this.#learnFrom(step.payload);
    }
    await this.circuit?.settled();
  }

  // Resolves once the server has ended the session.
  async ended() {
    await this.#polling;
    this.circuit.close();
    this.circuit = this.#polling = undefined;
  }

  #learnFrom(datagram) {
    const message = messageOf(datagram);
    if (message.name === 'RegionHandshake' && this.circuit.received(message.name).length > 0) {
      const [{ RegionInfo: live, RegionInfo2 }] = this.circuit.received(message.name);
      this.ids.add(message.RegionInfo2.RegionID, RegionInfo2.RegionID);
      for (const key of [0, 1, 2, 3].map((n) => `TerrainDetail${n}`)) {
        this.ids.add(message.RegionInfo[key], live[key]);
      }
    }
    for (const { ID } of message.name === 'ObjectUpdate' ? offeredIn(message) : []) {
      if (!this.built.has(ID) && this.#newPrims.length > 0) {
        this.built.set(ID, this.#newPrims.shift());
      }
    }
    if (message.name !== NEW_ITEM) return;
    const [{ ItemID, Type }] = message.InventoryData;
    if (this.ids.has(ItemID)) return;
    this.ids.set(ItemID, Type === OBJECT ? this.standIns.objectItemId : this.#newItems.shift());
  }

  // The message as the live session would send it.
  bodyFor(datagram) {
    const { name, AgentData, CircuitCode, ObjectData, TargetObject } = messageOf(datagram);
    const { prim, otherId } = this.standIns;
    this.ids.set((AgentData ?? CircuitCode)?.SessionID, this.login.session_id);
    this.ids.set(AgentData?.AgentID, this.login.agent_id);
    this.ids.add(AgentData?.AvatarID, otherId);
    this.ids.add(ObjectData?.ObjectID ?? TargetObject?.TargetID, prim.id);
    if (name === 'GetScriptRunning') {
      this.ids.set(messageOf(datagram).Script.ObjectID, prim.id);
      this.ids.set(messageOf(datagram).Script.ItemID, prim.scriptId);
    }
    const body = this.ids.inMessage(bodyOf(datagram));
    const [first, stride = body.length] = PRIM_AT[name] ?? [body.length];
    for (let at = first; at < body.length; at += stride) body.writeUInt32LE(prim.localId, at);
    for (let at = 0; at + 4 <= body.length; at += 1) {
      const built = this.built.get(body.readUInt32LE(at));
      if (built) body.writeUInt32LE(built, at);
    }
    if (name === 'UseCircuitCode') body.writeUInt32LE(this.login.circuit_code, 4);
    if (AgentData?.CircuitCode) body.writeUInt32LE(this.login.circuit_code, 36);
    if (name === 'ObjectSelect' || name === 'ObjectDetach') {
      const localId = name === 'ObjectSelect' ? prim.localId : this.#attachment().ID;
      for (let at = FIRST_LOCAL_ID_AT; at < body.length; at += 4) body.writeUInt32LE(localId, at);
    }
    return body;
  }

  #attachment() {
    const blocks = this.circuit.received('ObjectUpdate').flatMap((update) => update.ObjectData);
    return blocks.findLast((block) => block.NameValue.includes(this.standIns.objectItemId));
  }

  #all(name) {
    return [...this.circuit.received(name), ...this.events.filter((it) => it.message === name)];
  }

  async #playDatagram(datagram, sent) {
    const message = messageOf(datagram);
    if (message.name === 'PacketAck' || message.name === 'CompletePingCheck') return;
    const method = message.MethodData ? ` ${text(message.MethodData.Method)}` : '';
    const name = message.name + method;
    const [body, sequence] = [this.bodyFor(datagram), datagram.readUInt32BE(1)];
    if (!this.first.has(name)) this.first.set(name, datagram);
    if (sent.has(sequence)) {
      this.circuit.resend(sent.get(sequence));
    } else {
      const isAboutAvatar = this.ids.get(message.ObjectData?.ObjectID) === this.standIns.otherId;
      const reply = !isAboutAvatar && REPLIES[name]; // an avatar has no object properties
      const earlier = reply && this.#all(reply).length;
      sent.set(sequence, this.circuit.send(body, datagram[0] & FLAG.reliable));
      if (!reply) await breathe();
      const answer = reply && (await until(`${reply} to ${name}`, () => this.#all(reply)[earlier]));
      if (reply === NEW_ITEM) this.#newItems.push(answer.InventoryData[0].ItemID);
      if (name === 'ObjectAdd') await this.#awaitNewPrim();
      if (name === 'RezObject') await this.#awaitRezzed();
      if (name === 'RequestImage') await this.#awaitImages(message.RequestImage);
    }
  }

  async #awaitNewPrim() {
    const known = [...this.built.values()];
    const offered = () => this.circuit.received('ObjectUpdate').flatMap(offeredIn);
    const { ID } = await until('a new prim', () => offered().find((it) => !known.includes(it.ID)));
    this.#newPrims.push(ID);
  }

  // It is not offered as selected, but has the next local id.
  async #awaitRezzed() {
    const newest = Math.max(...this.built.values());
    const blocks = () =>
      ['ObjectUpdate', 'ObjectUpdateCompressed', 'ObjectUpdateCached']
        .flatMap((name) => this.circuit.received(name).flatMap((update) => update.ObjectData))
        .map((block) => block.ID ?? block.Data.readUInt32LE(16));
    const rezzed = await until('the rezzed object', () => blocks().find((id) => id === newest + 1));
    this.built.set(Math.max(...this.built.keys()) + 1, rezzed);
  }

  async #checkObjectData(name, step) {
    const { id } = this.standIns.prim;
    const body = Buffer.from(`${step.body}`.replace(/<uuid>[^<]+/g, `<uuid>${id}`));
    const reply = await parsed(await this.send(name, { ...step, body }));
    assert.ok(OBJECT_DATA_KEYS[name] in reply[id]);
  }

  // Only a bake that was never uploaded here, which is another avatar's, may be missing.
  async #awaitImages(requests) {
    for (const { Image } of requests.filter((it) => it.DiscardLevel >= 0)) {
      const name = this.ids.has(Image) ? 'ImageData' : 'ImageNotInDatabase';
      const isAbout = ({ ImageID }) => `${ImageID.ID}` === this.ids.get(Image);
      await until(`${name} for ${Image}`, () => this.circuit.received(name).some(isAbout));
    }
  }

  #nameOf({ target, body, reply }) {
    if (this.#uploaders.has(pathOf(target))) return 'uploader';
    const names = this.#names.get(pathOf(target)) ?? [];
    const whole = `${target} ${body} ${reply?.body}`;
    const shown = SIGNS.find(([, sign]) => sign.test(whole))?.[0];
    return names.length === 1 ? names[0] : (shown ?? names.at(-1));
  }

  #urlOf(name, target) {
    if (name === 'uploader') return this.#uploaders.get(pathOf(target));
    if (name === 'seed') return this.login.seed_capability;
    if (!/^[A-Z]/.test(name)) return new URL(target, this.server.url).href;
    return this.urls[name] && this.urls[name] + this.ids.inText(new URL(target, 'x:/').search);
  }

  // Resolves to the reply, or to undefined if its capability is not granted.
  send(name, { method, target, headers, body }) {
    const url = this.#urlOf(name, target);
    let live = name === 'uploader' ? body : this.ids.inText(body.toString());
    if (name === 'login') live = live.replace(/\$1\$\w+/, credentials().passwd);
    const kept = Object.entries(headers).filter(([key]) => KEPT_HEADERS.includes(key));
    const options = { method, headers: Object.fromEntries(kept) };
    if (name === 'RenderMaterials') return this.#putMaterials(url, body, options);
    return url && request(url, { ...options, body: live });
  }

  async #putMaterials(url, body, options) {
    const change = unzip(await parsedBody(body));
    change.FullMaterialsPerFace.forEach((face) => (face.ID = this.standIns.prim.localId));
    return postLlsd(url, { Zipped: zlib.deflateSync(toBinary(change)) }, options);
  }

  async #poll() {
    for (let ack, reply; reply?.status !== 404; ) {
      reply = await postLlsd(this.urls.EventQueueGet, { ack, done: false });
      if ([404, 502].includes(reply.status)) continue;
      const batch = await parsed(reply);
      this.events.push(...batch.events);
      ack = batch.id;
    }
  }

  async #playRequest(step) {
    const name = this.#nameOf(step);
    assert.ok(name, `${step.method} ${step.target} is of no known kind`);
    if (name === 'EventQueueGet') {
      this.#polling ??= this.#poll();
      this.#polling.catch(() => {}); // ended() reports it
    } else if (name === 'LSLSyntax') {
      assert.equal(this.urls.LSLSyntax, undefined); // viewers then use their own keywords
    } else if (name in OBJECT_DATA_KEYS) {
      await this.#checkObjectData(name, step);
    } else {
      await this.circuit?.settled();
      if (name === 'UpdateScriptTask') {
        const { task_id, item_id } = await parsedBody(step.body);
        this.ids.set(task_id, this.standIns.prim.id);
        this.ids.set(item_id, this.standIns.prim.scriptId);
      }
      const reply = await this.send(name, step);
      assert.ok(reply, `${name} is not granted`);
      if (name === 'ViewerAsset') this.#checkAsset(step, reply);
      else if (name === 'map_tile') await this.#checkTile(name, step);
      else await this.#check(name, step, reply);
    }
  }

  // Only the tile that holds the one region shows anything, once it has been drawn.
  #checkTile(name, step) {
    const [zoom, ...corner] = step.target.match(/\d+/g).map(Number);
    const isLand = corner.every((cell) => cell === 1000 - (1000 % 2 ** (zoom - 1)));
    return until(step.target, async () => {
      const { status, headers } = await this.send(name, step);
      return isLand ? headers['content-type'] === 'image/jpeg' : status === 404;
    });
  }

  // A live asset can be so short that the viewer would not have asked for its rest.
  #checkAsset({ target, headers }, reply) {
    const ranges = [headers.range, reply.headers['content-range']];
    const [start, size] = ranges.map((range) => Number(range?.match(/\d+/)));
    if (reply.status === 404) this.missingAssets.add(target.split('?')[1]);
    else if (reply.status === 416) assert.ok(size > 0 && start >= size);
    else assert.equal(reply.status, headers.range ? 206 : 200, `${target} ${headers.range}`);
  }

  async #check(name, step, reply) {
    const live = await parsed(reply);
    const say = `${name} answered ${reply.body.subarray(0, 1000)}`;
    assert.ok(KEYS[name].every((key) => key in live) && live.success !== false, say);
    if (name === 'RenderMaterials') assert.ok(unzip(live).length > 0, say);
    if (name === 'ParcelPropertiesUpdate') return this.#awaitParcel(await parsedBody(step.body));
    if (step.reply?.status !== 200) return;
    const recorded = await parsed(step.reply);
    if (name.startsWith('Fetch')) this.#checkFetch(await parsedBody(step.body), recorded, live);
    if (name === 'login') assert.equal(live.login, recorded.login, say);
    if (live.login === 'true') this.#learnLogin(recorded, live);
    if (name === 'seed') this.#learnSeed(recorded, live);
    if (live.uploader) this.#uploaders.set(pathOf(recorded.uploader), live.uploader);
    for (const key of ['new_asset', 'folder_id']) this.ids.set(recorded[key], live[key]);
    if (name === 'RemoteParcelRequest') this.ids.set(recorded.parcel_id, live.parcel_id);
  }

  #awaitParcel({ name }) {
    const isRenamed = ({ body }) => body.ParcelData[0].Name === name;
    return until(`the parcel ${name}`, () => this.#all('ParcelProperties').some(isRenamed));
  }

  #checkFetch(sent, recorded, live) {
    const idsOf = (folders) => new Set(folders.map((it) => this.ids.get(it.folder_id || NULL_ID)));
    if (sent.items) assert.equal(live.items.length, recorded.items.length, sent.items[0].item_id);
    else assert.deepEqual(idsOf(live.folders), idsOf(sent.folders));
    this.ids.learnItems(recorded, live);
  }

  #learnLogin(recorded, live) {
    this.login = live;
    this.ids.learnLogin(recorded, live);
    this.circuit = new Circuit(live.sim_port);
  }

  #learnSeed(recorded, live) {
    this.urls = live;
    for (const [name, url] of Object.entries(recorded)) {
      this.#names.set(pathOf(url), [...(this.#names.get(pathOf(url)) ?? []), name]);
    }
  }
}
