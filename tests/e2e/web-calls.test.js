// The calls behind the web page, without a browser: who may make them, and what they refuse.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import test from 'node:test';

import { makeArchive } from './support/archive.js';
import { credentials, logIn, parsed, request } from './support/http.js';
import { POSTGRES } from './support/postgres.js';
import { LAST_NAME, PASSWORD, World } from './support/server.js';
import { text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

// Resolves to the reply's members, with its `status` and `cookie`. Text or bytes go as they are.
async function call(server, method, path, value, headers = {}) {
  const isRaw = typeof value === 'string' || Buffer.isBuffer(value);
  const reply = await request(`${server.url}api/${path}`, {
    method,
    body: isRaw ? value : JSON.stringify(value),
    headers: { 'Content-Type': 'application/json', ...headers },
  });
  const members = reply.headers['content-type'] === 'application/json' && JSON.parse(reply.body);
  return { ...members, status: reply.status, cookie: reply.headers['set-cookie']?.[0] };
}

const named = (first, password = PASSWORD) => ({ name: `${first} ${LAST_NAME}`, password });
const newcomer = (first) => ({ first, last: LAST_NAME, password: PASSWORD });
const from = (address) => ({ 'X-Forwarded-For': address });

// Resolves to a function that makes calls in the new session.
async function enter(server, first, password) {
  const session = await call(server, 'POST', 'session', named(first, password));
  assert.equal(session.status, 200, session.error);
  const proof = { Cookie: session.cookie.split(';')[0], 'X-CSRF-Token': session.csrf_token };
  const inSession = (method, path, value, headers) =>
    call(server, method, path, value, { ...proof, ...headers });
  return Object.assign(inSession, { id: session.id, proof });
}

function refuses(reply, status, words) {
  assert.equal(reply.status, status, reply.error);
  assert.match(reply.error, words);
}

test('the calls of the web page', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const config = 'sign_up = open\ntrusted_proxies = 127.0.0.1\narchive_limit_mb = 1\n';
  const server = await world.serve({ config });
  const ann = await enter(server, 'Ann');
  const [{ id: region_id }] = (await call(server, 'GET', 'world')).regions;
  const id = randomUUID();
  const changes = [
    ...['broadcast', 'accounts', 'invitations', 'transfers'].map((path) => ['POST', path]),
    ...['password', 'kick', 'ban', 'unban'].map((deed) => ['POST', `accounts/${id}/${deed}`]),
    ...[`invitations/${id}`, 'reports/1', `transfers/${id}`].map((path) => ['DELETE', path]),
    ['PUT', `transfers/${id}/file`],
  ];
  const views = [
    ...['world', 'figures', 'people', 'accounts', 'invitations', 'audit', 'reports', 'transfers'],
    ...['reports/1/screenshot', `transfers/${id}/file`],
  ].map((path) => ['GET', path]);
  const bodyFor = (method) => (method === 'POST' ? {} : undefined);

  await t.test('pages come with their policy, and viewers are given their addresses', async () => {
    const info = await parsed(await request(`${server.url}get_grid_info`));
    for (const url of [info.welcome, info.register, info.password, `${server.url}admin`]) {
      const { status, headers } = await request(url);
      assert.equal(`${status} ${headers['content-type']}`, '200 text/html; charset=utf-8');
      assert.match(headers['content-security-policy'], /^default-src 'none'; script-src 'self';/);
    }
    assert.equal((await request(`${server.url}web/absent`)).status, 404);
  });

  await t.test('nothing under admin/ answers without a session', async () => {
    const token = `skerry_session=${'a'.repeat(32)}`;
    for (const [method, path] of [...views, ...changes]) {
      const send = (headers) => call(server, method, `admin/${path}`, bodyFor(method), headers);
      refuses(await send(), 401, /log in/);
      const status = method === 'GET' ? 401 : 403;
      assert.equal((await send({ ...ann.proof, Cookie: token })).status, status, path);
    }
  });

  await t.test('nothing changes without the CSRF token, or from another site', async () => {
    const other = (await enter(server, 'Ann')).proof['X-CSRF-Token'];
    for (const [method, path] of changes) {
      const send = (headers) => ann(method, `admin/${path}`, bodyFor(method), headers);
      refuses(await send({ 'X-CSRF-Token': '' }), 403, /CSRF/);
      refuses(await send({ 'X-CSRF-Token': other }), 403, /CSRF/);
      refuses(await send({ 'Sec-Fetch-Site': 'same-site' }), 403, /another site/);
    }
    const asForm = { 'Content-Type': 'text/plain' };
    refuses(await call(server, 'POST', 'session', named('Ann'), asForm), 400, /content type/);
  });

  await t.test('the cookie is secure where the browser used HTTPS', async () => {
    const cookie = async (headers) =>
      (await call(server, 'POST', 'session', named('Ann'), headers)).cookie;
    const flags = '=\\w{32}; Path=/; Max-Age=43200; HttpOnly; SameSite=Strict';
    assert.match(await cookie(), RegExp(`^skerry_session${flags}$`));
    const proxied = { ...from('192.0.2.1'), 'X-Forwarded-Proto': 'https' };
    for (const headers of [proxied, { Origin: 'https://grid.example.org' }]) {
      const secure = await cookie(headers);
      assert.match(secure, RegExp(`^__Host-skerry_session${flags}; Secure$`));
      const [Cookie] = secure.split(';');
      assert.equal((await call(server, 'GET', 'session', undefined, { Cookie })).id, ann.id);
    }
  });

  await t.test('a session ends at logout, with a new password, and for good by a ban', async () => {
    const added = await ann('POST', 'admin/accounts', { ...newcomer('Gus'), is_admin: true });
    const ends = [
      (gus) => gus('DELETE', 'session'),
      () => call(server, 'POST', 'password', { ...named('Gus'), new_password: PASSWORD }),
      async () => {
        await ann('POST', `admin/accounts/${added.id}/ban`, {});
        refuses(await call(server, 'POST', 'session', named('Gus')), 403, /disabled/);
        return ann('POST', `admin/accounts/${added.id}/unban`, {});
      },
    ];
    for (const end of ends) {
      const gus = await enter(server, 'Gus');
      assert.equal((await end(gus)).status, 200);
      refuses(await gus('GET', 'admin/people'), 401, /has ended/);
    }
  });

  await t.test('guesses here and at the viewers\' login add up, for one address', async () => {
    const guesser = from('192.0.2.2');
    const guess = { ...named('Bob', 'a guess'), new_password: 'a new password' };
    await until('the limit', async () => {
      const replies = await Promise.all(
        ['session', 'password'].map((path) => call(server, 'POST', path, guess, guesser)),
      );
      const login = await logIn(server.url, credentials('Bob', 'a guess'), { headers: guesser });
      return replies.every(({ status }) => status === 429) && /Too many/.test(login.message);
    });
    assert.equal((await logIn(server.url, credentials('Bob'))).login, 'true');
  });

  await t.test('open sign-up makes no admin, and is limited for each address', async () => {
    const signUp = (details, address) => call(server, 'POST', 'sign-up', details, from(address));
    assert.equal((await signUp({ ...newcomer('Dan'), is_admin: true }, '192.0.2.3')).status, 200);
    refuses(await call(server, 'POST', 'session', named('Dan')), 403, /not an admin/);
    await until('the limit', async () => (await signUp({}, '192.0.2.3')).status === 429);
    assert.equal((await signUp(newcomer('Eve'), '192.0.2.4')).status, 200);
  });

  await t.test('an invitation ends when it is withdrawn or has expired', async () => {
    const invite = (valid_s) => ann('POST', 'admin/invitations', { note: 'x', uses: 5, valid_s });
    const invitations = [await invite(1), await invite(1000)];
    assert.equal((await ann('DELETE', `admin/invitations/${invitations[1].id}`)).status, 200);
    await until('none', async () => (await ann('GET', 'admin/invitations')).invitations.length < 1);
    for (const { url } of invitations) {
      const details = { ...newcomer('Fay'), invitation: new URL(url).hash.slice(1) };
      refuses(await call(server, 'POST', 'sign-up', details), 400, /invitation is unknown/);
    }
  });

  await t.test('open sign-up pauses at 200 accounts an hour, but for the invited', async () => {
    const signUp = (first, invitation) =>
      call(server, 'POST', 'sign-up', { ...newcomer(first), invitation }, from('192.0.2.5'));
    const { accounts } = await ann('GET', 'admin/accounts');
    world.sql(`
      WITH RECURSIVE numbers (n) AS (
        SELECT ${accounts.length + 1} UNION ALL SELECT n + 1 FROM numbers WHERE n < 199)
      INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email, god_level,
        created_at) SELECT ${POSTGRES ? 'gen_random_uuid()' : 'randomblob(16)'}, 'Crowd', n,
        'crowd ' || n, '', '', 0, ${accounts[0].created_at} FROM numbers`);
    assert.equal((await signUp('Hal')).status, 200);
    refuses(await signUp('Ida'), 429, /within the hour/);
    const { url } = await ann('POST', 'admin/invitations', { note: 'x', uses: 1, valid_s: 1000 });
    assert.equal((await signUp('Ida', new URL(url).hash.slice(1))).status, 200);
    world.sql('UPDATE accounts SET created_at = created_at - 3601');
    assert.equal((await signUp('Joe')).status, 200);
  });

  await t.test('bad input is refused with its cause', async () => {
    const cases = [
      ['accounts', '{"first":', /JSON object/],
      ['accounts', '', /JSON object/],
      ['accounts', '{"first":"a\\u0000b"}', /JSON object/],
      ['accounts', { ...newcomer('Fay'), last: 7 }, /"last" must be text/],
      ['accounts', newcomer(`a${'é'.repeat(40)}`), /cannot log in with the first name/],
      ['accounts', { ...newcomer('Fay'), password: 'ééééééé' }, /at least 8/],
      ['accounts', { ...newcomer('Fay'), email: 'fay' }, /email/],
      ['accounts', { ...newcomer('Fay'), is_admin: 'no' }, /true or false/],
      [`accounts/${ann.id}/ban`, {}, /yourself/],
      [`accounts/${ann.id}/kick`, {}, /not online/],
      ['broadcast', { text: ' ' }, /empty/],
      ['broadcast', { text: 'x'.repeat(481) }, /480 bytes/],
      ['broadcast', { text: 'x', region_id: 'East' }, /must be an id/],
      ['invitations', { uses: 0.5, valid_s: 1 }, /whole number/],
      ['transfers', { kind: 'import', region_id, size_bytes: 0 }, /empty/],
      ['transfers', { kind: 'import', region_id, size_bytes: 1_000_001 }, /larger than 1 MB/],
    ];
    for (const [path, value, words] of cases) {
      refuses(await ann('POST', `admin/${path}`, value), 400, words);
    }
    refuses(await ann('GET', 'admin/audit?from=-1'), 400, /whole number/);
    refuses(await ann('GET', 'admin/accounts?search=%ff'), 400, /UTF-8/);
    refuses(await ann('POST', `admin/accounts/${id}/ban`, {}), 404, /no such account/);
    refuses(await ann('POST', 'admin/accounts/1/ban', {}), 404, /no such call/);
    assert.equal((await ann('POST', 'admin/broadcast', { text: 'x'.repeat(9000) })).status, 413);
  });

  await t.test('the audit log comes in pages, with nothing twice or left out', async () => {
    const say = (_, n) => ann('POST', 'admin/broadcast', { text: `${n}` });
    await Promise.all(Array.from({ length: 50 }, say));
    const first = await ann('GET', 'admin/audit');
    const second = await ann('GET', `admin/audit?from=${first.next}`);
    const numbers = [...first.entries, ...second.entries].map(({ number }) => number);
    assert.deepEqual(numbers, Array.from(numbers, (_, index) => numbers.length - index));
    assert.deepEqual([first.entries.length, second.next], [50, null]);
  });

  await t.test('an upload takes its pieces in order, once, and leaves no file', async () => {
    const details = { kind: 'import', region_id, size_bytes: 8 };
    const order = () => ann('POST', 'admin/transfers', details);
    const path = `admin/transfers/${(await order()).id}`;
    const put = (offset, piece) => ann('PUT', `${path}/file?offset=${offset}`, piece);
    refuses(await order(), 400, /another archive/);
    refuses(await put(4, 'abcd'), 400, /starts at 0/);
    for (let n = 0; n < 2; n++) assert.equal((await put(0, 'abcd')).status, 200);
    refuses(await put(4, 'abcde'), 400, /ends by 8/);
    assert.equal((await ann('GET', 'admin/transfers')).transfers[0].fraction, 0.5);
    refuses(await ann('GET', `${path}/file`), 400, /no file/);
    assert.equal((await ann('DELETE', path)).status, 200);
    refuses(await put(4, 'abcd'), 404, /cancelled/);
    assert.equal((await order()).stage, 'receiving'); // and the server must stop in spite of it
    if (!POSTGRES) assert.doesNotMatch(`${fs.readdirSync(world.data)}`, /transfer/);
  });

  await t.test('the log has no password and no token', () => {
    for (const secret of [PASSWORD, 'a guess', ann.proof.Cookie.split('=')[1]]) {
      assert.ok(!server.stderr.includes(secret));
    }
  });
});

