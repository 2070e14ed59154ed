// The part of a format's world that an operator makes with commands. Between them, the two regions
// have a value for every tag of server/region/storage_form.c, since a zero is not stored.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { toXml } from '../support/archive.js';
import { ANIMATION, notecard, SOUND, texture } from '../support/assets.js';
import { makeFullArchive } from '../support/full-archive.js';
import { toLlsd } from '../support/http.js';
import { packInventory } from '../support/inventory-archive.js';
import { GROUND_M, packRegion, part, xyz } from '../support/objects.js';
import { LAST_NAME, PASSWORD } from '../support/server.js';

export const IDS = Object.fromEntries(
  ['Bob', 'Cat', 'Dan', 'picture', 'stone', 'rules'].map((name) => [name, randomUUID()]),
);
const [SOUND_ID, ANIMATION_ID] = [randomUUID(), randomUUID()];
const TYPE = { texture: 0, object: 6, notecard: 7, animation: 20 };
const MASK = { all: 0x7fffffff, copy: 0x8000, move: 0x80000, transfer: 0x2000 };

const id = (UUID = randomUUID()) => ({ UUID });
const hex = (words) => Buffer.from(words.replace(/[ -]/g, ''), 'hex').toString('base64');

const SHAPE = {
  ...{ PCode: 9, State: 3, LastAttachPoint: 2, PathCurve: 32, PathBegin: 1000, PathEnd: 2000 },
  ...{ PathScaleX: 110, PathScaleY: 150, PathShearX: 5, PathShearY: 6, PathTwist: 7 },
  ...{ PathTwistBegin: -8, PathRadiusOffset: 9, PathTaperX: -10, PathTaperY: 11, PathSkew: 13 },
  ...{ PathRevolutions: 12, ProfileCurve: 1, ProfileBegin: 3000, ProfileEnd: 4000 },
  ProfileHollow: 5000,
};

function fountain() {
  const media = toLlsd([{ home_url: 'https://example.org/fountain', auto_play: true }]);
  const dance = {
    ...{ ItemID: id(), AssetID: id(ANIMATION_ID), Name: 'Dance', Description: 'For the water' },
    ...{ Type: TYPE.animation, InvType: 19, Flags: 256, CreationDate: 1500000001 },
    ...{ CreatorID: id(IDS.Cat), LastOwnerID: id(IDS.Dan), GroupID: id() },
    ...{ BasePermissions: MASK.all, CurrentPermissions: MASK.all, NextPermissions: MASK.transfer },
    ...{ GroupPermissions: MASK.move, EveryonePermissions: MASK.copy },
  };
  const root = part('Fountain', {
    ...{ OwnerID: id(IDS.Bob), CreatorID: id(IDS.Cat), LastOwnerID: id(IDS.Dan), GroupID: id() },
    ...{ GroupPosition: xyz(60.5, 70.25, GROUND_M + 2), Scale: xyz(1, 2, 3), LinkNum: 1 },
    ...{ RotationOffset: { X: 0, Y: 0, Z: 0.6, W: 0.8 }, AngularVelocity: xyz(0, 0, 0.5) },
    ...{ Description: 'Für alle', Text: 'Make a wish', Color: { R: 1, G: 2, B: 3, A: 4 } },
    ...{ SitName: 'Bathe', TouchName: 'Splash', Material: 2, ClickAction: 1, Category: 4 },
    ...{ ObjectSaleType: 2, SalePrice: 75, InventorySerial: 5, CreationDate: 1500000000 },
    ...{ GroupMask: MASK.move, EveryoneMask: MASK.copy, NextOwnerMask: MASK.copy | MASK.move },
    ...{ SoundID: id(SOUND_ID), SoundGain: 0.5, SoundRadius: 12, SoundFlags: 1 },
    AttachedPos: xyz(0.125, 0, 0.25),
    MediaUrl: `x-mv:0000000003/${IDS.Bob}`,
    TextureAnimation: hex('03 ff 04 02 00000000 00000041 00002041'),
    ParticleSystem: Buffer.alloc(86, 1).toString('base64'),
    SOPAnims: hex(`0100 ${ANIMATION_ID} 05 ${Buffer.from('Dance').toString('hex')}`),
    Shape: {
      ...SHAPE,
      Media: `<OSMedia type="sl" version="0.1"><OSData><llsd>${media}</llsd></OSData></OSMedia>`,
    },
    TaskInventory: { TaskInventoryItem: dance },
  });
  const jet = (n) => part(`Jet ${n}`, { LinkNum: n + 1, OffsetPosition: xyz(n, 0, 1) });
  return [root, jet(1), jet(2)];
}

