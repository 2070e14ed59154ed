// Region archives: reading one without the server's help, and making one.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import xml2js from 'xml2js';

export const SIZE_M = 256;

async function parseFolder(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const options = { explicitArray: false, explicitRoot: false, ignoreAttrs: true };
  const parse = (name) => xml2js.parseStringPromise(fs.readFileSync(`${folder}/${name}`), options);
  return Promise.all(names.map(parse));
}

// Each of the `prims` is its XML as an object, with `root` added.
export async function readArchive(world, file) {
  const folder = fs.mkdtempSync(path.join(world.folder, 'unpacked-'));
  execFileSync('tar', ['-xzf', file, '-C', folder, '--exclude=assets']);
  const prims = (await parseFolder(`${folder}/objects`)).flatMap((group) => {
    const root = group.SceneObjectPart;
    const children = group.OtherParts?.SceneObjectPart ?? [];
    return [root].concat(children).map((part) => Object.assign(part, { root }));
  });
  const terrain = fs.readFileSync(`${folder}/terrains/${fs.readdirSync(`${folder}/terrains`)[0]}`);
  return {
    prims,
    parcels: await parseFolder(`${folder}/landdata`),
    settings: (await parseFolder(`${folder}/settings`))[0],
    heightAt: (x, y) => terrain.readFloatLE(4 * (y * SIZE_M + x)),
  };
}

export const toXml = (rootName, value) =>
  new xml2js.Builder({ rootName, headless: true }).buildObject(value);

// One texture on every face, otherwise plain.
function textureEntry() {
  const bytes = Buffer.alloc(46);
  bytes.write(randomUUID().replaceAll('-', ''), 'hex');
  bytes.writeFloatLE(1, 22);
  bytes.writeFloatLE(1, 27);
  return bytes.toString('base64');
}

function makePart(n, link, position) {
  const [sine, cosine] = [Math.sin((n + link) / 7), Math.cos((n + link) / 7)];
  return {
    UUID: { UUID: randomUUID() },
    CreatorID: { UUID: randomUUID() },
    Name: `Thing ${n}.${link} <é&>`,
    Description: `Made for a test, number ${n}`,
    Text: n % 5 === 0 ? `Sign ${n}` : '',
    Material: n % 7,
    ClickAction: n % 3,
    CreationDate: 1300000000 + n,
    LinkNum: link,
    GroupPosition: position,
    OffsetPosition: link > 1 ? { X: link, Y: -0.5, Z: 0.25 } : { X: 0, Y: 0, Z: 0 },
    RotationOffset: { X: 0.6 * sine, Y: 0, Z: 0.8 * sine, W: cosine },
    Scale: { X: 0.5 + (n % 4), Y: 1 + link, Z: 0.25 },
    Shape: {
      PCode: 9,
      ProfileCurve: n % 2,
      PathCurve: n % 3 === 0 ? 32 : 16,
      PathBegin: 100 * n,
      PathEnd: 50 * n,
      PathScaleX: 100 + (n % 50),
      PathScaleY: 150,
      PathShearX: n % 40,
      PathShearY: 0,
      PathTwist: n - 50,
      PathTwistBegin: 50 - n,
      PathRadiusOffset: 0,
      PathTaperX: -(n % 30),
      PathTaperY: n % 20,
      PathRevolutions: n % 10,
      PathSkew: 0,
      ProfileBegin: 20 * n,
      ProfileEnd: 30 * n,
      ProfileHollow: 400 * n,
      TextureEntry: textureEntry(),
      ExtraParams: 'AA==',
    },
    BaseMask: 0x7fffffff,
    OwnerMask: 0x7fffffff,
    GroupMask: 0,
    EveryoneMask: n % 2 === 0 ? 0 : 0x80000,
    NextOwnerMask: 0x82000,
  };
}

// The western or eastern half of the region.
function parcel(Name, isEast) {
  const bitmap = Buffer.alloc(512).map((_, index) => (index % 8 >= 4 === isEast ? 0xff : 0));
  return { Name, GlobalID: randomUUID(), Flags: 1, Bitmap: bitmap.toString('base64') };
}

// 100 objects of one to three prims on a 24 m grid, rolling ground, and the parcels West and East.
// Returns the file's path.
export function makeArchive(world, { blockFly = false } = {}) {
  const write = (name, content) => world.write(`made/${name}`, content);
  write('archive.xml', toXml('archive', { $: { major_version: 0, minor_version: 8 } }));
  for (let n = 0; n < 100; n++) {
    const position = { X: 20 + 24 * (n % 10), Y: 20 + 24 * Math.floor(n / 10), Z: 40.5 };
    const children = [2, 3].slice(0, n % 3).map((link) => makePart(n, link, position));
    const group = {
      SceneObjectPart: makePart(n, Math.min(children.length, 1), position),
      OtherParts: { SceneObjectPart: children },
    };
    write(`objects/${n}.xml`, toXml('SceneObjectGroup', group));
  }
  const heights = Float32Array.from({ length: SIZE_M * SIZE_M }, (_, index) => {
    return 30 + 3 * Math.sin((index % SIZE_M) / 20) + 2 * Math.cos(Math.floor(index / SIZE_M) / 31);
  });
  write('terrains/made.r32', heights);
  write('landdata/west.xml', toXml('LandData', parcel('West', false)));
  write('landdata/east.xml', toXml('LandData', parcel('East', true)));
  const settings = {
    General: { AgentLimit: 30, BlockFly: blockFly },
    Terrain: { WaterHeight: 17.5 },
  };
  write('settings/made.xml', toXml('RegionSettings', settings));

  const file = path.join(world.folder, 'made.oar');
  const entries = ['archive.xml', 'objects', 'terrains', 'landdata', 'settings'];
  execFileSync('tar', ['-czf', file, '-C', path.join(world.folder, 'made'), ...entries]);
  return file;
}
