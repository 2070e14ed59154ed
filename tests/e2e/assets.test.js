// Every way up and down for an asset, who may take it, and what is left after a crash.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import path from 'node:path';
import test from 'node:test';

import xml2js from 'xml2js';

import * as make from './support/assets.js';
import { requestImage, transfer } from './support/assets.js';
import { parsed, postLlsd, request } from './support/http.js';
import { World } from './support/server.js';
import { nmv, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const TYPE = {
  texture: 0,
  sound: 1,
  clothing: 5,
  object: 6,
  notecard: 7,
  script: 10,
  animation: 20,
  gesture: 21,
  settings: 56,
  material: 57,
};
const KIND = { ...TYPE, clothing: 18, gesture: 20, settings: 25, material: 26 };
const [NOT_FOUND, NOT_PERMITTED] = [-2, -3];
const MODIFY = 0x4000;
const SCRIPT = Buffer.from('default { state_entry() { llSay(0, "é"); } }');

// A box of the estate owner's, which holds a notecard and a script that she may not modify.
function makeBox(world) {
  const box = { id: randomUUID(), note: randomUUID(), script: randomUUID() };
  const held = (id, Type, rights, suffix, content) => {
    const asset = randomUUID();
    world.write(`box/assets/${asset}_${suffix}`, content);
    const masks = { BasePermissions: rights, CurrentPermissions: rights };
    const ids = { ItemID: { UUID: id }, AssetID: { UUID: asset } };
    return { ...ids, Type, InvType: Type, Name: id, ...masks };
  };
  const TaskInventoryItem = [
    held(box.note, TYPE.notecard, 0x7fffffff, 'notecard.txt', make.notecard('in a box')),
    held(box.script, TYPE.script, 0xa000, 'script.lsl', SCRIPT),
  ];
  const SceneObjectPart = {
    UUID: { UUID: box.id },
    GroupPosition: { X: 120, Y: 120, Z: 30 },
    RotationOffset: { X: 0, Y: 0, Z: 0, W: 1 },
    Scale: { X: 1, Y: 1, Z: 1 },
    Shape: { PCode: 9, ProfileCurve: 1, PathCurve: 16 },
    BaseMask: 0x7fffffff,
    OwnerMask: 0x7fffffff,
    TaskInventory: { TaskInventoryItem },
  };
  const xml = new xml2js.Builder().buildObject({ SceneObjectGroup: { SceneObjectPart } });
  world.write('box/objects/box.xml', xml);
  world.write('box/archive.xml', '<archive major_version="0" minor_version="8"/>');
  box.file = path.join(world.folder, 'box.oar');
  const entries = ['archive.xml', 'assets', 'objects'];
  execFileSync('tar', ['-czf', box.file, '-C', path.join(world.folder, 'box'), ...entries]);
  return box;
}

const capability = (viewer, name) => viewer.region.caps.getCapability(name);

const begin = async (viewer, name, details) =>
  parsed(await postLlsd(await capability(viewer, name), details));

async function upload(viewer, name, details, body) {
  const first = await begin(viewer, name, details);
  return first.uploader ? parsed(await request(first.uploader, { body })) : first;
}

async function get(viewer, name, query, range) {
  const headers = range ? { Range: `bytes=${range}` } : {};
  return request(`${await capability(viewer, name)}/?${query}`, { headers });
}

const uploadFile = (viewer, asset_type, body) =>
  upload(viewer, 'NewFileAgentInventory', { asset_type }, body);

// Resolves to the new item's block.
async function createItem(viewer, type, TransactionID = nmv.UUID.zero()) {
  const InventoryBlock = {
    CallbackID: 9,
    FolderID: nmv.UUID.zero(),
    TransactionID,
    NextOwnerMask: 0,
    Type: TYPE[type],
    InvType: KIND[type],
    WearableType: type === 'clothing' ? 4 : 0,
    Name: Buffer.from(`${type}\0`),
    Description: Buffer.from('\0'),
  };
  const made = viewer.ask('CreateInventoryItem', { InventoryBlock }, 'UpdateCreateInventoryItem');
  return (await made).InventoryData[0];
}

// By node-metaverse's own code.
const uploadItem = (viewer, type, bytes) =>
  viewer.agent.inventory.getRootFolderMain().uploadAsset(TYPE[type], KIND[type], bytes, type, '');

test('assets go up and come down', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const box = makeBox(world);
  await world.run(['import', box.file, '--merge']);
  const server = await world.serve();
  const [ann, bob] = await Promise.all([Viewer.join(server, 'Ann'), Viewer.join(server, 'Bob')]);
  const kept = []; // checks that are made again after the crash
  const keep = (check) => kept.push(check) && check(ann, bob);

  await t.test('a texture becomes an item, and others get it whole and in ranges', async () => {
    const bytes = make.texture(200_000);
    const item = await uploadItem(ann, 'texture', bytes);
    assert.equal(item.permissions.everyoneMask & MODIFY, 0);
    await keep(async (_, other) => {
      const query = `texture_id=${item.assetID}`;
      const middle = await get(other, 'GetTexture', query, '65000-140000');
      assert.equal(middle.headers['content-range'], `bytes 65000-140000/${bytes.length}`);
      assert.deepEqual(middle.body, bytes.subarray(65000, 140001));
      assert.deepEqual((await get(other, 'ViewerAsset', query, '599-')).body, bytes.subarray(599));
      assert.equal((await get(other, 'ViewerAsset', query, '900000-')).status, 416);
      assert.deepEqual(await other.commands.asset.downloadAsset(TYPE.texture, item.assetID), bytes);
    });
  });

  await t.test('sounds and animations become items', async () => {
    for (const [name, type, bytes] of [
      ['sound', TYPE.sound, make.SOUND],
      ['animatn', TYPE.animation, make.ANIMATION],
    ]) {
      const { new_asset: asset } = await uploadFile(ann, name, bytes);
      assert.deepEqual(await bob.commands.asset.downloadAsset(type, asset), bytes);
      assert.deepEqual(await transfer(bob, { type, asset }), bytes);
    }
  });

  await t.test('a bake is served by UDP, and its URL works once', async () => {
    const body = make.texture(30_000);
    const { uploader } = await begin(ann, 'UploadBakedTexture');
    const { state, new_asset } = await parsed(await request(uploader, { body }));
    assert.equal(state, 'complete');
    assert.equal((await request(uploader, { body })).status, 404);
    await keep(async (_, other) => assert.deepEqual(await requestImage(other, new_asset), body));
    assert.equal(await requestImage(bob, randomUUID()), null);
  });

  await t.test('a wearable comes inline before its item, or by Xfer after it', async () => {
    const [small, large] = [make.shirt(1), make.shirt(400)];
    const { assetID } = await uploadItem(ann, 'clothing', small);

    const TransactionID = nmv.UUID.random();
    const made = createItem(ann, 'clothing', TransactionID);
    const AssetBlock = { TransactionID, Type: TYPE.clothing, AssetData: Buffer.alloc(0) };
    const { XferID } = await ann.ask('AssetUploadRequest', { AssetBlock }, 'RequestXfer');
    ann.region.circuit.XferFileUp(XferID.ID, large); // it never resolves for several packets
    const { AssetID } = await made;
    const digest = createHash('md5').update(TransactionID.getBuffer());
    digest.update(ann.region.circuit.secureSessionID.getBuffer());
    assert.deepEqual(AssetID.getBuffer(), digest.digest());
    await keep(async (_, other) => {
      assert.deepEqual((await get(other, 'ViewerAsset', `clothing_id=${assetID}`)).body, small);
      assert.deepEqual((await get(other, 'ViewerAsset', `clothing_id=${AssetID}`)).body, large);
    });
  });

  await t.test('a notecard is read only through its own item', async () => {
    const bytes = make.notecard('Dear Bob, '.repeat(500));
    const { itemID: item, assetID: asset } = await uploadItem(ann, 'notecard', bytes);
    const type = TYPE.notecard;
    await keep(async (owner) => assert.deepEqual(await transfer(owner, { type, item }), bytes));
    assert.equal(await transfer(bob, { type, item, asset }), NOT_FOUND);
    assert.equal(await transfer(bob, { type, asset }), NOT_PERMITTED);
    assert.equal(await transfer(bob, { type: TYPE.texture, asset }), NOT_FOUND);
    assert.equal(await requestImage(bob, `${asset}`), null);
    assert.equal((await get(bob, 'ViewerAsset', `texture_id=${asset}`)).status, 404);

    const own = await uploadItem(bob, 'notecard', make.notecard('mine'));
    assert.deepEqual(await transfer(bob, { type, item: own.itemID, asset }), make.notecard('mine'));
    const update = { item_id: `${item}` };
    assert.equal((await upload(bob, 'UpdateNotecardAgentInventory', update, bytes)).state, 'error');
    assert.match((await upload(ann, 'UpdateScriptAgent', update, SCRIPT)).message, /another type/);
  });

  await t.test('a script is kept as text, and saving it says that nothing runs it', async () => {
    const item = `${(await createItem(ann, 'script')).ItemID}`;
    const reply = await upload(ann, 'UpdateScriptAgent', { item_id: item }, SCRIPT);
    assert.deepEqual([reply.state, reply.compiled], ['complete', false]);
    assert.match(reply.errors[0], /does not run scripts/);
    await keep(async (owner) => {
      assert.deepEqual(await transfer(owner, { type: TYPE.script, item }), SCRIPT);
    });
  });

  await t.test('gestures, settings and materials are saved into their items', async () => {
    const saved = [
      ['gesture', 'Gesture', '2\n255\n0\n/hi\n\n1\n2\nhello\n0\n'],
      ['settings', 'Settings', "<? llsd/notation ?>\n{'type':'sky'}"],
      ['material', 'Material', "{'version':'1.1','type':'GLTF 2.0','data':'{}'}"],
    ];
    for (const [type, name, text] of saved) {
      const item = `${(await createItem(ann, type)).ItemID}`;
      const save = (body) => upload(ann, `Update${name}AgentInventory`, { item_id: item }, body);
      assert.equal((await save(text)).state, 'complete');
      assert.match((await save('nonsense')).message, /not a valid/);
      assert.equal(`${await transfer(ann, { type: TYPE[type], item })}`, text);
    }
  });

  await t.test("a prim's contents are for its owner, within each item's rights", async () => {
    const note = { type: TYPE.notecard, prim: box.id, item: box.note };
    assert.deepEqual(await transfer(ann, note), make.notecard('in a box'));
    assert.equal(await transfer(bob, note), NOT_PERMITTED);
    assert.equal(await transfer(ann, { ...note, item: box.script }), NOT_PERMITTED);
    assert.equal(await transfer(ann, { ...note, item: randomUUID() }), NOT_FOUND);

    const update = { task_id: box.id, item_id: box.note };
    assert.match((await begin(bob, 'UpdateNotecardTaskInventory', update)).message, /not yours/);
    const locked = { task_id: box.id, item_id: box.script };
    assert.match((await begin(ann, 'UpdateScriptTask', locked)).message, /may not modify/);
  });

  await t.test('a model becomes an object with its meshes and textures', async () => {
    const [mesh, texture] = [make.mesh(), make.texture(500)];
    const half = Math.SQRT1_2;
    const instance = (position, face_list) => {
      return { mesh: 0, position, rotation: [0, 0, half, half], scale: [1, 2, 3], face_list };
    };
    const resources = (image) => ({
      mesh_list: [mesh],
      texture_list: [image],
      instance_list: [instance([5, 5, 0], [{ image: 0 }, {}]), instance([5, 7, 0], [{}])],
    });
    const flag = await parsed(await request(await capability(ann, 'MeshUploadFlag')));
    assert.equal(flag.mesh_upload_status, 'valid');
    const asset_resources = resources(Buffer.alloc(0));
    const details = { asset_type: 'mesh', name: 'Two cars', asset_resources };
    const fee = await begin(ann, 'NewFileAgentInventory', details);
    assert.deepEqual([fee.upload_price, fee.data.resource_cost], [0, 2]);
    const reply = await parsed(await postLlsd(fee.uploader, resources(texture)));

    await keep(async (owner, other) => {
      const xml = await transfer(owner, { type: TYPE.object, item: reply.new_inventory_item });
      const root = await nmv.GameObject.fromXML(xml.toString());
      assert.equal(root.name, 'Two cars');
      const { x, y } = root.children[0].offsetPosition ?? root.children[0].Position;
      assert.ok(Math.abs(x - 2) < 1e-4 && Math.abs(y) < 1e-4, `the child is at ${x}, ${y}`);
      const { texture: meshId, type } = root.extraParams.sculptData;
      assert.equal(type, nmv.SculptType.Mesh);
      assert.deepEqual((await get(other, 'GetMesh2', `mesh_id=${meshId}`)).body, mesh);
      const folders = [{ folder_id: reply.new_texture_folder_id, fetch_items: true }];
      const listing = await begin(owner, 'FetchInventoryDescendents2', { folders });
      const [{ asset_id }] = listing.folders[0].items;
      assert.equal(`${root.TextureEntry.getEffectiveEntryForFace(0).textureID}`, asset_id);
      assert.deepEqual((await get(other, 'GetTexture', `texture_id=${asset_id}`)).body, texture);
    });
    details.asset_resources.mesh_list = [mesh.subarray(0, -1)];
    assert.match((await begin(ann, 'NewFileAgentInventory', details)).error.message, /cut short/);
  });

  await t.test('what is not what it claims, or too large, is refused with the reason', async () => {
    assert.match((await uploadFile(ann, 'texture', make.SOUND)).message, /JPEG 2000/);
    assert.match((await uploadFile(ann, 'sound', Buffer.alloc(9 << 20))).message, /limit is 8 MiB/);
    assert.match((await uploadFile(ann, 'object', SCRIPT)).message, /only textures/);
    for (const Type of [TYPE.clothing, TYPE.object]) {
      const AssetBlock = { TransactionID: nmv.UUID.random(), Type, AssetData: SCRIPT };
      const reply = await ann.ask('AssetUploadRequest', { AssetBlock }, 'AssetUploadComplete');
      assert.equal(reply.AssetBlock.Success, false);
    }
  });

  await t.test('a full quota stops uploads but not bakes', async () => {
    const { stdout } = await world.run(['user', 'quota', 'Bob Tester', '--set', '0']);
    assert.match(stdout, /of 0 MiB/);
    assert.match((await uploadFile(bob, 'texture', make.texture(9))).message, /quota/);
    assert.equal((await upload(bob, 'UploadBakedTexture', {}, make.texture(9))).state, 'complete');
  });

  await t.test('an upload URL is no good to another session, or after its own', async () => {
    const [anns, bobs] = await Promise.all([ann, bob].map((it) => begin(it, 'UploadBakedTexture')));
    const body = make.texture(9);
    const mixed = `${anns.uploader.split('?')[0]}?${bobs.uploader.split('?')[1]}`;
    assert.equal((await request(mixed, { body })).status, 404);
    await bob.logOut();
    await until('Bob to leave', () => server.stderr.includes('Bob Tester left'));
    assert.equal((await request(bobs.uploader, { body })).status, 404);
  });

  await t.test('all that was confirmed survives a crash', async () => {
    const [note, bytes] = [{ task_id: box.id, item_id: box.note }, make.notecard('last words')];
    assert.equal((await upload(ann, 'UpdateNotecardTaskInventory', note, bytes)).state, 'complete');
    await server.crash();
    ann.crash();
    const next = await world.serve();
    const viewers = await Promise.all([Viewer.join(next, 'Ann'), Viewer.join(next, 'Bob')]);
    assert.ok(kept.length > 0);
    await Promise.all(kept.map((check) => check(...viewers)));
    const inBox = { type: TYPE.notecard, prim: box.id, item: box.note };
    assert.deepEqual(await transfer(viewers[0], inBox), bytes);
  });
});
