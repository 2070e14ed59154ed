// The skerry binary: its commands, and servers on free ports with data folders of their own.
//
//   const world = await World.create(t, ['Ann', 'Bob']);
//   const server = await world.serve();
//
// When the test ends its servers are stopped, and one that does not exit with 0 fails the test.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { createSchema, POSTGRES, psql } from './postgres.js';
import { until } from './wait.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const BINARY = path.resolve(ROOT, process.env.SKERRY_BINARY ?? 'build/skerry');
const SHARED = path.resolve(ROOT, process.env.SKERRY_SHARED ?? '../shared');

export const HOST = '127.0.0.1';
export const LAST_NAME = 'Tester';
export const PASSWORD = 'secret-words';

// The path of a reference file, such as 'samples/blank.oar', or undefined where it is absent.
export function sharedFile(name) {
  const file = path.join(SHARED, name);
  return fs.existsSync(file) ? file : undefined;
}

class Process {
  stdout = '';
  stderr = '';
  status; // the exit code or the signal's name, once it has ended

  constructor(args, input = '') {
    this.child = spawn(BINARY, args);
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.stdin.on('error', () => {}).end(input); // it may exit without reading
    this.ended = once(this.child, 'close').then(([code, signal]) => (this.status = code ?? signal));
  }
}

// Runs a command to its end, and resolves to its `status`, `stdout` and `stderr`.
export async function skerry(args, input) {
  const command = new Process(args, input);
  try {
    await until(`skerry ${args.join(' ')} to end`, () => command.status !== undefined);
  } finally {
    command.child.kill('SIGKILL');
  }
  return command;
}

// A port that is free for both TCP and UDP.
export async function freePort() {
  for (;;) {
    const tcp = net.createServer().listen(0, HOST);
    await once(tcp, 'listening');
    const { port } = tcp.address();
    const udp = dgram.createSocket('udp4').bind(port, HOST);
    const free = await once(udp, 'listening').then(() => true, () => false);
    await Promise.all([once(udp.close(), 'close'), once(tcp.close(), 'close')]);
    if (free) return port;
  }
}

class Server extends Process {
  #expectedStatus = 0;
  viewers = []; // dropped before the server is stopped at the end of a test

  constructor(args, port) {
    super(args);
    this.port = port;
    this.url = `http://${HOST}:${port}/`;
  }

  async ready() {
    await until('the server to open', () => {
      assert.equal(this.status, undefined, `the server exited:\n${this.stderr}`);
      return this.stdout.includes('Login address: ');
    });
  }

  // Resolves to the match, once the log has one.
  logged(pattern) {
    return until(() => `${pattern} in the log:\n${this.stderr}`, () => this.stderr.match(pattern));
  }

  async stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    try {
      await until('the server to exit', () => this.status !== undefined);
    } finally {
      this.child.kill('SIGKILL');
    }
    assert.equal(this.status, this.#expectedStatus, `the server's log:\n${this.stderr}`);
  }

  crash() {
    this.#expectedStatus = 'SIGKILL';
    return this.stop('SIGKILL');
  }
}

export class World {
  #servers = [];

  // Each name gets an account with LAST_NAME and PASSWORD. The first is the admin.
  static async create(t, firstNames = []) {
    const world = new World();
    t.after(() => world.#destroy());
    const [admin, ...others] = firstNames;
    if (admin) {
      const name = `${admin} ${LAST_NAME}`;
      await world.run(['user', 'add', name, '--password-stdin', '--admin'], `${PASSWORD}\n`);
    }
    if (others.length > 0) {
      const rows = others.map((first) => `${first},${LAST_NAME},${PASSWORD}\n`);
      const file = world.write('users.csv', `first,last,password\n${rows.join('')}`);
      await world.run(['user', 'import', file]);
    }
    return world;
  }

  constructor() {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'skerry-test-'));
    this.data = path.join(this.folder, 'data');
    this.database = POSTGRES && createSchema();
  }

  // The options that name this world.
  get place() {
    return this.database ? ['--database', this.database] : ['--data', this.data];
  }

  // Writes a file beside the data folder, and returns its path.
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  // Runs a command on the world. It must succeed.
  async run(args, input) {
    const command = await skerry([...args, ...this.place], input);
    assert.equal(command.status, 0, `skerry ${args.join(' ')}:\n${command.stderr}`);
    return command;
  }

  // Changes the database behind Skerry's back.
  sql(statement) {
    const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])';
    if (this.database) psql(this.database, statement);
    else execFileSync('python3', ['-c', script, path.join(this.data, 'skerry.db'), statement]);
  }

  // `at` is 'X,Y' in cells; Welcome is at 1000,1000. A server runs it on the next free UDP port.
  addRegion(name, at, size = 256) {
    return this.run(['region', 'add', name, '--at', at, '--size', `${size}`]);
  }

  // `config` is the text of a configuration file. On PostgreSQL a world can have several servers:
  // give each its `regions`, a list of names.
  async serve({ args = [], config, host = HOST, port, regions } = {}) {
    port ??= await freePort();
    const options = [...this.place, '--listen', `${host}:${port}`, ...args];
    if (regions) options.push('--regions', regions.join(','));
    if (config) options.push('--config', this.write(`skerry-${port}.ini`, config));
    const server = new Server(['serve', ...options], port);
    this.#servers.push(server);
    await server.ready();
    return server;
  }

  async #destroy() {
    const stops = await Promise.allSettled(
      this.#servers.map((server) => {
        server.viewers.forEach((viewer) => viewer.leaveQuietly());
        return server.stop();
      }),
    );
    fs.rmSync(this.folder, { recursive: true, force: true });
    const failure = stops.find((stop) => stop.status === 'rejected');
    if (failure) throw failure.reason;
  }
}