// No object stands on it, so it has nothing to return.
function eastParcel() {
  const entry = (AgentID, AccessList) => ({ AgentID, Time: 0, AccessList });
  return {
    ...{ GlobalID: randomUUID(), OwnerID: IDS.Bob, Description: 'Fields', Status: 1, Category: 7 },
    ...{ ClaimDate: 1500000002, ClaimPrice: 21, SalePrice: 900, AuctionID: 22, Flags: 0x405 },
    ...{ AuthBuyerID: IDS.Cat, OtherCleanTime: 30, SeeAVs: 1, GrpAVSnds: 1, ObscureMOAP: 'True' },
    ...{ MediaURL: 'https://example.org/film', MediaType: 'video/mp4', MediaDesc: 'A film' },
    ...{ MediaID: IDS.picture, MediaW: 640, MediaH: 360, Future: 'kept' },
    ParcelAccessList: { ParcelAccessEntry: [entry(IDS.Cat, 1), entry(IDS.Dan, 2)] },
  };
}

async function addAccounts(world) {
  await world.run(['user', 'add', `Ann ${LAST_NAME}`, '--password-stdin', '--admin'], PASSWORD);
  const row = (name) => [name, LAST_NAME, PASSWORD, `${name}@example.org`, IDS[name]];
  const rows = ['first,last,password,email,uuid', ...['Bob', 'Cat', 'Dan'].map(row)];
  await world.run(['user', 'import', world.write('users.csv', rows.join('\n'))]);
  await world.run(['user', 'disable', `Dan ${LAST_NAME}`]);
  await world.run(['user', 'quota', `Bob ${LAST_NAME}`, '--set', '77']);
}

async function addRegions(world) {
  const assets = {
    [`${IDS.picture}_texture.jp2`]: texture(100),
    [`${IDS.stone}_prmat.dat`]: '<llsd/>',
    [`${SOUND_ID}_sound.ogg`]: SOUND,
    [`${ANIMATION_ID}_animation.bvh`]: ANIMATION,
  };
  await world.addRegion('Harbour', '1002,1000');
  const terraces = (index) => 18 + (index % 256 >> 5) + (index >> 14) / 4; // they compress well
  for (const [region, file] of [
    ['Welcome', packRegion(world, [fountain()], assets, eastParcel())],
    ['Harbour', makeFullArchive(world, terraces)],
  ]) {
    const { stdout } = await world.run(['import', file, '--region', region]);
    assert.match(stdout, /Skipped nothing/);
    assert.doesNotMatch(stdout, /Changed/);
  }
}

async function addInventories(world) {
  const give = async (name, items, assets) => {
    const filed = items.map((item) => ({ folder: 'Things/Old', ...item }));
    const file = packInventory(world, filed, assets);
    await world.run(['inventory', 'import', `${name} ${LAST_NAME}`, file]);
    fs.rmSync(path.join(world.folder, 'inventory-archive'), { recursive: true });
  };
  const rules = { name: 'Rules', type: TYPE.notecard, asset: IDS.rules };
  await give('Ann', [rules], { [`${IDS.rules}_notecard.txt`]: notecard('Be kind.') });
  const hat = { name: 'Hat', type: TYPE.object, asset: randomUUID(), owner: randomUUID() };
  const RootPart = { SceneObjectPart: part('Hat', { Scale: xyz(0.25, 0.25, 0.125) }) };
  const xml = toXml('SceneObjectGroup', { RootPart, OtherParts: '' });
  await give('Bob', [hat], { [`${hat.asset}_object.xml`]: xml });
}

export async function found(world) {
  await addAccounts(world);
  await addRegions(world);
  await addInventories(world);
  const details = ['--category', 'music', '--cover', '5', '--description', 'On the quay'];
  const host = ['--host', `Ann ${LAST_NAME}`, '--at', '10,20,30'];
  await world.run(['event', 'add', 'Concert', '2099-06-01 20:00', ...host, ...details]);
}
