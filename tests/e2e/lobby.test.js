// examples/lobby.c. It is beside the skerry binary, unless LOBBY_BINARY names another build.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';

import { BINARY } from './support/server.js';
import { CONTROL, speedOf, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const LOBBY = process.env.LOBBY_BINARY ?? path.join(path.dirname(BINARY), 'lobby');
const PLACES = 64;

async function openLobby(t) {
  const child = spawn(LOBBY, ['0'], { cwd: os.tmpdir(), stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const lobby = { viewers: [] };
  t.after(async () => {
    lobby.viewers.forEach((viewer) => viewer.disconnection ?? viewer.crash());
    child.kill();
    assert.deepEqual(await ended, [null, 'SIGTERM']);
  });
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  [lobby.url] = await until('the login address', () => output.match(/http:\S+\//));
  return lobby;
}

async function enter(lobby, firstName) {
  const viewer = await Viewer.login(lobby, firstName);
  await viewer.bot.connectToSim();
  return viewer;
}

test('the example lobby', async (t) => {
  const lobby = await openLobby(t);
  const ann = await enter(lobby, 'Ann');
  const bob = await enter(lobby, 'Bob');

  await t.test('two guests of the lobby see each other by name', async () => {
    assert.equal((await ann.sees(bob)).getNameValueEntry('FirstName'), 'Bob');
    assert.equal((await bob.sees(ann)).getNameValueEntry('FirstName'), 'Ann');
    await until('the ground', () => bob.received('LayerData').length);
  });

  await t.test('a guest of the lobby is heard', async () => {
    await ann.commands.comms.say('Hello, Bob');
    assert.equal((await bob.hears('Hello, Bob')).fromName, 'Ann Tester');
  });

  await t.test('a guest of the lobby is seen to walk and stop', async () => {
    ann.steer(CONTROL.forward, Math.PI / 2);
    await bob.sees(ann, ({ Velocity }) => Velocity.y > 3);
    ann.steer(0);
    await bob.sees(ann, (avatar) => speedOf(avatar) < 0.1);
  });

  await t.test('a guest who leaves the lobby is gone', async () => {
    await ann.logOut();
    await until('the avatar to go', () => bob.received('KillObject').length);
  });

  await t.test('the lobby refuses what is no login, and a login when it is full', async () => {
    const post = (body) => fetch(lobby.url, { method: 'POST', body });
    assert.equal((await post('nonsense')).status, 400);
    const call = '<methodCall><methodName>login_to_simulator</methodName></methodCall>';
    for (let taken = 1; taken < PLACES; taken++) {
      assert.match(await (await post(call)).text(), /circuit_code/);
    }
    await assert.rejects(Viewer.login(lobby, 'Cy'), /The lobby is full/);
  });
});
