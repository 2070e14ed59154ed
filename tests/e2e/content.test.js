// Default content, and the capabilities for environments, names, preferences and homes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import test from 'node:test';

import { credentials, logIn, logInWith, parsed, postLlsd, request } from './support/http.js';
import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const NAMES = [
  'AgentPreferences',
  'ExtEnvironment',
  'FetchInventoryDescendents2',
  'FetchLibDescendents2',
  'GetDisplayNames',
  'HomeLocation',
  'UpdateAgentInformation',
  'UpdateAgentLanguage',
  'ViewerAsset',
];

const SUNSET = '084e26cd-a900-28e8-08d0-64a9de5c15e2';
const MIDNIGHT = '8a01b97a-cb20-c1ea-ac63-f7ea84ad0090';
const SEA = '59d1a851-47e7-0e5f-1ed7-6b715154f41a';

// What viewers ask for by ids that are built into them.
const WELL_KNOWN = {
  // Ground; plywood, white, invisible, unset; hair, iris; smoke, face selection; water; sky; bumps.
  texture: `
    0bc58228-74a0-7e83-89bc-5c23464bcec5 63338ede-0037-c4fd-855b-015d77112fc8
    303cd381-8560-7579-23f1-f0a880799740 53a2f406-4895-1d13-d541-d2e3b86bc19c
    89556747-24cb-43ed-920b-47caed15465f 5748decc-f629-461c-9a36-a35a221fe21f
    3a367d1c-bef1-6d43-7595-e88c1e3aadb3 c228d1cf-4b5d-4ba8-84f4-899a0796aa97
    7ca39b4c-bd19-4699-aff7-f93fd03d3e7b 6522e74d-1660-4e7f-b601-6f48c1659a77
    b4ba225c-373f-446d-9f7e-6cb7b5cf9b3d a85ac674-cb75-4af6-9499-df7c5aaf7a28
    822ded49-9a6c-f61c-cb89-6df54f42cdf4 2bfd3884-7e27-69b9-ba3a-3e673f680004
    43c32285-d658-1793-c123-bf86315de055 1dc1368f-e8fe-f02d-a08d-9d9f11c1af6b
    d07f6eed-b96a-47cd-b51d-400ad4a1c428 3c59f7fe-9dc8-47f9-8aaf-a9dd1fbc3bef
    11b4c57c-56b3-04ed-1f82-2004363882e4 12149143-f599-91a7-77ac-b52a3c0f59cd
    058c75c0-a0d5-f2f8-43f3-e9699a89c2fc 6c9fa78a-1c69-2168-325b-3e03ffa348ce
    b8eed5f0-64b7-6e12-b67f-43fa8e773440 9deab416-9c63-78d6-d558-9a156f12044c
    db9d39ec-a896-c287-1ced-64566217021e f2d7b6f6-4200-1e9a-fd5b-96459e950f94
    d9258671-868f-7511-c321-7baef9e948a4 d21e44ca-ff1c-a96e-b2ef-c0753426b7d9
    4726f13e-bd07-f2fb-feb0-bfa2ac58ab61 e569711a-27c2-aad4-9246-0c910239a179
    073c9723-540c-5449-cdd4-0e87fdc159e3 ae874d1a-93ef-54fb-5fd3-eb0cb156afc0
    92e66e00-f56f-598a-7997-048aa64cde18 83b77fc6-10b4-63ec-4de7-f40629f238c5
    735198cf-6ea0-2550-e222-21d3c6a341ae`,
  // The default day, sky and water, and the skies of the menu.
  settings: `
    5646d39e-d3d7-6aff-ed71-30fc87d64a91 651510b8-5f4d-8991-1592-e7eeab2a5a06 ${SEA}
    01e41537-ff51-2f1f-8ef7-17e4df760bfb c46226b4-0e43-5a56-9708-d27ca1df3292
    6c83e853-e7f8-cad7-8ee6-5f31c453721c ${SUNSET} ${MIDNIGHT}`,
  material: '968cbad0-4dad-d64e-71b5-72bf13ad051a',
};
const OPENING = { texture: /^\xff\x4f\xff\x51/, settings: /'type':'/, material: /GLTF 2\.0/ };

async function fetchAsset(urls, type, id) {
  const reply = await request(`${urls.ViewerAsset}/?${type}_id=${id}`);
  assert.equal(reply.status, 200, `${type} ${id}`);
  return reply.body.toString('latin1');
}

async function checkWearable(urls, item) {
  const asset = await fetchAsset(urls, item.type === 13 ? 'bodypart' : 'clothing', item.asset_id);
  const wearable = new nmv.LLWearable(asset);
  assert.deepEqual([wearable.name, wearable.type], [item.name, item.flags]);
  const [, parameterCount, parameters, textureCount, textures] = asset.match(
    /\nparameters (\d+)\n((?:\d+ -?[\d.]+\n)*)textures (\d+)\n((?:\d+ \S{36}\n)*)$/,
  );
  assert.equal(parameters.split('\n').length - 1, Number(parameterCount));
  assert.equal(textures.split('\n').length - 1, Number(textureCount));
  for (const [id] of textures.matchAll(/\S{36}/g)) await fetchAsset(urls, 'texture', id);
}

const post = async (url, value) => parsed(await postLlsd(url, value));
const itemsIn = async (url, folders) =>
  (await post(url, { folders })).folders.flatMap((f) => f.items);

test('a fresh world has what a viewer needs, before any UDP', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const server = await world.serve();
  const { login, urls } = await logInWith(server.url, 'Bob', NAMES);

  await t.test('every well-known id is served', async () => {
    for (const [type, ids] of Object.entries(WELL_KNOWN)) {
      for (const id of ids.trim().split(/\s+/)) {
        assert.match(await fetchAsset(urls, type, id), OPENING[type]);
      }
    }
  });

  await t.test('a new account wears its own copy of a whole outfit', async () => {
    const { folder_id } = login['inventory-skeleton'].find((entry) => entry.type_default === 46);
    const folders = [{ folder_id, fetch_items: true }];
    const items = await itemsIn(urls.FetchInventoryDescendents2, folders);
    const links = items.filter((item) => item.type === 24);
    const worn = links.map((link) => items.find((item) => item.item_id === link.asset_id));
    assert.deepEqual(worn.map((item) => item.flags).sort(), [0, 1, 2, 3, 4, 5, 6]);
    const layers = links.map((link) => link.desc).filter(Boolean);
    assert.deepEqual(layers.sort(), ['@400', '@500', '@600']);
    for (const item of worn) {
      assert.deepEqual([item.inv_type, item.permissions.owner_id], [18, login.agent_id]);
      await checkWearable(urls, item);
    }
  });

  await t.test("the library's wearables parse, and its textures and skies are served", async () => {
    const folders = login['inventory-skel-lib'].map((f) => ({ ...f, fetch_items: true }));
    const items = await itemsIn(urls.FetchLibDescendents2, folders);
    assert.deepEqual(new Set(items.map((item) => item.type)), new Set([0, 5, 7, 13, 56, 57]));
    for (const item of items) {
      const type = { 0: 'texture', 56: 'settings', 57: 'material' }[item.type];
      if (type) await fetchAsset(urls, type, item.asset_id);
      else if (item.inv_type === 18) await checkWearable(urls, item);
    }
  });

  await t.test('the region has a whole day, and its parcel none of its own', async () => {
    const { environment } = await parsed(await request(urls.ExtEnvironment));
    assert.deepEqual([environment.parcel_id, environment.is_default], [-1, true]);
    assert.deepEqual(tracksOf(environment).map((track) => track.length), [1, 8, 0, 0, 0]);
    const parcel = await parsed(await request(`${urls.ExtEnvironment}?parcelid=1`));
    assert.deepEqual([parcel.environment.parcel_id, parcel.environment.day_cycle], [1, undefined]);
  });

  await t.test('display names are found, and unknown ids listed', async () => {
    const [library, stranger] = [login['inventory-lib-owner'][0].agent_id, randomUUID()];
    const ask = (ids) => request(`${urls.GetDisplayNames}/?ids=${ids.join('&ids=')}`);
    const { agents, bad_ids } = await parsed(await ask([login.agent_id, stranger, library]));
    assert.deepEqual(
      agents.map((agent) => [agent.id, agent.username, agent.display_name, agent.legacy_last_name]),
      [
        [login.agent_id, 'bob.tester', 'Bob Tester', 'Tester'],
        [library, 'skerry.library', 'Skerry Library', 'Library'],
      ],
    );
    assert.deepEqual(bad_ids, [stranger]);
    assert.equal((await parsed(await ask(Array(100).fill(library)))).agents.length, 100);
    assert.equal((await ask(['bob'])).status, 400);
  });

  await t.test('preferences are checked, and survive a crash', async () => {
    const default_object_perm_masks = { Everyone: 32768, Group: 0, NextOwner: 565248 };
    const language = { language: 'fr', language_is_public: true };
    const access_prefs = { max: 'M' };
    await post(urls.AgentPreferences, { default_object_perm_masks });
    await post(urls.AgentPreferences, { hover_height: -0.25 });
    await post(urls.UpdateAgentLanguage, language);
    const chosen = await post(urls.UpdateAgentInformation, { access_prefs });
    const expected = { access_prefs, default_object_perm_masks, hover_height: -0.25, ...language };
    assert.deepEqual(chosen, expected);
    const bad = [
      { hover_height: 50 },
      { hover_height: NaN },
      { language: 'a b' },
      { access_prefs: { max: 'X' } },
    ];
    for (const body of bad) assert.equal((await postLlsd(urls.AgentPreferences, body)).status, 400);

    await server.crash();
    const again = await logInWith((await world.serve()).url, 'Bob', NAMES);
    assert.deepEqual([login.agent_region_access, again.login.agent_region_access], ['A', 'M']);
    assert.deepEqual(await post(again.urls.AgentPreferences, {}), chosen);
  });
});

