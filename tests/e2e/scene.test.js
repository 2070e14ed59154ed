// What a viewer can learn about a region once it is in.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { makeArchive, readArchive } from './support/archive.js';
import { assertHasPrims, assertNear, HALF_HEIGHT_M, idOf } from './support/checks.js';
import { World } from './support/server.js';
import { ANIMATION, at, CONTROL, nmv, speedOf, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

// Ann is the admin, so the archive's objects and land become hers.
async function serveArchive(t, { config, blockFly } = {}) {
  const world = await World.create(t, ['Ann', 'Bob']);
  const file = makeArchive(world, { blockFly });
  await world.run(['import', file]);
  return { server: await world.serve({ config }), archive: await readArchive(world, file) };
}

const primOf = (viewer, part) =>
  viewer.prims.find((prim) => prim.FullID.toString() === idOf(part.UUID));

test('an imported region answers for its objects, land and people', async (t) => {
  const { server, archive } = await serveArchive(t);
  const ann = await Viewer.join(server, 'Ann', at(127, 100));
  const bob = await Viewer.join(server, 'Bob', at(200, 60));
  await assertHasPrims(ann, archive);
  await assertHasPrims(bob, archive);
  const child = archive.prims.find((part) => part !== part.root);

  await t.test('selecting brings the properties of each prim', async () => {
    await bob.send('ObjectSelect', {
      ObjectData: bob.objects.map((object) => ({ ObjectLocalID: object.ID })),
    });
    const blocks = () => bob.received('ObjectProperties').flatMap((reply) => reply.ObjectData);
    await until('the properties', () => blocks().length >= archive.prims.length);
    const byId = new Map(blocks().map((block) => [block.ObjectID.toString(), block]));
    assert.equal(byId.size, archive.prims.length);
    for (const part of archive.prims) {
      const block = byId.get(idOf(part.UUID));
      assert.equal(text(block.Name), part.Name);
      assert.equal(text(block.Description), part.Description);
      assert.equal(block.OwnerID.toString(), ann.id);
      assert.equal(block.CreationDate.toString(), `${part.CreationDate}000000`);
      assert.equal(block.EveryoneMask, Number(part.EveryoneMask));
      assert.equal(block.NextOwnerMask, Number(part.NextOwnerMask));
    }
  });

  await t.test('hovering over a child prim brings the name of its object', async () => {
    const ObjectData = { RequestFlags: 4, ObjectID: new nmv.UUID(idOf(child.UUID)) };
    const name = 'ObjectPropertiesFamily';
    const reply = await bob.ask(`Request${name}`, { ObjectData }, name);
    assert.equal(reply.ObjectData.RequestFlags, 4);
    assert.equal(text(reply.ObjectData.Name), child.root.Name);
  });

  await t.test('each viewer is told its own rights', () => {
    const { ObjectYouOwner, ObjectModify, ObjectMove } = nmv.PrimFlags;
    const all = ObjectYouOwner | ObjectModify | ObjectMove;
    for (const part of archive.prims) {
      assert.equal(primOf(ann, part).Flags & all, all);
      assert.equal(primOf(bob, part).Flags & all, part.EveryoneMask === '0' ? 0 : ObjectMove);
    }
  });

  await t.test('the overlay shows the borders, and whose land it is', async () => {
    for (const [viewer, ownership] of [[ann, 3], [bob, 1]]) {
      await until('the overlay', () => viewer.region.parcelOverlayComplete);
      assert.equal(viewer.region.parcelCoordinates.length, 2);
      assert.ok(viewer.region.parcelOverlay.every((cell) => cell.landType === ownership));
    }
  });

  await t.test('a parcel is described on arrival, on entering it and on request', async () => {
    await until('the first parcel', () => ann.parcels.length === 1);
    ann.steer(CONTROL.forward);
    await until('the second parcel', () => ann.parcels.length === 2);
    ann.steer(0);
    const entered = ann.parcels.map((parcel) => [parcel.Name, parcel.SequenceID]);
    assert.deepEqual(entered, [['West', 0], ['East', 1]]);

    const west = await bob.region.getParcelProperties(10, 10);
    const saved = archive.parcels.find((parcel) => parcel.Name === 'West');
    assert.equal(west.Bitmap.toString('base64'), saved.Bitmap);
    assert.equal(west.Area, 128 * 256);
    assert.equal(west.OwnerID.toString(), ann.id);
    assert.equal(west.TotalPrims, archive.prims.filter((p) => p.GroupPosition.X < 128).length);
  });

  await t.test('names are looked up by id', async () => {
    const UUIDNameBlock = [ann.id, randomUUID()].map((id) => ({ ID: new nmv.UUID(id) }));
    await bob.send('UUIDNameRequest', { UUIDNameBlock });
    const reply = await until('the names', () =>
      bob.received('UUIDNameReply').find((message) => message.UUIDNameBlock.length === 2),
    );
    assert.deepEqual(reply.UUIDNameBlock.map((name) => text(name.FirstName)), ['Ann', 'Unknown']);
    assert.equal(text(bob.received('AgentDataUpdate')[0].AgentData.FirstName), 'Bob');
  });

  await t.test('the map shows the region where the login put it', async () => {
    const handle = bob.received('AgentMovementComplete')[0].Data.RegionHandle;
    const [x, y] = [handle.high / 256, handle.low / 256];
    const ask = (MinX, MaxX, Flags) => {
      const AgentData = { Flags, EstateID: 0, Godlike: false };
      const PositionData = { MinX, MaxX, MinY: y, MaxY: y };
      return bob.ask('MapBlockRequest', { AgentData, PositionData }, 'MapBlockReply');
    };
    const [found] = (await ask(x - 8, x + 8, 2)).Data;
    assert.deepEqual([text(found.Name), found.X, found.Y, found.Agents], ['Welcome', x, y, 2]);
    assert.equal((await ask(x + 1, x + 1, 0x10002)).Data[0].Access, 255);
  });

  await t.test('an animation that a viewer starts is shown until it stops it', async () => {
    const play = (StartAnim) =>
      ann.send('AgentAnimation', {
        AnimationList: [{ AnimID: new nmv.UUID(ANIMATION.CLAP), StartAnim }],
        PhysicalAvatarEventList: [],
      });
    await play(true);
    await bob.seesPlay(ann, ANIMATION.CLAP);
    await play(false);
    await until('the clapping to end', () => `${bob.animationsOf(ann)}` === ANIMATION.STAND);
  });

  await t.test('coarse locations list everyone', async () => {
    const update = await until('both on the minimap', () =>
      ann.received('CoarseLocationUpdate').find((message) => message.Location.length === 2),
    );
    const ids = update.AgentData.map((block) => block.AgentID.toString());
    assert.equal(ids[update.Index.You], ann.id);
    const { X, Y, Z } = update.Location[ids.indexOf(bob.id)];
    assert.deepEqual([X, Y], [200, 60]);
    assertNear(Z * 4, archive.heightAt(200, 60), 4);
  });

  await t.test('statistics count what is there', async () => {
    const stats = await until('statistics', () => bob.received('SimStats')[0]);
    const value = (id) => stats.Stat.find((stat) => stat.StatID === id).StatValue;
    assert.equal(value(11), archive.prims.length);
    assert.equal(value(13), 2);
    assert.ok(value(0) > 0 && value(0) <= 1 && value(17) > 0 && value(18) > 0);
    assert.equal(stats.Region.RegionFlags, bob.region.regionFlags);
    const economy = await bob.ask('EconomyDataRequest', {}, 'EconomyData');
    assert.equal(economy.Info.ObjectCount, archive.prims.length);
  });

  await t.test('a start place outside the region is moved into it', async () => {
    await bob.logOut();
    const again = await Viewer.join(server, 'Bob', at(999, 0));
    const { x, y, z } = again.avatarOf(again).Position;
    assert.deepEqual([x, y], [255.5, 0.5]);
    assertNear(z, archive.heightAt(255, 0) + HALF_HEIGHT_M, 0.1);
  });
});

test('a region that forbids flying says so, and makes a flyer walk', async (t) => {
  const { server } = await serveArchive(t, { blockFly: true });
  const bob = await Viewer.join(server, 'Bob');
  assert.ok(bob.region.regionFlags & nmv.RegionFlags.NoFly);
  bob.steer(CONTROL.fly | CONTROL.forward);
  assertNear(speedOf(await bob.sees(bob, (avatar) => speedOf(avatar) > 0)), 3.2, 0.05);
});

test('with culling on, a viewer holds only what lies within its draw distance', async (t) => {
  const { server, archive } = await serveArchive(t, { config: 'cull_by_distance = true\n' });
  const ann = await Viewer.join(server, 'Ann', at(20, 20));
  const within = (distance) =>
    archive.prims.filter(({ GroupPosition: { X, Y } }) => Math.hypot(X - 20, Y - 20) < distance);
  const look = (far) => {
    Object.assign(ann.agent, { cameraFar: far, cameraCenter: new nmv.Vector3([20, 20, 35]) });
    ann.steer(0);
  };

  look(512);
  await assertHasPrims(ann, archive);
  look(32);
  const near = new Set(within(160));
  const far = archive.prims.filter((part) => !near.has(part));
  await until('far prims to go', () => far.every((part) => !primOf(ann, part)));
  assert.ok(within(70).every((part) => primOf(ann, part)));
  look(512);
  await assertHasPrims(ann, archive);
});
