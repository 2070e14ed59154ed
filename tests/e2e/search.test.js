// The directory, as someone other than the owner of what it lists sees it. Ann owns the estate.
import assert from 'node:assert/strict';
import test from 'node:test';

import { alerted, alertsOf, bytes, callCapability, godMode } from './support/estate.js';
import { credentials, logIn, parsed, request } from './support/http.js';
import { skerry, World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [PEOPLE, GROUPS, EVENTS, OWN_LAND, GROUP_LAND] = [0, 4, 5, 6, 8].map((bit) => 1 << bit);
const [GENERAL, MODERATE, ADULT] = [24, 25, 26].map((bit) => 1 << bit);
const ANY_RATING = GENERAL | MODERATE | ADULT;
const [FOR_SALE, LISTED] = [1 << 2, 1 << 12];
const [GENERAL_AD, MODERATE_AD] = [1 << 2, 1 << 3];
const NONE = nmv.UUID.zero();
const HOST = ['--host', 'Ann Tester'];
const HOUR_MS = 3600_000;

const inHours = (hours) =>
  new Date(Date.now() + hours * HOUR_MS).toISOString().slice(0, 16).replace('T', ' ');

// The rows of every datagram of the reply. The answer to a later request marks their end.
async function ask(viewer, name, query, replyName = name.replace('Query', 'Reply')) {
  const earlier = viewer.received(replyName).length;
  const QueryData = { QueryID: nmv.UUID.random(), QueryStart: 0, ...query };
  await viewer.send(name, { QueryData: { ...QueryData, QueryText: bytes(query.QueryText ?? '') } });
  await viewer.ask('UUIDNameRequest', { UUIDNameBlock: [{ ID: NONE }] }, 'UUIDNameReply');
  const replies = viewer.received(replyName).slice(earlier);
  assert.ok(replies.length > 0, `no ${replyName}`);
  for (const reply of replies) {
    assert.equal(`${[reply.QueryData].flat()[0].QueryID}`, `${QueryData.QueryID}`);
  }
  return replies.flatMap((reply) => reply.QueryReplies);
}

const namesOf = (rows, field = 'Name') => rows.map((row) => text(row[field]));
const find = (viewer, kind, QueryText, QueryFlags, more) =>
  ask(viewer, 'DirFindQuery', { QueryText, QueryFlags, ...more }, `Dir${kind}Reply`);
const people = async (viewer, words, more) =>
  namesOf(await find(viewer, 'People', words, PEOPLE, more), 'FirstName');
const events = async (viewer, words, ratings = ANY_RATING) =>
  namesOf(await find(viewer, 'Events', words, EVENTS | ratings));
const ANYWHERE = { Category: -1, SimName: bytes('') };
const places = async (viewer, QueryText, QueryFlags = ANY_RATING) =>
  namesOf(await ask(viewer, 'DirPlacesQuery', { QueryText, QueryFlags, ...ANYWHERE }));

// Land is searched as it was last saved, which is a moment after a change.
async function eventually(read, expected) {
  for (let tries = 0; tries < 60 && `${await read()}` !== `${expected}`; tries++) {
    await new Promise((resolve) => setTimeout(resolve, tries < 5 ? 100 : 500));
  }
  assert.deepEqual(await read(), expected);
}

// The client drops events that it does not know, so they are taken as its poll returns.
function watchQueue(viewer) {
  const seen = [];
  const queue = viewer.region.caps.eventQueueClient;
  const { request: poll } = queue;
  queue.request = async (...parameters) => {
    const body = await poll.apply(queue, parameters);
    seen.push(body);
    return body;
  };
  return seen;
}

test('the directory', async (t) => {
  const world = await World.create(t, ['Ann', 'Annabel', 'Sam', 'Jo_Ann']);
  let server = await world.serve();
  const [ann, sam, jo] = await Promise.all(
    ['Ann', 'Sam', 'Jo_Ann'].map((name) => Viewer.join(server, name, at(40, 40))),
  );
  const [queue, annsQueue] = [sam, ann].map(watchQueue);
  let groupId;

  await t.test('people are found by any part of their name, in any case', async () => {
    assert.deepEqual(await people(sam, 'ANN'), ['Ann', 'Annabel', 'Jo_Ann']);
    assert.deepEqual(await people(sam, 'tester.bel'), ['Annabel']);
    assert.deepEqual(await people(sam, 'ann', { QueryStart: 2 }), ['Jo_Ann']);
    assert.deepEqual(await people(sam, '_'), ['Jo_Ann']);
    assert.deepEqual(await people(sam, "%' OR 1=1 --"), []);
  });

  await t.test('a person is picked by message and by capability', async () => {
    assert.equal(`${await sam.commands.grid.avatarName2Key('ann.tester', false)}`, ann.id);
    assert.equal(`${await sam.commands.grid.avatarName2Key('Ann Tester', true)}`, ann.id);
    const url = await sam.region.caps.getCapability('AvatarPickerSearch');
    const { agents } = await parsed(await request(`${url}/?page_size=2&names=ann`));
    assert.deepEqual(agents.map((agent) => agent.username), ['ann.tester', 'annabel.tester']);
    assert.equal((await request(`${url}/?page_size=2`)).status, 400);
  });

  await t.test('a group is found once it is founded', async () => {
    const GroupData = {
      Name: bytes('Über Sailors'),
      Charter: bytes(''),
      ShowInList: true,
      InsigniaID: NONE,
      MembershipFee: 0,
      OpenEnrollment: true,
      AllowPublish: false,
      MaturePublish: true,
    };
    const { ReplyData } = await ann.ask('CreateGroupRequest', { GroupData }, 'CreateGroupReply');
    groupId = ReplyData.GroupID;
    const [group] = await find(sam, 'Groups', 'üBER', GROUPS | ANY_RATING);
    assert.deepEqual([`${group.GroupID}`, group.Members], [`${groupId}`, 1]);
    assert.deepEqual(await find(sam, 'Groups', 'über', GROUPS | GENERAL), []);
  });

  await t.test('a classified is found once it is placed', async () => {
    const Data = {
      ClassifiedID: nmv.UUID.random(),
      Category: 2,
      Name: bytes('Boats'),
      Desc: bytes('Sails MENDED'),
      ParcelID: NONE,
      ParentEstate: 0,
      SnapshotID: NONE,
      PosGlobal: new nmv.Vector3([ann.region.xCoordinate * 256, ann.region.yCoordinate * 256, 9]),
      ClassifiedFlags: MODERATE_AD,
      PriceForListing: 50,
    };
    await ann.send('ClassifiedInfoUpdate', { Data });
    await ann.ask('ClassifiedInfoRequest', { Data }, 'ClassifiedInfoReply');
    const ads = (QueryFlags, Category = 0) =>
      ask(sam, 'DirClassifiedQuery', { QueryText: 'mended', QueryFlags, Category });
    const [ad] = await ads(GENERAL_AD | MODERATE_AD, 2);
    assert.deepEqual([text(ad.Name), ad.PriceForListing], ['Boats', 50]);
    assert.deepEqual([await ads(GENERAL_AD), await ads(MODERATE_AD, 3)], [[], []]);
  });

  await t.test('a place is found while it is listed, and within its rating', async () => {
    const { LocalID, ParcelFlags } = await until('the parcel', () => ann.parcels[0]);
    const flags = (ParcelFlags | LISTED | FOR_SALE) >>> 0;
    assert.deepEqual(await places(sam, ''), []);
    await callCapability(ann, 'ParcelPropertiesUpdate', {
      local_id: LocalID,
      name: 'Café Nord',
      description: '100% fish',
      parcel_flags: flags,
      sale_price: 700,
    });
    await eventually(() => places(sam, 'CAFÉ 100%'), ['Café Nord']);
    assert.deepEqual(await places(sam, 'café', MODERATE | ADULT), []);
    const popular = await ask(sam, 'DirPopularQuery', { QueryFlags: ANY_RATING });
    assert.deepEqual(namesOf(popular), ['Café Nord']);
  });

  const queued = (name) => queue.filter((xml) => xml.includes(name));
  const holdings = (viewer, QueryFlags, QueryID) =>
    viewer.send('PlacesQuery', {
      AgentData: { QueryID },
      TransactionData: { TransactionID: NONE },
      QueryData: { QueryText: bytes(''), QueryFlags, ...ANYWHERE },
    });

  await t.test("land for sale is listed, and is not among a stranger's own", async () => {
    await holdings(sam, OWN_LAND, NONE);
    await until('the holdings', () => queued('PlacesReply').length > 0);
    assert.doesNotMatch(queue.join(), /BillableArea/);
    const QueryData = { QueryID: NONE, QueryFlags: ANY_RATING, SearchType: 0xffffffff };
    Object.assign(QueryData, { Price: 0, Area: 0, QueryStart: 0 });
    await sam.send('DirLandQuery', { QueryData });
    await until('the sales', () => queued('DirLandReply').length > 0);
    assert.match(queue.join(), /Nord.*SalePrice<\/key><integer>700</);
  });

  await t.test("an owner's land is listed, and a group's for its members alone", async () => {
    const lists = () => annsQueue.filter((xml) => xml.includes('PlacesReply'));
    await holdings(ann, OWN_LAND, NONE);
    assert.match(await until('her land', () => lists()[0]), /Nord.*ActualArea<.key><integer>65536/);
    await holdings(ann, GROUP_LAND, groupId);
    const totalsAlone = await until("the group's land", () => lists()[1]);
    assert.deepEqual(totalsAlone.match(/BillableArea\D+\d+/g), ['BillableArea</key><integer>0']);
    const [earlierLists, earlierAlerts] = [queued('PlacesReply').length, alertsOf(sam).length];
    await holdings(sam, GROUP_LAND, groupId);
    await holdings(sam, OWN_LAND, NONE);
    await until('his own list', () => queued('PlacesReply').length > earlierLists);
    assert.doesNotMatch(queued('PlacesReply').join(), /BillableArea/);
    assert.equal(alertsOf(sam).length, earlierAlerts);
  });

  await t.test('a region keeps its land out of search', async () => {
    await callCapability(ann, 'DispatchRegionInfo', { block_parcel_search: true });
    await eventually(() => places(sam, 'café'), []);
  });

  const add = async (name, start, ...options) => {
    const added = await world.run(['event', 'add', name, start, ...HOST, ...options]);
    return Number(added.stdout.match(/\d+/)[0]);
  };
  const start = inHours(72);
  const [concert, party] = await Promise.all([
    add('Concert', start, '--category', 'music', '--cover', '5', '--at', '10,20,30'),
    add('Party', inHours(-1), '--minutes', '180', '--rating', 'A', '--description', 'Late'),
  ]);

  await t.test("the operator's events are found by time, category, words and rating", async () => {
    assert.deepEqual(await events(sam, 'u|0|'), ['Party', 'Concert']);
    assert.deepEqual(await events(sam, '0|0|'), ['Party']);
    assert.deepEqual(await events(sam, 'u|20|'), ['Concert']);
    assert.deepEqual(await events(sam, 'u|0|late'), ['Party']);
    assert.deepEqual(await events(sam, 'u|0|', GENERAL | MODERATE), ['Concert']);
    await alerted(sam, /no day and category/, () => events(sam, 'party'));

    const EventData = { EventID: concert };
    const reply = await sam.ask('EventInfoRequest', { EventData }, 'EventInfoReply');
    const { Creator, Category, DateUTC, Duration, Amount, GlobalPos } = reply.EventData;
    assert.deepEqual(
      [text(Creator), text(Category), DateUTC * 1000, Duration, Amount, GlobalPos.y % 256],
      [ann.id, 'Live Music', Date.parse(`${start}Z`), 60, 5, 20],
    );
  });

  await t.test('nobody is shown more than the rating that they chose', async () => {
    await callCapability(jo, 'UpdateAgentInformation', { access_prefs: { max: 'M' } });
    assert.deepEqual(await events(jo, 'u|0|'), ['Concert']);
    const details = () => jo.send('EventInfoRequest', { EventData: { EventID: party } });
    await alerted(jo, /rated above/, details);
  });

  await t.test('only a god deletes an event', async () => {
    const remove = (viewer) =>
      viewer.send('EventGodDelete', {
        EventData: { EventID: party },
        QueryData: { QueryID: NONE, QueryText: bytes('u|0|'), QueryFlags: EVENTS, QueryStart: 0 },
      });
    await alerted(sam, /takes god powers/, () => remove(sam));
    await godMode(ann);
    await remove(ann);
    const reply = await until('the new list', () => ann.received('DirEventsReply')[0]);
    assert.deepEqual(namesOf(reply.QueryReplies), ['Concert']);
  });

  await t.test('a flood of searches is refused, and each still gets its page', async () => {
    const QueryData = { QueryID: NONE, QueryText: bytes('x'), QueryFlags: PEOPLE, QueryStart: 0 };
    await Promise.all(Array.from({ length: 100 }, () => jo.send('DirFindQuery', { QueryData })));
    await until('the pages', () => jo.received('DirPeopleReply').length === 100);
    assert.match(alertsOf(jo).join(), /asking too often/);
  });

  await t.test('a postcard is answered with the reason why it is not sent', async () => {
    const empty = bytes('');
    const AgentData = { AssetID: NONE, PosGlobal: nmv.Vector3.getZero(), AllowPublish: false };
    Object.assign(AgentData, { To: empty, From: empty, Name: empty, Subject: empty, Msg: empty });
    await alerted(sam, /sends no mail/, () => sam.send('SendPostcard', { AgentData }));
  });

  await t.test('a reminder outlives a restart, but not its event', async () => {
    const remind = (name, EventID) =>
      ann.send(`EventNotification${name}Request`, { EventData: { EventID } });
    const other = await add('Other', inHours(5));
    await remind('Add', concert);
    await remind('Add', other);
    await remind('Remove', other);
    await alerted(ann, /no event 7\b/, () => remind('Add', 7));
    await Promise.all([ann, sam, jo].map((viewer) => viewer.logOut()));
    await server.stop();
    server = await world.serve();
    const reminders = async () => (await logIn(server.url, credentials('Ann'))).event_notifications;
    const [only, ...rest] = await reminders();
    assert.deepEqual([only.event_id, rest], [concert, []]);
    assert.equal(only.event_date_ut * 1000, Date.parse(`${start}Z`));
    await world.run(['event', 'remove', `${concert}`]);
    assert.deepEqual(await reminders(), []);
    assert.match((await world.run(['event', 'list'])).stdout, /^\d+ .* Miscellaneous: Other\n$/);
  });

  await t.test('an event with a wrong date, place or host is refused', async () => {
    const refusal = async (date, ...options) =>
      (await skerry(['event', 'add', 'X', date, ...world.place, ...options])).stderr;
    assert.match(await refusal('2099-02-30 10:00', ...HOST), /give the start in UTC/);
    assert.match(await refusal('2001-02-03 10:00', ...HOST), /over already/);
    assert.match(await refusal(start, ...HOST, '--at', '300,1,1'), /outside/);
    assert.match(await refusal(start), /--host is needed/);
  });
});
