// The build tools: what a second viewer sees, what is refused, and what is left after a crash.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { parsed, postLlsd } from './support/http.js';
import { GROUND_M, packObjects, packRegion, part, xyz } from './support/objects.js';
import { LAST_NAME, World } from './support/server.js';
import { at, nmv, NO_TURN, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [POSITION, ROTATION, SCALE, WHOLE, UNIFORM] = [1, 2, 4, 8, 16];
const [PHYSICAL, CREATE_SELECTED, PHANTOM, IN_SEARCH] = [1, 2, 0x400, 0x8000];
const [PRIM, GRASS, TREE] = [9, 95, 255];
const [COPY, LIGHT, SKULL, NO_SHAPE] = [0x8000, 0x20, 2, 1];
const PLYWOOD = '89556747-24cb-43ed-920b-47caed15465f';
const NONE = nmv.UUID.zero();
const CRASHES = Number(process.env.SKERRY_SEEDS ?? 1);

const ZEROS = `PathBegin PathEnd PathShearX PathShearY PathTwist PathTwistBegin PathRadiusOffset
  PathTaperX PathTaperY PathRevolutions PathSkew ProfileBegin ProfileEnd ProfileHollow`;
const BOX = {
  ...Object.fromEntries(ZEROS.split(/\s+/).map((name) => [name, 0])),
  ...{ PathCurve: 16, ProfileCurve: 1, PathScaleX: 100, PathScaleY: 100 },
};

const vector = (values) => new nmv.Vector3(values);
const floats = (values) => Buffer.from(new Float32Array(values).buffer);
const bytes = (words) => nmv.Utils.StringToBuffer(words);
const blocks = (ids, fields) => ids.map((id) => ({ ObjectLocalID: id, LocalID: id, ...fields }));
const edit = (viewer, name, ids, fields) => viewer.send(name, { ObjectData: blocks(ids, fields) });
const transform = (viewer, id, Type, ...values) =>
  edit(viewer, 'MultipleObjectUpdate', [id], { Type, Data: floats(values.flat()) });
const primOf = (viewer, id) => viewer.prims.find((prim) => prim.ID === id);
const isNear = ({ x, y, z }, [a, b, c]) => Math.hypot(x - a, y - b, z - c) < 0.01;

function sees(viewer, id, condition = () => true) {
  const state = () => `prim ${id} with ${condition}; it is at ${primOf(viewer, id)?.Position}`;
  return until(state, () => [primOf(viewer, id)].find((prim) => prim && condition(prim)));
}

const seesAt = (viewer, id, place) => sees(viewer, id, (prim) => isNear(prim.Position, place));

const updatesOf = (viewer) => viewer.received('ObjectUpdate').flatMap((it) => it.ObjectData);

// Resolves to the local id of the next prim that the viewer is told to select.
async function offered(viewer, action) {
  const earlier = updatesOf(viewer);
  const isNew = ({ ID, UpdateFlags }) =>
    UpdateFlags & CREATE_SELECTED && !earlier.some((it) => it.ID === ID);
  await action();
  return (await until('a new prim', () => updatesOf(viewer).find(isNew))).ID;
}

function ray(start, end, target) {
  const [RayStart, RayEnd] = [start, end].map(vector);
  const RayTargetID = target?.FullID ?? NONE;
  return { RayStart, RayEnd, RayTargetID, BypassRaycast: target ? 0 : 1, RayEndIsIntersection: 0 };
}

const onGround = (x, y) => ray([x, y, 30], [x, y, GROUND_M]);

function add(viewer, fields) {
  const plain = { PCode: PRIM, Material: 3, AddFlags: CREATE_SELECTED, State: 0, ...BOX };
  const ObjectData = { ...plain, Scale: vector([1, 1, 1]), Rotation: NO_TURN, ...fields };
  return viewer.send('ObjectAdd', { AgentData: { GroupID: nmv.UUID.random() }, ObjectData });
}

const create = (viewer, fields) => offered(viewer, () => add(viewer, fields));

function setFlags(viewer, ObjectLocalID, flags, ...ExtraPhysics) {
  const off = { UsePhysics: false, IsTemporary: false, IsPhantom: false, CastsShadows: false };
  const AgentData = { ObjectLocalID, ...off, ...flags };
  return viewer.send('ObjectFlagUpdate', { AgentData, ExtraPhysics });
}

function duplicate(viewer, ids, offset) {
  const SharedData = { Offset: vector(offset), DuplicateFlags: CREATE_SELECTED };
  const AgentData = { GroupID: NONE };
  return viewer.send('ObjectDuplicate', { AgentData, SharedData, ObjectData: blocks(ids) });
}

const retrace = (viewer, name, id) =>
  viewer.send(name, {
    AgentData: { GroupID: NONE },
    ObjectData: [{ ObjectID: primOf(viewer, id).FullID }],
  });

function properties(viewer, id, condition = () => true) {
  const all = () => viewer.received('ObjectProperties').flatMap((it) => it.ObjectData);
  const isWanted = (it) => it.ObjectID.equals(primOf(viewer, id).FullID) && condition(it);
  return until(`properties with ${condition}`, () => all().findLast(isWanted));
}

async function assertRefused(viewer, pattern, action, restoredId) {
  const alerts = () => viewer.received('AlertMessage').map((it) => text(it.AlertData.Message));
  const updates = () => updatesOf(viewer).filter(({ ID }) => ID === restoredId).length;
  const [told, shown] = [alerts().length, updates()];
  await action();
  assert.match(await until(`an alert with ${pattern}`, () => alerts()[told]), pattern);
  if (restoredId) await until('the prim as it is', () => updates() > shown);
}

async function post(viewer, name, body) {
  return parsed(await postLlsd(await viewer.region.caps.getCapability(name), body));
}

// One more id names nothing.
const ask = (viewer, name, key, ids) =>
  post(viewer, name, { [key]: [...ids.map((id) => `${primOf(viewer, id).FullID}`), randomUUID()] });

// Bob builds, on the western parcel. Ann owns the estate.
test('people build', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  const wall = part('Wall', { GroupPosition: xyz(90, 90, GROUND_M + 1) });
  await world.run(['import', packRegion(world, [[wall]])]);
  const hat = { name: 'Hat', parts: [part('Hat'), part('Feather')] };
  await world.run(['inventory', 'import', `Bob ${LAST_NAME}`, packObjects(world, [hat])]);
  let server = await world.serve();
  const join = (name) => Viewer.join(server, name, at(100, 105));
  let bob = await join('Bob');
  const cat = await join('Cat');
  const wallId = (await until('the wall', () => bob.prims[0])).ID;
  let box, lid, tree;

  await t.test("a new prim rests on the ground, with its maker's default masks", async () => {
    const default_object_perm_masks = { Everyone: 0, Group: 0, NextOwner: COPY };
    await post(bob, 'AgentPreferences', { default_object_perm_masks });
    box = await create(bob, onGround(100, 100));
    const seen = await seesAt(cat, box, [100, 100, GROUND_M + 0.5]);
    assert.equal(`${seen.TextureEntry.defaultTexture.textureID}`, PLYWOOD);
    assert.equal(seen.Flags & CREATE_SELECTED, 0);
    await edit(bob, 'ObjectSelect', [box]);
    await sees(bob, box, (prim) => !(prim.Flags & CREATE_SELECTED));
    const { CreatorID, OwnerID, GroupID, NextOwnerMask } = await properties(bob, box);
    assert.deepEqual([CreatorID, OwnerID, GroupID].map(String), [bob.id, bob.id, `${NONE}`]);
    assert.equal(NextOwnerMask & 0xe000, COPY);
  });

  await t.test('prims go on prims, and plants on the ground', async () => {
    lid = await create(bob, ray([100, 100, 30], [100, 100, 0], primOf(bob, box)));
    await seesAt(cat, lid, [100, 100, GROUND_M + 1.5]);
    tree = await create(bob, { ...onGround(110, 110), PCode: TREE, State: 4 });
    assert.equal((await seesAt(cat, tree, [110, 110, GROUND_M])).PCode, TREE);
    await sees(cat, await create(bob, { ...onGround(110, 115), PCode: GRASS }));
  });

  await t.test('whoever has a prim selected hears of its new properties', async () => {
    await edit(cat, 'ObjectSelect', [box]);
    await properties(cat, box, (it) => text(it.Name) === 'Object');
    await edit(bob, 'ObjectName', [box], { Name: bytes('Bök') });
    await edit(bob, 'ObjectDescription', [box], { Description: bytes('<a box>') });
    await edit(bob, 'ObjectCategory', [box], { Category: 3 });
    const { Name, Description } = await properties(cat, box, (it) => it.Category === 3);
    assert.deepEqual([Name, Description].map(text), ['Bök', '<a box>']);
  });

  await t.test('shape, surfaces and features change', async () => {
    const picture = randomUUID();
    const { TextureEntry } = updatesOf(bob).find(({ ID }) => ID === box);
    const entry = Buffer.concat([new nmv.UUID(picture).getBuffer(), TextureEntry.subarray(16)]);
    await edit(bob, 'ObjectImage', [box], { MediaURL: bytes(''), TextureEntry: entry });
    await sees(cat, box, (prim) => `${prim.TextureEntry.defaultTexture.textureID}` === picture);
    const ParamData = Buffer.concat([Buffer.alloc(4, 255), floats([7, 0, 1])]);
    const light = { ParamType: LIGHT, ParamInUse: true, ParamSize: 16, ParamData };
    await edit(bob, 'ObjectExtraParams', [box], light);
    await edit(bob, 'ObjectShape', [box], { ...BOX, ProfileHollow: 25000 });
    await edit(bob, 'ObjectMaterial', [box], { Material: 1 });
    await edit(bob, 'ObjectIncludeInSearch', [box], { IncludeInSearch: true });
    await edit(bob, 'ObjectClickAction', [box], { ClickAction: 1 });
    const seen = await sees(cat, box, (prim) => prim.ClickAction === 1);
    const { ProfileHollow, Material, Flags, extraParams } = seen;
    assert.deepEqual(
      [ProfileHollow, Material, Flags & IN_SEARCH, extraParams.lightData.Radius],
      [0.5, 1, IN_SEARCH, 7],
    );
  });

  await t.test('a link keeps its sitter, and the next edit waits for it', async () => {
    const TargetObject = { TargetID: primOf(cat, lid).FullID, Offset: vector([0, 0, 0.5]) };
    await cat.send('AgentRequestSit', { TargetObject });
    const { z } = (await bob.sees(cat, (avatar) => avatar.ParentID === lid)).Position;
    await Promise.all([
      edit(bob, 'ObjectLink', [box, lid]),
      transform(bob, box, POSITION | WHOLE, [102, 100, 30]),
    ]);
    await seesAt(cat, box, [102, 100, 30]);
    await sees(cat, lid, (prim) => prim.ParentID === box && isNear(prim.Position, [0, 0, 1]));
    assertNear((await bob.sees(cat, (avatar) => avatar.ParentID === box)).Position.z, z + 1, 0.01);
    assert.deepEqual(bob.received('AlertMessage'), []);
  });

  await t.test('a stretch of the whole and a move of the root alone can be undone', async () => {
    await transform(bob, box, SCALE | WHOLE | UNIFORM, [2, 2, 2]);
    await sees(cat, lid, (prim) => isNear(prim.Scale, [2, 2, 2]) && prim.Position.z === 2);
    await transform(bob, box, POSITION | ROTATION, [103, 100, 30], [0, 0, Math.SQRT1_2]);
    await seesAt(cat, lid, [0, 1, 2]);
    await retrace(bob, 'Undo', box);
    await retrace(bob, 'Undo', box);
    await seesAt(cat, lid, [0, 0, 1]);
    await retrace(bob, 'Redo', box);
    await seesAt(cat, lid, [0, 0, 2]);
    await edit(bob, 'ObjectScale', [box], { Scale: vector([1, 1, 1]) });
    await edit(bob, 'ObjectRotation', [box], { Rotation: NO_TURN });
    await edit(bob, 'ObjectPosition', [box], { Position: vector([104, 100, 30]) });
    await seesAt(cat, box, [104, 100, 30]);
    await seesAt(cat, lid, [0, 0, 1]);
  });

  await t.test("physics are a prim's, flags the object's, and costs count prims", async () => {
    const events = [];
    cat.bot.clientEvents.onPhysicsDataEvent.subscribe((event) => events.push(event));
    await edit(cat, 'ObjectSelect', [lid]);
    const physics = { Density: 500, Friction: 2, Restitution: 0.25, GravityMultiplier: -1 };
    await setFlags(bob, lid, {}, { PhysicsShapeType: NO_SHAPE, ...physics });
    await until('the physics', () => events.some((it) => it.localID === lid && it.density === 500));
    const [cost] = Object.values(await ask(cat, 'GetObjectCost', 'object_ids', [lid]));
    const { resource_cost, physics_cost, linked_set_resource_cost: whole } = cost;
    assert.deepEqual([resource_cost, physics_cost, whole], [1, 0, 2]);
    const { selected } = await ask(cat, 'ResourceCostSelected', 'selected_roots', [box, wallId]);
    assert.deepEqual(selected, { streaming: 3, physics: 2, simulation: 0 });
    await setFlags(bob, lid, { IsPhantom: true });
    for (const id of [box, lid]) await sees(cat, id, (prim) => prim.Flags & PHANTOM);
  });

  await t.test('copies go by an offset, or onto the middle of a side', async () => {
    const copy = await offered(bob, () => duplicate(bob, [box, lid], [0, 5, 0]));
    await seesAt(cat, copy, [104, 105, 30]);
    await until('its child', () => cat.prims.some((prim) => prim.ParentID === copy));
    const aim = ray([80, 90.1, GROUND_M + 1.1], [95, 90.1, GROUND_M + 1.1], primOf(bob, wallId));
    const options = { CopyCenters: true, CopyRotates: true, DuplicateFlags: CREATE_SELECTED };
    const request = { AgentData: { GroupID: NONE, ...aim, ...options }, ObjectData: blocks([box]) };
    const beside = await offered(bob, () => bob.send('ObjectDuplicateOnRay', request));
    await seesAt(cat, beside, [89.25, 90, GROUND_M + 0.5]);
  });

  await t.test('a refusal is explained, and the picture put back', async () => {
    const move = (id, place) => () => transform(bob, id, POSITION | WHOLE, place);
    const heavy = { Density: NaN, Friction: 0, Restitution: 0, GravityMultiplier: 1 };
    for (const [pattern, action, restoredId] of [
      [/outside the region/, move(box, [-1, 100, 30]), box],
      [/does not let objects in/, move(box, [200, 100, 30]), box],
      [/not numbers/, move(box, [NaN, 100, 30]), box],
      [/Cannot move/, move(wallId, [91, 90, 30]), wallId],
      [/size must be/, () => transform(bob, lid, SCALE, [300, 1, 1]), lid],
      [/within 256 m/, () => transform(bob, lid, POSITION, [0, 0, 300]), lid],
      [/out of range/, () => edit(bob, 'ObjectShape', [box], { ...BOX, PathCurve: 0 }), box],
      [/density/, () => setFlags(bob, box, {}, { PhysicsShapeType: 0, ...heavy }), box],
      [/cannot be physical/, () => setFlags(bob, tree, { UsePhysics: true }), tree],
      [/Cannot create/, () => add(bob, onGround(200, 100))],
      [/size must be/, () => add(bob, { ...onGround(100, 100), Scale: vector([1, Infinity, 1]) })],
      [/outside the region/, () => duplicate(bob, [box], [Infinity, 0, 0])],
      [/Cannot copy/, () => duplicate(bob, [wallId], [1, 0, 0])],
      [/Cannot link/, () => edit(bob, 'ObjectLink', [box, wallId])],
      [/cannot be linked/, () => edit(bob, 'ObjectLink', [box, tree])],
    ]) {
      await assertRefused(bob, pattern, action, restoredId);
    }
    await assertRefused(cat, /Cannot unlink/, () => edit(cat, 'ObjectDelink', [lid]));
    await move(0xfffffff, [1, 1, 1])();
    await until('a kill', () => bob.received('KillObject').at(-1)?.ObjectData[0].ID === 0xfffffff);
    for (const viewer of [bob, cat]) await seesAt(viewer, box, [104, 100, 30]);
  });

  const standing = (viewer) => viewer.prims.map((prim) => `${prim.FullID}`);
  const before = standing(bob).sort();

  await t.test('what is worn is edited in the same way', async () => {
    const skeleton = [...bob.agent.inventory.main.skeleton.values()];
    const folder_id = `${skeleton.find((folder) => folder.name === 'Things').folderID}`;
    const folders = [{ folder_id, fetch_items: true }];
    const reply = await post(bob, 'FetchInventoryDescendents2', { folders });
    const ItemID = new nmv.UUID(`${reply.folders[0].items[0].item_id}`);
    const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
    const names = { Name: bytes(''), Description: bytes('') };
    const ObjectData = { ItemID, OwnerID: NONE, AttachmentPt: SKULL, ...masks, ...names };
    await bob.send('RezSingleAttachmentFromInv', { ObjectData });
    const wearer = cat.avatarOf(bob).ID;
    const { ID } = await until('the hat', () => cat.prims.find((it) => it.ParentID === wearer));
    await transform(bob, ID, POSITION | WHOLE, [0, 0, 0.25]);
    await edit(bob, 'ObjectShape', [ID], { ...BOX, ProfileCurve: 0 });
    await sees(cat, ID, (prim) => prim.ProfileCurve === 0 && isNear(prim.Position, [0, 0, 0.25]));
    await assertRefused(bob, /within 16 m/, () => transform(bob, ID, POSITION, [0, 0, 17]), ID);
    await assertRefused(bob, /being worn/, () => edit(bob, 'ObjectDelink', [ID]));
    await assertRefused(cat, /Cannot move/, () => transform(cat, ID, POSITION, [0, 0, 1]), ID);
    assert.equal(primOf(cat, ID).Flags & PHYSICAL, 0);
  });

  await t.test('an unlink leaves prims and sitters where they are', async () => {
    await edit(bob, 'ObjectDelink', [box]);
    await sees(cat, lid, (prim) => !prim.ParentID && isNear(prim.Position, [104, 100, 31]));
    await bob.sees(cat, (avatar) => avatar.ParentID === lid);
  });

  // A link stores its prims whole, so the earlier edits are on disk too.
  await t.test('a crash among links loses and doubles nothing', async () => {
    for (let crash = 0; crash < CRASHES; crash += 1) {
      const earlier = updatesOf(bob).length;
      for (let i = 0; i < 20; i += 1) {
        edit(bob, i % 2 ? 'ObjectDelink' : 'ObjectLink', [box, lid]).catch(() => {});
      }
      await until('the first change', () => updatesOf(bob).length > earlier);
      server.viewers.forEach((viewer) => viewer.crash());
      await server.crash();
      server = await world.serve();
      bob = await join('Bob');
      await until('every prim', () => standing(bob).length >= before.length);
      assert.deepEqual(standing(bob).sort(), before);
      await seesAt(bob, box, [104, 100, 30]);
      await seesAt(bob, lid, primOf(bob, lid).ParentID ? [0, 0, 1] : [104, 100, 31]);
    }
    const { ProfileHollow, Flags } = primOf(bob, box);
    assert.deepEqual([ProfileHollow, Flags & PHANTOM], [0.5, PHANTOM]);
    const [physics] = Object.values(await ask(bob, 'GetObjectPhysicsData', 'object_ids', [lid]));
    assert.deepEqual([physics.Density, physics.GravityMultiplier], [500, -1]);
  });
});
