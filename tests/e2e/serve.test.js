// Starting the server: the first time, and the ways in which that can fail.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { makeArchive } from './support/archive.js';
import { onlyOnSqlite } from './support/postgres.js';
import { freePort, HOST, skerry, World } from './support/server.js';
import { nmv, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const SQLITE_USER_VERSION_OFFSET = 60;

async function assertFails(data, args, status, pattern) {
  if (!args.includes('--listen')) args = [...args, '--listen', `${HOST}:${await freePort()}`];
  const command = await skerry(['serve', '--data', data, ...args]);
  assert.match(command.stderr, pattern);
  assert.equal(command.status, status);
  if (status === 1) assert.match(command.stderr, /^skerry: [^\n]+\n$/);
  assert.equal(command.stdout, '');
}

test('a first start makes an admin, once, who owns what was imported', async (t) => {
  const world = await World.create(t);
  await world.run(['import', makeArchive(world)]);
  let server = await world.serve();
  const [, firstName, lastName, password] = server.stdout.match(
    /Name: +(\w+) (\w+)\n +Password: +(\w+)\n/,
  );
  assert.ok(server.stdout.includes(server.url));
  assert.match(server.stdout, /Firestorm/);
  assert.equal((await fetch(`${server.url}healthz`)).status, 200);

  const admin = await Viewer.join(server, firstName, { lastName, password });
  assert.ok(admin.agent.estateManager);
  await until('the prims', () => admin.prims.length === 199);
  assert.ok(admin.prims.every((prim) => prim.Flags & nmv.PrimFlags.ObjectYouOwner));
  await server.stop();
  assert.ok(!server.stderr.includes(password));

  server = await world.serve();
  assert.doesNotMatch(server.stdout, /Password/);
});

test('a port in use gets one line and status 1, and costs no first password', async (t) => {
  const world = await World.create(t);
  const occupiers = {
    TCP: (port) => net.createServer().listen(port, HOST),
    UDP: (port) => dgram.createSocket('udp4').bind(port, HOST),
  };
  for (const [protocol, occupy] of Object.entries(occupiers)) {
    const port = await freePort();
    const socket = occupy(port);
    t.after(() => socket.close());
    await once(socket, 'listening');
    const line = new RegExp(`${protocol} port ${port} is in use; .*--listen`);
    await assertFails(world.data, ['--listen', `${HOST}:${port}`], 1, line);
  }
  assert.match((await world.serve()).stdout, /Password/);
});

const IN_FOLDER = onlyOnSqlite('there is no data folder');

test('a data folder that cannot be used gets one line and status 1', IN_FOLDER, async (t) => {
  const world = await World.create(t, ['Ann']);
  await assertFails(`${world.write('plain-file', '')}/data`, [], 1, /plain-file\/data.*--data/);

  const server = await world.serve();
  await assertFails(world.data, [], 1, /in use by skerry serve/);
  await server.stop();

  if (process.getuid() !== 0) {
    fs.chmodSync(world.data, 0o500);
    await assertFails(world.data, [], 1, /Permission denied.*--data/).finally(() =>
      fs.chmodSync(world.data, 0o700),
    );
  }

  const database = `${world.data}/skerry.db`;
  const bytes = fs.readFileSync(database);
  bytes.writeUInt32BE(9999, SQLITE_USER_VERSION_OFFSET);
  fs.writeFileSync(database, bytes);
  await assertFails(world.data, [], 1, /newer version/);
});

test('a wrong option gets status 2, and a wrong configuration is named by line', async (t) => {
  const world = await World.create(t);
  await assertFails(world.data, ['--listen', '9000'], 2, /--listen: '9000' is not/);
  await assertFails(world.data, ['--max-agents', '-3'], 2, /--max-agents: .* from 1 to/);
  await assertFails(world.data, ['--public-host', 'http://x/'], 2, /--public-host: /);
  await assertFails(world.data, ['--config', `${world.folder}/none`], 1, /cannot read .*none/);
  const faults = {
    '; a remark\nmax_agents = 5\n  colour = red\n': /line 3: colour: no such key/,
    'silence_timeout_s = soon\n': /line 1: silence_timeout_s: 'soon' is not a whole number/,
    'log_level = info\njust words\nother = 1\n': /line 2: expected 'key = value'/,
    '[server]\nmax_agents = 5\n': /line 2: max_agents: .*remove \[server\]/,
    '; a remark\rmax_agents = 5\r': /line 1: .*CR alone/,
    [`public_host = ${'x'.repeat(500)}\n`]: /line 1: .*at most/,
  };
  for (const [config, line] of Object.entries(faults)) {
    await assertFails(world.data, ['--config', world.write('skerry.ini', config)], 1, line);
  }
  assert.ok(!fs.existsSync(world.data));
});

const inNamespace = (...command) =>
  spawnSync('unshare', ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command], {
    encoding: 'utf8',
    env: {
      ...process.env,
      PATH: `${process.env.PATH}:/usr/sbin:/sbin`,
      NODE_TEST_CONTEXT: undefined, // so that it reports as text
    },
  });

const ALONE = onlyOnSqlite("its namespace's user cannot reach the database's socket");

test('on every interface, replies leave from the address that was written to', ALONE, (t) => {
  if (inNamespace('true').status !== 0) return t.skip('no network namespace can be made');
  const script = fileURLToPath(new URL('support/second-address.js', import.meta.url));
  const { status, stdout, stderr } = inNamespace(process.execPath, script);
  assert.equal(status, 0, stdout + stderr);
});
