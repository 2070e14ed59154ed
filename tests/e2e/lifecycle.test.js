// Visits that begin or end badly, and many that begin at once.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import dgram from 'node:dgram';
import test from 'node:test';
import { promisify } from 'node:util';

import { assertNear } from './support/checks.js';
import { HOST, World } from './support/server.js';
import { at, CONTROL, speedOf, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const serve = async (t, names, options) => (await World.create(t, names)).serve(options);

test('after a viewer crash the first login succeeds, and others see one avatar', async (t) => {
  const server = await serve(t, ['Ann', 'Bob'], { args: ['--max-agents', '2'] });
  const bob = await Viewer.join(server, 'Bob');
  const crashed = await Viewer.join(server, 'Ann', at(110, 140));
  const { ID: oldId } = await bob.sees(crashed);
  crashed.crash();

  const ann = await Viewer.join(server, 'Ann', { start: 'last' });
  await until('one new avatar', () => bob.avatars.length === 2 && bob.avatarOf(ann)?.ID > oldId);
  const { x, y } = bob.avatarOf(ann).Position;
  assert.deepEqual([x, y], [110, 140]);
});

test('a second login tells the first viewer why it must go', async (t) => {
  const server = await serve(t, ['Ann']);
  const first = await Viewer.join(server, 'Ann');
  const second = await Viewer.join(server, 'Ann');
  assert.match((await until('a kick', () => first.disconnection)).message, /logged in/);
  assert.equal(second.avatars.length, 1);
});

test('after a server crash the first login succeeds, and others see one avatar', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  let server = await world.serve();
  const { ID: oldId } = (await Viewer.join(server, 'Ann')).avatars[0];
  await Viewer.join(server, 'Bob');
  await server.crash();

  server = await world.serve({ port: server.port });
  const ann = await Viewer.join(server, 'Ann');
  const bob = await Viewer.join(server, 'Bob');
  assert.ok((await bob.sees(ann)).ID > oldId, 'a local id was used again');
  assert.equal(bob.avatars.length, 2);
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} tells viewers why, saves their places and exits with 0`, async (t) => {
    const world = await World.create(t, ['Ann', 'Bob']);
    let server = await world.serve();
    const ann = await Viewer.join(server, 'Ann', at(100, 150));
    if (signal === 'SIGTERM') (await Viewer.join(server, 'Bob')).crash(); // never acknowledges
    await server.stop(signal);
    assert.match((await until('a kick', () => ann.disconnection)).message, /shutting down/);

    server = await world.serve();
    const { x, y } = (await Viewer.join(server, 'Ann', { start: 'last' })).avatars[0].Position;
    assert.deepEqual([x, y], [100, 150]);
  });
}

test('a full region refuses a login until someone leaves', async (t) => {
  const options = { config: 'max_agents = 5\n', args: ['--max-agents', '1'] };
  const server = await serve(t, ['Ann', 'Bob'], options);
  const ann = await Viewer.join(server, 'Ann');
  await assert.rejects(Viewer.join(server, 'Bob'), (refusal) => /is full/.test(refusal.message));
  await ann.logOut();
  await Viewer.join(server, 'Bob');
});

// Noise, and then plausible headers in front of noise.
function malformedDatagram(n) {
  const bytes = randomBytes([0, 1, 6, 7, 11, 60, 1400, 9000][n % 8]);
  if (n % 16 >= 8 && bytes.length >= 11) bytes.set([n % 32 < 16 ? 0x80 : 0x10, 0, 0, 0, 0, 0, 4]);
  return bytes;
}

test('malformed datagrams disturb nobody, and a stranger gets no reply', async (t) => {
  const server = await serve(t, ['Ann', 'Bob', 'Cat']);
  const [ann, bob, cat] = await Promise.all(
    ['Ann', 'Bob', 'Cat'].map((name) => Viewer.join(server, name)),
  );
  const stranger = dgram.createSocket('udp4');
  t.after(() => stranger.close());
  const replies = [];
  stranger.on('message', (reply) => replies.push(reply));

  for (const socket of [stranger, cat.region.circuit.client]) {
    const send = promisify(socket.send.bind(socket));
    for (let n = 0; n < 400; n++) await send(malformedDatagram(n), server.port, HOST);
  }
  await ann.commands.comms.say('still here');
  await Promise.all([bob.hears('still here'), cat.hears('still here')]);
  ann.steer(CONTROL.forward);
  assertNear(speedOf(await bob.sees(ann, (avatar) => speedOf(avatar) > 0)), 3.2, 0.05);
  assert.deepEqual(replies, []);
  cat.crash(); // the noise may have used up sequence numbers that its logout would need
});

test('50 simultaneous logins all succeed, and everyone sees everyone', async (t) => {
  const names = Array.from({ length: 50 }, (_, n) => `Guest${n}`);
  const server = await serve(t, names, { args: ['--max-agents', '50'] });
  const viewers = await Promise.all(names.map((name) => Viewer.join(server, name)));
  await until('50 avatars each', () => viewers.every((viewer) => viewer.avatars.length === 50));
});
