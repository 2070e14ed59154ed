// Avatars among solid prims, and physical objects, as a second viewer sees them.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { World } from './support/server.js';
import { at, CONTROL, nmv, NO_TURN, speedOf, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const placed = (x, y, height) => ({ GroupPosition: xyz(x, y, GROUND_M + height) });
const floor = part('Floor', { ...placed(101, 100, 0.2), Scale: xyz(4, 4, 0.4) });
const wall = part('Wall', { ...placed(102, 100, 2), Scale: xyz(0.01, 4, 4) });
const crate = part('Crate', { ...placed(110, 100, 1), Flags: 'Physics' });
const stool = part('Stool', placed(110, 110, 0.25));

const idOf = ({ UUID }) => new nmv.UUID(UUID.UUID);
const find = (viewer, { UUID }) => viewer.prims.find((prim) => `${prim.FullID}` === UUID.UUID);
const sees = (viewer, thing, condition = () => true) =>
  until(
    () => `${thing.Name} with ${condition}; it is at ${find(viewer, thing)?.Position}`,
    () => find(viewer, thing) && condition(find(viewer, thing)) && find(viewer, thing),
  );
const isNear = (value, expected) => Math.abs(value - expected) < 0.02;
const liesAt = (x) => (prim) =>
  Math.abs(prim.Position.x - x) < 0.3 &&
  isNear(prim.Position.z, GROUND_M + 0.25) &&
  !prim.Velocity?.z &&
  !prim.Acceleration?.z;

const drag = (viewer, thing, x, y, height) =>
  viewer.send('ObjectGrabUpdate', {
    ObjectData: {
      ObjectID: idOf(thing),
      GrabOffsetInitial: new nmv.Vector3([0, 0, 0]),
      GrabPosition: new nmv.Vector3([x, y, GROUND_M + height]),
      TimeSinceLast: 20,
    },
    SurfaceInfo: [],
  });
const letGo = (viewer, thing) =>
  viewer.send('ObjectDeGrab', { ObjectData: { LocalID: find(viewer, thing).ID }, SurfaceInfo: [] });
const select = (viewer, name, thing) =>
  viewer.send(name, { ObjectData: [{ ObjectLocalID: find(viewer, thing).ID }] });
const alertsOf = (viewer) =>
  viewer.received('AlertMessage').map((alert) => text(alert.AlertData.Message));

test('prims are solid, and physical ones move', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, [[floor], [wall], [crate], [stool]])]);
  const server = await world.serve();
  const ann = await Viewer.join(server, 'Ann', at(98, 100));
  const bob = await Viewer.join(server, 'Bob', at(105, 105));

  await t.test('a walker steps onto a floor and stops at a wall, until that is moved', async () => {
    ann.steer(CONTROL.forward);
    const avatar = await bob.sees(ann, (seen) => seen.Position.x > 101 && speedOf(seen) === 0);
    assertNear(avatar.Position.x, 101.74, 0.02, 'x');
    assertNear(avatar.CollisionPlane.w, GROUND_M + 0.4, 0.01, 'the floor');
    await drag(ann, wall, 102, 90, 2);
    await bob.sees(ann, (seen) => seen.Position.x > 103);
    ann.steer(0);
  });

  await t.test('an object that was stored in the air has fallen', async () => {
    await sees(bob, crate, liesAt(110));
  });

  await t.test('a drag without the right, or to nowhere, is refused once', async () => {
    for (const [viewer, x] of [[bob, 112], [ann, Infinity]]) {
      await drag(viewer, crate, x, 100, 1);
      await drag(viewer, crate, x, 100, 2);
      await letGo(viewer, crate);
      await until('the refusal', () => alertsOf(viewer).length > 0);
      assert.equal(alertsOf(viewer).filter((alert) => /^Cannot move that/.test(alert)).length, 1);
    }
    assert.ok(liesAt(110)(find(bob, crate)));
  });

  await t.test('its owner lifts and spins it; selected it hangs, and then it falls', async () => {
    await drag(ann, crate, 112, 100, 1.5);
    await ann.send('ObjectSpinStart', { ObjectData: { ObjectID: idOf(crate) } });
    const Rotation = new NO_TURN.constructor([0, 0, 0.6, 0.8]);
    await ann.send('ObjectSpinUpdate', { ObjectData: { ObjectID: idOf(crate), Rotation } });
    await sees(bob, crate, (prim) => prim.Position.x > 111.9 && isNear(prim.Rotation.z, 0.6));
    const descriptions = () =>
      bob.received('ObjectUpdate').length + bob.received('ObjectUpdateCompressed').length;
    const earlier = descriptions();
    await select(ann, 'ObjectSelect', crate);
    await ann.send('ObjectSpinStop', { ObjectData: { ObjectID: idOf(crate) } });
    await until('the description of where it stopped', () => descriptions() > earlier);
    assertNear(find(bob, crate).Position.z, GROUND_M + 1.5, 0.1, 'z');

    await select(ann, 'ObjectDeselect', crate);
    await sees(bob, crate, (prim) => prim.Velocity?.z < 0 && prim.Acceleration.z < -9);
    await sees(bob, crate, liesAt(112));
  });

  await t.test('both kinds are where they were left after a restart', async () => {
    await drag(ann, stool, 115, 110, 0.25);
    await sees(bob, stool, liesAt(115));
    await server.stop();
    const again = await Viewer.join(await world.serve(), 'Bob', at(105, 105));
    await sees(again, crate, liesAt(112));
    await sees(again, stool, liesAt(115));
  });
});
