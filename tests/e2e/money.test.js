// Paying and buying, as both sides and a bystander see it, and what is left after crashes. Ann owns
// the estate and all that is for sale at first.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import xml2js from 'xml2js';

import * as make from './support/assets.js';
import { alerted, bytes, callCapability, uuid } from './support/estate.js';
import { createGroup, joinGroup, leaveGroup, NONE } from './support/groups.js';
import { credentials, logIn, parsed, postLlsd, request } from './support/http.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { skerry, World } from './support/server.js';
import { objectItemsOf } from './support/taking.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const CRASHES = Number(process.env.SKERRY_SEEDS ?? 2);
const [ORIGINAL, COPY, CONTENTS] = [1, 2, 3];
const KIND = { object: 5000, gift: 5001, land: 5002, pass: 5006, toObject: 5008, dividend: 6004 };
const RIGHT = { transfer: 0x2000, modify: 0x4000, copy: 0x8000, all: 0x7fffffff };
const LAND = { forSale: 1 << 2, listOnly: 1 << 9, passes: 1 << 11, withObjects: 1 << 16 };
const NOTECARD = 7;
const EAST = { West: 200, South: 40, East: 204, North: 44 };
const EAST_AREA = 128 * 256;
const WEEK = { IntervalDays: 7, CurrentInterval: 0 };

const thing = (name, x, elements = {}) => [
  part(name, { GroupPosition: xyz(x, 100, GROUND_M + 1), ...elements }),
];
const idOf = ([root]) => root.UUID.UUID;
const masks = (rights, next) => ({ BaseMask: rights, OwnerMask: rights, NextOwnerMask: next });
const note = (Name, rights) => ({
  ...{ ItemID: { UUID: randomUUID() }, AssetID: { UUID: randomUUID() }, Name },
  ...{ Type: NOTECARD, InvType: NOTECARD, NextPermissions: RIGHT.copy },
  ...{ BasePermissions: rights, CurrentPermissions: rights },
});

const joinAll = (server, names) =>
  Promise.all(names.map((name, n) => Viewer.join(server, name, at(100 + 2 * n, 90))));
const primOf = (viewer, object) =>
  until('the object', () => viewer.prims.find((it) => `${it.FullID}` === idOf(object)));

// The reply's id tells it from the notice of a payment.
async function balanceOf(viewer) {
  const TransactionID = nmv.UUID.random();
  await viewer.send('MoneyBalanceRequest', { MoneyData: { TransactionID } });
  const isReply = (it) => it.MoneyData.TransactionID.equals(TransactionID);
  const reply = () => viewer.received('MoneyBalanceReply').find(isReply);
  return (await until('the balance', reply)).MoneyData.MoneyBalance;
}

// The replies for which a viewer shows a notice.
const noticesOf = (viewer) =>
  viewer
    .received('MoneyBalanceReply')
    .filter((it) => text(it.MoneyData.Description))
    .map(({ MoneyData, TransactionInfo: it }) => ({
      id: `${MoneyData.TransactionID}`,
      line: [it.TransactionType, `${it.SourceID}`, `${it.DestID}`, it.Amount].concat(
        text(it.ItemDescription),
      ),
      isFromGroup: it.IsSourceGroup,
    }));
const toldOf = (viewer, ...line) =>
  until(
    () => `${line} among ${JSON.stringify(noticesOf(viewer))}`,
    () => noticesOf(viewer).find((it) => `${it.line}` === `${line}`),
  );

const pay = (viewer, to, Amount, changes = {}) =>
  viewer.send('MoneyTransferRequest', {
    MoneyData: {
      ...{ SourceID: uuid(viewer.id), DestID: uuid(to), Amount, TransactionType: KIND.gift },
      ...{ Flags: 0, AggregatePermNextOwner: 0, AggregatePermInventory: 0 },
      ...{ Description: bytes(''), ...changes },
    },
  });
const offer = (viewer, prim, SaleType, SalePrice) =>
  viewer.send('ObjectSaleInfo', { ObjectData: [{ LocalID: prim.ID, SaleType, SalePrice }] });
