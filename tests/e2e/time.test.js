// What happens only as time passes. These tests mostly wait, so they run side by side.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { POSTGRES } from './support/postgres.js';
import { World } from './support/server.js';
import { CONTROL, speedOf, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const serve = async (t, names, options) => (await World.create(t, names)).serve(options);

// On PostgreSQL these two keep the server's lease.
const BEATING = POSTGRES ? ['heartbeat', 'keeper'] : [];

// How often the server's other threads have gone to sleep, in all.
function sleepsOf({ child: { pid } }) {
  const statusOf = (thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8');
  return fs
    .readdirSync(`/proc/${pid}/task`)
    .map(statusOf)
    .filter((status) => !BEATING.includes(status.match(/^Name:\s*(.*)/)[1]))
    .reduce((sum, status) => sum + Number(status.match(/^voluntary\D*(\d+)/m)[1]), 0);
}

const fallsAsleep = (server) =>
  until('a quiet spell longer than the period of any timer', async () => {
    const before = sleepsOf(server);
    await pause(2500);
    return sleepsOf(server) === before;
  });

describe('as time passes', { concurrency: true }, () => {
  test('the log names the stage at which a login stalled, well before it times out', async (t) => {
    const server = await serve(t, ['Ann', 'Bob', 'Cat']);
    const { port } = server;
    await Viewer.login(server, 'Ann');
    const bob = await Viewer.login(server, 'Bob');
    const { circuit } = bob.region;
    circuit.init();
    const { circuitCode: Code, sessionID: SessionID } = circuit;
    await bob.send('UseCircuitCode', { CircuitCode: { Code, SessionID, ID: bob.agent.agentID } });
    await Viewer.join(server, 'Cat');

    await server.logged(`Ann Tester logged in over HTTP, but no UDP arrived on port ${port}`);
    await server.logged(/Bob Tester opened a UDP circuit .* firewall/);
    assert.doesNotMatch(server.stderr, /left Welcome|Cat Tester (opened|logged in over)/);
    assert.ok(!server.stderr.includes(circuit.sessionID.toString()));
    bob.crash();
  });

  test('a viewer that falls silent is dropped after the configured time', async (t) => {
    const server = await serve(t, ['Ann'], { config: 'silence_timeout_s = 5\n' });
    (await Viewer.join(server, 'Ann')).crash();
    await server.logged(/Ann Tester left Welcome: fell silent/);
  });

  test('a server does not wake while nobody is there, before or after a visit', async (t) => {
    const server = await serve(t, ['Ann']);
    await fallsAsleep(server);
    const ann = await Viewer.join(server, 'Ann');
    ann.steer(CONTROL.forward);
    await ann.sees(ann, (avatar) => speedOf(avatar) > 0);
    await ann.logOut();
    await fallsAsleep(server);
  });
});
