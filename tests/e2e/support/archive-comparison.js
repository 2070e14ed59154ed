// Holds one region archive against another, element by element, with none of the server's code.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import xml2js from 'xml2js';

const NO_ID = '00000000-0000-0000-0000-000000000000';
const list = (value) => [].concat(value || []);
export const idOf = (element) => element?.UUID ?? element?.Guid ?? element;

// `objects` is by the root's id and `parcels` by id. `assets` is by file name.
export async function unpack(world, file) {
  const folder = fs.mkdtempSync(path.join(world.folder, 'unpacked-'));
  execFileSync('tar', ['-xzf', file, '-C', folder]);
  const read = (part) => {
    const options = { withFileTypes: true };
    const walk = (at) => fs.readdirSync(at, options).flatMap((entry) => {
      const inner = path.join(at, entry.name);
      return entry.isDirectory() ? walk(inner) : [[entry.name, fs.readFileSync(inner)]];
    });
    return fs.existsSync(`${folder}/${part}`) ? walk(`${folder}/${part}`) : [];
  };
  const options = { explicitArray: false, explicitRoot: false, ignoreAttrs: true };
  const parse = (part) =>
    Promise.all(read(part).map(([, xml]) => xml2js.parseStringPromise(xml, options)));
  const byId = (values, getId) => new Map(values.map((value) => [idOf(getId(value)), value]));
  return {
    objects: byId(await parse('objects'), (group) => group.SceneObjectPart.UUID),
    parcels: byId(await parse('landdata'), (parcel) => parcel.GlobalID),
    settings: (await parse('settings'))[0],
    terrain: read('terrains')[0]?.[1],
    baked: read('skerry')[0]?.[1],
    assets: new Map(read('assets')),
  };
}

const ONLY_THERE = /^(LocalId|LocalID|ParentID|ParentPartID|FolderID|RegionHandle|SculptData)$/;
const UNITS = /^(RotationOffset|SitTargetOrientation(LL)?)$/;

// Numbers are held as the floats that they are.
function normalised(text) {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  if (/^<.*,.*,.*>$/.test(text)) return text.slice(1, -1).split(',').map(normalised).join();
  if (/^-?\d+$/.test(text)) return String(Number(text) >>> 0);
  const number = text.trim() === '' ? NaN : Math.fround(text);
  return Number.isNaN(number) ? text : String(Number.isInteger(number) ? number >>> 0 : number);
}

function isSameTurn(before, after) {
  const [a, b] = [before, after].map((turn) => [...'XYZW'].map((axis) => Number(turn[axis])));
  const length = Math.hypot(...a);
  return length === 0 || a.every((value, axis) => Math.abs(value / length - b[axis]) < 1e-6);
}

// The values of an LLSD document, without its spacing or the order of its keys.
function llsdValues(text) {
  const pairs = text.matchAll(/<key>([^<]*)<\/key>\s*<(\w+)\s*\/?>([^<]*)/g);
  const value = (type, content) => (type === 'boolean' ? /1|true/.test(content) : content.trim());
  return [...pairs].map(([, key, type, content]) => `${key}=${value(type, content)}`).sort().join();
}

function compare(before, after, place, differences) {
  const name = place.split('/').at(-1);
  const isId = (value) => typeof idOf(value) === 'string';
  const differ = () =>
    differences.push(`${place}: ${JSON.stringify(before)} became ${JSON.stringify(after)}`);
  const isEmpty = typeof before === 'string' && !before.trim() && (!after || name === 'Color');
  if (before === undefined || isEmpty || ONLY_THERE.test(name)) return;
  if (after === undefined) {
    if (name !== 'TelehubObject' || before !== NO_ID) differ();
  } else if (UNITS.test(name)) {
    if (!isSameTurn(before, after)) differ();
  } else if (name === 'LandingType' && before === '0' && after === '2') {
    // To OpenSimulator both mean "anywhere". A real block has TeleportsBlocked, which is compared.
  } else if (name === 'Media') {
    if (llsdValues(before) !== llsdValues(after)) differ();
  } else if (name === 'Flags' && Number.isNaN(Number(before))) {
    // InventoryEmpty is worked out from the contents.
    const names = (text) => text.split(/[, ]+/).filter((flag) => !/None|InventoryEmpty/.test(flag));
    if (names(before).sort().join() !== names(after).sort().join()) differ();
  } else if (isId(before) && isId(after)) {
    if (normalised(idOf(before)) !== normalised(idOf(after))) differ();
  } else if (Array.isArray(before)) {
    before.forEach((each, n) => compare(each, list(after)[n], `${place}/${n}`, differences));
  } else if (typeof before === 'object') {
    for (const key in before) compare(before[key], after[key], `${place}/${key}`, differences);
  } else {
    differ();
  }
}

// Only the root's position, owner and group count.
function partsById({ SceneObjectPart: root, OtherParts, ...rest }) {
  const parts = [root, ...list(OtherParts?.SceneObjectPart)];
  const { GroupPosition, OwnerID, GroupID } = root;
  const owned = ({ TaskInventory }) =>
    list(TaskInventory?.TaskInventoryItem).map((item) => ({ ...item, OwnerID }));
  const placed = (part) => [
    idOf(part.UUID),
    { ...part, GroupPosition, OwnerID, GroupID, TaskInventory: owned(part) },
  ];
  return { ...rest, ...Object.fromEntries(parts.map(placed)) };
}

// A line for each value of `before` that `after` lacks or has changed, going by the objects and
// parcels of `after`.
export function differencesBetween(before, after) {
  const differences = [];
  for (const [id, object] of after.objects) {
    compare(partsById(before.objects.get(id)), partsById(object), 'object', differences);
  }
  for (const [id, parcel] of after.parcels) {
    if (before.parcels.has(id)) compare(before.parcels.get(id), parcel, 'parcel', differences);
  }
  compare(before.settings, after.settings, 'settings', differences);
  if (!before.terrain.equals(after.terrain)) differences.push('terrain');
  if (before.baked && !after.baked?.equals(before.baked)) differences.push('baked terrain');
  return differences;
}
