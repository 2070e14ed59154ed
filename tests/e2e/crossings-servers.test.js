// An object crossing between two servers, while one of them or the database fails. The test holds
// the crossing at each of its steps, with a row lock or by stopping a server. It tries as many of
// the twelve pairs of a step and a fault as SKERRY_SEEDS says, and at least three.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { alertsOf, idOf, isAt, move, seesIn, sit, standing } from './support/crossing.js';
import { packRegion } from './support/objects.js';
import { POSTGRES, psql } from './support/postgres.js';
import { Roamer } from './support/roamer.js';
import { LAST_NAME, PASSWORD, World } from './support/server.js';
import { nmv } from './support/viewer.js';
import { until } from './support/wait.js';

const REGIONS = ['Welcome', 'East'];
const CASE_COUNT = Math.min(Math.max(Number(process.env.SKERRY_SEEDS ?? 0), 3), 12);

const keyOf = (thing) => `'${idOf(thing)}'`;

// Resolves to a function that waits until the lock holds someone up, and one that lets go.
async function lockRow(url, table, thing) {
  const session = spawn('psql', ['--no-psqlrc', '--quiet', '-tA', '--dbname', url]);
  session.stdin.on('error', () => {});
  session.stdin.write(`BEGIN; SELECT pg_backend_pid() FROM ${table} WHERE id = ${keyOf(thing)}`);
  session.stdin.write(' FOR UPDATE;\n');
  const pid = Number((await once(session.stdout, 'data'))[0]);
  const waiting = `SELECT 1 FROM pg_stat_activity WHERE ${pid} = ANY (pg_blocking_pids(pid))`;
  return {
    holdsUp: () => until(`a wait for the row in ${table}`, () => psql(url, waiting)),
    release: () => session.stdin.end(),
  };
}

// A PostgreSQL of the test's own, since other tests must not see it restart. Resolves to its URL.
async function startDatabase(t) {
  const tool = fileURLToPath(new URL('../../tools/with-postgres', import.meta.url));
  const holder = spawn(tool, ['sh', '-c', 'echo "$SKERRY_TEST_POSTGRES"; cat']);
  t.after(() => holder.stdin.end());
  return `${(await once(holder.stdout, 'data'))[0]}`.trim();
}

// When one of its processes dies, PostgreSQL ends every session and recovers from its log.
async function restartDatabase(url) {
  const writer = () => {
    const sql = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'";
    return `${spawnSync('psql', ['-XtA', '--dbname', url, '--command', sql]).stdout}`.trim();
  };
  const first = await until('the database', writer);
  process.kill(Number(first), 'SIGKILL');
  await until('the database to recover', () => ![first, ''].includes(writer()));
}

// The names of the regions that have described it to the roamer, and not killed it since.
function regionsShowing(roamer, thing) {
  const shows = ({ circuit }) => {
    let localId;
    for (const { name, ObjectData } of circuit.messages) {
      for (const { ID, FullID, Data } of name.includes('Object') ? [ObjectData].flat() : []) {
        if (name === 'KillObject' && ID === localId) localId = undefined;
        if (name === 'ObjectUpdate' && `${FullID}` === idOf(thing)) localId = ID;
        if (name === 'ObjectUpdateCompressed' && `${new nmv.UUID(Data, 0)}` === idOf(thing)) {
          localId = Data.readUInt32LE(16);
        }
      }
    }
    return localId !== undefined;
  };
  return roamer.open.filter(shows).map(({ name }) => name);
}

