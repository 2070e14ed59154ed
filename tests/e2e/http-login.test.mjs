// Finding the grid and logging in, as seen from outside the running server.
import assert from 'node:assert/strict';
import test from 'node:test';

import { credentials, logIn, parsed, postLlsd, request } from './support/http.js';
import { HOST, PASSWORD, World } from './support/server.js';

const NULL_ID = '00000000-0000-0000-0000-000000000000';
const SYSTEM_FOLDER_TYPES = [
  0, 1, 2, 3, 5, 6, 7, 10, 13, 14, 15, 16, 20, 21, 23, 46, 48, 50, 56, 57,
];

async function serve(t, names, options) {
  return (await World.create(t, names)).serve(options);
}

test('the address in the grid info takes logins in every form', async (t) => {
  const server = await serve(t, ['Ann']);
  assert.equal((await request(`${server.url}healthz`)).status, 200);
  const { login: url } = await parsed(await request(`${server.url}get_grid_info`));
  assert.equal(url, server.url);

  const replies = [
    await logIn(url, credentials('aNN')),
    await logIn(url, { username: 'ann.tester', passwd: PASSWORD }),
    await parsed(await postLlsd(url, credentials('Ann'))),
  ];
  for (const reply of replies) assert.equal(`${reply.login} ${reply.first_name}`, 'true Ann');
});

test('a login reply has all that a viewer needs, and the log has none of it', async (t) => {
  const server = await serve(t, ['Ann']);
  const reply = await logIn(server.url, { ...credentials('Ann'), start: 'uri:Welcome&9.5&20&30' });
  const ids = [reply.agent_id, reply.session_id, reply.secure_session_id, NULL_ID];
  for (const id of ids) assert.match(id, /^[0-9a-f-]{36}$/);
  assert.equal(new Set(ids).size, ids.length);
  assert.ok(reply.circuit_code >= 1);
  assert.deepEqual([reply.sim_ip, reply.sim_port], [HOST, server.port]);
  assert.deepEqual([reply.region_x, reply.region_y], [256000, 256000]);
  assert.equal(reply.start_location, 'url');
  assert.equal(reply['login-flags'][0].ever_logged_in, 'Y');

  const [{ folder_id: rootId }] = reply['inventory-root'];
  const under = (id) => reply['inventory-skeleton'].filter((folder) => folder.parent_id === id);
  assert.deepEqual(
    under(NULL_ID).map((root) => [root.folder_id, root.type_default, root.name]),
    [[rootId, 8, 'My Inventory']],
  );
  const types = under(rootId).map((folder) => folder.type_default);
  assert.deepEqual(types.sort((a, b) => a - b), SYSTEM_FOLDER_TYPES);
  assert.equal(reply['inventory-skel-lib'][0].folder_id, reply['inventory-lib-root'][0].folder_id);
  assert.notEqual(reply['inventory-lib-owner'][0].agent_id, reply.agent_id);

  await server.logged(/Ann Tester logged in/);
  const secret = new URL(reply.seed_capability).pathname.split('/')[2];
  for (const text of [reply.session_id, secret, credentials('Ann').passwd.slice(3)]) {
    assert.ok(!server.stderr.includes(text));
  }
});

test('guessing is slowed, alike for real and unknown names, and nobody else is', async (t) => {
  const server = await serve(t, ['Ann', 'Bob']);
  for (const first of ['Ann', 'Nobody']) {
    const reasons = [];
    do {
      const reply = await logIn(server.url, credentials(first, 'a guess'));
      assert.equal(reply.login, 'false');
      reasons.push(reply.reason);
      assert.ok(reasons.length < 50, 'the guesses were never slowed');
      if (reply.reason !== 'key') assert.match(reply.message, /Too many failed logins/);
    } while (reasons.at(-1) === 'key');
    assert.ok(reasons.length > 10);
  }
  assert.equal((await logIn(server.url, credentials('Bob'))).login, 'true');
  const elsewhere = await logIn(server.url, credentials('Ann'), { localAddress: '127.0.0.2' });
  assert.equal(elsewhere.login, 'true');
});

test('fifty people log in at one moment from one address, and one more is too many', async (t) => {
  const names = Array.from({ length: 51 }, (_, index) => `Guest${index}`);
  const server = await serve(t, names, { args: ['--max-agents', '50'] });
  const [latecomer, ...crowd] = names;
  const replies = await Promise.all(crowd.map((first) => logIn(server.url, credentials(first))));
  assert.deepEqual(replies.map((reply) => reply.first_name), crowd);

  const refusal = await logIn(server.url, credentials(latecomer));
  assert.deepEqual([refusal.login, refusal.reason], ['false', 'connect']);
  assert.match(refusal.message, /full/);
  assert.equal((await logIn(server.url, credentials(crowd[0]))).login, 'true');
});

test('bad bodies get a 4xx and the next login succeeds', async (t) => {
  const server = await serve(t, ['Ann']);
  const bodies = [
    ['', 400],
    [Buffer.from([0xff, 0, 0xfe]), 400],
    ['<methodCall><methodName>login_to_simulator', 400],
    ['<!DOCTYPE llsd [<!ENTITY a "b">]><llsd><map/></llsd>', 400],
    [`<llsd>${'<array>'.repeat(4000)}`, 400],
    [Buffer.alloc(5_000_000, 'x'), 413],
  ];
  for (const [body, status] of bodies) {
    assert.equal((await request(server.url, { body })).status, status);
  }
  assert.equal((await logIn(server.url, credentials('Ann'))).login, 'true');
});

// The host of the seed capability, and the address for UDP.
async function addressesGiven(server, connectTo, hostHeader = connectTo) {
  const url = `http://${connectTo}:${server.port}/`;
  const options = { headers: { host: `${hostHeader}:${server.port}` } };
  const reply = await logIn(url, credentials('Ann'), options);
  const seed = new URL(reply.seed_capability);
  const info = await parsed(await request(`${url}get_grid_info`, options));
  assert.equal(info.login, `${seed.origin}/`);
  return [seed.hostname, reply.sim_ip];
}

test('each client is given the address it came to, whatever its Host header says', async (t) => {
  const server = await serve(t, ['Ann'], { host: '0.0.0.0' });
  assert.deepEqual(await addressesGiven(server, HOST), [HOST, HOST]);
  assert.deepEqual(await addressesGiven(server, '127.0.0.2'), ['127.0.0.2', '127.0.0.2']);
  assert.deepEqual(await addressesGiven(server, HOST, 'elsewhere.example'), [HOST, HOST]);
  assert.deepEqual(await addressesGiven(server, HOST, '127.0.0.9'), [HOST, HOST]);
});

test('the public host is given to those who came by it, and only to them', async (t) => {
  const server = await serve(t, ['Ann'], { host: '0.0.0.0', args: ['--public-host', 'localhost'] });
  assert.deepEqual(await addressesGiven(server, '127.0.0.2', 'localhost'), ['localhost', HOST]);
  assert.deepEqual(await addressesGiven(server, '127.0.0.2'), ['127.0.0.2', '127.0.0.2']);
});
