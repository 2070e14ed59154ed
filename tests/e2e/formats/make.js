// Makes tests/formats/N for the format that the binary writes. tests/formats/make runs it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';

import { LAST_NAME, PASSWORD, World } from '../support/server.js';
import { found } from './founding.js';
import { live } from './living.js';
import { differences, observeAsOperator, observeAsResidents } from './observe.js';
import * as stored from './stored.js';

const LEFT_EMPTY = {
  chat_participants: 'a chat has only people who are online',
  conferences: 'one ends when its last participant leaves',
  dividends: 'only a group of over 100 people has any, and their inventories would be too large',
  handovers: 'a row lasts while an avatar passes between regions',
  object_offers: 'a row lasts while an object crosses a border',
  post: 'notices are kept only for servers that run',
  servers: 'a server removes its row when it stops',
};
const MIN_TELLING_LENGTH = 6; // a shorter name turns up by chance

const options = process.argv.slice(2);
assert.ok(options.every((it) => it === '--replace'), 'usage: tests/formats/make [--replace]');

async function sqliteWorld(t) {
  return Object.assign(await World.create(t), { database: undefined });
}

function assertEmptyOnlyWithReason(t, rows) {
  const empty = Object.keys(rows).filter((table) => rows[table] === 0);
  for (const table of empty) t.diagnostic(`${table} is empty: ${LEFT_EMPTY[table] ?? 'why?'}`);
  const advice = 'fill each new table in founding.js or living.js, or give LEFT_EMPTY the reason';
  assert.deepEqual(empty, Object.keys(LEFT_EMPTY), `${advice}. The empty ones are ${empty}`);
}

async function observe(world, folder, login) {
  stored.load(world, folder);
  await world.run(['check']);
  const operator = await observeAsOperator(world, login);
  const residents = await observeAsResidents(await world.serve(), login, operator.regions);
  return JSON.parse(JSON.stringify({ operator, residents }));
}

// An export also has built-in assets, which are no part of the data and may be redrawn.
function forgetBuiltInAssets({ regions, inventory }, world) {
  const ids = stored.query(world, 'SELECT lower(hex(id)) FROM assets');
  for (const { assets } of [...Object.values(regions), inventory]) {
    for (const name of Object.keys(assets)) {
      if (!ids.includes(name.split('_')[0].replaceAll('-', ''))) delete assets[name];
    }
  }
}

test('the folder of this format is made', async (t) => {
  const world = await sqliteWorld(t);
  await found(world);
  const target = path.join(stored.FORMATS, `${stored.formatOf(world)}`);
  assert.ok(
    options.includes('--replace') || !fs.existsSync(target),
    `${target} exists. Pass --replace only if no release has written this format.`,
  );
  await live(world);
  const rows = stored.countRows(world);
  assertEmptyOnlyWithReason(t, rows);

  const draft = fs.mkdtempSync(path.join(world.folder, 'draft-'));
  stored.saveData(world, draft);
  const moved = await World.create(t);
  await world.run(['migrate', '--to', moved.database]);
  stored.saveDump(moved, draft);

  const login = { lastName: LAST_NAME, password: PASSWORD };
  const seen = await observe(await sqliteWorld(t), draft, login);
  forgetBuiltInAssets(seen.operator, world);
  assert.deepEqual(differences(seen, await observe(await World.create(t), draft, login)), []);
  stored.saveExpected({ login, rows, ...seen }, draft);

  for (const name of [os.hostname(), '(process ', world.folder, process.cwd()]) {
    assert.ok(name.length < MIN_TELLING_LENGTH || !stored.holds(draft, name), `it holds ${name}`);
  }
  fs.mkdirSync(target, { recursive: true });
  for (const name of fs.readdirSync(draft)) {
    fs.copyFileSync(path.join(draft, name), path.join(target, name));
    t.diagnostic(`${path.join(target, name)}: ${fs.statSync(path.join(target, name)).size} bytes`);
  }
});
