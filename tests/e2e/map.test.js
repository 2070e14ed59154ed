// The world map: tiles over HTTP, regions, markers and people. tests/server/region/test_map.c looks
// at the pixels.
import assert from 'node:assert/strict';
import test from 'node:test';

import { IPAddress } from '@caspertech/node-metaverse/dist/lib/classes/IPAddress.js';

import { alerted, bytes, command, godMode, uuid } from './support/estate.js';
import { request } from './support/http.js';
import { packRegion } from './support/objects.js';
import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [PEOPLE, LAND_FOR_SALE] = [6, 7];
const [FOR_SALE, RAISE] = [4, 1];
const [SEE_ONLINE, FIND_ON_MAP] = [1, 2];
const CORNER_M = 1000 * 256;
const NO_ADDRESS = new IPAddress('0.0.0.0');
const AgentData = { Flags: 2, EstateID: 0, Godlike: false };

const handleOf = (viewer) => viewer.received('AgentMovementComplete')[0].Data.RegionHandle;
const local = ({ X, Y }) => [X - CORNER_M, Y - CORNER_M];

async function itemsOf(viewer, ItemType) {
  const RequestData = { ItemType, RegionHandle: handleOf(viewer) };
  return (await viewer.ask('MapItemRequest', { AgentData, RequestData }, 'MapItemReply')).Data;
}

async function search(viewer, name) {
  const NameData = { Name: bytes(name) };
  const { Data } = await viewer.ask('MapNameRequest', { AgentData, NameData }, 'MapBlockReply');
  return Data.map(({ Name, Access }) => (Access === 255 ? 'end' : text(Name)));
}

const raise = (viewer, West) =>
  viewer.send('ModifyLand', {
    ModifyBlock: { Action: RAISE, BrushSize: 0, Seconds: 5, Height: 0 },
    ParcelData: [{ LocalID: -1, West, South: 64, East: West + 16, North: 80 }],
    ModifyBlockExtended: [{ BrushSize: 4 }],
  });

const track = (viewer, id) => viewer.send('TrackAgent', { TargetData: { PreyID: uuid(id) } });
const find = (viewer, other) =>
  viewer.send('FindAgent', {
    AgentBlock: { Hunter: uuid(viewer.id), Prey: uuid(other.id), SpaceIP: NO_ADDRESS },
    LocationBlock: [{ GlobalX: 0, GlobalY: 0 }],
  });

// Coarse locations are sent sooner when somebody moves.
function seesPrey(viewer, id) {
  let heading = 0;
  return until(`the prey ${id}`, () => {
    viewer.steer(0, (heading += 0.2));
    const newest = viewer.received('CoarseLocationUpdate').at(-1);
    return newest && newest.AgentData[newest.Index.Prey]?.AgentID.toString() === id;
  });
}

