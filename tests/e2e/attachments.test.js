// Attachments and HUDs: what the wearer and a second viewer see, and what is left after a crash.
import assert from 'node:assert/strict';
import test from 'node:test';

import { assertNear } from './support/checks.js';
import { GROUND_M, NO_COPY, packObjects, packRegion, part, xyz } from './support/objects.js';
import { LAST_NAME, sharedFile, World } from './support/server.js';
import { at, nmv, NO_TURN, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [CHEST, SKULL, LEFT_HAND, RIGHT_HAND, HUD_CENTRE] = [1, 2, 5, 6, 35];
const ADD = 0x80;
const MAX_ATTACHMENTS = 38;
const NO_TEXT = Buffer.from([0]);
const CARS = sharedFile('samples/cars.iar');

const onGround = (x) => ({ GroupPosition: xyz(x, 100, GROUND_M + 1) });
const lantern = part('Lantern', { ...onGround(101), OwnerMask: NO_COPY, Future: 'kept' });
const fence = part('Fence', onGround(102));
const BEADS = Array.from({ length: MAX_ATTACHMENTS + 1 }, (_, n) => `Bead ${n}`);

const BOBS_ITEMS = [
  {
    name: 'Hat',
    parts: [
      part('Its old name', { Shape: { LastAttachPoint: SKULL }, AttachedPos: xyz(0, 0, 0.25) }),
      part('Feather', { OffsetPosition: xyz(0, 0, 0.5) }),
    ],
  },
  { name: 'Compass', flags: HUD_CENTRE, parts: [part('Compass'), part('Needle')] },
  { name: 'Cup', parts: [part('Cup')] },
  { name: 'Sword', rights: NO_COPY, parts: [part('Sword')] },
  { name: 'Oak', parts: [part('Oak', { Shape: { PCode: 255 } })] },
  { name: 'Rubble', xml: '<SceneObjectGroup><RootPart>' },
  ...BEADS.map((name) => ({ name, parts: [part(name)] })),
];

// Every item of the viewer's inventory, read afresh from the server.
async function itemsOf(viewer) {
  const folders = [...viewer.agent.inventory.main.skeleton.keys()].map((id) => ({
    folder_id: id,
    owner_id: viewer.id,
    fetch_items: true,
  }));
  const reply = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
  return reply.folders.flatMap((folder) => folder.items).filter((item) => item.type === 6);
}

const idsByName = async (viewer) =>
  new Map((await itemsOf(viewer)).map((item) => [item.name, item.item_id.toString()]));

function rezBlock(viewer, itemId, AttachmentPt) {
  const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
  const ids = { ItemID: new nmv.UUID(itemId), OwnerID: viewer.agent.agentID };
  return { ...ids, AttachmentPt, ...masks, Name: NO_TEXT, Description: NO_TEXT };
}

const wear = (viewer, itemId, point) =>
  viewer.send('RezSingleAttachmentFromInv', { ObjectData: rezBlock(viewer, itemId, point) });

async function wearAll(viewer, itemIds, point) {
  for (let first = 0; first < itemIds.length; first += 10) {
    await viewer.send('RezMultipleAttachmentsFromInv', {
      HeaderData: { CompoundMsgID: nmv.UUID.random(), TotalObjects: 0, FirstDetachAll: false },
      ObjectData: itemIds.slice(first, first + 10).map((id) => rezBlock(viewer, id, point)),
    });
  }
}

const link = (viewer, itemId) =>
  viewer.send('LinkInventoryItem', {
    InventoryBlock: {
      CallbackID: 1,
      FolderID: viewer.agent.inventory.findFolderForType(nmv.FolderType.CurrentOutfit),
      TransactionID: nmv.UUID.zero(),
      OldItemID: new nmv.UUID(itemId),
      Type: 24,
      InvType: 6,
      Name: Buffer.from('Link\0'),
      Description: NO_TEXT,
    },
  });

const blocksFor = (...prims) => ({ ObjectData: prims.map(({ ID }) => ({ ObjectLocalID: ID })) });

const pickUp = (viewer, prim, AttachmentPoint) =>
  viewer.send('ObjectAttach', {
    AgentData: { AttachmentPoint },
    ObjectData: [{ ObjectLocalID: prim.ID, Rotation: NO_TURN }],
  });

// What the updates and kills so far add up to. The client's own store forgets who wears what.
function scene(viewer) {
  const killed = viewer.received('KillObject').flatMap((kill) => kill.ObjectData.map((o) => o.ID));
  const blocks = viewer.received('ObjectUpdate').flatMap((update) => update.ObjectData);
  const newest = new Map(blocks.map((block) => [block.ID, block]));
  return [...newest.values()].filter((o) => !killed.includes(o.ID) && !killed.includes(o.ParentID));
}

function wornBy(viewer, wearer) {
  const all = scene(viewer);
  const avatar = all.find((block) => block.FullID.toString() === wearer.id);
  return all
    .filter((block) => block.ParentID === avatar?.ID)
    .map((block) => ({
      ...block,
      itemId: text(block.NameValue).match(/^AttachItemID STRING RW SV (.*)$/)[1],
      point: ((block.State << 4) | (block.State >> 4)) & 0xff,
      z: block.ObjectData.readFloatLE(8),
      children: all.filter((child) => child.ParentID === block.ID),
    }));
}

// Resolves to the attachments, in the order of `itemIds`, once they are exactly those.
async function seesWearing(viewer, wearer, itemIds) {
  const seen = () => `${wornBy(viewer, wearer).map((worn) => worn.itemId).sort()}`;
  await until(() => `${itemIds}, not ${seen()}`, () => seen() === `${[...itemIds].sort()}`);
  return itemIds.map((id) => wornBy(viewer, wearer).find((worn) => worn.itemId === id));
}

// Resolves once the server has handled all that the viewer sent, and `listener` has heard so.
let lines = 0;
async function settle(viewer, listener = viewer) {
  const line = `Line ${++lines}`;
  await viewer.commands.comms.say(line);
  await listener.hears(line);
}

async function assertRefused(viewer, action, words) {
  const earlier = viewer.received('AlertMessage').length;
  await action();
  const alert = await until('an alert', () => viewer.received('AlertMessage')[earlier]);
  assert.match(text(alert.AlertData.Message), words);
}

async function propertiesOf(viewer, prim) {
  await viewer.send('ObjectSelect', blocksFor(prim));
  const blocks = () => viewer.received('ObjectProperties').flatMap((reply) => reply.ObjectData);
  return until('properties', () => blocks().findLast((one) => one.ObjectID.equals(prim.FullID)));
}

// The roots on the ground by name, once there are that many.
async function ground(viewer, count) {
  const roots = () => viewer.prims.filter((prim) => !prim.ParentID && !prim.deleted);
  await until(() => `${count} objects, not ${roots().length}`, () => roots().length === count);
  const named = roots().map(async (prim) => [text((await propertiesOf(viewer, prim)).Name), prim]);
  return Object.fromEntries(await Promise.all(named));
}

test('attachments', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, [[lantern], [fence]])]);
  await world.run(['inventory', 'import', `Bob ${LAST_NAME}`, packObjects(world, BOBS_ITEMS)]);
  if (CARS) await world.run(['inventory', 'import', `Ann ${LAST_NAME}`, CARS]);
  let server = await world.serve();
  let ann = await Viewer.join(server, 'Ann', at(120, 100));
  let bob = await Viewer.join(server, 'Bob', at(127.5, 100));
  const items = await idsByName(bob);
  const [hat, compass, cup, sword] = ['Hat', 'Compass', 'Cup', 'Sword'].map((n) => items.get(n));
  let firstHat;

  await t.test('point 0 is where it was last worn, and only the wearer gets a HUD', async () => {
    await wearAll(bob, [compass, hat, hat], ADD);
    const [own] = await seesWearing(bob, bob, [compass, hat]);
    assert.equal(own.point, HUD_CENTRE);
    [firstHat] = await seesWearing(ann, bob, [hat]);
    assert.deepEqual([firstHat.point, firstHat.z], [SKULL, 0.25]);
    await until('the feather', () => wornBy(ann, bob)[0].children[0]?.State === firstHat.State);
    assert.notEqual(firstHat.FullID.toString(), BOBS_ITEMS[0].parts[0].UUID.UUID);

    await ann.send('ObjectSelect', blocksFor(own));
    const properties = await propertiesOf(ann, firstHat);
    assert.equal(text(properties.Name), 'Hat');
    assert.equal(properties.OwnerID.toString(), bob.id);
    const told = ann.received('ObjectProperties').flatMap((reply) => reply.ObjectData);
    assert.ok(!told.some((block) => block.ObjectID.equals(own.FullID)));
    assert.equal(scene(ann).filter((block) => block.State === own.State).length, 0);
  });

  await t.test('wearing replaces what is on the point, and adding does not', async () => {
    await wear(bob, cup, 0);
    assert.equal((await seesWearing(ann, bob, [cup, hat]))[0].point, RIGHT_HAND);
    await wear(bob, sword, RIGHT_HAND);
    await seesWearing(ann, bob, [sword, hat]);
    await wear(bob, cup, RIGHT_HAND | ADD);
    await seesWearing(ann, bob, [cup, sword, hat]);
  });

  await t.test('only the wearer takes things off, by local id or by item', async () => {
    const [wornSword] = await seesWearing(ann, bob, [sword, cup, hat]);
    await ann.send('ObjectDetach', blocksFor(firstHat));
    await assertRefused(ann, () => ann.send('ObjectDrop', blocksFor(firstHat)), /not wearing/);
    await bob.send('ObjectDetach', blocksFor(wornSword));
    const ObjectData = { AgentID: bob.agent.agentID, ItemID: new nmv.UUID(cup) };
    await bob.send('DetachAttachmentIntoInv', { ObjectData });
    await seesWearing(ann, bob, [hat]);
  });

  await t.test("another's item, a tree and a broken asset are refused", async () => {
    await assertRefused(ann, () => wear(ann, cup, 0), /Cannot attach/);
    await assertRefused(bob, () => wear(bob, items.get('Oak'), 0), /"Oak": trees/);
    await assertRefused(bob, () => wear(bob, items.get('Rubble'), 0), /"Rubble": its XML/);
    assert.equal(wornBy(bob, ann).length, 0);
  });

  await t.test('the limit is the one that the features state', async () => {
    const features = await bob.region.caps.capsGetXML('SimulatorFeatures');
    assert.equal(features.MaxAgentAttachments, MAX_ATTACHMENTS);
    const beads = BEADS.map((name) => items.get(name));
    await assertRefused(bob, () => wearAll(bob, beads, CHEST | ADD), /38 attachments/);
    await seesWearing(bob, bob, [hat, compass, ...beads.slice(0, MAX_ATTACHMENTS - 2)]);
    await wear(bob, cup, CHEST);
    await seesWearing(ann, bob, [hat, cup]);
  });

  await t.test('the outfit leaves with its wearer, and comes back once', async () => {
    for (const id of [hat, compass, cup]) await link(bob, id);
    await settle(bob);
    await bob.logOut();
    await until('them to go', () => scene(ann).every((block) => block.State === 0));
    bob = await Viewer.join(server, 'Bob', at(127.5, 100));
    const before = await seesWearing(bob, bob, [cup, hat, compass]);
    assert.deepEqual(before.map((worn) => worn.point), [CHEST, SKULL, HUD_CENTRE]);
    assert.ok(before[1].ID !== firstHat.ID && !before[1].FullID.equals(firstHat.FullID));
    await wearAll(bob, [hat, compass, cup, sword], ADD);
    const after = await seesWearing(ann, bob, [cup, hat, sword]);
    assert.deepEqual([after[0].ID, after[1].ID], [before[0].ID, before[1].ID]);
    assert.equal(bob.received('AlertMessage').length, 0);
  });

  await t.test('dropping needs the right to build, and uses up a no-copy item', async () => {
    const [wornSword, wornHat] = await seesWearing(ann, bob, [sword, hat, cup]);
    await assertRefused(bob, () => bob.send('ObjectDrop', blocksFor(wornSword)), /let you build/);
    bob.steer(0, Math.PI);
    await ann.sees(bob, (avatar) => Math.abs(avatar.Rotation.z) > 0.99);
    const twice = blocksFor(wornHat, wornSword, wornSword);
    const removal = await bob.ask('ObjectDrop', twice, 'RemoveInventoryItem');
    assert.equal(removal.InventoryData[0].ItemID.toString(), sword);
    await seesWearing(ann, bob, [cup]);
    assertNear((await ground(ann, 4)).Sword.Position.x, 126.5, 0.01);
  });

  let lanternItem;
  await t.test('picking up needs ownership, and makes an item', async () => {
    const { Lantern } = await ground(bob, 4);
    await assertRefused(bob, () => pickUp(bob, Lantern, 0), /not yours/);
    await Promise.all([pickUp(ann, Lantern, LEFT_HAND), pickUp(ann, Lantern, LEFT_HAND)]);
    await settle(ann);
    const made = ann.received('UpdateCreateInventoryItem');
    assert.equal(made.length, 1);
    assert.equal(made[0].InventoryData[0].OwnerMask, NO_COPY);
    lanternItem = made[0].InventoryData[0].ItemID.toString();
    assert.equal((await seesWearing(bob, ann, [lanternItem]))[0].point, LEFT_HAND);
    await ground(bob, 3);
  });

  await t.test('after a crash everything is in exactly one place', async () => {
    await server.crash();
    [ann, bob].forEach((viewer) => viewer.crash());
    server = await world.serve();
    ann = await Viewer.join(server, 'Ann', at(120, 100));
    bob = await Viewer.join(server, 'Bob', at(127.5, 100));
    const objects = await ground(ann, 3);
    assert.deepEqual(Object.keys(objects).sort(), ['Fence', 'Hat', 'Sword']);
    assert.equal((await propertiesOf(ann, objects.Sword)).OwnerMask, NO_COPY);
    const left = await idsByName(bob);
    assert.ok(left.has('Hat') && !left.has('Sword'));
    assert.equal((await seesWearing(ann, bob, [cup, hat]))[0].point, CHEST);
    await wear(ann, lanternItem, 0);
    assert.equal((await seesWearing(bob, ann, [lanternItem]))[0].point, LEFT_HAND);
  });

  await t.test('an item that has gone cannot be dropped', async () => {
    const [worn] = await seesWearing(ann, ann, [lanternItem]);
    const InventoryData = [{ ItemID: new nmv.UUID(lanternItem) }];
    await ann.send('RemoveInventoryItem', { InventoryData });
    await assertRefused(ann, () => ann.send('ObjectDrop', blocksFor(worn)), /Cannot drop/);
    await ann.send('ObjectDetach', blocksFor(worn));
    await seesWearing(bob, ann, []);
    await ground(bob, 3);
  });

  await t.test('real objects go on, down and up again', { skip: !CARS }, async () => {
    const cars = await itemsOf(ann);
    const several = cars.find((item) => item.flags & 0x200000).item_id.toString();
    await assertRefused(ann, () => wear(ann, several, 0), /several objects/);
    const car = cars.find((item) => item.name.includes('Model J YELLOW'));
    await wear(ann, car.item_id.toString(), CHEST);
    const [worn] = await seesWearing(bob, ann, [car.item_id.toString()]);
    const body = await until('its body', () => wornBy(bob, ann)[0].children[0]);
    await ann.send('ObjectDrop', blocksFor(worn));
    await pickUp(ann, (await ground(bob, 4))[car.name], 0);
    const picked = () => wornBy(bob, ann).find((one) => one.ID !== worn.ID);
    const again = await until('the car', () => picked()?.children[0]);
    assert.deepEqual(again.ExtraParams, body.ExtraParams);
    assert.deepEqual(again.TextureEntry, body.TextureEntry);
  });
});
