// Stands between a world and its PostgreSQL, to cut or freeze the connections.
import { once } from 'node:events';
import net from 'node:net';

import { POSTGRES } from './postgres.js';

const SOCKET = '.s.PGSQL.5432';

export class Relay {
  #folder = new URL(POSTGRES).searchParams.get('host');
  #sockets = new Set();
  #withheld; // while it is frozen
  cutsAt; // 'request' or 'answer', of the next COMMIT; or 'freeze', to pass nothing on from it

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
    for (const socket of [client, database]) {
      this.#sockets.add(socket.on('error', () => {}));
      socket.on('close', () => this.#pass(hangUp));
    }
    client.on('data', (bytes) => {
      if (bytes.includes('COMMIT\0')) [cutsAt, this.cutsAt] = [this.cutsAt];
      if (cutsAt === 'freeze') [this.#withheld, cutsAt] = [[]];
      if (cutsAt === 'request') client.destroy();
      else this.#pass(() => database.write(bytes));
    });
    database.on('data', (bytes) => this.#pass(cutsAt ? hangUp : () => client.write(bytes)));
  }
}
