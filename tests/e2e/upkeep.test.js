// An operator's commands beside a running server: backups, the doctor, accounts and completion.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import test from 'node:test';

import { request } from './support/http.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { onlyOnSqlite, POSTGRES } from './support/postgres.js';
import { freePort, HOST, LAST_NAME, PASSWORD, skerry, World } from './support/server.js';
import { derez, objectItemsOf, TO } from './support/taking.js';
import { Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const IN_FOLDER = onlyOnSqlite('it damages the file');
const NAMES = ['Cup', 'Jug', 'Pot'];
const OBJECTS = NAMES.map((Text, n) => [
  part(Text, { Text, GroupPosition: xyz(100 + n, 100, GROUND_M + 1) }),
]);
const cacheIdOf = (viewer) => `${viewer.received('RegionHandshake')[0].RegionInfo.CacheID}`;

async function take(viewer, name) {
  const prim = await until(name, () => viewer.prims.find((each) => each.Text === name));
  assert.ok(await derez(viewer, [prim], TO.inventory));
}

async function assertOnlyCupIsTaken(server) {
  const ann = await Viewer.join(server, 'Ann');
  await until('two prims', () => ann.prims.length === 2);
  assert.deepEqual(ann.prims.map((prim) => prim.Text).sort(), ['Jug', 'Pot']);
  assert.deepEqual((await objectItemsOf(ann)).map((item) => item.name), ['Cup']);
  return ann;
}

async function assertFails(args, pattern) {
  const command = await skerry(args);
  assert.equal(command.status, 1, command.stdout);
  assert.match(command.stdout + command.stderr, pattern);
}

test('a running world is backed up, restored and looked after', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, OBJECTS)]);
  const server = await world.serve();
  const ann = await Viewer.join(server, 'Ann');
  const file = path.join(world.folder, 'world.backup');
  await take(ann, 'Cup');
  const { headers } = await request(`${server.url}api/session`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ name: `Ann ${LAST_NAME}`, password: PASSWORD }),
  });
  const session = { headers: { Cookie: headers['set-cookie'][0].split(';')[0] } };
  await world.run(['backup', file]);
  await take(ann, 'Jug');
  const saved = fs.readFileSync(file);

  await t.test('a new world starts from that moment, under a new cache id', async (inner) => {
    const copy = await World.create(inner);
    assert.match((await copy.run(['restore', file])).stdout, /Regions: 1, objects: 2,/);
    // The first world's server lives on, so nothing would show that its lease is void here.
    assert.match((await copy.run(['region', 'list', '--state'])).stdout, /\tstopped\t/);
    assert.doesNotMatch((await copy.run(['user', 'list'])).stdout, /online/);
    const second = await copy.serve();
    const statusAt = async ({ url }) => (await request(`${url}api/session`, session)).status;
    assert.deepEqual([await statusAt(server), await statusAt(second)], [200, 401]);
    const annAgain = await assertOnlyCupIsTaken(second);
    assert.notEqual(cacheIdOf(annAgain), cacheIdOf(ann));
    assert.ok(fs.readFileSync(file).equals(saved));
    assert.equal(fs.statSync(file).mode & 0o077, 0);
  });

  await t.test('a world in use is not replaced', () =>
    assertFails(['restore', file, ...world.place], POSTGRES ? /holds a world/ : /in use; stop/),
  );

  await t.test('the doctor finds the server, and says who can reach it', async () => {
    const { stdout } = await world.run(['doctor', '--listen', `${HOST}:${server.port}`]);
    assert.match(stdout, new RegExp(`Skerry \\(process ${server.child.pid}\\) listens`));
    assert.match(stdout, /Only viewers on this machine/);
    const everywhere = ['doctor', ...world.place, '--listen', `0.0.0.0:${server.port}`];
    await assertFails(everywhere, /listens on 127.0.0.1:\d+, not on 0.0.0.0/);
  });

  await t.test('a disabled account is told so, and is put out if it is online', async () => {
    const bob = await Viewer.join(server, 'Bob');
    await until('Bob to be listed', async () =>
      /Bob Tester\t.*\tonline\t/.test((await world.run(['user', 'list'])).stdout),
    );
    await world.run(['user', 'disable', `Bob ${LAST_NAME}`]);
    await assert.rejects(Viewer.login(server, 'Bob'), /disabled/);
    assert.match((await until('Bob to be put out', () => bob.disconnection)).message, /disabled/);
  });

  await t.test('what is no whole backup replaces nothing', async (inner) => {
    const other = await World.create(inner, ['Cyd']);
    const flipped = Buffer.from(saved);
    flipped.fill(0x55, saved.length / 2, saved.length / 2 + 8192);
    for (const [content, pattern] of [
      ['', /not a backup/],
      ['some words', /not a backup/],
      [saved.subarray(0, saved.length - 4096), /damaged/],
      [flipped, /damaged/],
    ]) {
      await assertFails(['restore', other.write('bad', content), ...other.place], pattern);
    }
    assert.match((await other.run(['user', 'list'])).stdout, /^Cyd Tester\t[^\n]*\n$/);
  });

  await t.test('a folder that a crash left damaged is restored, and kept', IN_FOLDER, async () => {
    await server.crash();
    fs.truncateSync(path.join(world.data, 'skerry.db'), 5000);
    const { stdout } = await world.run(['restore', file]);
    const [, former] = stdout.match(/kept as (.*)\.\n/);
    assert.ok(fs.existsSync(former) && fs.existsSync(`${former}-wal`));
    await assertOnlyCupIsTaken(await world.serve());
  });
});