// The names of the frames in each track.
function tracksOf({ day_cycle: { tracks, frames } }) {
  return tracks.map((track) => track.map((keyframe) => frames[keyframe.key_name].name));
}

// Two parcels: the west is the estate owner's, and the east is `ownerId`'s.
function makeLand(world, ownerId, environment) {
  const write = (name, content) => world.write(`land/${name}`, content);
  const half = (isEast) => Buffer.alloc(512).map((_, i) => (i % 8 >= 4 === isEast ? 0xff : 0));
  const parcel = (isEast, more) =>
    `<LandData><Bitmap>${half(isEast).toString('base64')}</Bitmap>${more}</LandData>`;
  write('archive.xml', '<archive major_version="0" minor_version="8"/>');
  write('landdata/1.xml', parcel(false, '<Environment>{"day_length":i5}</Environment>'));
  const owner = `<OwnerID>${ownerId}</OwnerID>`;
  write('landdata/2.xml', parcel(true, `${owner}<Environment>${environment}</Environment>`));
  const ofRegion = `<Environment><data>${environment}</data></Environment>`;
  write('settings/1.xml', `<RegionSettings>${ofRegion}</RegionSettings>`);
  const file = path.join(world.folder, 'land.oar');
  const entries = ['archive.xml', 'settings', 'landdata/1.xml', 'landdata/2.xml'];
  execFileSync('tar', ['-czf', file, '-C', path.join(world.folder, 'land'), ...entries]);
  return file;
}

