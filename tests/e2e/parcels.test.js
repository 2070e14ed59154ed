// About Land, as others see it and after a restart. Ann owns the estate, Pat gets a parcel, and Sam
// is a stranger.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import test from 'node:test';

import { alerted, bytes, callCapability, godMode, uuid } from './support/estate.js';
import { parsed } from './support/http.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { World } from './support/server.js';
import { at, CONTROL, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const PLOT = { West: 32, South: 32, East: 64, North: 64 };
const [SELECTED, BAN_LINES] = [-10000, -30000];
const [ALLOWED, BANNED] = [1, 2];
const OTHERS = 8;
const NONE = nmv.UUID.zero();

const own = (viewer) => viewer.parcels.findLast((parcel) => parcel.SequenceID >= 0);
const standsOn = (viewer, condition) => until(`${condition}`, () => condition(own(viewer) ?? {}));
const shownAs = (viewer, id) =>
  until(`parcel sequence ${id}`, () => viewer.parcels.find((it) => it.SequenceID === id));
const isInside = ({ Position: { x, y } }) => x >= 32 && x < 64 && y >= 32 && y < 64;
const update = (viewer, changes) => callCapability(viewer, 'ParcelPropertiesUpdate', changes);

// The newest byte for the cell at 32, 32.
const cornerOf = (viewer) =>
  viewer.received('ParcelOverlay').findLast((it) => it.ParcelData.SequenceID === 0)?.ParcelData
    .Data[8 * 64 + 8];

async function plotOf(viewer) {
  const earlier = viewer.parcels.length;
  const place = { West: 40, South: 40, East: 44, North: 44 };
  const ParcelData = { SequenceID: -50000, ...place, SnapSelection: false };
  await viewer.send('ParcelPropertiesRequest', { ParcelData });
  const reply = () => viewer.parcels.slice(earlier).find((it) => it.SequenceID === -50000);
  return until('the plot', reply);
}

async function setList(viewer, LocalID, Flags, parts) {
  const Data = { Flags, LocalID, TransactionID: nmv.UUID.random(), SequenceID: 1, Sections: 0 };
  for (const ids of parts) {
    const List = ids.map((id) => ({ ID: uuid(id), Time: 0, Flags: 0 }));
    await viewer.send('ParcelAccessListUpdate', { Data, List });
  }
}

// The reply to a later request ends the list.
async function listOf(viewer, LocalID, Flags) {
  const earlier = viewer.received('ParcelAccessListReply').length;
  for (const SequenceID of [1, 2]) {
    await viewer.send('ParcelAccessListRequest', { Data: { SequenceID, Flags, LocalID } });
  }
  const replies = (id) =>
    viewer
      .received('ParcelAccessListReply')
      .slice(earlier)
      .filter((it) => it.Data.SequenceID === id);
  await until('the list', () => replies(1).length > 0 && replies(2).length === replies(1).length);
  return replies(1).flatMap(({ List }) => List.map(({ ID }) => `${ID}`));
}

test('a parcel is run from About Land', async (t) => {
  const world = await World.create(t, ['Ann', 'Pat', 'Sam']);
  const box = (name, x) => [part(name, { GroupPosition: xyz(x, 60, GROUND_M) })];
  await world.run(['import', packRegion(world, [box('litter', 60), box('landmark', 100)])]);
  let server = await world.serve();
  const [ann, pat, sam] = await Promise.all([
    Viewer.join(server, 'Ann', at(20, 20)),
    Viewer.join(server, 'Pat', at(50, 50)),
    Viewer.join(server, 'Sam', at(34, 40)),
  ]);
  const crowd = Array.from({ length: 90 }, () => randomUUID());
  let LocalID;

  await t.test('those on a new parcel are told of it, and everyone sees its border', async () => {
    await alerted(sam, /not your land/, () => sam.send('ParcelDivide', { ParcelData: PLOT }));
    const inverted = { ParcelData: { ...PLOT, West: 64, East: 32 } };
    await alerted(ann, /holds no land/, () => ann.send('ParcelDivide', inverted));
    await ann.send('ParcelDivide', { ParcelData: PLOT });
    await standsOn(sam, (parcel) => parcel.Area === 1024 && parcel.OwnerPrims === 1);
    ({ LocalID } = own(sam));
    await until('the border', () => cornerOf(sam) === 0xc1);

    const Data = { OwnerID: uuid(pat.id), LocalID };
    const force = () => ann.send('ParcelGodForceOwner', { Data });
    await alerted(ann, /only an administrator/, force);
    await godMode(ann);
    await force();
    await standsOn(sam, (parcel) => `${parcel.OwnerID}` === pat.id && parcel.OtherPrims === 1);
    await until("Pat's colour", () => cornerOf(pat) === 0xc3);
  });

  await t.test('settings arrive by capability and by UDP, from the owner only', async () => {
    await alerted(sam, /not your land/, () => update(sam, { local_id: LocalID, name: 'Mine' }));
    const restored = await shownAs(sam, SELECTED);
    assert.notEqual(restored.Name, 'Mine');
    assert.equal((await update(pat, { name: 'No parcel' })).status, 400);
    await alerted(pat, /malformed/, () => update(pat, { local_id: LocalID, user_location: [1] }));

    const [zero, empty] = [nmv.Vector3.getZero(), bytes('')];
    await pat.send('ParcelPropertiesUpdate', {
      ParcelData: {
        ...{ LocalID, Flags: 1, ParcelFlags: own(pat).ParcelFlags | 4, SalePrice: 50 },
        ...{ Name: bytes('Quay'), Desc: empty, MusicURL: empty, MediaURL: empty },
        ...{ MediaID: NONE, MediaAutoScale: 0, GroupID: NONE, PassPrice: 0, PassHours: 0 },
        ...{ Category: 9, AuthBuyerID: NONE, SnapshotID: NONE },
        ...{ UserLocation: zero, UserLookAt: zero, LandingType: 2 },
      },
    });
    await update(pat, { local_id: LocalID, music_url: 'http://radio.example/', media_width: 640 });
    await standsOn(sam, (it) => it.Name === 'Quay' && it.MusicURL && it.MediaWidth === 640);
    await until('the colour of land for sale', () => cornerOf(sam) === 0xc4);
  });

  await t.test('the owner shows and returns what others left', async () => {
    const litter = await until('the litter', () => pat.prims.find(isInside));
    const ParcelData = { LocalID, ReturnType: OTHERS };
    const asking = { ParcelData, ReturnIDs: [] };
    const { Data } = await pat.ask('ParcelSelectObjects', asking, 'ForceObjectSelect');
    assert.deepEqual(Data, [{ LocalID: litter.ID }]);
    const returning = { ParcelData, TaskIDs: [], OwnerIDs: [] };
    await alerted(sam, /not your land/, () => sam.send('ParcelReturnObjects', returning));
    await pat.send('ParcelReturnObjects', returning);
    await until('the return', () => sam.received('KillObject').length > 0);
    assert.equal((await plotOf(sam)).TotalPrims, 0);
    await pat.send('ParcelSetOtherCleanTime', { ParcelData: { LocalID, OtherCleanTime: 5 } });
    await standsOn(sam, (parcel) => parcel.OtherCleanTime === 5);
  });

  await t.test('someone frozen is not heard until thawed', async () => {
    const freeze = (by, whom, Flags) =>
      by.send('FreezeUser', { Data: { TargetID: uuid(whom.id), Flags } });
    await alerted(sam, /not on your land/, () => freeze(sam, pat, 0));
    await alerted(sam, /has frozen you/, () => freeze(pat, sam, 0));
    await sam.commands.comms.shout('frozen');
    await alerted(sam, /has thawed you/, () => freeze(pat, sam, 1));
    await sam.commands.comms.shout('thawed');
    await pat.hears('thawed');
    assert.ok(!pat.heard.includes('frozen'));
  });

  await t.test('a ban in the last part of a list removes and stops its subject', async () => {
    await alerted(sam, /not your land/, () => setList(sam, LocalID, BANNED, [[pat.id]]));
    const parts = [crowd.slice(0, 45), crowd.slice(45), [sam.id]];
    await alerted(sam, /^Cannot enter parcel/, () => setList(pat, LocalID, BANNED, parts));
    await pat.sees(sam, (avatar) => !isInside(avatar));
    const lines = await shownAs(sam, BAN_LINES);
    assert.equal(lines.LocalID, LocalID);
    assert.deepEqual(await listOf(sam, LocalID, BANNED), [`${NONE}`]);
    assert.deepEqual(await listOf(pat, LocalID, ALLOWED), [`${NONE}`]);

    sam.steer(CONTROL.forward, 1);
    await pat.sees(sam, ({ Velocity }) => Velocity.y > 1 && Math.abs(Velocity.x) < 0.1);
    sam.steer(0);
    assert.ok(!isInside(pat.avatarOf(sam)));
  });

  await t.test('all of it survives a restart, and the banned log in elsewhere', async () => {
    const Data = { LocalID, ParcelID: NONE };
    const dwell = () => ann.ask('ParcelDwellRequest', { Data }, 'ParcelDwellReply');
    await until('some traffic', async () => (await dwell()).Data.Dwell > 0);
    await server.stop();
    server = await world.serve();
    const [owner, banned] = await Promise.all(
      ['Pat', 'Sam'].map((name) => Viewer.join(server, name, at(50, 50))),
    );
    assert.ok(!isInside(banned.avatarOf(banned)));
    const plot = await plotOf(banned);
    assert.deepEqual(
      [plot.LocalID, plot.Name, plot.MusicURL, plot.OtherCleanTime, `${plot.OwnerID}`],
      [LocalID, 'Quay', 'http://radio.example/', 5, pat.id],
    );
    await until('the bans', async () => (await listOf(owner, LocalID, BANNED)).length === 91);

    const place = { location: [40, 40, 0], region_id: `${owner.region.regionID}` };
    const { parcel_id } = await parsed(await callCapability(banned, 'RemoteParcelRequest', place));
    const asking = { Data: { ParcelID: uuid(parcel_id) } };
    const { Data: info } = await banned.ask('ParcelInfoRequest', asking, 'ParcelInfoReply');
    assert.deepEqual(
      [text(info.Name), info.ActualArea, info.SalePrice, info.GlobalX % 256, info.Dwell > 0],
      ['Quay', 1024, 50, 48, true],
    );

    await owner.send('ParcelRelease', { Data: { LocalID } });
    await standsOn(owner, (parcel) => `${parcel.OwnerID}` === ann.id && parcel.SalePrice === 0);
    const { stdout } = await world.run(['audit']);
    assert.match(stdout, /Ann Tester.*forced a new owner on parcel/);
    assert.doesNotMatch(stdout, /Pat Tester/);
  });
});