test('a server with the default sign-up and short time-outs', async (t) => {
  const world = await World.create(t, ['Ann']);
  const server = await world.serve({ config: 'admin_session_s = 2\nadmission_timeout_s = 1\n' });

  await t.test('nobody can sign up, and viewers are not told that they can', async () => {
    refuses(await call(server, 'POST', 'sign-up', newcomer('Dan')), 403, /sign-up is off/);
    assert.equal((await parsed(await request(`${server.url}get_grid_info`))).register, undefined);
  });

  await t.test('a session expires, and a stalled login is kept with its cause', async () => {
    const ann = await enter(server, 'Ann');
    await logIn(server.url, credentials('Ann'));
    await until('the end', async () => (await ann('GET', 'session')).status === 401);
    const stall = await until('the stall', async () => {
      const figures = await (await enter(server, 'Ann'))('GET', 'admin/figures');
      return figures.regions?.[0].stalls[0];
    });
    assert.match(`${stall.name} ${stall.cause}`, /^Ann Tester logged in .* no UDP arrived on port/);
  });
});

test('one page serves two servers', { skip: !POSTGRES && 'only for PostgreSQL' }, async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.addRegion('East', '1001,1000');
  const here = await world.serve({ regions: ['Welcome'] });
  const there = await world.serve({ regions: ['East'] });
  const bob = await Viewer.join(there, 'Bob', { start: 'uri:East&128&128&0' });
  const ann = await enter(here, 'Ann');
  assert.equal((await call(there, 'GET', 'session', undefined, ann.proof)).name, 'Ann Tester');

  const person = await until('Bob', async () => (await ann('GET', 'admin/people')).people[0]);
  const { servers, regions } = await ann('GET', 'admin/world');
  const east = regions.find(({ id }) => id === person.region_id);
  assert.deepEqual(
    [servers, east.name, east.server, east.is_here, east.online],
    [2, 'East', new URL(there.url).host, false, 1],
  );
  assert.equal(`${(await ann('GET', 'admin/figures')).regions.map(({ name }) => name)}`, 'Welcome');

  await ann('POST', 'admin/broadcast', { text: 'hello' });
  const message = await until('the message', () => bob.received('ImprovedInstantMessage')[0]);
  assert.equal(text(message.MessageBlock.Message), 'hello');
  await ann('POST', `admin/accounts/${bob.id}/kick`, {});
  assert.match((await until('the kick', () => bob.disconnection)).message, /kicked you/);

  const archive = fs.readFileSync(makeArchive(world));
  const order = { kind: 'import', region_id: east.id, size_bytes: archive.length };
  const transfer = await ann('POST', 'admin/transfers', order);
  await ann('PUT', `admin/transfers/${transfer.id}/file`, archive);
  await until('the other server to run what was loaded', async () => {
    const figures = await call(there, 'GET', 'admin/figures', undefined, ann.proof);
    return figures.regions[0]?.prims === 199;
  });
});
