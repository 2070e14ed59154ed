// Makes an inventory archive without the server's help.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';

// Each item has a `folder`, a `name` and a `type`, and may have an `asset`, `rights`, `flags` and
// an `owner`. `assets` maps file names to contents. Returns the file's path.
export function packInventory(world, items, assets) {
  const write = (name, content) => world.write(`inventory-archive/${name}`, content);
  write('archive.xml', '<archive major_version="0" minor_version="3"/>');
  for (const item of items) {
    const { folder, name, type, asset = randomUUID(), rights = 0x7fffffff, flags, owner } = item;
    const fields = { Name: name, ID: randomUUID(), InvType: type, AssetType: type, AssetID: asset };
    if (flags) fields.Flags = flags;
    if (owner) fields.Owner = owner;
    for (const mask of ['Base', 'Current', 'Next']) fields[`${mask}Permissions`] = rights;
    const xml = Object.entries(fields).map(([key, value]) => `<${key}>${value}</${key}>`);
    write(`inventory/${folder}/${name}.xml`, `<InventoryItem>${xml.join('')}</InventoryItem>`);
  }
  for (const [name, content] of Object.entries(assets)) write(`assets/${name}`, content);
  const file = path.join(world.folder, 'made.iar');
  execFileSync('tar', ['-czf', file, '-C', path.join(world.folder, 'inventory-archive'), '.']);
  return file;
}