const buy = (viewer, prim, SaleType, SalePrice) =>
  viewer.send('ObjectBuy', {
    AgentData: { GroupID: NONE, CategoryID: NONE },
    ObjectData: [{ ObjectLocalID: prim.ID, SaleType, SalePrice }],
  });
const buyLand = (viewer, LocalID, Price, { GroupID = NONE, Area = EAST_AREA } = {}) =>
  viewer.send('ParcelBuy', {
    Data: { GroupID, IsGroupOwned: GroupID !== NONE, LocalID, Final: true },
    ParcelData: { Price, Area },
  });

async function propertiesOf(viewer, object) {
  const ObjectData = { RequestFlags: 0, ObjectID: uuid(idOf(object)) };
  const ask = ['RequestObjectPropertiesFamily', { ObjectData }, 'ObjectPropertiesFamily'];
  return (await viewer.ask(...ask)).ObjectData;
}
const ownerOf = async (viewer, object) => `${(await propertiesOf(viewer, object)).OwnerID}`;

async function eastOf(viewer) {
  const earlier = viewer.parcels.length;
  const ParcelData = { SequenceID: -50000, ...EAST, SnapSelection: false };
  await viewer.send('ParcelPropertiesRequest', { ParcelData });
  return until('the land', () => viewer.parcels.slice(earlier).find((it) => it.SequenceID < -4e4));
}

async function changeEast(viewer, flags, changes) {
  const { LocalID, ParcelFlags } = await eastOf(viewer);
  const parcel_flags = Buffer.alloc(4);
  parcel_flags.writeUInt32BE((ParcelFlags | flags) >>> 0);
  const body = { local_id: LocalID, parcel_flags, ...changes };
  await callCapability(viewer, 'ParcelPropertiesUpdate', body);
  await until('the terms', async () => ((await eastOf(viewer)).ParcelFlags & flags) === flags);
  return LocalID;
}

async function callHelper(url, methodName, currencyBuy) {
  const member = { name: 'currencyBuy', value: { int: currencyBuy } };
  const params = { param: { value: { struct: { member } } } };
  const body = new xml2js.Builder().buildObject({ methodCall: { methodName, params } });
  return parsed(await request(url, { body }));
}

