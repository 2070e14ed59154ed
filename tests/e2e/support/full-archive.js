// A region archive with a value in every kind of field, and assets that are reached in every way.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';

import { toXml } from './archive.js';
import { notecard, texture } from './assets.js';
import { part, xyz } from './objects.js';

const id = (UUID = randomUUID()) => ({ UUID });
const bytesOf = (uuid) => Buffer.from(uuid.replaceAll('-', ''), 'hex');
const base64 = (...parts) => Buffer.concat(parts.map((p) => Buffer.from(p))).toString('base64');

export const CREATOR = randomUUID();

function faces(textureId, materialId) {
  const rest = Buffer.alloc(31);
  rest.writeFloatLE(1, 6);
  rest.writeFloatLE(1, 11);
  return base64(bytesOf(textureId), rest, bytesOf(materialId));
}

function environment(textureId) {
  const water = `{'type':'water','name':'Lake','normal_map':u${textureId},'blur_multiplier':r0.04,
    'water_fog_color':[r0,r0.2,r0.3],'water_fog_density':r2,'underwater_fog_mod':r0.25,
    'fresnel_offset':r0.5,'fresnel_scale':r0.4,'normal_scale':[r2,r2,r2],'scale_above':r0.03,
    'scale_below':r0.2,'wave1_direction':[r1,r0],'wave2_direction':[r0,r1]}`;
  return `{'day_length':i21600,'day_offset':i7,'track_altitudes':[r900,r1800,r2700],
    'day_cycle':${water}}`;
}

function makeObject(asset) {
  const overridden = `{'tex':[u${asset('texture.jp2')}]}`;
  const normalMap = `<key>NormMap</key><uuid>${asset('texture.jp2')}</uuid>`;
  const material = asset('material.xml', `<llsd><map>${normalMap}</map></llsd>`);
  const pbr = asset('prmat.dat', `{"images":[{"uri":"${asset('texture.jp2')}"}]}`);
  const sculpt = asset('texture.jp2');
  const inner = part('Inner', { Shape: { TextureEntry: faces(asset('texture.jp2'), material) } });
  const group = { RootPart: { SceneObjectPart: inner }, OtherParts: '' };
  const made = { CreatorID: id(CREATOR), CreatorData: 'http://grid.example:8002/;Zoë Maker' };
  const item = (Name, Type, assetId) => ({
    ...{ ItemID: id(), AssetID: id(assetId), Name, Type, InvType: Type, ...made },
    ...{ PermsGranter: id(), PermsMask: 16, NextPermissions: 8192 },
  });
  const script = `// plays ${asset('sound.ogg')}`;
  const common = { OwnerID: id(), GroupID: id(), GroupPosition: xyz(100.1, 120, 30) };
  const root = part('Lämp <&> ☃', {
    ...{ ...common, ...made, LinkNum: 1, LastOwnerID: id(), RezzerID: id(), Text: 'one\ntwo' },
    ...{ Flags: 'Phantom Touch DieAtEdge', PayPrice0: -2, Buoyancy: 0.25, ScriptAccessPin: 7 },
    ...{ PhysicsShapeType: 2, Density: 500, Friction: 0.3, Bounce: 0.7, GravityModifier: 2 },
    CollisionSound: id(asset('sound.ogg')),
    SitTargetPosition: xyz(0, 0, 0.4),
    Shape: {
      ...{ PCode: 9, PathShearX: 241, PathTwist: -18 },
      TextureEntry: faces(asset('texture.jp2'), material),
      ExtraParams: base64(
        [2, 0x30, 0, 17, 0, 0, 0], bytesOf(sculpt), [1],
        [0x80, 0, 18, 0, 0, 0, 1, 0], bytesOf(pbr),
      ),
      ...{ SculptTexture: id(sculpt), SculptType: 1, SculptEntry: true, LightRadius: 3 },
      MatOvrd: base64([1, 0, overridden.length, 0], overridden),
    },
    TaskInventory: {
      TaskInventoryItem: [
        item('Boxed', 6, asset('object.xml', toXml('SceneObjectGroup', group))),
        item('Manual', 7, asset('notecard.txt', notecard('Switch it on.'))),
        { ...item('Main', 10, asset('script.lsl', script)), ScriptStopped: true },
      ],
    },
    Future: { Deep: 1 },
  });
  const child = part('Shade', { ...common, LinkNum: 2, OffsetPosition: xyz(0, 0, 1.5e-7) });
  const OtherParts = { SceneObjectPart: child };
  return { SceneObjectPart: root, OtherParts, StartStr: 'go', RezzedAt: 1700000000 };
}

