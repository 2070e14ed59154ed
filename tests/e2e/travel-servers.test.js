// Teleports between two servers, and a failure at each step of one.
//
// SKERRY_TRAVEL_PROOF=1 makes it 100 round trips and every pairing of a step with a failure, and
// has PostgreSQL itself crash and restart. Run that alone, under tools/with-postgres.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import test from 'node:test';

import { createGroup, joinGroup } from './support/groups.js';
import { DIALOG, getsMessage, sendMessage } from './support/messages.js';
import { POSTGRES, psql } from './support/postgres.js';
import { Roamer, vector } from './support/roamer.js';
import { World } from './support/server.js';
import { balanceOf, cornerAt, failure, giveOutfit, itemIdsOf } from './support/travel.js';
import { pausedTeleport, pay, seesWearing, wear, wordsOf } from './support/travel.js';
import { Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const IS_PROOF = Boolean(process.env.SKERRY_TRAVEL_PROOF);
const ROUND_TRIPS = IS_PROOF ? 100 : 3;
const QUICK = ['asking target', 'claiming database', 'claimed source'];
const CORNERS = { Welcome: cornerAt(1000, 1000), Far: cornerAt(1010, 1000) };
const WATCHERS = { Welcome: 'Ann', Far: 'Cat' };
const SPOT = vector(100, 100, 0);

// Keeps hand-overs from being written. Resolves to the function that ends that.
async function lockHandovers(url) {
  const session = spawn('psql', ['--no-psqlrc', '--quiet', '--dbname', url]);
  let output = '';
  session.stdout.on('data', (bytes) => (output += bytes));
  session.stdin.on('error', () => {});
  session.stdin.write("BEGIN; LOCK TABLE handovers IN EXCLUSIVE MODE; SELECT 'locked';\n");
  await until('the lock', () => output.includes('locked'));
  return () => session.stdin.end();
}

// Undefined while PostgreSQL restarts.
function ask(url, sql) {
  try {
    return psql(url, sql);
  } catch {
    return undefined;
  }
}

const skip = !POSTGRES && 'only for PostgreSQL: a world on SQLite has one server';

test('people teleport between servers', { skip }, async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  await world.addRegion('Far', '1010,1000');
  await giveOutfit(world, 'Bob');
  const url = world.database;
  const [servers, watchers] = [{}, {}];
  const start = async (name) => {
    servers[name] = await world.serve({ regions: [name], config: 'handover_timeout_s = 3\n' });
    watchers[name] = await Roamer.join(servers[name], WATCHERS[name], `uri:${name}&128&128&0`);
  };
  await start('Welcome');
  await start('Far');
  const items = await itemIdsOf(servers.Welcome, 'Bob');

  await t.test('a traveller gets every message and line, once', async () => {
    const bob = await Viewer.join(servers.Welcome, 'Bob');
    const group = await createGroup(bob, 'Puffins');
    const senders = Object.values(watchers);
    for (const sender of senders) await joinGroup(sender, group);
    for (const who of [bob, ...senders]) {
      await sendMessage(who, group, DIALOG.groupChat, { id: group });
      await until('the session', () => who.events('ChatterBoxSessionStartReply')[0]);
    }
    const sent = [];
    const flow = setInterval(() => {
      const [sender, words] = [senders[sent.length % 2], `${sent.length}`];
      sent.push(words);
      sendMessage(sender, bob.id, DIALOG.plain, { words });
      sendMessage(sender, group, DIALOG.line, { id: group, words });
    }, 250);
    try {
      for (let leg = 0; leg < 2 * ROUND_TRIPS || sent.length < 2; leg += 2) {
        for (const name of ['Far', 'Welcome']) {
          await bob.teleport(CORNERS[name], SPOT);
          await watchers[name].sees(bob.id);
        }
      }
    } finally {
      clearInterval(flow);
    }
    for (const dialog of [DIALOG.plain, DIALOG.line]) {
      const missing = () => sent.filter((words) => !wordsOf(bob, dialog).includes(words));
      await until(() => `${missing()} of dialog ${dialog}`, () => missing().length === 0);
      assert.equal(wordsOf(bob, dialog).length, sent.length);
    }
    t.diagnostic(`${sent.length} messages and as many lines`);
    await bob.logOut();
  });

  const blocked = "SELECT 1 FROM pg_locks WHERE relation = 'handovers'::regclass AND NOT granted";
  const blocks = () => until('a blocked hand-over', () => psql(url, blocked));
  // A server's connections carry its process id in their name.
  const backends = () => {
    const ids = Object.values(servers).map(({ child }) => child.pid);
    return `FROM pg_stat_activity WHERE application_name ~ 'process (${ids.join('|')}) '`;
  };
  // Outside a transaction, whose locks would hold up the other server too.
  const suspend = ({ child }) =>
    until('a server between transactions', () => {
      child.kill('SIGSTOP');
      const resume = () => child.kill('SIGCONT');
      if (!psql(url, `SELECT 1 ${backends()} AND xact_start IS NOT NULL`)) return resume;
      resume();
      return undefined;
    });
  // Each brings a teleport to one step, and resolves to the function that lets it go on.
  const STEPS = {
    async asking(bob) {
      const resume = await suspend(servers.Far);
      bob.teleport(CORNERS.Far, SPOT);
      await until('TeleportStart', () => bob.received('TeleportStart')[0]);
      return resume;
    },
    async offering(bob) {
      const unlock = await lockHandovers(url);
      bob.teleport(CORNERS.Far, SPOT);
      await blocks();
      return unlock;
    },
    sent: (bob) => pausedTeleport(bob, CORNERS.Far, SPOT),
    async claiming(bob) {
      const go = await pausedTeleport(bob, CORNERS.Far, SPOT);
      const unlock = await lockHandovers(url);
      go();
      await blocks();
      return unlock;
    },
    async claimed(bob) {
      const go = await pausedTeleport(bob, CORNERS.Far, SPOT);
      const resume = await suspend(servers.Welcome);
      go();
      await bob.arrivesIn('Far');
      return resume;
    },
  };
  async function restartDatabase() {
    const [own] = psql(url, `SELECT pid ${backends()}`).split('\n');
    assert.ok(Number(own) > 0, 'the servers have no connection to end');
    if (!IS_PROOF) return psql(url, `SELECT pg_terminate_backend(pid) ${backends()}`);
    process.kill(Number(own), 'SIGKILL'); // on which PostgreSQL ends all the others, and recovers
    await until('PostgreSQL', () => ask(url, `SELECT 1 ${backends()} AND pid = ${own}`) === '');
  }
  const join = (place) =>
    until('a login', () => Roamer.join(servers.Welcome, 'Bob', place).catch(() => undefined));

  async function survive(step, victim) {
    const killed = { source: 'Welcome', target: 'Far' }[victim];
    let bob = await join('uri:Welcome&128&128&0');
    wear(bob, items.Hat);
    await seesWearing(bob, bob.id, 1);
    const balance = await balanceOf(bob);
    pay(watchers.Far, bob.id, 1);
    await until('the payment', async () => (await balanceOf(bob)) === balance + 1);

    const goOn = await STEPS[step](bob);
    await (killed ? servers[killed].crash() : restartDatabase()).finally(goOn);
    const hasFailed = () => bob.received('TeleportFailed')[0] ?? bob.events('TeleportFailed')[0];
    const hasEnded = () => victim === 'source' || bob.current.name === 'Far' || hasFailed();
    await until('an outcome', hasEnded);
    if (killed) await start(killed);

    const listed = `SELECT name FROM visits JOIN regions ON id = region_id
      WHERE account_id = '${bob.id}'`;
    const shown = () => Object.keys(watchers).filter((name) => watchers[name].objects.has(bob.id));
    const believed = () => (bob.current.name === killed ? '' : bob.current.name);
    const state = () => `one place, not ${[psql(url, listed), shown(), believed()].join(' | ')}`;
    await until(state, () => [psql(url, listed), `${shown()}`].every((it) => it === believed()));
    if (believed()) await seesWearing(bob, bob.id, 1);

    const last = bob.current.name;
    bob.crash();
    bob = await join('last');
    assert.equal(bob.current.name, last);
    assert.equal(await balanceOf(bob), balance + 1);
    wear(bob, items.Hat);
    await seesWearing(bob, bob.id, 1);
    sendMessage(watchers.Far, bob.id, DIALOG.plain, { words: 'Still there?' });
    await getsMessage(bob, DIALOG.plain, 'Still there?');
    await bob.logOut();
  }

  for (const step of Object.keys(STEPS)) {
    for (const victim of ['source', 'target', 'database']) {
      if (IS_PROOF || QUICK.includes(`${step} ${victim}`)) {
        const name = `an avatar is in one place after the ${victim} fails at "${step}"`;
        await t.test(name, () => survive(step, victim));
      }
    }
  }

  await t.test('a teleport to a region that has stopped is refused', async () => {
    await servers.Far.stop();
    const ann = watchers.Welcome;
    assert.match(await failure(ann, () => ann.teleport(CORNERS.Far, SPOT)), /not running/);
  });
});
