// Small objects for tests, in a region archive or an inventory archive.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';

import { toXml } from './archive.js';
import { packInventory } from './inventory-archive.js';

export const GROUND_M = 21; // of a region whose archive has no terrain
export const NO_COPY = 0x7fffffff & ~0x8000;

export const xyz = (X, Y, Z) => ({ X, Y, Z });

// A half-metre box, but for `elements`.
export const part = (Name, elements = {}) => ({ UUID: { UUID: randomUUID() }, Name, ...elements });

// Each object is a list of parts, the root first. The land is level. Only its owner may build on
// the parcel East, from x = 128. `assets` has file names as its keys.
export function packRegion(world, objects, assets = {}, eastFields = {}) {
  for (const [name, content] of Object.entries(assets)) {
    world.write(`region/assets/${name}`, content);
  }
  const write = (name, ...xml) => world.write(`region/${name}.xml`, toXml(...xml));
  write('archive', 'archive', { $: { major_version: 0, minor_version: 8 } });
  objects.forEach(([root, ...children], n) => {
    const group = { SceneObjectPart: root, OtherParts: { SceneObjectPart: children } };
    write(`objects/${n}`, 'SceneObjectGroup', group);
  });
  const east = Buffer.alloc(512).map((_, index) => (index % 8 >= 4 ? 0xff : 0));
  const parcel = { Name: 'East', Flags: 1, Bitmap: east.toString('base64'), ...eastFields };
  write('landdata/east', 'LandData', parcel);
  const file = path.join(world.folder, 'region.oar');
  execFileSync('tar', ['-czf', file, '-C', path.join(world.folder, 'region'), '.']);
  return file;
}

// Each item is as packInventory() takes it, with `parts` or else the `xml` of its asset.
export function packObjects(world, items) {
  const assets = {};
  const objects = items.map(({ parts = [], xml, ...item }) => {
    const asset = randomUUID();
    const [RootPart, ...Part] = parts.map((SceneObjectPart) => ({ SceneObjectPart }));
    assets[`${asset}_object.xml`] =
      xml ?? toXml('SceneObjectGroup', { RootPart, OtherParts: { Part } });
    return { folder: 'Things', type: 6, asset, ...item };
  });
  return packInventory(world, objects, assets);
}

// Plain faces, all with that legacy material.
export function textureEntry(materialId) {
  const id = Buffer.from(materialId.replaceAll('-', ''), 'hex');
  const bytes = Buffer.concat([Buffer.alloc(47), id]);
  bytes.writeFloatLE(1, 22);
  bytes.writeFloatLE(1, 27);
  return bytes.toString('base64');
}
