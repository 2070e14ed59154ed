// Capabilities of the running server, used as a viewer does before its circuit exists and after.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { credentials, logIn, logInWith, parsed, postLlsd, request } from './support/http.js';
import { World } from './support/server.js';
import { Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const SERVED = [
  'CreateInventoryCategory',
  'EventQueueGet',
  'FetchInventory2',
  'FetchInventoryDescendents2',
  'FetchLib2',
  'FetchLibDescendents2',
  'SimulatorFeatures',
  'ViewerAsset',
];

test('capabilities work before any UDP, and die with their session', async (t) => {
  const server = await (await World.create(t, ['Ann'])).serve();
  const asked = [...SERVED, 'InventoryAPIv3', 'LibraryAPIv3'];
  const { login, urls } = await logInWith(server.url, 'Ann', asked);
  assert.deepEqual(Object.keys(urls), SERVED);
  assert.deepEqual(await parsed(await postLlsd(login.seed_capability, asked)), urls);

  const features = await parsed(await request(urls.SimulatorFeatures));
  assert.ok(features.MeshRezEnabled && features.BakesOnMeshEnabled);
  assert.equal((await request(`${urls.ViewerAsset}/?texture_id=${randomUUID()}`)).status, 404);
  assert.equal((await request(urls.FetchInventory2, { body: '<llsd><map>' })).status, 400);
  const library = { folders: login['inventory-lib-root'] };
  const { folders } = await parsed(await postLlsd(urls.FetchLibDescendents2, library));
  assert.equal(folders[0].version, login['inventory-skel-lib'][0].version);

  await logIn(server.url, credentials('Ann'));
  assert.equal((await request(urls.SimulatorFeatures)).status, 404);
  assert.equal((await postLlsd(urls.EventQueueGet, { done: false })).status, 404);
  assert.equal((await postLlsd(urls.EventQueueGet, { done: true })).status, 200);
});

test('a confirmed folder survives a crash, with its parent\'s new version', async (t) => {
  const world = await World.create(t, ['Ann']);
  const server = await world.serve();
  const { login, urls } = await logInWith(server.url, 'Ann', SERVED);
  const [root] = login['inventory-skeleton'];
  const folder = { folder_id: randomUUID(), parent_id: root.folder_id, type: -1, name: '#AO' };
  assert.deepEqual(await parsed(await postLlsd(urls.CreateInventoryCategory, folder)), folder);
  await server.crash();

  const restarted = await world.serve();
  const skeleton = (await logIn(restarted.url, credentials('Ann')))['inventory-skeleton'];
  assert.equal(skeleton.find((entry) => entry.folder_id === folder.folder_id).name, folder.name);
  assert.equal(skeleton[0].version, root.version + 1);
});

test('a poll with nothing to say is held, and told when the server stops', async (t) => {
  const server = await (await World.create(t, ['Ann'])).serve();
  const { urls } = await logInWith(server.url, 'Ann', SERVED);
  const polls = [1, 2].map(() => postLlsd(urls.EventQueueGet, { ack: undefined, done: false }));
  await Promise.race(polls);
  await server.stop();
  const statuses = (await Promise.all(polls)).map((reply) => reply.status);
  assert.deepEqual(statuses.sort(), [502, 503]);
});

test('events have a viewer\'s shapes, and are repeated until acknowledged', async (t) => {
  const server = await (await World.create(t, ['Ann'])).serve();
  const viewer = await Viewer.login(server, 'Ann');
  const { caps } = viewer.region;
  const url = await caps.getCapability('EventQueueGet');
  // From here on the test polls in the client's place.
  await until('the client\'s first poll', () => Boolean(caps.eventQueueClient?.currentRequest));
  await caps.eventQueueClient.shutdown();
  await viewer.bot.connectToSim();

  const batch = await parsed(await postLlsd(url, { ack: undefined, done: false }));
  assert.deepEqual(await parsed(await postLlsd(url, { ack: undefined, done: false })), batch);
  const { body } = batch.events.find((event) => event.message === 'ParcelProperties');
  const [parcel] = body.ParcelData;
  assert.equal(parcel.Area, 256 * 256);
  assert.ok(Buffer.isBuffer(parcel.ParcelFlags) && parcel.ParcelFlags.length === 4);
});
