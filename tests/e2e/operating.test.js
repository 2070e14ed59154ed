// What an operator relies on: metrics, the log, HTTPS, a proxy, and the configuration file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import test from 'node:test';
import { text as readAll } from 'node:stream/consumers';
import tls from 'node:tls';

import { credentials, logIn, parsed, postLlsd, request } from './support/http.js';
import { freePort, HOST, PASSWORD, skerry, World } from './support/server.js';
import { Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const TOKEN = 'a-token-for-the-metrics';
const BEARER = { authorization: `Bearer ${TOKEN}` };
const DATABASE_PASSWORD = 'a-database-password';
const ODD_REGION = 'Back\\slash "Bay"';

const SERIES = /^(\w+)(\{\w+="(?:[^"\\]|\\["\\n])*"(?:,\w+="\w+")*\})? (\S+)$/;

// Resolves to a map from each series to its value, having checked the format.
async function scrape(url, options) {
  const reply = await request(`${url}metrics`, options);
  assert.equal(reply.status, 200);
  assert.match(reply.headers['content-type'], /^text\/plain; version=0\.0\.4/);
  const values = new Map();
  let metric;
  for (const line of reply.body.toString().trimEnd().split('\n')) {
    metric = line.match(/^# TYPE (\w+) (counter|gauge)$/)?.[1] ?? metric;
    if (line.startsWith('#')) continue;
    const [, name, labels = '', value] = line.match(SERIES) ?? assert.fail(line);
    assert.ok(name === metric && !values.has(name + labels) && Number(value) >= 0, line);
    values.set(name + labels, Number(value));
  }
  return values;
}

const statusOf = async (url, options) => (await request(url, options)).status;

function makeCertificate(world, name, extensions = []) {
  const [cert, key] = ['cert', 'key'].map((kind) => path.join(world.folder, `${name}-${kind}.pem`));
  const added = [`subjectAltName=DNS:localhost,IP:${HOST}`, ...extensions];
  const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  command.push('-subj', `/CN=${name}`, '-out', cert, '-keyout', key);
  execFileSync('openssl', [...command, ...added.flatMap((one) => ['-addext', one])], {
    stdio: 'pipe',
  });
  return { cert, key, ca: fs.readFileSync(cert) };
}

async function presentedName(port) {
  const socket = tls.connect({ host: HOST, port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { CN } = socket.getPeerCertificate().subject;
  socket.destroy();
  return CN;
}

test('a server with nothing in front', async (t) => {
  const world = await World.create(t, ['Ann']);
  await world.addRegion(ODD_REGION, '1100,1100');
  if (world.database) world.database += `&password=${DATABASE_PASSWORD}`; // it is not asked for
  const config = `log_format = json\nlog_level = debug\nmetrics_token = ${TOKEN}\n`;
  const names = 'grid_name = Île & Co\nwelcome_message = Mind the "gap"\n';
  const server = await world.serve({ config: config + names });
  const ann = await Viewer.join(server, 'Ann');
  await logIn(server.url, credentials('Ann', 'a-wrong-password'));

  await t.test('has metrics that follow what happens, and name nobody', async () => {
    const values = await scrape(server.url);
    const exact = {
      skerry_regions: 2,
      'skerry_region_agents{region="Welcome",state="root"}': 1,
      'skerry_region_agents{region="Back\\\\slash \\"Bay\\"",state="root"}': 0,
      'skerry_region_arrivals_total{region="Welcome"}': 1,
      'skerry_logins_total{outcome="admitted"}': 1,
      'skerry_logins_total{outcome="wrong_password"}': 1,
      skerry_database_failures_total: 0,
      process_threads: fs.readdirSync(`/proc/${server.child.pid}/task`).length,
    };
    for (const [name, value] of Object.entries(exact)) assert.equal(values.get(name), value, name);
    for (const name of [
      'skerry_region_udp_bytes_total{region="Welcome",direction="out"}',
      'skerry_pool_work_seconds_total{pool="hashing"}',
      'skerry_http_replies_total{status="2xx"}',
      'skerry_database_commits_total',
      'process_resident_memory_bytes',
      'process_open_fds',
    ]) {
      assert.ok(values.get(name) > 0, name);
    }
    assert.doesNotMatch([...values.keys()].join(), new RegExp(`Ann|Tester|${ann.id}`));
  });

  await t.test('shows them to nobody who may have been passed on, without the token', async () => {
    const url = `${server.url}metrics`;
    for (const headers of [
      { 'x-forwarded-for': HOST },
      { forwarded: `for=${HOST}` },
      { 'x-real-ip': HOST },
      { host: 'grid.example' },
      { host: 'grid.example', authorization: `Bearer ${TOKEN.toUpperCase()}` },
    ]) {
      assert.equal(await statusOf(url, { headers }), 403, JSON.stringify(headers));
    }
    const asNginxDoes = net.connect(server.port, HOST);
    asNginxDoes.write(`GET /metrics HTTP/1.0\r\nHost: ${HOST}:${server.port}\r\n\r\n`);
    assert.match(await readAll(asNginxDoes), /^HTTP\/1\.\d 403/);
    assert.equal(await statusOf(url, { headers: { host: 'grid.example', ...BEARER } }), 200);
  });

  await t.test('keeps a log with no secret, in which users cannot forge a line', async () => {
    const forged = '{"time":"2030-01-01T00:00:00Z","level":"error","message":"forged"}';
    const channel = `x"}\n${forged}\\\u0085`;
    const headers = { 'x-forwarded-for': '203.0.113.9' };
    const login = await logIn(server.url, { ...credentials('Ann'), channel }, { headers });
    await logIn(server.url, { ...credentials(PASSWORD), last: `\n${forged}` });
    await postLlsd(login.seed_capability, ['EventQueueGet']);
    await request(login.seed_capability, { body: 'not LLSD' });
    await request(`${login.seed_capability}-unknown`);
    assert.equal(login.message, 'Mind the "gap"');
    assert.equal((await parsed(await request(`${server.url}get_grid_info`))).gridname, 'Île & Co');
    server.child.kill('SIGHUP');
    await server.logged(/SIGHUP/);
    await server.stop();

    const lines = server.stderr.trimEnd().split('\n').map((line) => JSON.parse(line));
    for (const line of lines) assert.deepEqual(Object.keys(line), ['time', 'level', 'message']);
    assert.deepEqual(lines.filter(({ level }) => level === 'error'), []);
    assert.ok(lines.some(({ message }) => message.includes(`from ${HOST} with x"}`)));
    const ids = [ann.region.circuit.sessionID, login.session_id, login.secure_session_id];
    const secrets = [PASSWORD, 'a-wrong-password', credentials('Ann').passwd.slice(3), TOKEN];
    const capability = new URL(login.seed_capability).pathname.split('/').at(-2);
    for (const secret of [...ids, ...secrets, DATABASE_PASSWORD, capability, '/cap/']) {
      assert.ok(!`${server.stdout}${server.stderr}`.includes(secret), `${secret}`);
    }
  });
});

test('HTTPS', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const [first, second] = ['first', 'second'].map((name) => makeCertificate(world, name));
  const port = await freePort();
  const settings = (cert, key) =>
    `tls_certificate = ${cert}\ntls_key = ${key}\nhttps_port = ${port}\n`;

  await t.test('with a bad file stops the start, and says which and why', async () => {
    const locked = path.join(world.folder, 'locked.pem');
    const locking = ['-aes128', '-passout', 'pass:word'];
    execFileSync('openssl', ['pkey', '-in', first.key, ...locking, '-out', locked]);
    for (const [cert, key, message] of [
      ['absent.pem', first.key, /cannot read .*absent\.pem: No such file.*tls_certificate/],
      [first.key, first.key, /first-key\.pem holds no certificate/],
      [first.cert, first.cert, /first-cert\.pem holds no private key/],
      [first.cert, locked, /locked\.pem has a passphrase/],
      [first.cert, second.key, /second-key\.pem is not that of the first certificate/],
    ]) {
      const options = ['--config', world.write('bad.ini', settings(cert, key)), ...world.place];
      options.push('--listen', `${HOST}:${await freePort()}`);
      const command = await skerry(['serve', ...options]);
      assert.equal(command.status, 1);
      assert.match(command.stderr, message);
    }
  });

  const required = 'public_host = localhost\nrequire_https = true\n';
  const server = await world.serve({ config: settings(first.cert, first.key) + required });
  const url = `https://localhost:${port}/`;
  const secure = { ca: first.ca, family: 4 };

  await t.test('is in every URL that is handed out', async () => {
    assert.ok(server.stdout.includes(`Login address: ${url}`));
    const login = await logIn(url, credentials('Bob'), secure);
    const urls = await parsed(await postLlsd(login.seed_capability, ['SimulatorFeatures'], secure));
    const features = await request(urls.SimulatorFeatures, secure);
    const info = await request(`${url}get_grid_info`, secure);
    const all = JSON.stringify([login, urls]) + features.body + info.body;
    assert.deepEqual(new Set(all.match(/https?:\/\/[^/]+\//g)), new Set([url]));
    assert.deepEqual([login.sim_ip, login.sim_port], [HOST, server.port]);
  });

  const skip = !world.database && 'only for PostgreSQL';
  await t.test('follows a login to the server that runs the region', { skip }, async () => {
    const otherPort = await freePort();
    const config = settings(first.cert, first.key).replace(`= ${port}`, `= ${otherPort}`);
    const other = await world.serve({ config: config + required });
    const login = await logIn(`https://localhost:${otherPort}/`, credentials('Bob'), secure);
    assert.ok(login.seed_capability.startsWith(url));
    assert.equal((await postLlsd(login.seed_capability, ['EventQueueGet'], secure)).status, 200);
    await other.stop();
  });

  await t.test('when required, leaves plain HTTP to point the way', async () => {
    const far = { headers: { host: 'grid.example' } };
    assert.equal((await parsed(await request(`${server.url}get_grid_info`, far))).login, url);
    assert.equal(await statusOf(`${server.url}healthz`, far), 200);
    assert.equal(await statusOf(server.url, { ...far, body: '<llsd/>' }), 403);
    assert.equal((await request(server.url, far)).headers.location, url);
    assert.equal((await logIn(server.url, credentials('Bob'))).login, 'true');
  });

  await t.test('takes a renewed certificate on SIGHUP, and drops nobody', async () => {
    const ann = await Viewer.join(server, 'Ann', { url: `https://${HOST}:${port}/` });
    const earlier = tls.connect({ host: HOST, port, ca: first.ca });
    await once(earlier, 'secureConnect');
    fs.copyFileSync(second.cert, first.cert);
    server.child.kill('SIGHUP');
    await server.logged(/error: .*still using the earlier certificate/);
    assert.equal(await presentedName(port), 'first');

    fs.copyFileSync(second.key, first.key);
    server.child.kill('SIGHUP');
    await server.logged(/read the certificate in .* again/);
    assert.equal(await presentedName(port), 'second');
    earlier.write('GET /healthz HTTP/1.0\r\n\r\n');
    assert.match(await readAll(earlier), /^HTTP\/1\.\d 200/);
    await ann.commands.comms.say('still here');
    await ann.hears('still here');
    const expiry = (await scrape(server.url)).get('skerry_certificate_expiry_time_seconds');
    assert.equal(expiry * 1000, Date.parse(new X509Certificate(second.ca).validTo));
  });

  await t.test('sleeps while a handshake is stalled', async () => {
    const stalled = net.connect(port, HOST).on('error', () => {});
    stalled.unref().write(Buffer.from('160301', 'hex'));
    assert.equal(await presentedName(port), 'second');
    const tasks = `/proc/${server.child.pid}/task`;
    const stateOf = (id) => fs.readFileSync(`${tasks}/${id}/stat`, 'utf8').split(' ');
    const id = fs.readdirSync(tasks).find((one) => stateOf(one)[1] === '(http)');
    let asleep = 0;
    await until('the HTTP thread to rest', () => {
      asleep = stateOf(id)[2] === 'S' ? asleep + 1 : 0;
      return asleep === 10;
    });
  });

  await t.test('warns of a certificate that Firestorm would refuse', async () => {
    assert.doesNotMatch(server.stderr, /warning: the certificate/);
    makeCertificate(world, 'first', ['subjectKeyIdentifier=none', 'authorityKeyIdentifier=none']);
    server.child.kill('SIGHUP');
    await server.logged(/warning: .* no Subject Key Identifier/);
  });
});

test('behind a proxy', async (t) => {
  const PROXY = '127.0.0.2';
  const FRONT = 'https://front.example';
  const world = await World.create(t, ['Ann']);
  const config = `public_url = ${FRONT}\npublic_host = localhost\ntrusted_proxies = ${PROXY}\n`;
  const server = await world.serve({ config: `${config}require_https = true\n` });
  const from = (client, protocol = 'https') => ({
    localAddress: PROXY,
    headers: { 'x-forwarded-for': client, 'x-forwarded-proto': protocol },
  });

  await t.test('clients get the public URL, and the log has their own address', async () => {
    const chain = `10.9.9.9, 203.0.113.9, ${PROXY}`;
    const login = await logIn(server.url, credentials('Ann'), from(chain));
    const info = await request(`${server.url}get_grid_info`, from('203.0.113.9'));
    const urls = (JSON.stringify(login) + info.body).match(/https?:\/\/[^/]+/g);
    assert.deepEqual(new Set(urls), new Set([FRONT]));
    await server.logged(/logged in from 203\.0\.113\.9 /);
  });

  await t.test('one guesser is slowed, and the others are not', async () => {
    const guess = (client) => logIn(server.url, credentials('Ann', 'a guess'), from(client));
    let host = 0;
    await until('a limit', async () => (await guess(`2001:db8::${++host}`)).reason !== 'key');
    assert.equal((await guess('2001:db8:1::1')).reason, 'key');
    assert.equal((await guess('203.0.113.10')).reason, 'key');
  });

  await t.test('only the proxy is believed, and the metrics are closed', async () => {
    const body = '<llsd/>';
    assert.equal(await statusOf(server.url, { ...from('203.0.113.9', 'http'), body }), 403);
    assert.equal(await statusOf(server.url, { headers: from(HOST).headers, body }), 403);
    for (const options of [from(HOST), { localAddress: PROXY }, {}]) {
      assert.equal(await statusOf(`${server.url}metrics`, options), 403);
    }
  });
});

test('every command finds the same world from the same file', async (t) => {
  const world = await World.create(t, ['Ann']);
  const place = world.database ? `database = ${world.database}\n` : 'data = ../data\n';
  const listed = await skerry(['user', 'list', '--config', world.write('etc/skerry.ini', place)]);
  assert.match(listed.stdout, /Ann Tester/);

  const folder = path.dirname(world.write('other/skerry.ini', ''));
  const away = `database = postgresql://ann:secret@/world?host=${world.folder}\n`;
  for (const [config, message] of [
    [away, /cannot reach PostgreSQL/],
    ['\n\ncolour = red\n', /other\/skerry\.ini line 3: colour: no such key/],
    ['data = elsewhere\n', /remove its data key/],
  ]) {
    world.write('other/skerry.ini', config);
    const { status, stderr } = await skerry(['user', 'list', '--data', folder]);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /secret/);
  }
  assert.deepEqual(fs.readdirSync(folder), ['skerry.ini']);
});
