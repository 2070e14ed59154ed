// An avatar's looks, from a new account's outfit through baking to a return after a crash.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { requestImage, texture } from './support/assets.js';
import { assertNear } from './support/checks.js';
import { parsed, postLlsd, request } from './support/http.js';
import { parsePacket, recordedMessages } from './support/recording.js';
import { sharedFile, World } from './support/server.js';
import { ANIMATION, nmv, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const SLOTS = [8, 9, 10, 11, 20];
const UNIVERSAL_SLOTS = [40, 41, 42, 43, 44];
const UNSET = 'c228d1cf-4b5d-4ba8-84f4-899a0796aa97';
const NONE = nmv.UUID.zero().toString();
const MAX_SLOTS_ANSWERED = 45;
const VERSION_PARAMETER = 251;
const TYPE = { link: 24, bodyPart: 13, currentOutfit: 46 };

const bytesOf = (id) => new nmv.UUID(id).getBuffer();
const shape = (value) =>
  Array.from({ length: 253 }, (_, i) => (i === VERSION_PARAMETER ? 0 : value));

const capability = (viewer, name) => viewer.region.caps.getCapability(name);

async function uploadBake(viewer, body) {
  const url = await capability(viewer, 'UploadBakedTexture');
  const { uploader } = await parsed(await postLlsd(url, undefined));
  return (await parsed(await request(uploader, { body }))).new_asset;
}

// New bakes for every slot: their `files`, `ids` and `hashes`.
async function bake(viewer) {
  const files = [5000, 2700, 900, 300, 1500].map(texture);
  const ids = await Promise.all(files.map((file) => uploadBake(viewer, file)));
  return { files, ids, hashes: SLOTS.map(() => randomUUID()) };
}

// The ids by slot, and then plain values for everything else.
function textureEntry(ids) {
  const exceptions = SLOTS.flatMap((slot, i) => {
    const mask = [1 << (slot % 7), ...Array(Math.floor(slot / 7)).fill(0)];
    const continued = mask.map((group, place) => (place < mask.length - 1 ? group | 0x80 : group));
    return [Buffer.from(continued), bytesOf(ids[i])];
  });
  const rest = Buffer.alloc(30);
  rest.writeFloatLE(1, 6);
  rest.writeFloatLE(1, 11);
  return Buffer.concat([bytesOf(UNSET), ...exceptions, rest]);
}

function setAppearance(viewer, serial, { parameters, ids, hashes = [], height = 1.7, entry }) {
  return viewer.send('AgentSetAppearance', {
    AgentData: { SerialNum: serial, Size: new nmv.Vector3([0.45, 0.6, height]) },
    WearableData: hashes.map((id, i) => ({ CacheID: new nmv.UUID(id), TextureIndex: SLOTS[i] })),
    ObjectData: { TextureEntry: entry ?? (ids ? textureEntry(ids) : Buffer.alloc(0)) },
    VisualParam: parameters.map((ParamValue) => ({ ParamValue })),
  });
}

let queryCount = 0;

// Resolves to the ids. The answer comes only when all that was sent before has been handled.
async function query(viewer, hashes, slots = SLOTS) {
  const SerialNum = ++queryCount;
  const WearableData = hashes.map((id, i) => ({ ID: new nmv.UUID(id), TextureIndex: slots[i] }));
  const blocks = { AgentData: { SerialNum }, WearableData };
  const answer = await viewer.ask('AgentCachedTexture', blocks, 'AgentCachedTextureResponse');
  assert.equal(answer.AgentData.SerialNum, SerialNum);
  return hitsIn(answer, slots.slice(0, hashes.length));
}

// After the slots that were asked about, an answer gives the other universal ones as unset.
function hitsIn(answer, asked) {
  const unasked = UNIVERSAL_SLOTS.filter((slot) => !asked.includes(slot));
  const slots = answer.WearableData.map((block) => block.TextureIndex);
  const ids = answer.WearableData.map((block) => `${block.TextureID}`);
  assert.deepEqual(slots, [...asked.slice(0, MAX_SLOTS_ANSWERED), ...unasked]);
  assert.deepEqual(ids.splice(-unasked.length), Array(unasked.length).fill(UNSET));
  return ids;
}

function bakesIn(entry) {
  const { faces } = nmv.TextureEntry.from(entry);
  return SLOTS.map((slot) => `${faces[slot].textureID}`);
}

// Every appearance of the other that the viewer has been sent.
const looksOf = (viewer, other) =>
  viewer
    .received('AvatarAppearance')
    .filter((message) => `${message.Sender.ID}` === other.id)
    .map((message) => ({
      ids: bakesIn(message.ObjectData.TextureEntry),
      parameters: message.VisualParam.map((block) => block.ParamValue),
      hover: message.AppearanceHover[0].HoverHeight.z,
    }));

const firstLook = (viewer, other) => until('an appearance', () => looksOf(viewer, other)[0]);

function seesLook(viewer, other, expected) {
  const matches = (look) =>
    Object.keys(expected).every((key) => `${look?.[key]}` === `${expected[key]}`);
  const state = () =>
    `${JSON.stringify(expected)}, not ${JSON.stringify(looksOf(viewer, other).at(-1))}`;
  return until(state, () => matches(looksOf(viewer, other).at(-1)));
}

// From now on the viewer loses the next two appearances and every fifth other datagram. Returns
// the names of what it has lost.
function loseDatagrams(viewer) {
  const { circuit } = viewer.region;
  const receive = circuit.receivedPacket.bind(circuit);
  const lost = [];
  let count = 0;
  circuit.receivedPacket = (bytes) => {
    const { name } = parsePacket(bytes).message;
    const isLost =
      name === 'AvatarAppearance'
        ? lost.filter((each) => each === name).length < 2
        : ++count % 5 === 0;
    if (isLost) lost.push(name);
    else receive(bytes);
  };
  return lost;
}

test('appearance', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat', 'Dan']);
  let server = await world.serve();
  let [ann, bob] = await Promise.all(['Ann', 'Bob'].map((name) => Viewer.join(server, name)));
  const original = await firstLook(bob, ann);
  const outfit = await bake(ann);
  const dressed = { ids: outfit.ids, parameters: shape(100) };

  await t.test('a client that never bakes is shown dressed', async () => {
    assert.equal(original.parameters.length, 253);
    for (const id of original.ids) assert.ok((await requestImage(bob, id))?.length > 0, id);
  });

  await t.test('the outfit folder and AgentWearablesUpdate name the same items', async () => {
    const skeleton = [...ann.agent.inventory.main.skeleton.values()];
    const { folderID } = skeleton.find((each) => each.typeDefault === TYPE.currentOutfit);
    const url = await capability(ann, 'FetchInventoryDescendents2');
    const wanted = {
      folder_id: `${folderID}`,
      owner_id: ann.id,
      fetch_items: true,
      fetch_folders: true,
    };
    const [folder] = (await parsed(await postLlsd(url, { folders: [wanted] }))).folders;
    const links = folder.items.filter((item) => item.type === TYPE.link);
    const targets = folder.items.slice(0, links.length);
    assert.equal(folder.descendents, links.length);
    assert.deepEqual(
      targets.map((item) => item.item_id).sort(),
      links.map((link) => link.asset_id).sort(),
    );

    const { WearableData: worn } = await ann.ask(
      'AgentWearablesRequest',
      {},
      'AgentWearablesUpdate',
    );
    assert.deepEqual(
      worn.slice(0, 4).map((block) => block.WearableType),
      [0, 1, 2, 3],
    );
    assert.deepEqual(
      worn.map((block) => `${block.WearableType} ${block.ItemID} ${block.AssetID}`).sort(),
      targets.map((item) => `${item.flags & 0xff} ${item.item_id} ${item.asset_id}`).sort(),
    );
    const assets = await capability(ann, 'ViewerAsset');
    for (const item of targets) {
      const kind = item.type === TYPE.bodyPart ? 'bodypart' : 'clothing';
      const wearable = `${(await request(`${assets}/?${kind}_id=${item.asset_id}`)).body}`;
      assert.match(
        wearable,
        new RegExp(`^LLWearable version 22\n.*\ntype ${item.flags & 0xff}\n`, 's'),
      );
      for (const [id] of wearable.split('\ntextures ')[1].matchAll(/[-0-9a-f]{36}/g)) {
        assert.equal((await request(`${assets}/?texture_id=${id}`)).status, 200, id);
      }
    }
  });

  await t.test('what a viewer says before it has loaded its outfit is not shown', async () => {
    await setAppearance(ann, 1, { parameters: shape(1) });
    assert.deepEqual(await query(ann, outfit.hashes), Array(5).fill(NONE));
    await setAppearance(ann, 2, { ...outfit, parameters: shape(50) });
    await seesLook(bob, ann, { ids: outfit.ids, parameters: shape(50) });
    assert.ok(looksOf(bob, ann).every((look) => `${look.parameters}` !== `${shape(1)}`));
  });

  await t.test('bakes are served byte for byte, and only their owner gets hits', async () => {
    assert.deepEqual(await query(ann, outfit.hashes), outfit.ids);
    assert.deepEqual(await query(bob, outfit.hashes), Array(5).fill(NONE));
    assert.deepEqual(
      await Promise.all(outfit.ids.map((id) => requestImage(bob, id))),
      outfit.files,
    );
  });

  await t.test('a download of a bake can start at any packet', async () => {
    const wanted = { DiscardLevel: 0, DownloadPriority: 1, Packet: 3, Type: 1 };
    const RequestImage = [{ Image: new nmv.UUID(outfit.ids[0]), ...wanted }];
    const { ImageID, ImageData } = await ann.ask('RequestImage', { RequestImage }, 'ImagePacket');
    assert.deepEqual([ImageID.Packet, ImageData.Data], [3, outfit.files[0].subarray(2600, 3600)]);
  });

  await t.test('an empty texture entry keeps the bakes, and the size sets the height', async () => {
    const before = await bob.sees(ann, (avatar) => Math.abs(avatar.Scale.z - 1.7) < 0.01);
    const ground = before.Position.z - 1.7 / 2;
    await setAppearance(ann, 9, { parameters: shape(100), height: 2.5 });
    await seesLook(bob, ann, dressed);
    const after = await bob.sees(ann, (avatar) => avatar.Scale.z === 2.5);
    assertNear(after.Position.z, ground + 2.5 / 2, 0.01);
  });

  await t.test('an older serial and a malformed entry change nothing', async () => {
    await setAppearance(ann, 8, { parameters: shape(8) });
    await setAppearance(ann, 10, {
      parameters: shape(9),
      entry: textureEntry(outfit.ids).subarray(0, 40),
    });
    await query(ann, []);
    const cat = await Viewer.join(server, 'Cat');
    assert.deepEqual(await firstLook(cat, ann), { ...dressed, hover: 0 });
    await cat.logOut();
  });

  await t.test('a missing bake is asked for again, and the last one stays', async () => {
    const [missing, hash] = [randomUUID(), randomUUID()];
    const ids = [missing, ...outfit.ids.slice(1)];
    await setAppearance(ann, 11, { parameters: shape(101), ids, hashes: [hash], height: 2.5 });
    const rebake = await until('a rebake', () => ann.received('RebakeAvatarTextures')[0]);
    assert.equal(`${rebake.TextureData.TextureID}`, missing);
    await seesLook(bob, ann, { ids: outfit.ids, parameters: shape(101) });
    assert.deepEqual(await query(ann, [hash]), [NONE]);
  });

  await t.test('a universal slot that is asked about is not answered as unset', async () => {
    assert.deepEqual(await query(ann, [randomUUID()], [41]), [NONE]);
  });

  await t.test('the longest query still gets one answer', async () => {
    const earlier = ann.received('AgentCachedTextureResponse').length;
    await query(ann, Array(70).fill(outfit.hashes[0]), Array(70).fill(8));
    await query(ann, []);
    assert.equal(ann.received('AgentCachedTextureResponse').length, earlier + 2);
  });

  await t.test('a change reaches a present and a later viewer under loss', async () => {
    const dan = await Viewer.login(server, 'Dan');
    const losses = [bob, dan].map(loseDatagrams);
    const order = [];
    dan.region.circuit.onPacketReceived.subscribe(({ message }) => {
      if (`${message.Sender?.ID}` === ann.id) order.push(message.name);
      if (message.ObjectData?.some?.((block) => `${block.FullID}` === ann.id))
        order.push('ObjectUpdate');
    });
    await setAppearance(ann, 12, { ...outfit, parameters: shape(100), height: 2.5 });
    await dan.bot.connectToSim();
    await Promise.all([bob, dan].map((viewer) => seesLook(viewer, ann, dressed)));
    await dan.seesPlay(ann, ANIMATION.STAND);
    assert.equal(order[0], 'ObjectUpdate');
    for (const lost of losses) assert.ok(lost.includes('AvatarAppearance'));
    assert.deepEqual(await requestImage(dan, outfit.ids[0]), outfit.files[0]);
    for (const viewer of [bob, dan]) delete viewer.region.circuit.receivedPacket;
  });

  await t.test('a viewer that asks for an appearance again gets it', async () => {
    const earlier = looksOf(bob, ann).length;
    await bob.callMethod('avatartexturesrequest', [ann.id]);
    assert.deepEqual(await until('an appearance', () => looksOf(bob, ann)[earlier]), {
      ...dressed,
      hover: 0,
    });
  });

  await t.test('others see the hover height', async () => {
    const body = '<llsd><map><key>hover_height</key><real>0.25</real></map></llsd>';
    await parsed(await request(await capability(ann, 'AgentPreferences'), { body }));
    await seesLook(bob, ann, { ...dressed, hover: 0.25 });
  });

  async function assertReturnsDressed() {
    const earlier = looksOf(bob, ann).length;
    ann = await Viewer.join(server, 'Ann');
    const look = await until('an appearance', () => looksOf(bob, ann)[earlier]);
    assert.deepEqual(look, { ...dressed, hover: 0.25 });
    const avatar = await bob.sees(ann, ({ Scale }) => Scale.z === 2.5);
    assertNear(avatar.Position.z - bob.avatarOf(bob).Position.z, (2.5 - 1.9) / 2, 0.01);
    assert.deepEqual(await query(ann, outfit.hashes), outfit.ids);
    assert.deepEqual(await requestImage(ann, outfit.ids[1]), outfit.files[1]);
  }

  await t.test('a returning user is dressed at once and need upload nothing', async () => {
    await ann.logOut();
    await until('Ann to leave', () => !bob.avatarOf(ann));
    await assertReturnsDressed();
  });

  await t.test('the same holds after kill -9', async () => {
    await server.crash();
    server.viewers.splice(0).forEach((viewer) => viewer.disconnection ?? viewer.crash());
    server = await world.serve();
    bob = await Viewer.join(server, 'Bob');
    await assertReturnsDressed();
  });

  const [cold, warm] = ['cold', 'warm'].map((name) =>
    sharedFile(`captures/viewer-login-${name}.pcap.gz`),
  );
  await t.test("Firestorm's first and second login", { skip: !(cold && warm) }, async () => {
    // Sends what it sent, with new uploads in place of its bakes. Resolves to those, its last
    // parameters and the answer to its query.
    async function replay(viewer, file) {
      const { ids } = await bake(viewer);
      const names = ['AgentSetAppearance', 'AgentCachedTexture', 'AgentIsNowWearing'];
      const messages = recordedMessages(file, names);
      for (const message of messages) {
        const entry = message.ObjectData?.TextureEntry;
        if (entry?.length) {
          bakesIn(entry).forEach((id, i) =>
            bytesOf(ids[i]).copy(entry, entry.indexOf(bytesOf(id))),
          );
        }
        await viewer.resend(message);
      }
      const parameters = messages.at(-1).VisualParam.map((block) => block.ParamValue);
      await seesLook(bob, viewer, { ids, parameters });
      const [answer, ...others] = viewer.received('AgentCachedTextureResponse');
      assert.deepEqual(others, []);
      const { WearableData } = messages.find((message) => message.name === 'AgentCachedTexture');
      const hashes = WearableData.map((block) => `${block.ID}`);
      return {
        ids,
        parameters,
        hashes,
        hits: hitsIn(answer, SLOTS),
      };
    }

    let cat = await Viewer.join(server, 'Cat');
    const first = await replay(cat, cold);
    assert.deepEqual(first.hits, Array(5).fill(NONE));
    await cat.logOut();
    cat = await Viewer.join(server, 'Cat');
    assert.deepEqual((await replay(cat, warm)).hits, first.ids);
    // The second set of bakes was provisional, so the first is still the answer.
    assert.deepEqual(await query(cat, first.hashes), first.ids);
    const shapes = new Set(looksOf(bob, cat).map((look) => `${look.parameters}`));
    assert.deepEqual(shapes, new Set([`${original.parameters}`, `${first.parameters}`]));
  });
});