test('objects cross between servers', { skip: !POSTGRES && 'needs PostgreSQL' }, async (t) => {
  const world = await World.create(t);
  const url = (world.database = await startDatabase(t));
  for (const name of [`Ann ${LAST_NAME}`, `Eve ${LAST_NAME}`]) {
    await world.run(['user', 'add', name, '--password-stdin', '--admin'], PASSWORD);
  }
  const things = Array.from({ length: 14 }, (_, n) => standing(`Box ${n}`, 250, 113 - n));
  await world.addRegion('East', '1001,1000');
  await world.run(['import', packRegion(world, []), '--region', 'East']);
  await world.run(['import', packRegion(world, things.map((it) => [it])), '--region', 'Welcome']);

  const config = 'handover_timeout_s = 3\n';
  const serve = (name) => world.serve({ regions: [name], config });
  const [source, target] = [{ name: 'Welcome' }, { name: 'East' }];
  for (const side of [source, target]) side.server = await serve(side.name);
  const signal = (side, name) => side.server.child.kill(name);
  const join = async (side, firstName, x) => {
    side.viewer?.crash();
    side.viewer = await Roamer.join(side.server, firstName, `uri:${side.name}&${x}&100&0`);
    await Promise.all(REGIONS.map((name) => side.viewer.looksInto(name)));
  };
  const joinBoth = () => Promise.all([join(source, 'Ann', 245), join(target, 'Eve', 10)]);
  await joinBoth();

  const regionOf = (thing) =>
    psql(url, `SELECT name FROM objects o JOIN regions r ON r.id = region_id
      WHERE o.id = ${keyOf(thing)}`);
  const isOffered = (thing) =>
    psql(url, `SELECT 1 FROM object_offers WHERE object_id = ${keyOf(thing)}`);
  const send = (thing) => move(source.viewer, [thing, 260, 100]);
  const holdAt = async (table, thing) => {
    const lock = await lockRow(url, table, thing);
    await send(thing);
    await lock.holdsUp();
    return lock.release;
  };

  // Each brings the crossing to that step, and resolves to a function that lets it go on.
  const STEPS = {
    'being offered': (thing) => holdAt('objects', thing),
    'on offer': async (thing) => {
      signal(target, 'SIGSTOP');
      await send(thing);
      await until('the offer', () => isOffered(thing));
      return () => signal(target, 'SIGCONT');
    },
    'being taken': (thing) => holdAt('prim_ids', thing),
    taken: async (thing) => {
      const release = await holdAt('prim_ids', thing);
      signal(source, 'SIGSTOP');
      release();
      await seesIn(target.viewer, thing, 'East');
      return () => signal(source, 'SIGCONT');
    },
  };
  const FAULTS = {
    'the source is killed': async (goOn) => {
      await source.server.crash();
      goOn();
      source.server = await serve(source.name);
    },
    'the target is killed': async (goOn) => {
      await target.server.crash();
      goOn();
      target.server = await serve(target.name);
    },
    'the database restarts': async (goOn) => {
      await restartDatabase(url);
      goOn();
    },
  };

  await t.test('one crosses with its sitter', async () => {
    const seat = things.pop();
    await sit(source.viewer, seat);
    await send(seat);
    const { localId } = await seesIn(target.viewer, seat, 'East', isAt(4, 100));
    await source.viewer.arrivesIn('East');
    const isAboard = (seen) => seen.simulator.name === 'East' && seen.parentId === localId;
    await target.viewer.sees(source.viewer.id, isAboard);
    await joinBoth();
  });

  await t.test('it takes no edits in transit, and stays if the target is silent', async () => {
    const thing = things.pop();
    const goOn = await STEPS['on offer'](thing);
    const told = (pattern) =>
      until(pattern, () => alertsOf(source.viewer).some((it) => pattern.test(it)));
    await move(source.viewer, [thing, 200, 100]);
    await told(/crossing a border/);
    await told(/into East: that region does not answer/);
    goOn();
    await move(source.viewer, [thing, 251, 90]);
    await seesIn(target.viewer, thing, 'Welcome', isAt(251, 90));
    assert.equal(regionOf(thing), 'Welcome');
  });

  const [steps, faults] = [STEPS, FAULTS].map(Object.entries);
  for (let n = 0; n < CASE_COUNT; n++) {
    const [[step, reach], [fault, strike]] = [steps[3 - (n % 4)], faults[n % 3]];
    await t.test(`it is in one place if ${fault} while it is ${step}`, async () => {
      const thing = things[n];
      await seesIn(source.viewer, thing, 'Welcome');
      await strike(await reach(thing));
      await joinBoth();
      const showing = () => `${regionsShowing(target.viewer, thing)}`;
      await until(
        () => `one place; it is stored in ${regionOf(thing)} and shown in ${showing()}`,
        () => !isOffered(thing) && showing() === regionOf(thing),
      );
      const region = regionOf(thing);
      if (step === 'taken') assert.equal(region, 'East');

      const [side, x, other] = region === 'East' ? [target, -4, 'Welcome'] : [source, 260, 'East'];
      await seesIn(source.viewer, thing, region);
      await move(source.viewer, [thing, x, 90]);
      await seesIn(side.viewer, thing, other);
    });
  }
  await world.run(['check']);
});