test('money changes hands', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat', 'Dan']);
  const TaskInventoryItem = [note('A\tleaflet', RIGHT.all), note('Deed', RIGHT.transfer)];
  const vase = thing('Vase', 100, masks(RIGHT.all, RIGHT.transfer));
  const chair = thing('Chair', 102, masks(RIGHT.all, RIGHT.copy));
  const crate = thing('Old\tcrate', 104, { TaskInventory: { TaskInventoryItem } });
  const barn = thing('Barn', 140);
  const heirloom = thing('Heirloom', 142, masks(RIGHT.all & ~RIGHT.transfer, RIGHT.copy));
  const [raft, oar, mast] = ['Raft', 'Oar', 'Mast'].map((name, n) =>
    thing(name, 106 + n, { ...masks(RIGHT.all, RIGHT.all), GroupMask: RIGHT.modify }),
  );
  const things = [vase, chair, crate, barn, heirloom, raft, oar, mast];
  await world.run(['import', packRegion(world, things)]);
  const config = 'starting_balance = 500\nupload_fee = 10\ngroup_fee = 100\ncurrency_symbol = K$';
  let server = await world.serve({ config });
  let [ann, bob, cat] = await joinAll(server, ['Ann', 'Bob', 'Cat']);
  const balances = () => Promise.all([ann, bob, cat].map(balanceOf));
  let group;

  // Does something, and checks what Ann, Bob and Cat have gained by it.
  async function gaining(gains, act) {
    const before = await balances();
    await act();
    const after = await balances();
    assert.deepEqual(after.map((balance, n) => balance - before[n]), gains);
  }

  await t.test('viewers are told the terms', async () => {
    assert.equal(await bob.commands.grid.getBalance(), 500);
    const { currency, account_level_benefits: costs } = await logIn(server.url, credentials('Dan'));
    assert.equal(currency, 'K$');
    assert.deepEqual([costs.texture_upload_cost, costs.create_group_cost], [10, 100]);
    const { Info } = await bob.ask('EconomyDataRequest', {}, 'EconomyData');
    assert.deepEqual([Info.PriceUpload, Info.PriceGroupCreate], [10, 100]);
  });

  await t.test('both sides are told of a payment to a person or an object', () =>
    gaining([7, -37, 30], async () => {
      await bob.commands.grid.payAvatar(cat.id, 30, 'for tea');
      const line = [KIND.gift, bob.id, cat.id, 30, 'for tea'];
      assert.equal((await toldOf(cat, ...line)).id, (await toldOf(bob, ...line)).id);
      const prim = await primOf(bob, vase);
      const ObjectData = { ObjectID: prim.FullID };
      const prices = await bob.ask('RequestPayPrice', { ObjectData }, 'PayPriceReply');
      assert.equal(prices.ButtonData.length, 4);
      await bob.commands.grid.payObject(prim, 7);
      await toldOf(ann, KIND.toObject, bob.id, ann.id, 7, 'Vase');
    }),
  );

  await t.test('a bad payment changes nothing', () =>
    gaining([0, 0, 0], async () => {
      // A datagram that speaks for someone else is not even acknowledged.
      pay(bob, ann.id, 5, { SourceID: uuid(cat.id) }).catch(() => {});
      for (const [cause, ...payment] of [
        [/at least 1/, cat.id, 0],
        [/at least 1/, cat.id, -5],
        [/at least 1/, cat.id, -(2 ** 31)],
        [/you have only 463/, cat.id, 2 ** 31 - 1],
        [/themselves/, bob.id, 5],
        [/nobody to receive/, NONE, 5],
        [/no such person/, randomUUID(), 5],
        [/can be paid/, cat.id, 5, { TransactionType: KIND.object }],
      ]) {
        await alerted(bob, cause, () => pay(bob, ...payment));
      }
      await assert.rejects(bob.commands.grid.payAvatar(cat.id, 464, ''), /Payment failed/);
    }),
  );

  await t.test('an original is sold once, at its price', () =>
    gaining([40, -40, 0], async () => {
      const prim = await primOf(bob, vase);
      await alerted(bob, /not for sale/, () => buy(bob, prim, 0, 0));
      await alerted(bob, /not yours/, () => offer(bob, prim, ORIGINAL, 1));
      await alerted(ann, /negative/, () => offer(ann, prim, ORIGINAL, -1));
      const bound = await primOf(ann, heirloom);
      await alerted(ann, /may not be given/, () => offer(ann, bound, COPY, 1));
      await offer(ann, prim, ORIGINAL, 40);
      await until('the price', async () => (await propertiesOf(cat, vase)).SalePrice === 40);
      await alerted(bob, /price is 40, not 1/, () => buy(bob, prim, ORIGINAL, 1));
      await alerted(bob, /another way/, () => buy(bob, prim, COPY, 40));
      await buy(bob, prim, ORIGINAL, 40);
      await toldOf(ann, KIND.object, bob.id, ann.id, 40, 'Vase');
      await until('the new owner', async () => (await ownerOf(cat, vase)) === bob.id);
      await alerted(cat, /not for sale/, () => buy(cat, prim, ORIGINAL, 40));
    }),
  );

  await t.test('copies and contents arrive with the rights of their next owner', () =>
    gaining([25, 0, -25], async () => {
      const [seat, box] = [await primOf(ann, chair), await primOf(ann, crate)];
      await offer(ann, seat, COPY, 600);
      await balanceOf(ann);
      await alerted(cat, /takes 600/, () => buy(cat, seat, COPY, 600));
      await offer(ann, seat, COPY, 20);
      await offer(ann, box, CONTENTS, 5);
      await balanceOf(ann);
      await buy(cat, seat, COPY, 20);
      await buy(cat, box, CONTENTS, 5);
      const sent = (block) => cat.received('BulkUpdateInventory').flatMap((it) => it[block]);
      const named = (block, name) => sent(block).find((it) => text(it.Name) === name);
      const leaflet = await until('the leaflet', () => named('ItemData', 'A leaflet'));
      assert.equal(`${leaflet.FolderID}`, `${named('FolderData', 'Old crate').FolderID}`);
      assert.equal(named('ItemData', 'Deed'), undefined);
      for (const item of [leaflet, await until('the chair', () => named('ItemData', 'Chair'))]) {
        assert.equal(item.OwnerMask & (RIGHT.transfer | RIGHT.modify | RIGHT.copy), RIGHT.copy);
      }
      assert.equal(await ownerOf(bob, chair), ann.id);
    }),
  );

  await t.test('an upload is charged only if it is stored', () =>
    gaining([0, 0, -40], async () => {
      const begin = async (details) =>
        parsed(await callCapability(cat, 'NewFileAgentInventory', details));
      const send = async (body) => {
        const { uploader } = await begin({ asset_type: 'texture', expected_upload_cost: 10 });
        return parsed(await request(uploader, { body }));
      };
      const cheap = await begin({ asset_type: 'texture', expected_upload_cost: 0 });
      assert.match(cheap.message, /costs 10/);
      assert.notEqual((await send(Buffer.from('no picture'))).state, 'complete');
      assert.equal((await send(make.texture(9))).upload_price, 10);

      const AssetBlock = { TransactionID: nmv.UUID.random(), Type: 1, AssetData: make.SOUND };
      await cat.ask('AssetUploadRequest', { AssetBlock }, 'AssetUploadComplete');

      const place = { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
      const model = (...texture_list) => ({
        ...{ mesh_list: [make.mesh()], texture_list },
        instance_list: [{ mesh: 0, ...place, face_list: [{ image: 0 }] }],
      });
      const quote = () => begin({ asset_type: 'mesh', asset_resources: model(Buffer.alloc(0)) });
      const store = async (...textures) =>
        parsed(await postLlsd((await quote()).uploader, model(...textures)));
      assert.equal((await quote()).upload_price, 20);
      assert.match((await store(make.texture(9), make.texture(9))).message, /more textures/);
      assert.equal((await store(make.texture(9))).upload_price, 20);
    }),
  );

  await t.test("the grid's helper lets land be bought, and sells no money", async () => {
    const { economy } = await parsed(await request(`${server.url}get_grid_info`));
    const ready = await callHelper(`${economy}landtool.php`, 'preflightBuyLandPrep', 0);
    assert.equal(ready.success, true);
    assert.deepEqual([ready.membership.upgrade, ready.landUse.upgrade], [false, false]);
    const quote = await callHelper(`${economy}currency.php`, 'getCurrencyQuote', 50);
    assert.deepEqual([quote.success, /cannot be bought/.test(quote.errorMessage)], [false, true]);
    assert.equal((await request(`${economy}landtool.php`, { body: '<no' })).status, 400);
  });

  await t.test('land goes to the buyer who is named, with its objects', () =>
    gaining([90, -90, 0], async () => {
      const terms = { sale_price: 90, auth_buyer_id: bob.id };
      const id = await changeEast(ann, LAND.forSale | LAND.withObjects, terms);
      await alerted(cat, /someone else/, () => buyLand(cat, id, 90));
      await alerted(bob, /price is 90/, () => buyLand(bob, id, 89));
      await alerted(bob, /borders/, () => buyLand(bob, id, 90, { Area: 16 }));
      await buyLand(bob, id, 90);
      await toldOf(ann, KIND.land, bob.id, ann.id, 90, 'East');
      await until('the sale', async () => `${(await eastOf(cat)).OwnerID}` === bob.id);
      const owners = [];
      for (const object of [barn, heirloom, chair]) owners.push(await ownerOf(cat, object));
      assert.deepEqual(owners, [bob.id, ann.id, ann.id]);
    }),
  );

  await t.test("the estate's owner cannot sell a tenant's objects with the land", async () => {
    const { LocalID, ParcelFlags } = await eastOf(ann);
    const parcel_flags = Buffer.alloc(4);
    parcel_flags.writeUInt32BE((ParcelFlags | LAND.forSale | LAND.withObjects) >>> 0);
    const body = { local_id: LocalID, parcel_flags, sale_price: 0, auth_buyer_id: ann.id };
    await alerted(ann, /not yours to sell/, () =>
      callCapability(ann, 'ParcelPropertiesUpdate', body),
    );
    await alerted(ann, /not for sale/, () => buyLand(ann, LocalID, 0));
  });

  await t.test('a pass is sold to someone who needs one', () =>
    gaining([0, 3, -3], async () => {
      const { LocalID } = await eastOf(cat);
      const buyPass = () => cat.send('ParcelBuyPass', { ParcelData: { LocalID } });
      await alerted(cat, /none is sold/, buyPass);
      await changeEast(bob, LAND.listOnly | LAND.passes, { pass_price: 3, pass_hours: 1.5 });
      await alerted(cat, /Your pass to East/, buyPass);
      await toldOf(bob, KIND.pass, cat.id, bob.id, 3, 'East');
      await alerted(cat, /may enter already/, buyPass);
      const Data = { SequenceID: 1, Flags: 1, LocalID };
      const { List } = await bob.ask('ParcelAccessListRequest', { Data }, 'ParcelAccessListReply');
      assert.deepEqual([`${List[0].ID}`, List[0].Time > Date.now() / 1000], [cat.id, true]);
    }),
  );

  await t.test("a group's income is shared out, and its members can follow it", () =>
    gaining([-100 + 7, -15, 7], async () => {
      group = await createGroup(ann, 'Ferry Company');
      assert.ok(await joinGroup(cat, group));
      await bob.commands.grid.payGroup(group, 15, 'fare');
      assert.ok((await toldOf(cat, KIND.dividend, group, cat.id, 7, '')).isFromGroup);
      const blocks = { AgentData: { GroupID: group }, MoneyData: { RequestID: NONE, ...WEEK } };
      const tab = (name) =>
        cat.ask(`GroupAccount${name}Request`, blocks, `GroupAccount${name}Reply`);
      const { Balance, TotalCredits, TotalDebits } = (await tab('Summary')).MoneyData;
      assert.deepEqual([Balance, TotalCredits, TotalDebits], [1, 15, -14]);
      const details = (await tab('Details')).HistoryData;
      const sums = details.flatMap((it) => [text(it.Description), it.Amount]);
      assert.deepEqual(sums, ['Payment', 15, 'Dividend', -14]);
      const sales = (await tab('Transactions')).HistoryData;
      const lines = sales.flatMap((it) => [text(it.User), text(it.Item), it.Amount]);
      assert.deepEqual(lines, ['Bob Tester', 'fare', 15]);
      await alerted(bob, /accounts/, () => bob.send('GroupAccountSummaryRequest', blocks));
    }),
  );

  const blockOf = async (object) => ({ ObjectLocalID: (await primOf(ann, object)).ID });
  const blocksOf = (...objects) => Promise.all(objects.map(blockOf));

  await t.test('a member cannot buy a shared object by linking it to a cheap one', async () => {
    const ObjectData = await blocksOf(oar, mast);
    await ann.send('ObjectGroup', { AgentData: { GroupID: group }, ObjectData });
    const cheap = await primOf(ann, oar);
    await offer(ann, cheap, ORIGINAL, 0);
    await balanceOf(ann);
    await cat.send('ObjectLink', { ObjectData });
    await until('the link', () => cat.prims.some((it) => it.ParentID === cheap.ID));
    await alerted(cat, /not for sale/, () => buy(cat, cheap, ORIGINAL, 0));
  });

  await t.test("a group's objects are sold for its members' gain", () =>
    gaining([5, -10, 5], async () => {
      const [prim, ObjectData] = [await primOf(ann, raft), await blocksOf(raft)];
      await ann.send('ObjectGroup', { AgentData: { GroupID: group }, ObjectData });
      const HeaderData = { Override: false, OwnerID: NONE, GroupID: group };
      await ann.send('ObjectOwner', { HeaderData, ObjectData });
      await balanceOf(ann);
      await alerted(cat, /not yours to sell/, () => offer(cat, prim, COPY, 0));
      for (const [kind, price] of [
        [COPY, 4],
        [ORIGINAL, 6],
      ]) {
        await offer(ann, prim, kind, price);
        await balanceOf(ann);
        await buy(bob, prim, kind, price);
        await toldOf(bob, KIND.object, bob.id, group, price, 'Raft');
      }
      await until('the new owner', async () => (await ownerOf(cat, raft)) === bob.id);
      assert.deepEqual((await objectItemsOf(bob)).map((it) => it.name), ['Raft']);
    }),
  );

  await t.test('a member with the power buys land for the group', () =>
    gaining([-12, 12, 0], async () => {
      const id = await changeEast(bob, LAND.forSale, { sale_price: 12 });
      await alerted(cat, /for that group/, () => buyLand(cat, id, 12, { GroupID: group }));
      await buyLand(ann, id, 12, { GroupID: group });
      await until('the sale', async () => (await eastOf(cat)).IsGroupOwned);
    }),
  );

  await t.test('what a group could not divide is shared when a member leaves', () =>
    gaining([1, 0, 0], async () => {
      assert.ok(await leaveGroup(cat, group));
    }),
  );

  await t.test('the operator grants money and reads statements', () =>
    gaining([0, 1000, 0], async () => {
      const grant = (amount) =>
        skerry(['money', 'grant', 'Bob Tester', ...world.place, '--', amount]);
      const refused = await Promise.all(['-5', '2147483648', '2147483647'].map(grant));
      assert.deepEqual(refused.map((it) => it.status), [2, 2, 1]);
      await world.run(['money', 'grant', 'Bob Tester', '1000', '--note', 'prize']);
      const { stdout } = await world.run(['money', 'show', 'Bob Tester']);
      assert.match(stdout, /-30 +470 {2}Payment to Cat Tester: for tea\n/);
      assert.match(stdout, /Grant: prize\nBob Tester has 1323/);
    }),
  );

  await t.test('someone who is paid while away is told on returning', async () => {
    const { agent_id: danId } = await logIn(server.url, credentials('Dan'));
    await pay(bob, danId, 9, { Description: bytes('rent') });
    await balanceOf(bob);
    const dan = await Viewer.join(server, 'Dan');
    await dan.send('RetrieveInstantMessages');
    const word = await until('the word', () => dan.received('ImprovedInstantMessage')[0]);
    assert.equal(
      text(word.MessageBlock.Message),
      'Bob Tester paid you 9 while you were away. They wrote: "rent"',
    );
    dan.crash();
  });

  await t.test('all of it outlasts a crash', async () => {
    const before = await balances();
    await server.crash();
    server = await world.serve();
    [ann, bob, cat] = await joinAll(server, ['Ann', 'Bob', 'Cat']);
    assert.deepEqual(await balances(), before);
    const { OwnerID, OwnerMask, SaleType } = await propertiesOf(cat, vase);
    assert.deepEqual([`${OwnerID}`, OwnerMask & RIGHT.copy, SaleType], [bob.id, 0, 0]);
    assert.equal(await ownerOf(cat, barn), bob.id);
    assert.deepEqual((await objectItemsOf(cat)).map((it) => it.name).sort(), ['Chair', 'Upload']);
    await world.run(['check']);
  });
});

