// Moving a world to PostgreSQL, and losing the connection to it. It needs tools/with-postgres.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';

import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { createSchema, POSTGRES, psql } from './support/postgres.js';
import { Relay } from './support/relay.js';
import { LAST_NAME, PASSWORD, skerry, World } from './support/server.js';
import { Viewer } from './support/viewer.js';

assert.ok(POSTGRES, 'run this through tools/with-postgres');

async function assertFails(args, status, pattern) {
  const command = await skerry(args);
  assert.match(command.stderr, pattern);
  assert.equal(command.status, status);
  assert.doesNotMatch(command.stderr, /secret/);
}

test('a world moves to PostgreSQL once, and not while it is served', async (t) => {
  const world = await World.create(t);
  const url = world.database;
  world.database = undefined;
  await world.run(['user', 'add', `Ann ${LAST_NAME}`, '--password-stdin', '--admin'], PASSWORD);
  const box = part('Box', { GroupPosition: xyz(128, 130, GROUND_M) });
  await world.run(['import', packRegion(world, [[box]])]);
  const migrate = ['migrate', '--data', world.data, '--to', url];

  const old = await world.serve();
  await assertFails(migrate, 1, /in use by skerry serve/);
  await old.stop();
  await assertFails(['check', '--database', url], 1, /holds no world/);

  assert.match((await world.run(['migrate', '--to', url])).stdout, /Copied \d+ rows/);
  await assertFails(migrate, 1, /already holds a world/);
  const before = await world.run(['check']);
  fs.rmSync(world.data, { recursive: true });
  assert.equal((await skerry(['check', '--database', url])).stdout, before.stdout);
  assert.match(before.stdout, /objects: 1,/);

  await Viewer.login(await world.serve({ config: `database = ${url}\n` }), 'Ann');
  assert.ok(!fs.existsSync(world.data));
  await assertFails(['import', packRegion(world, [[box]]), '--database', url], 1,
    /in use by skerry serve \(process \d+ on /);
});

test('no failure shows the password', async (t) => {
  const world = await World.create(t);
  const away = `postgresql://ann:secret@/world?host=${world.folder}`;
  await assertFails(['check', '--database', away], 1, /^skerry: cannot reach PostgreSQL: .*\n$/);
  await assertFails(['check', '--data', away], 2, /pass a URL as --database/);
  await assertFails(['check', '--database', `${away}&secret`], 2, /--database: expected/);
  await assertFails(['migrate', '--to', `${away}&secret`], 2, /--to: expected/);
  const config = world.write('skerry.ini', `database = ${away}&secret\n`);
  await assertFails(['serve', '--config', config], 1, /line 1: database: expected/);
  const crowded = createSchema();
  psql(crowded, 'CREATE TABLE invoices ()');
  await assertFails(['check', '--database', `${crowded}&password=secret`], 1, /another program/);
});

test('a lost connection', async (t) => {
  const world = await World.create(t, ['Ann']);
  const direct = world.database;
  const relay = new Relay(t, world);
  await relay.start();

  // Were a saved commit run again, the name would be taken.
  for (const lost of ['request', 'answer']) {
    await t.test(`saves a commit once when its ${lost} is lost`, async () => {
      relay.cutsAt = lost;
      const added = await world.run(['user', 'add', `Lost ${lost}`, '--password-stdin'], PASSWORD);
      assert.match(added.stderr, /lost the connection/);
      assert.equal(psql(direct, `SELECT count(*) FROM accounts WHERE last_name = '${lost}'`), '1');
    });
  }

  await t.test('is made again by a running server', async () => {
    const server = await world.serve();
    relay.stop();
    await assert.rejects(Viewer.login(server, 'Ann'));
    await server.logged(/lost the connection to the database/);
    await relay.start();
    await Viewer.login(server, 'Ann');
    await server.logged(/connected to the database \w+ again/);
  });
});
