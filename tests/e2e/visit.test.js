// The whole path: import a region, log two clients in, and do what people first do.
import assert from 'node:assert/strict';
import test from 'node:test';

import { makeArchive, readArchive } from './support/archive.js';
import { assertHasPrims, assertHasTerrain, assertNear, HALF_HEIGHT_M } from './support/checks.js';
import { sharedFile, World } from './support/server.js';
import { ANIMATION, at, CONTROL, speedOf, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const NORTH = Math.PI / 2;

// Its feet are no lower and no higher than the four heights around them.
function assertStands({ Position: { x, y, z } }, archive) {
  const around = (value) => [Math.floor(value), Math.ceil(value)];
  const heights = around(x).flatMap((i) => around(y).map((j) => archive.heightAt(i, j)));
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  assertNear(z - HALF_HEIGHT_M, (low + high) / 2, (high - low) / 2 + 0.001, 'the feet');
}

async function assertHaveScene(ann, bob, archive) {
  for (const [viewer, other, name] of [[ann, bob, 'Bob'], [bob, ann, 'Ann']]) {
    await assertHasPrims(viewer, archive);
    await assertHasTerrain(viewer, archive);
    assert.equal(viewer.region.waterHeight, Number(archive.settings.Terrain.WaterHeight));
    assert.equal(viewer.region.maxAgents32, Number(archive.settings.General.AgentLimit));
    const avatar = await viewer.sees(other);
    assert.equal(avatar.NameValue.get('FirstName').value, name);
    assertStands(avatar, archive);
    assert.equal(viewer.avatars.length, 2);
  }
}

// Each of the three ends with the mover at rest.

async function assertSeesWalk(watcher, mover, archive) {
  const from = (await watcher.sees(mover)).Position;
  mover.steer(CONTROL.forward);
  await watcher.sees(mover, (avatar) => Math.abs(avatar.Velocity.x - 3.2) < 0.05);
  await watcher.seesPlay(mover, ANIMATION.WALK);
  mover.steer(0);
  const avatar = await watcher.sees(mover, (seen) => speedOf(seen) === 0 && seen.Velocity.z === 0);
  await watcher.seesPlay(mover, ANIMATION.STAND);
  assert.ok(avatar.Position.x > from.x);
  assertNear(avatar.Position.y, from.y, 0.001);
  assertStands(avatar, archive);
}

async function assertSeesRun(watcher, mover) {
  await mover.send('SetAlwaysRun', { AgentData: { AlwaysRun: true } });
  mover.steer(CONTROL.forward, NORTH);
  await watcher.sees(mover, (avatar) => Math.abs(avatar.Velocity.y - 5.13) < 0.05);
  await watcher.seesPlay(mover, ANIMATION.RUN);
  mover.steer(0, NORTH);
  await watcher.sees(mover, (avatar) => speedOf(avatar) === 0);
}

async function assertSeesFly(watcher, mover, archive) {
  const from = (await watcher.sees(mover)).Position;
  mover.steer(CONTROL.fly | CONTROL.up, NORTH);
  await watcher.seesPlay(mover, ANIMATION.HOVER_UP);
  mover.steer(CONTROL.fly | CONTROL.up | CONTROL.forward, NORTH);
  await watcher.sees(mover, (avatar) => avatar.Velocity.y > 15 && avatar.Velocity.z > 15);
  await watcher.seesPlay(mover, ANIMATION.FLY);
  mover.steer(CONTROL.fly, NORTH);
  await watcher.sees(mover, (avatar) => avatar.Velocity.z === 0 && avatar.Position.z > from.z);
  await watcher.seesPlay(mover, ANIMATION.HOVER);
  mover.steer(0, NORTH);
  await watcher.seesPlay(mover, ANIMATION.STAND);
  assertStands(await watcher.sees(mover, (avatar) => avatar.Velocity.z === 0), archive);
}

async function assertHears(listener, speaker, name) {
  await speaker.commands.comms.say(`Grüße from ${name}`);
  const line = await listener.hears(`Grüße from ${name}`);
  assert.equal(line.fromName, `${name} Tester`);
  assert.equal(line.from.toString(), speaker.id);
}

// Resolves to where Ann was when she left.
async function meet(ann, bob, archive) {
  await assertHaveScene(ann, bob, archive);
  await assertHears(bob, ann, 'Ann');
  await assertHears(ann, bob, 'Bob');
  await assertSeesWalk(ann, bob, archive);
  await assertSeesWalk(bob, ann, archive);
  await assertSeesRun(bob, ann);
  await assertSeesFly(bob, ann, archive);
  const place = bob.avatarOf(ann).Position;
  await ann.logOut();
  await until('the avatar to go', () => !bob.avatarOf(ann));
  await bob.logOut();
  return place;
}

async function visit(world, file, primCount) {
  const archive = await readArchive(world, file);
  assert.equal(archive.prims.length, primCount);
  await world.run(['import', file]);

  let server = await world.serve();
  let ann = await Viewer.join(server, 'Ann', at(120, 128));
  const place = await meet(ann, await Viewer.join(server, 'Bob', at(122, 130)), archive);
  await server.stop();

  server = await world.serve();
  ann = await Viewer.join(server, 'Ann', { start: 'last' });
  assertNear(ann.avatarOf(ann).Position.distance(place), 0, 0.001, 'the way from the last place');
  assertNear(ann.received('AgentMovementComplete')[0].Data.LookAt.y, 1, 0.001, 'the heading');
  await meet(ann, await Viewer.join(server, 'Bob', at(place.x, place.y + 2)), archive);
}

const sample = sharedFile('samples/waterwars-rg12.oar');
const skip = !sample && 'the reference folder is absent';

test('two clients meet in a real archive, and again after a restart', { skip }, async (t) => {
  await visit(await World.create(t, ['Ann', 'Bob']), sample, 387);
});

test('two clients meet in a generated archive, and again after a restart', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await visit(world, makeArchive(world), 199);
});
