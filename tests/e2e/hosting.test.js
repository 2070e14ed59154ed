// Many regions in one server, and on PostgreSQL several servers that take over from each other.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { POSTGRES, psql } from './support/postgres.js';
import { Relay } from './support/relay.js';
import { freePort, HOST, skerry, World } from './support/server.js';
import { nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const LEASE_S = Number(process.env.SKERRY_LEASE_S ?? 2);
const LEASE = `lease_s = ${LEASE_S}\n`;
const ACCESS_DOWN = 254;

const inRegion = (name) => ({ start: `uri:${name}&128&128&0` });
const regionOf = (viewer) => text(viewer.received('RegionHandshake')[0].RegionInfo.SimName);
const starts = (server, name) => server.stderr.split(`the region ${name} is running`).length - 1;
const runs = (server, name, times = 1) =>
  until(() => `${name} to start:\n${server.stderr}`, () => starts(server, name) === times);

async function dismissal(viewer) {
  return (await until('the dismissal', () => viewer.disconnection)).message;
}

async function isDownOnMap(viewer, name) {
  const AgentData = { Flags: 2, EstateID: 0, Godlike: false };
  const NameData = { Name: nmv.Utils.StringToBuffer(name) };
  const { Data } = await viewer.ask('MapNameRequest', { AgentData, NameData }, 'MapBlockReply');
  return Data[0].Access === ACCESS_DOWN;
}

async function occupy(port) {
  const socket = dgram.createSocket('udp4').bind(port, HOST).unref();
  await once(socket, 'listening').catch(() => {}); // it is as good if another test has it
}

function execute(world, sql) {
  const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])';
  if (world.database) psql(world.database, sql);
  else execFileSync('python3', ['-c', script, `${world.data}/skerry.db`, sql]);
}

test('one server', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.addRegion('Far', '1010,1000');
  const port = await freePort();
  await occupy(port + 1);
  const server = await world.serve({ port, config: 'lease_s = 5\nmax_regions = 3\n' });
  const ann = await Viewer.join(server, 'Ann');
  const list = async () => (await world.run(['region', 'list', '--state'])).stdout;

  await t.test('runs each region on a port of its own, passing over one in use', async () => {
    const bob = await Viewer.join(server, 'Bob', inRegion('Far'));
    assert.deepEqual([ann, bob].map(regionOf), ['Welcome', 'Far']);
    assert.equal(ann.region.circuit.port, port);
    assert.ok(bob.region.circuit.port > port + 1);
    assert.equal(ann.avatars.length + bob.avatars.length, 2);
    const [, listedPort] = (await list()).match(/^Far\t.*\trunning\t.*UDP port (\d+)$/m);
    assert.equal(Number(listedPort), bob.region.circuit.port);

    const refused = await skerry(['terrain', 'import', '--region', 'Far', ...world.place,
      world.write('flat.r32', Buffer.alloc(256 * 256 * 4))]);
    assert.match(refused.stderr, /region Far is in use by skerry serve/);

    await world.run(['region', 'remove', 'Far']);
    assert.match(await dismissal(bob), /closing for maintenance/);
    assert.doesNotMatch(await list(), /Far/);
    if (!world.database) assert.doesNotMatch(`${fs.readdirSync(world.data)}`, /region-/);
  });

  await t.test('starts regions as they are added, up to its limit', async () => {
    for (const number of [1, 2, 3]) await world.addRegion(`Isle ${number}`, `1020,${number}000`);
    await server.logged(/has its max_regions/);
    assert.equal(regionOf(await Viewer.join(server, 'Bob', inRegion('Isle 2'))), 'Isle 2');
    assert.equal(await isDownOnMap(ann, 'Isle 2'), false);
    assert.equal(await isDownOnMap(ann, 'Isle 3'), true);
    assert.equal(ann.disconnection, undefined);
  });

  await t.test('says why a region cannot start, and runs the others', async () => {
    server.viewers.forEach((viewer) => viewer.leaveQuietly());
    await server.stop();
    const only = await freePort();
    const config = `last_udp_port = ${only}\n`;
    const cramped = await world.serve({ port: only, config, regions: ['isle [12]', 'Atlantis'] });
    assert.match(cramped.stderr, /cannot start the region Isle 2: every UDP port from \d+/);
    assert.match(cramped.stderr, /no region is called Atlantis/);
    assert.equal((await fetch(`${cramped.url}healthz`)).status, 200);
    assert.match(await list(), /^Welcome.*stopped\t\nIsle 1.*running.*\nIsle 2.*failed\tevery UDP/);

    await world.run(['region', 'remove', 'Isle 1']);
    await runs(cramped, 'Isle 2');
    await cramped.stop();
  });

  await t.test('passes over a damaged region, and is unwell once no other is left', async () => {
    execute(world, `UPDATE worlds SET settings = 'x'
      WHERE region_id = (SELECT id FROM regions WHERE name = 'Isle 2')`);
    const ailing = await world.serve({ regions: ['Isle [23]'] });
    const health = async () => (await fetch(`${ailing.url}healthz`)).status;
    assert.match(ailing.stderr, /cannot start the region Isle 2: .*the settings/);
    assert.deepEqual([starts(ailing, 'Isle 3'), await health()], [1, 200]);
    await world.run(['region', 'remove', 'Isle 3']);
    await until('the server to be unwell', async () => (await health()) === 503);
    await world.run(['region', 'remove', 'Isle 2', '--force']);
    await until('the server to be well', async () => (await health()) === 200);
  });
});

