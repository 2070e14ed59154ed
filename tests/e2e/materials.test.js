// Legacy materials, PBR materials and media: what a second viewer sees, also after a restart.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';
import zlib from 'node:zlib';

import { fromBinary, toBinary, uuidText } from './support/binary-llsd.js';
import { parsed, postLlsd, request, toLlsd } from './support/http.js';
import { GROUND_M, packRegion, part, textureEntry, xyz } from './support/objects.js';
import { World } from './support/server.js';
import { nmv, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [OWNER, DENIED] = [1, 8002];
const [IMPORTED, BUMPS, PBR, PICTURE] = Array.from({ length: 4 }, () => randomUUID());
const NONE = nmv.UUID.zero().toString();
const bytesOf = (id) => Buffer.from(id.replaceAll('-', ''), 'hex');

const place = { GroupPosition: xyz(120, 120, GROUND_M + 1) };
const signMedia = toLlsd([undefined, { home_url: 'https://example.org/?a&amp;b' }]);
const wall = part('Wall', place);
const locked = part('Locked', { ...place, OwnerMask: 0x7fffffff & ~0x4000 });
const sign = part('Sign', {
  ...place,
  MediaUrl: `x-mv:0000000017/${NONE}`,
  Shape: {
    TextureEntry: textureEntry(IMPORTED),
    Media: `<OSMedia type="sl" version="0.1"><OSData><llsd>${signMedia}</llsd></OSData></OSMedia>`,
  },
});

const idOf = (thing) => thing.UUID.UUID;
const primOf = (viewer, thing) => viewer.prims.find((prim) => `${prim.FullID}` === idOf(thing));
const faceOf = (prim, face) => prim.TextureEntry.faces[face] ?? prim.TextureEntry.defaultTexture;

function sees(viewer, thing, condition) {
  return until(`${thing.Name} with ${condition}`, () => {
    const prim = primOf(viewer, thing);
    return prim && condition(prim) && prim;
  });
}

async function join(server, name) {
  const viewer = await Viewer.join(server, name);
  viewer.urls = viewer.region.caps.capabilities;
  await until('the prims', () => viewer.prims.length === 3);
  return viewer;
}

const call = async (viewer, name, body) => parsed(await postLlsd(viewer.urls[name], body));
const zipped = (bytes) => ({ Zipped: zlib.deflateSync(bytes) });

async function legacy(viewer, method, value) {
  const url = viewer.urls.RenderMaterials;
  const reply = await (value ? postLlsd(url, zipped(toBinary(value)), { method }) : request(url));
  return fromBinary(zlib.inflateSync((await parsed(reply)).Zipped));
}

const put = (viewer, thing, Face, rest) =>
  legacy(viewer, 'PUT', {
    FullMaterialsPerFace: [{ ID: primOf(viewer, thing).ID, Face, ...rest }],
  });

const modify = (viewer, thing, side, rest) =>
  call(viewer, 'ModifyMaterialParams', [{ object_id: idOf(thing), side, ...rest }]);

const media = (viewer, thing, verb, object_media_data) =>
  call(viewer, 'ObjectMedia', { verb, object_id: idOf(thing), object_media_data });

const navigate = (viewer, texture_index, current_url) =>
  call(viewer, 'ObjectMediaNavigate', { object_id: idOf(wall), texture_index, current_url });

// The newest overrides that the viewer has for the wall, in notation, are these.
function seesOverrides(viewer, faces, overrides) {
  const expected = `{'id':i${primOf(viewer, wall).ID},'te':[${faces}],'od':[${overrides}]}`;
  const newest = () => `${viewer.received('GenericStreamingMessage').at(-1)?.DataBlock.Data}`;
  return until(() => `${expected}, not ${newest()}`, () => newest() === expected);
}

const pbrFaces = (prim) =>
  (prim.extraParams?.renderMaterialData?.params ?? []).map(
    ({ textureIndex, textureUUID }) => `${textureIndex} ${textureUUID}`,
  );

const GLTF = JSON.stringify({
  images: [{ uri: NONE }, { uri: PICTURE }],
  textures: [{ source: 0 }, { source: 1 }],
  materials: [
    {
      pbrMetallicRoughness: {
        baseColorFactor: [0.5, 0.25, 7, 1],
        baseColorTexture: { index: 0, extensions: { KHR_texture_transform: { scale: [2, 3] } } },
        metallicFactor: 0.9999998807907104, // how a viewer says "override with the default"
        roughnessFactor: 1,
      },
      normalTexture: { index: 1 },
      emissiveTexture: { index: 99 },
      alphaMode: 'MASK',
      extras: { override_double_sided: true },
    },
  ],
});
const OVERRIDE =
  `{'tex':[!,u${PICTURE}],'ti':[{'s':[r2,r3]}],'bc':[r0.5,r0.25,r1,r1],'mf':r1,'am':i2,'ds':0}`;

test('materials and media', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const assets = { [`${IMPORTED}_material.xml`]: `<llsd>${toLlsd({ SpecExp: 9 })}</llsd>` };
  await world.run(['import', packRegion(world, [[wall], [locked], [sign]], assets)]);
  let server = await world.serve();
  let ann = await join(server, 'Ann');
  const bob = await join(server, 'Bob');
  let materialId;

  await t.test('an archive brings its materials and media', async () => {
    const [{ ID, Material }, ...others] = await legacy(bob, 'GET');
    assert.deepEqual([uuidText(ID), Material.SpecExp, others], [IMPORTED, 9, []]);
    const reply = await media(bob, sign, 'GET');
    assert.equal(reply.object_media_version, sign.MediaUrl);
    assert.equal(reply.object_media_data[1].home_url, 'https://example.org/?a&b');
  });

  await t.test('a legacy material is named by its content, and can be taken off', async () => {
    const { CRC } = primOf(bob, wall);
    [{ MaterialID: materialId }] = await put(ann, wall, 2, { Material: { NormMap: BUMPS } });
    const [same] = await put(ann, wall, 3, { Material: { Odd: 1, SpecExp: 51, NormMap: BUMPS } });
    assert.deepEqual(same.MaterialID, materialId);
    await sees(bob, wall, (prim) => `${faceOf(prim, 3).materialID}` === uuidText(materialId));
    assert.notEqual(primOf(bob, wall).CRC, CRC);
    const found = await legacy(bob, 'POST', [materialId, bytesOf(PICTURE)]);
    assert.deepEqual(found.map(({ Material }) => Material.NormMap), [BUMPS]);
    await put(ann, wall, 3);
    await sees(bob, wall, (prim) => `${faceOf(prim, 3).materialID}` === NONE);
  });

  await t.test('a PBR material and its override are shown, kept and cleared', async () => {
    assert.ok((await modify(ann, wall, 1, { asset_id: PBR, gltf_json: GLTF })).success);
    await sees(bob, wall, (prim) => `${pbrFaces(prim)}` === `1 ${PBR}`);
    await seesOverrides(bob, 'i1', OVERRIDE);
    await modify(ann, wall, -1, { asset_id: NONE });
    await seesOverrides(bob, '', '');
    await modify(ann, wall, 4, { gltf_json: GLTF });
    await modify(ann, wall, 4, { asset_id: PBR });
    await seesOverrides(bob, 'i4', OVERRIDE);
  });

  await t.test('navigation obeys the permissions and the whitelist', async () => {
    const listed = { whitelist_enable: true, whitelist: ['*.example.org/docs*'] };
    await media(ann, wall, 'UPDATE', [{ perms_interact: OWNER }, undefined, listed]);
    const prim = await sees(bob, wall, (it) => it.MediaURL === `x-mv:0000000001/${ann.id}`);
    assert.deepEqual([0, 1, 2].map((face) => faceOf(prim, face).media), [1, 0, 1]);
    const refused = [
      [bob, 0, 'https://example.org/'],
      [ann, 0, 'file:///notes.txt'],
      [ann, 0, `https://example.org/${'x'.repeat(1024)}`],
      [ann, 1, 'https://example.org/'],
      [ann, -1, 'https://example.org/'],
      [bob, 2, 'https://www.example.org/other'],
      [bob, 2, 'https://example.net/www.example.org/docs'],
      [bob, 2, 'https://example.net#.example.org/docs'],
    ];
    for (const attempt of refused) assert.equal((await navigate(...attempt)).error?.code, DENIED);
    assert.deepEqual(await navigate(ann, 0, 'https://example.net/'), {});
    assert.deepEqual(await navigate(bob, 2, 'http://WWW.example.org/docs/1?q'), {});
    await sees(ann, wall, (it) => it.MediaURL === `x-mv:0000000003/${bob.id}`);
  });

  await t.test('a change needs the right to modify, and must be well formed', async () => {
    for (const [viewer, thing, face] of [[bob, wall, 0], [ann, locked, 0], [ann, wall, 45]]) {
      assert.deepEqual(await put(viewer, thing, face, { Material: { SpecExp: 1 } }), []);
      assert.equal((await modify(viewer, thing, face, { asset_id: PBR })).success, false);
      assert.ok((await media(viewer, thing, 'UPDATE', Array(face + 1).fill({}))).error);
    }
    assert.match((await modify(ann, wall, 0, { gltf_json: '{' })).message, /glTF JSON/);
    for (const value of [[Buffer.alloc(1 << 20)], Array(51).fill(materialId), {}]) {
      assert.equal((await postLlsd(ann.urls.RenderMaterials, zipped(toBinary(value)))).status, 400);
    }
  });

  await t.test('all of it is there after a restart', async () => {
    await media(ann, sign, 'UPDATE', [{ auto_play: true }]);
    server.viewers.forEach((viewer) => viewer.leaveQuietly());
    await server.stop();
    server = await world.serve();
    ann = await join(server, 'Ann');
    const prim = primOf(ann, wall);
    assert.equal(`${faceOf(prim, 2).materialID}`, uuidText(materialId));
    assert.deepEqual(pbrFaces(prim), [`4 ${PBR}`]);
    await seesOverrides(ann, 'i4', OVERRIDE);
    assert.equal((await legacy(ann, 'GET')).length, 2);
    const { object_media_data: faces } = await media(ann, wall, 'GET');
    assert.equal(faces[2].current_url, 'http://WWW.example.org/docs/1?q');
    assert.ok((await media(ann, sign, 'GET')).object_media_data[0].auto_play);
  });
});