function makeParcel(asset) {
  const GroupID = randomUUID();
  const entry = (Time, AccessList) => ({ AgentID: randomUUID(), Time, AccessList });
  return {
    ...{ GlobalID: randomUUID(), Name: 'Green', Description: 'Für alle', Area: 65536 },
    ...{ GroupID, OwnerID: GroupID, IsGroupOwned: 'True', Flags: 2751463499, Category: -1 },
    ...{ SalePrice: 40, PassHours: 1.5, PassPrice: 3, OtherCleanTime: 0, LandingType: 1 },
    ...{ Dwell: 12.5, DwellAsOf: 1700000000 },
    ...{ UserLocation: '<1.5, 2, 30>', UserLookAt: '<0, 1, 0>', SeeAVs: 0, AnyAVSnds: 1 },
    ...{ MediaAutoScale: 1, MediaLoop: 'True', MediaW: 64, MusicURL: 'http://a.example/?b&c' },
    SnapshotID: asset('texture.jp2'),
    Bitmap: Buffer.alloc(512, 0xff).toString('base64'),
    ParcelAccessList: { ParcelAccessEntry: [entry(0, 1), entry(2000000000, 2)] },
    Environment: environment(asset('texture.jp2')),
  };
}

function makeSettings(asset, hub) {
  return {
    General: { AllowLandResell: 'False', BlockFly: 'True', AgentLimit: 33, ObjectBonus: 1.5 },
    GroundTextures: { Texture2: asset('texture.jp2'), ElevationLowNE: 12.5 },
    Terrain: { WaterHeight: 17.5, UseEstateSun: 'False', SunPosition: 6.25 },
    Telehub: { TelehubObject: hub, SpawnPoint: ['0,0,2', '1.5,-0.25,4'] },
    Environment: { data: environment(asset('texture.jp2')) },
    Estate: { AllowDirectTeleport: 'False', AllowEnvironmentOverride: 'True' },
    Skerry: { BlockFlyOver: 'True', Covenant: asset('notecard.txt'), CovenantChanged: 1600000000 },
  };
}

// `heightOf` gives the ground at each index. Returns the file's path.
export function makeFullArchive(world, heightOf = (index) => index / 2000) {
  const write = (name, content) => world.write(`full/${name}`, content);
  const asset = (suffix, content = texture(64)) => {
    const assetId = randomUUID();
    write(`assets/${assetId}_${suffix}`, content);
    return assetId;
  };
  const object = makeObject(asset);
  const settings = makeSettings(asset, object.SceneObjectPart.UUID.UUID);
  write('archive.xml', toXml('archive', { $: { major_version: 0, minor_version: 8 } }));
  write('objects/lamp.xml', toXml('SceneObjectGroup', object));
  write('landdata/green.xml', toXml('LandData', makeParcel(asset)));
  write('settings/full.xml', toXml('RegionSettings', settings));
  const heights = Float32Array.from({ length: 256 * 256 }, (_, index) => heightOf(index));
  write('terrains/full.r32', heights);
  write('skerry/baked/full.r32', heights.fill(5, 300, 400));
  const file = path.join(world.folder, 'full.oar');
  execFileSync('tar', ['-czf', file, '-C', path.join(world.folder, 'full'), '.']);
  return file;
}