test('two servers', { skip: !POSTGRES && 'only for PostgreSQL' }, async (t) => {
  const world = await World.create(t, ['Ann']);
  const box = part('Box', { GroupPosition: xyz(126, 130, GROUND_M) });
  await world.run(['import', packRegion(world, [[box]])]);
  await world.addRegion('Far', '1010,1000');
  const direct = world.database;
  const ask = (sql) => psql(direct, sql);
  const count = (rows) => Number(ask(`SELECT count(*) FROM ${rows}`));
  const bothCanJudge = (since = 0) =>
    until('a lease of steady heartbeats', () => 2 === count(
      `servers WHERE steady_since_ms BETWEEN ${since} + 1 AND beat_at_ms - lease_ms`));
  const relay = new Relay(t, world);
  await relay.start();
  world.database += '&application_name=mine';
  const west = await world.serve({ config: LEASE, regions: ['Welcome'] });
  world.database = direct;
  const east = await world.serve({ config: LEASE, regions: ['Far'] });
  await until('each to have its own', () => starts(east, 'Far') && starts(west, 'Welcome'));
  let ann = await Viewer.join(west, 'Ann');

  await t.test('a server cut off in a commit loses its region, and the commit', async () => {
    const stored = () => ask('SELECT md5(record) FROM objects');
    const before = stored();
    const { ID } = await until('the box', () => ann.prims[0]);
    await until('the map', () => count('worlds WHERE revision > drawn_revision') === 0);
    relay.cutsAt = 'freeze';
    const Name = nmv.Utils.StringToBuffer('Late');
    await ann.send('ObjectName', { ObjectData: [{ LocalID: ID, Name }] });
    const began = Date.now();
    await runs(east, 'Welcome');
    t.diagnostic(`taken over after ${Date.now() - began} ms`);
    assert.equal(ask('SELECT count(region_id) FROM visits'), '0');
    const FolderData = { FolderID: nmv.UUID.random(), Type: -1, Name };
    FolderData.ParentID = new nmv.UUID(ask(`SELECT f.id FROM inventory_folders f
      JOIN accounts a ON a.id = f.owner_id WHERE f.parent_id IS NULL`));
    await ann.send('CreateInventoryFolder', { FolderData });
    const visitor = await Viewer.join(east, 'Ann');

    relay.thaw();
    await west.logged(/has lost the region Welcome/);
    assert.match(await dismissal(ann), /another server|another place/);
    assert.equal(stored(), before);
    ann = visitor;
  });

  await t.test('a region goes back to its own server only once it is empty', async () => {
    await bothCanJudge();
    assert.equal(starts(west, 'Welcome'), 1);
    assert.equal(ask('SELECT count(region_id) FROM visits'), '1');
    await ann.logOut();
    await runs(west, 'Welcome', 2);
    assert.equal(count("inventory_folders WHERE name = 'Late'"), 0);
  });

  await t.test('a clean stop frees regions at once, and a killed server is replaced', async () => {
    await east.stop();
    assert.equal(count('servers'), 1);
    await runs(west, 'Far');
    await west.crash();
    world.database = relay.url;
    const heir = await world.serve({ config: LEASE });
    assert.deepEqual([starts(heir, 'Welcome'), starts(heir, 'Far')], [1, 1]);
    const standby = await world.serve({ config: LEASE });
    ann = await Viewer.join(standby, 'Ann', inRegion('Far'));
  });

  await t.test('an outage longer than the lease moves and stops nothing', async () => {
    const leases = () => ask('SELECT server_id, epoch, udp_port FROM regions ORDER BY name');
    await bothCanJudge();
    const before = leases();
    relay.stop();
    await pause(LEASE_S * 1200);
    const since = ask('SELECT max(beat_at_ms) FROM servers');
    await relay.start();
    await bothCanJudge(since);
    assert.equal(leases(), before);
    assert.equal(ann.disconnection, undefined);
  });
});