test('regions are imported beside a server that is eager to run them', async (t) => {
  const world = await World.create(t);
  const config = 'stand_in = false\nlease_s = 2\n';
  const server = await world.serve({ config, regions: ['Welcome', 'Isle*'] });
  const sections = [0, 1, 2, 3].map((n) => `[Isle ${n}]\nLocation = ${1000 + n},1000\n`);
  const listed = await world.run(['region', 'import', world.write('a.ini', sections.join(''))]);
  assert.match(listed.stdout, /Removed the empty region Welcome/);

  const archive = path.join(world.folder, 'all.oar');
  await world.run(['export', '--all', archive]);
  await world.addRegion('Away', '50,60');
  await world.run(['import', archive, '--region', 'Away']);
  await server.logged(/the region Isle 3 53 60 is running/);
  assert.doesNotMatch(server.stderr, /stopping the region Isle/);
});

test('the doctor names the program that holds a port, and creates no world', async (t) => {
  const world = await World.create(t);
  const port = await freePort();
  const doctor = ['doctor', ...world.place, '--listen', `${HOST}:${port}`];
  const heldBy = (protocol) => new RegExp(`${protocol} port ${port} is held by .*${process.pid}`);
  const udp = dgram.createSocket('udp4').bind(port, HOST);
  await once(udp, 'listening');
  t.after(() => udp.close());
  await assertFails(doctor, heldBy('UDP'));
  const tcp = net.createServer().listen(port, HOST);
  await once(tcp, 'listening');
  t.after(() => tcp.close());
  await assertFails(doctor, heldBy('TCP'));
  await assertFails(doctor, /no world in .* yet/);
});

test('bash completes commands and their options', async () => {
  const { stdout: script } = await skerry(['completion', 'bash']);
  const ask = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _skerry; echo "${COMPREPLY[*]}"';
  const complete = (...words) =>
    `${execFileSync('bash', ['-c', script + ask, 'bash', 'skerry', ...words])}`.trim();
  assert.equal(complete('re'), 'region reports restore');
  assert.equal(complete('region', ''), 'add import list remove');
  assert.equal(complete('region', 'add', 'East', '--s'), '--size');
  assert.equal(complete('import', ''), '');
});
