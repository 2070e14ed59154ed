// Sitting on objects and on the ground, as others see it.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { World } from './support/server.js';
import { ANIMATION, at, CONTROL, nmv, NO_TURN, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const { AGENT_CONTROL_STAND_UP, AGENT_CONTROL_SIT_ON_GROUND } = nmv.ControlFlags;
const FACING_NORTH = { X: 0, Y: 0, Z: Math.SQRT1_2, W: Math.SQRT1_2 };

const placed = (x, y) => ({ GroupPosition: xyz(x, y, GROUND_M + 0.25) });
const chair = part('Chair', { ...placed(131, 100), RotationOffset: FACING_NORTH });
const cushion = part('Cushion', {
  OffsetPosition: xyz(1, 0, 0),
  SitTargetPosition: xyz(0, 0, 0.5),
  CameraEyeOffset: xyz(-2, 0, 1),
});
const crate = part('Crate', placed(119, 100));
const farCrate = part('Far crate', placed(20, 20));

const primOf = (viewer, { UUID }) =>
  until('a prim', () => viewer.prims.find((prim) => prim.FullID.toString() === UUID.UUID));

function sitRequest({ UUID }, click = [0, 0, 0]) {
  return { TargetObject: { TargetID: new nmv.UUID(UUID.UUID), Offset: new nmv.Vector3(click) } };
}

const sit = (viewer, seat, click) =>
  viewer.ask('AgentRequestSit', sitRequest(seat, click), 'AvatarSitResponse');

function press(viewer, control) {
  viewer.steer(control);
  viewer.steer(0);
}

function assertAt({ Position }, [x, y, z]) {
  assertNear(Position.x, x, 0.01, 'x');
  assertNear(Position.y, y, 0.01, 'y');
  if (z !== undefined) assertNear(Position.z, z, 0.01, 'z');
}

test('avatars sit and stand', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, [[chair, cushion], [crate], [farCrate]])]);
  const server = await world.serve();
  const ann = await Viewer.join(server, 'Ann', at(110, 100));
  let bob = await Viewer.join(server, 'Bob', at(131, 104));
  const chairId = (await primOf(bob, chair)).ID;
  const crateId = (await primOf(bob, crate)).ID;

  await t.test('on the ground, where they are', async () => {
    press(ann, AGENT_CONTROL_SIT_ON_GROUND);
    await bob.seesPlay(ann, ANIMATION.SIT_GROUND_CONSTRAINED);
    press(ann, AGENT_CONTROL_STAND_UP);
    await bob.seesPlay(ann, ANIMATION.STAND);
    assertAt(await bob.sees(ann), [110, 100]);
  });

  await t.test('a sit target is taken from afar, as a child of the root', async () => {
    const { SitObject, SitTransform } = await sit(ann, chair);
    assert.equal(SitObject.ID.toString(), cushion.UUID.UUID);
    assert.equal(SitTransform.AutoPilot, false);
    assert.equal(SitTransform.CameraEyeOffset.x, -2);
    for (const viewer of [ann, bob]) {
      assertAt(await viewer.sees(ann, (avatar) => avatar.ParentID === chairId), [1, 0, 0.85]);
      await viewer.seesPlay(ann, ANIMATION.SIT);
    }
  });

  await t.test('chat and the parcel are those of the seat', async () => {
    await until('the parcel', () => ann.parcels.at(-1).Name === 'East');
    await ann.commands.comms.say('Comfortable');
    assertAt({ Position: (await bob.hears('Comfortable')).position }, [131, 101]);
  });

  await t.test('a later arrival sees the seat, and finds the target taken', async () => {
    await bob.logOut();
    bob = await Viewer.join(server, 'Bob', at(131, 104));
    await bob.sees(ann, (avatar) => avatar.ParentID === chairId);
    await sit(bob, chair, [-0.25, 0, 0]);
    assertAt(await ann.sees(bob, (avatar) => avatar.ParentID === chairId), [0, 0.25, 0.7]);
  });

  await t.test('standing up puts the avatar in front of its seat', async () => {
    press(ann, AGENT_CONTROL_STAND_UP);
    assertAt(await bob.sees(ann, (avatar) => !avatar.ParentID), [131, 101.6]);
    await bob.seesPlay(ann, ANIMATION.STAND);
  });

  await t.test('after logging out seated one arrives in front of the seat', async () => {
    await bob.logOut();
    bob = await Viewer.join(server, 'Bob', { start: 'last' });
    const avatar = await bob.sees(bob);
    assert.ok(!avatar.ParentID);
    assertAt(avatar, [130.15, 100]);
  });

  await t.test('a plain seat that is far away or unknown is refused', async () => {
    for (const [seat, words] of [[farCrate, /too far/], [part('None'), /not an object/]]) {
      const alert = await ann.ask('AgentRequestSit', sitRequest(seat), 'AlertMessage');
      assert.match(text(alert.AlertData.Message), words);
    }
  });

  await t.test('one a walk away is taken on AgentSit, if the avatar has got there', async () => {
    assert.equal((await sit(bob, crate)).SitTransform.AutoPilot, true);
    const alert = await bob.ask('AgentSit', {}, 'AlertMessage');
    assert.match(text(alert.AlertData.Message), /too far/);
    await sit(bob, crate);
    bob.steer(CONTROL.forward, Math.PI);
    await until('the next parcel', () => bob.parcels.at(-1).Name !== 'East');
    await bob.ask('AgentSit', {}, 'AvatarSitResponse');
    bob.steer(0);
    await ann.sees(bob, (avatar) => avatar.ParentID === crateId);
  });

  await t.test('whoever sits on an object that is taken away stands up', async () => {
    await ann.send('ObjectAttach', {
      AgentData: { AttachmentPoint: 0 },
      ObjectData: [{ ObjectLocalID: crateId, Rotation: NO_TURN }],
    });
    // Unlike a viewer, the client deletes an avatar together with its seat.
    const blocks = () => ann.received('ObjectUpdate').flatMap((update) => update.ObjectData);
    const newest = () => blocks().findLast((block) => block.FullID.toString() === bob.id);
    await until('Bob to stand', () => newest().ParentID === 0);
    assertNear(newest().ObjectData.readFloatLE(16), 119.85, 0.01);
    await ann.seesPlay(bob, ANIMATION.STAND);
  });
});