// A linear congruential generator: a whole number below `limit`.
function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % limit;
  };
}

// From now on the viewer sends some of its datagrams twice, as if their acks had been lost.
function resendSome(viewer, random) {
  const { circuit } = viewer.region;
  const send = circuit.sendPacket.bind(circuit);
  circuit.sendPacket = (packet) => {
    send(packet);
    if (!(packet.packetFlags & nmv.PacketFlags.Reliable) || random(2) === 0) return;
    const again = Object.assign(Object.create(packet), { packetFlags: packet.packetFlags });
    again.packetFlags |= nmv.PacketFlags.Resent;
    const datagram = again.writeToBuffer(Buffer.alloc(again.getSize()), 0);
    circuit.client?.send(datagram, circuit.port, circuit.ipAddress);
  };
}

test('among rival buyers, resends and crashes, goods and money stay together', async (t) => {
  const NAMES = ['Ann', 'Bob', 'Cat', 'Dan'];
  const [PER_ROUND, PRICE, COPY_PRICE, LAND_PRICE] = [6, 150, 35, 60];
  const world = await World.create(t, NAMES);
  const forSale = (name, ObjectSaleType, SalePrice) =>
    thing(name, 100, { ObjectSaleType, SalePrice });
  const lots = Array.from({ length: PER_ROUND * CRASHES }, (_, n) =>
    forSale(`Lot${n}`, ORIGINAL, PRICE),
  );
  const print = forSale('Print', COPY, COPY_PRICE);
  await world.run(['import', packRegion(world, [print, ...lots])]);
  const confirmed = new Map(); // the lines of all notices so far, by their ids
  let sentCount = 0;

  async function statementOf(name) {
    const { stdout } = await world.run(['money', 'show', `${name} Tester`, '--last', '1000000']);
    const entries = [...stdout.matchAll(/UTC +(\S+) +(\S+) {2}(.*)/g)];
    assert.ok(entries.every(([, , balance]) => Number(balance) >= 0));
    return entries.filter(([, amount]) => Number(amount) < 0).map(([, , , what]) => what);
  }

  async function verify(viewers) {
    const spent = await Promise.all(NAMES.map(statementOf));
    const buyersOf = (what) =>
      viewers.flatMap(({ id }, n) => spent[n].filter((it) => it.endsWith(`: ${what}`)).fill(id));
    const balances = await Promise.all(viewers.map(balanceOf));
    assert.equal(balances.reduce((a, b) => a + b), 1000 * NAMES.length);
    for (const lot of lots) {
      const owner = await ownerOf(viewers[0], lot);
      assert.deepEqual(buyersOf(lot[0].Name), owner === viewers[0].id ? [] : [owner]);
    }
    for (const viewer of viewers) {
      const paidFor = buyersOf('Print').filter((id) => id === viewer.id);
      assert.equal((await objectItemsOf(viewer)).length, paidFor.length);
    }
    for (let n = 0; n < sentCount; n++) assert.ok(buyersOf(`gift${n}`).length <= 1);
    for (const [, payer, , , what] of confirmed.values()) assert.ok(buyersOf(what).includes(payer));
    // Whoever has bought the land more often than sold it owns it.
    const owner = `${(await eastOf(viewers[0])).OwnerID}`;
    viewers.forEach((viewer, n) => {
      const bought = buyersOf('East').filter((id) => id === viewer.id).length + Number(n === 0);
      const sold = spent.flat().filter((what) => what.startsWith(`Land sale to ${NAMES[n]}`));
      assert.equal(bought - sold.length, Number(owner === viewer.id));
    });
    return viewers.find((it) => it.id === owner);
  }

  for (let seed = 1; ; seed++) {
    const server = await world.serve();
    const viewers = await joinAll(server, NAMES);
    const landowner = seed === 1 ? viewers[0] : await verify(viewers);
    if (seed > CRASHES) break;

    const random = seeded(seed);
    const [ann, ...buyers] = viewers;
    const spare = (await balanceOf(ann)) >> 2;
    for (const buyer of buyers) await pay(ann, buyer.id, spare);
    const land = await changeEast(landowner, LAND.forSale, { sale_price: LAND_PRICE });
    const ours = lots.slice((seed - 1) * PER_ROUND, seed * PER_ROUND);
    const [copied, ...prims] = await Promise.all([print, ...ours].map((it) => primOf(ann, it)));
    const gift = () => ({ Description: bytes(`gift${sentCount++}`) });
    const acts = [
      (by) => buy(by, prims[random(PER_ROUND)], ORIGINAL, PRICE),
      (by) => buy(by, copied, COPY, COPY_PRICE),
      (by) => buyLand(by, land, LAND_PRICE),
      (by) => pay(by, viewers[random(viewers.length)].id, 1 + random(400), gift()),
    ];
    const notices = () => viewers.flatMap(noticesOf).filter((it) => it.line.at(-1));
    const fatalCount = 4 + random(20);
    for (const viewer of viewers) {
      resendSome(viewer, random);
      viewer.region.circuit.onPacketReceived.subscribe(() => {
        if (notices().length >= fatalCount) server.child.kill('SIGKILL');
      });
    }
    for (let n = 0; n < 90; n++) {
      acts[random(acts.length)](buyers[n % buyers.length]).catch(() => {});
    }
    await until('some sales', () => notices().length >= fatalCount);
    await server.crash();
    for (const { id, line } of notices()) confirmed.set(id, line);
    viewers.forEach((viewer) => viewer.crash());
  }
  await world.run(['check']);
  t.diagnostic(`${confirmed.size} transfers were confirmed before ${CRASHES} crashes`);
});
