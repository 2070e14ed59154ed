// Stands between a world and its PostgreSQL, to cut or freeze the connections.
import { once } from 'node:events';
import net from 'node:net';

import { POSTGRES } from './postgres.js';

const SOCKET = '.s.PGSQL.5432';
const INQUIRY = 'pg_xact_status(id)';

export class Relay {
  #folder = new URL(POSTGRES).searchParams.get('host');
  #sockets = new Set();
  #withheld; // while it is frozen
  #hidesOutcome = false;
  cutsAt; // 'request' or 'answer', of the next COMMIT; or 'freeze', to pass nothing on from it
  // Once a connection has sent this text, the answer to its next COMMIT is lost, and the database
  // cannot tell the outcome.
  doubtsAfter;

  // From now on the world's commands and servers go through it.
  constructor(t, world) {
    this.path = `${world.folder}/${SOCKET}`;
    this.url = world.database = world.database.replace(this.#folder, world.folder);
    t.after(() => this.stop());
  }

  async start() {
    this.server = net.createServer((client) => this.#carry(client)).listen(this.path);
    await once(this.server, 'listening');
  }

  stop() {
    this.server.close();
    this.#sockets.forEach((socket) => socket.destroy());
  }

  thaw() {
    const steps = this.#withheld;
    this.#withheld = undefined;
    steps.forEach((step) => step());
  }

  #pass(step) {
    if (this.#withheld) this.#withheld.push(step);
    else step();
  }

  #carry(client) {
    const database = net.connect(`${this.#folder}/${SOCKET}`);
    const hangUp = () => [client, database].forEach((end) => end.destroy());
    let cutsAt;
    let isDoubted = false;
    for (const socket of [client, database]) {
      this.#sockets.add(socket.on('error', () => {}));
      socket.on('close', () => this.#pass(hangUp));
    }
    client.on('data', (bytes) => {
      if (bytes.includes('COMMIT\0')) [cutsAt, this.cutsAt] = [this.cutsAt];
      if (this.doubtsAfter && bytes.includes(this.doubtsAfter)) {
        [isDoubted, this.doubtsAfter] = [true];
      }
      if (isDoubted && bytes.includes('COMMIT\0')) [cutsAt, this.#hidesOutcome] = ['answer', true];
      if (this.#hidesOutcome && bytes.includes(INQUIRY)) {
        bytes.write("'unknown'".padEnd(INQUIRY.length), bytes.indexOf(INQUIRY));
        this.#hidesOutcome = false;
      }
      if (cutsAt === 'freeze') [this.#withheld, cutsAt] = [[]];
      if (cutsAt === 'request') client.destroy();
      else this.#pass(() => database.write(bytes));
    });
    database.on('data', (bytes) => this.#pass(cutsAt ? hangUp : () => client.write(bytes)));
  }
}
