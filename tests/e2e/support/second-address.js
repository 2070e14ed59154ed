// Run by serve.test.js inside a network namespace, where every interface is only loopback.
import assert from 'node:assert/strict';
import os from 'node:os';
import test from 'node:test';

import { World } from './server.js';
import { Viewer } from './viewer.js';

test('each client is given, and answered from, the address that it used', async (t) => {
  assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo']);
  const server = await (await World.create(t, ['Ann', 'Bob'])).serve({ host: '0.0.0.0' });
  const ann = await Viewer.join(server, 'Ann');
  // The client drops datagrams from any address but the one that it was given.
  const bob = await Viewer.join(server, 'Bob', { url: `http://127.0.0.2:${server.port}/` });
  assert.equal(ann.region.circuit.ipAddress, '127.0.0.1');
  assert.equal(bob.region.circuit.ipAddress, '127.0.0.2');
  await ann.commands.comms.say('hello');
  await Promise.all([ann.hears('hello'), bob.hears('hello')]);
});