async function join(server, firstName, place) {
  const viewer = await Viewer.join(server, firstName, place);
  const urls = {};
  for (const name of ['ExtEnvironment', 'HomeLocation']) {
    urls[name] = await viewer.region.caps.getCapability(name);
  }
  const environment = async (query = '', options = {}) =>
    parsed(await request(urls.ExtEnvironment + query, options));
  const change = async (query, value) =>
    parsed(await postLlsd(urls.ExtEnvironment + query, { environment: value }, { method: 'PUT' }));
  return Object.assign(viewer, { urls, environment, change });
}

test('owners change the environment and set their homes', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  const first = await world.serve();
  const { agent_id } = await logIn(first.url, credentials('Bob'));
  const sea = await fetchAsset((await logInWith(first.url, 'Ann', NAMES)).urls, 'settings', SEA);
  await first.crash();
  const lake = sea.slice(sea.indexOf('{')).replace('Sea', 'Lake');
  const imported = `{"day_length":i21600,"day_cycle":${lake}}`;
  const report = await world.run(['import', makeLand(world, agent_id, imported)]);
  const server = await world.serve();
  const [ann, bob] = await Promise.all([
    join(server, 'Ann', at(200, 100)),
    join(server, 'Bob', at(60, 100)),
  ]);

  await t.test("an archive's environments are imported, and a faulty one reported", async () => {
    assert.match(report.stdout + report.stderr, /its environment was left out/);
    assert.ok((await bob.environment('?parcelid=1')).environment.is_default);
    for (const query of ['', '?parcelid=2']) {
      const { environment } = await bob.environment(query);
      assert.deepEqual([environment.day_length, tracksOf(environment)[0]], [21600, ['Lake']]);
    }
  });

  await t.test('a change needs authority, and must make sense', async () => {
    const refusals = [
      [bob.change('', { day_asset: SUNSET }), /only the estate's owner/],
      [bob.environment('', { method: 'DELETE' }), /only the estate's owner/],
      [bob.change('?parcelid=1', { day_asset: SUNSET }), /only on your own land/],
      [ann.change('?parcelid=3', { day_asset: SUNSET }), /no such parcel/],
      [ann.change('?trackno=5', { day_asset: SUNSET }), /trackno/],
      [ann.change('?trackno=0', { day_asset: SUNSET }), /only water/],
      [ann.change('', { day_asset: randomUUID() }), /no sky, water or day cycle/],
      [ann.change('', { day_length: 60 }), /length/],
      [ann.change('', { track_altitudes: [900, 500, 2000] }), /altitudes/],
      [ann.environment('', { method: 'PUT', body: '<llsd><map>' }), /well-formed/],
    ];
    for (const [reply, words] of refusals) assert.match((await reply).message, words);
    assert.equal((await ann.environment()).environment.env_version, 0);
  });

  await t.test("everyone is prompted to fetch the region's new environment", async () => {
    const earlier = bob.received('RegionInfo').length;
    const track_altitudes = [500, 600, 700];
    await ann.change('', { day_asset: SUNSET, day_offset: 3600, track_altitudes });
    await until('a RegionInfo', () => bob.received('RegionInfo').length > earlier);
    const changed = await ann.change('?trackno=2', { day_asset: MIDNIGHT });
    assert.deepEqual(tracksOf(changed.environment), [['Lake'], ['Sunset'], ['Midnight'], [], []]);
    assert.deepEqual(changed.environment.track_altitudes, track_altitudes);
    assert.deepEqual(await bob.environment(), changed);
  });

  await t.test("those on a parcel are prompted to fetch its owner's whole cycle", async () => {
    const earlier = ann.parcels.length;
    const { body } = await request(bob.urls.ExtEnvironment);
    const renamed = body.toString().replace('>Sunset<', '>Gloaming<');
    const changed = await bob.environment('?parcelid=2', { method: 'PUT', body: renamed });
    await until("the parcel's properties", () => ann.parcels.length > earlier);
    assert.deepEqual(tracksOf(changed.environment)[1], ['Gloaming']);
    assert.deepEqual(await ann.environment('?parcelid=2'), changed);
  });

  await t.test("a home is set on one's own land only", async () => {
    const alerts = (viewer) =>
      viewer.received('AlertMessage').map((m) => text(m.AlertData.Message));
    const setHome = (X) => {
      const HomeLocation = { LocationId: 1, LocationPos: { X, Y: 40.5, Z: 0 } };
      return post(bob.urls.HomeLocation, { HomeLocation });
    };
    const set = await setHome(180);
    assert.deepEqual([set.success, set.HomeLocation.LocationPos.X], [true, 180]);
    for (const x of [60, NaN]) assert.deepEqual(await setHome(x), { success: false });
    await until('three alerts', () => alerts(bob).length === 3);
    assert.match(alerts(bob).join('\n'), /^Home position set\.\n.*only on your own land/);

    const StartLocationData = {
      SimName: Buffer.from('\0'),
      LocationID: 1,
      LocationPos: new nmv.Vector3([255.5, 30, 0]),
      LocationLookAt: new nmv.Vector3([1, 0, 0]),
    };
    await ann.ask('SetStartLocationRequest', { StartLocationData }, 'AlertMessage');
    assert.deepEqual(alerts(ann), ['Home position set.']);
  });

  await t.test('all of it survives a crash, and a reset restores the default', async () => {
    [ann, bob].forEach((viewer) => viewer.crash());
    await server.crash();
    const restarted = await world.serve();
    const atHome = (name) => join(restarted, name, { start: 'home' });
    const [annAgain, bobAgain] = await Promise.all(['Ann', 'Bob'].map(atHome));
    const placeOf = (viewer) => ['x', 'y'].map((axis) => viewer.avatarOf(viewer).Position[axis]);
    assert.deepEqual([annAgain, bobAgain].map(placeOf), [[200, 30], [180, 40.5]]);

    const skyOf = async (query) => tracksOf((await bobAgain.environment(query)).environment)[1];
    assert.deepEqual([await skyOf(''), await skyOf('?parcelid=2')], [['Sunset'], ['Gloaming']]);
    const { environment } = await bobAgain.environment('?parcelid=2', { method: 'DELETE' });
    assert.deepEqual([environment.is_default, environment.day_cycle], [true, undefined]);
    await annAgain.environment('', { method: 'DELETE' });
    assert.equal((await skyOf('')).length, 8);
  });
});