test('the map shows the world', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob']);
  await world.run(['import', packRegion(world, [], {}, { Flags: FOR_SALE, SalePrice: 50 })]);
  let server = await world.serve();
  const get = (name) => request(`${server.url}map-${name}-objects.jpg`);
  const drawnUnlike = (earlier) =>
    until('a new tile', async () => {
      const reply = await get('1-1000-1000');
      return reply.status === 200 && !earlier?.equals(reply.body) && reply.body;
    });
  let tile = await drawnUnlike();
  let ann = await Viewer.join(server, 'Ann', at(200, 200));

  await t.test('every zoom has a tile, and other names have none', async () => {
    const { body } = await request(`${server.url}get_grid_info`);
    assert.ok(`${body}`.includes(`<map-server-url>${server.url}<`));
    for (let zoom = 1; zoom <= 8; zoom++) {
      const cell = 1000 - (1000 % 2 ** (zoom - 1));
      const reply = await get(`${zoom}-${cell}-${cell}`);
      assert.equal(reply.headers['content-type'], 'image/jpeg');
      assert.equal(reply.body.readUInt16BE(0), 0xffd8);
    }
    const huge = 2 ** 32 + 1000;
    const names = ['1-1001-1000', '0-0-0', '9-768-768', `1-${huge}-1000`, '1--1-0', '1-1000', ''];
    for (const name of names) assert.equal((await get(name)).status, 404, name);
  });

  await t.test('the estate has it drawn again at once', async () => {
    await raise(ann, 32);
    await alerted(ann, /drawn again/, () => command(ann, 'refreshmapvisibility'));
    tile = await drawnUnlike(tile);
  });

  await t.test('tiles outlast a restart', async () => {
    await ann.logOut();
    await server.stop();
    server = await world.serve();
    assert.deepEqual((await get('1-1000-1000')).body, tile);
    ann = await Viewer.join(server, 'Ann', at(200, 200));
    await raise(ann, 64);
  });
  const bob = await Viewer.join(server, 'Bob', at(40, 50));

  await t.test('regions are found by name, id and layer', async () => {
    assert.deepEqual(await search(bob, 'LCOM'), ['Welcome', 'end']);
    assert.deepEqual(await search(bob, ''), ['Welcome', 'end']);
    assert.deepEqual(await search(bob, '%'), ['end']);
    const handleFor = async (RegionID) => {
      const blocks = { RequestBlock: { RegionID } };
      const reply = await bob.ask('RegionHandleRequest', blocks, 'RegionIDAndHandleReply');
      return `${reply.ReplyBlock.RegionHandle}`;
    };
    assert.equal(await handleFor(bob.region.regionID), `${handleOf(bob)}`);
    assert.equal(await handleFor(nmv.UUID.random()), '0');
    const [layer] = (await bob.ask('MapLayerRequest', { AgentData }, 'MapLayerReply')).LayerData;
    assert.deepEqual([layer.Left, layer.Right, layer.Bottom, layer.Top], [1000, 1000, 1000, 1000]);
  });

  await t.test('land for sale is marked, and other people are dots', async () => {
    const [land] = await itemsOf(bob, LAND_FOR_SALE);
    assert.deepEqual([text(land.Name), land.Extra, land.Extra2], ['East', 128 * 256, 50]);
    assert.ok(local(land)[0] >= 128);
    const dots = await itemsOf(ann, PEOPLE);
    assert.deepEqual(dots.map((dot) => [...local(dot), dot.Extra]), [[40, 50, 1]]);
    assert.notEqual(text((await itemsOf(ann, PEOPLE))[0].Name), text(dots[0].Name));
  });

  await t.test('a stranger is neither found nor tracked, but by a god', async () => {
    await find(bob, ann);
    await alerted(bob, /only a friend/, () => track(bob, ann.id));
    await itemsOf(bob, PEOPLE); // takes the same way as an answer would
    assert.deepEqual(bob.received('FindAgent'), []);
    await godMode(ann);
    const { localX, localY } = await ann.commands.friends.getFriendMapLocation(bob.id);
    assert.deepEqual([localX, localY], [40, 50]);
  });

  await t.test('a friend is found and tracked while they allow it', async () => {
    ann.bot.clientEvents.onFriendRequest.subscribe((offer) =>
      ann.commands.friends.acceptFriendRequest(offer),
    );
    await bob.commands.friends.sendFriendRequest(ann.id, 'Friends?');
    await until('the friendship', () => ann.received('OnlineNotification')[0]);
    const grant = (rights) => ann.commands.friends.grantFriendRights(bob.id, rights);
    await grant(SEE_ONLINE | FIND_ON_MAP);
    await until('the right', () => bob.received('ChangeUserRights')[0]);
    assert.equal((await bob.commands.friends.getFriendMapLocation(ann.id)).localX, 200);
    await track(bob, ann.id);
    await seesPrey(bob, ann.id);
    await grant(SEE_ONLINE);
    await seesPrey(bob, undefined);
  });

  await t.test('the change after the restart has been drawn unasked', () => drawnUnlike(tile));
});
