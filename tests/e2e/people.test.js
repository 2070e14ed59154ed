// Friends, calling cards, profiles, picks and classifieds: what a second viewer sees, and what is
// left after a crash.
import assert from 'node:assert/strict';
import test from 'node:test';

import { alerted, bytes, godMode, uuid } from './support/estate.js';
import { credentials, logIn } from './support/http.js';
import { flush, getsMessage, messagesOf, mute, unmute, watch } from './support/messages.js';
import { GROUND_M, packRegion, part, xyz } from './support/objects.js';
import { World } from './support/server.js';
import { nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const [SEE, MAP, EDIT] = [1, 2, 4];
const [OFFERED, ACCEPTED] = [38, 39];
const [LISTED, ONLINE] = [0x01, 0x10];
const [CALLING_CARD, MAY_MODIFY, WEEK_S] = [2, 1 << 2, 7 * 24 * 60 * 60];
const NULL = nmv.UUID.zero();

// Does something, and resolves to the first such message that the viewer gets afterwards.
async function next(viewer, name, act) {
  const earlier = viewer.received(name).length;
  await act();
  return until(name, () => viewer.received(name)[earlier]);
}
const call = (viewer, method, ids, reply) =>
  next(viewer, reply, () => viewer.callMethod(method, ids.map(String)));

const idsIn = (notice) => notice.AgentBlock.map(({ AgentID }) => `${AgentID}`);
const toldOnline = (viewer) => viewer.received('OnlineNotification').flatMap(idsIn);
const answer = (viewer, name, id) =>
  viewer.send(name, { TransactionBlock: { TransactionID: uuid(id) }, FolderData: [] });
const grant = (from, to, rights) => from.commands.friends.grantFriendRights(to.id, rights);

async function offer(from, to) {
  const requests = watch(to.bot.clientEvents.onFriendRequest);
  await from.commands.friends.sendFriendRequest(to.id, 'Friends?');
  return requests();
}

async function cardsOf(viewer) {
  const folder_id = `${viewer.agent.inventory.findFolderForType(CALLING_CARD)}`;
  const body = { folders: [{ folder_id, fetch_items: true }] };
  const { folders } = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', body);
  return folders[0].items.map((item) => `${item.name} ${item.desc}`).sort();
}

const profileOf = (viewer, other) => viewer.commands.agent.getAvatarProperties(other.id);
const describe = (viewer, about) =>
  viewer.send('AvatarPropertiesUpdate', {
    PropertiesData: {
      ...{ ImageID: uuid(viewer.id), FLImageID: NULL, AllowPublish: false, MaturePublish: false },
      ...{ AboutText: bytes(about), FLAboutText: bytes('Zoë'), ProfileURL: bytes('http://a.b') },
    },
  });
const noteOf = async (viewer, other) =>
  text((await call(viewer, 'avatarnotesrequest', [other.id], 'AvatarNotesReply')).Data.Notes);
const picksOf = async (viewer, other) =>
  (await call(viewer, 'avatarpicksrequest', [other.id], 'AvatarPicksReply')).Data;
const classifiedsOf = async (viewer, other) =>
  (await call(viewer, 'avatarclassifiedsrequest', [other.id], 'AvatarClassifiedReply')).Data;

async function balanceOf(viewer) {
  const id = nmv.UUID.random();
  await viewer.send('MoneyBalanceRequest', { MoneyData: { TransactionID: id } });
  const isIt = ({ MoneyData }) => MoneyData.TransactionID.equals(id);
  const reply = await until('the balance', () => viewer.received('MoneyBalanceReply').find(isIt));
  return reply.MoneyData.MoneyBalance;
}

function placeOf(viewer, x, y = 100, z = 30) {
  const { xCoordinate, yCoordinate } = viewer.region;
  const place = { x: xCoordinate * 256 + x, y: yCoordinate * 256 + y, z };
  return Object.assign(nmv.Vector3.getZero(), place); // its constructor refuses NaN
}
const posting = (viewer, name) => ({
  ...{ Name: bytes(name), Desc: bytes(`About ${name}`), SnapshotID: uuid(viewer.id) },
  ...{ ParcelID: nmv.UUID.random(), PosGlobal: placeOf(viewer, 200) },
});
const savePick = (viewer, PickID, name, changes) =>
  viewer.send('PickInfoUpdate', {
    Data: {
      ...{ PickID, CreatorID: nmv.UUID.random(), TopPick: true, SortOrder: 0, Enabled: true },
      ...{ ...posting(viewer, name), ...changes },
    },
  });
const advertise = (viewer, ClassifiedID, PriceForListing, changes) =>
  viewer.send('ClassifiedInfoUpdate', {
    Data: {
      ...{ ClassifiedID, PriceForListing, Category: 1, ParentEstate: 0, ClassifiedFlags: 0 },
      ...{ ...posting(viewer, 'Hats'), ...changes },
    },
  });

test('people', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  const box = part('Box', { GroupPosition: xyz(120, 120, GROUND_M + 1) });
  await world.run(['import', packRegion(world, [[box]])]);
  let server = await world.serve();
  const join = (name) => Viewer.join(server, name);
  let [ann, bob, cat] = await Promise.all(['Ann', 'Bob', 'Cat'].map(join));
  const [pickId, advertId] = [nmv.UUID.random(), nmv.UUID.random()];

  await t.test('an offer that was declined, muted or never made cannot be accepted', async () => {
    const responses = watch(ann.bot.clientEvents.onFriendResponse);
    const request = await offer(ann, bob);
    assert.deepEqual([request.fromName, request.message], ['Ann Tester', 'Friends?']);
    const refused = (viewer, id) =>
      alerted(viewer, /no such offer/, () => answer(viewer, 'AcceptFriendship', id));
    await refused(cat, request.requestID);
    await refused(ann, bob.id);
    await bob.commands.friends.rejectFriendRequest(request);
    assert.equal((await responses()).accepted, false);
    await refused(bob, request.requestID);
    assert.equal(`${bob.received('TerminateFriendship')[0].ExBlock.OtherID}`, ann.id);

    await mute(bob, cat.id, 'Cat Tester');
    await cat.commands.friends.sendFriendRequest(bob.id, 'Please');
    await flush(cat, cat);
    await refused(bob, cat.id);
    await unmute(bob, cat.id, 'Cat Tester');
    assert.equal(messagesOf(bob, OFFERED).length, 1);
    await alerted(ann, /that is you/, () => ann.commands.friends.sendFriendRequest(ann.id, ''));
    await alerted(ann, /not friends/, () => grant(ann, bob, EDIT));
  });

  await t.test("new friends see each other online, and get each other's card", async () => {
    const responses = watch(ann.bot.clientEvents.onFriendResponse);
    const request = await offer(ann, bob);
    const accept = () => bob.commands.friends.acceptFriendRequest(request);
    assert.deepEqual(idsIn(await next(bob, 'OnlineNotification', accept)), [ann.id]);
    const { accepted, fromName } = await responses();
    assert.deepEqual([accepted, fromName], [true, 'Bob Tester']);
    await call(ann, 'requestonlinenotification', [cat.id, bob.id], 'OnlineNotification');
    assert.deepEqual(toldOnline(ann), [bob.id]);
    assert.deepEqual(await cardsOf(ann), [`Bob Tester ${bob.id}`]);
    assert.deepEqual(await cardsOf(bob), [`Ann Tester ${ann.id}`]);
    await alerted(bob, /already/, () => bob.commands.friends.sendFriendRequest(ann.id, ''));
  });

  await t.test('the right to see someone online takes effect at once', async () => {
    const rights = watch(bob.bot.clientEvents.onFriendRights);
    const notice = await next(bob, 'OfflineNotification', () => grant(ann, bob, MAP));
    assert.deepEqual(idsIn(notice), [ann.id]);
    assert.equal((await rights()).myRights, MAP);
    assert.equal((await profileOf(bob, ann)).Flags & ONLINE, 0);
    await bob.callMethod('requestonlinenotification', [ann.id]);
    await flush(bob, bob);
    assert.deepEqual(toldOnline(bob), [ann.id]);
    await next(bob, 'OnlineNotification', () => grant(ann, bob, SEE));
    await alerted(ann, /no such right/, () => grant(ann, bob, -1));
  });

  const boxFor = (viewer) => viewer.prims.find(({ FullID }) => `${FullID}` === box.UUID.UUID);
  const mayEdit = (viewer) => Boolean(boxFor(viewer)?.Flags & MAY_MODIFY);
  const rename = (viewer, name) =>
    viewer.send('ObjectName', { ObjectData: [{ LocalID: boxFor(viewer).ID, Name: bytes(name) }] });
  async function nameOfBox() {
    const request = { ObjectData: { RequestFlags: 0, ObjectID: uuid(box.UUID.UUID) } };
    const reply = await ann.ask('RequestObjectPropertiesFamily', request, 'ObjectPropertiesFamily');
    return text(reply.ObjectData.Name);
  }

  await t.test('so does the right to edit objects', async () => {
    await until('the box', () => boxFor(bob));
    await grant(ann, bob, SEE | EDIT);
    await until('the right to edit', () => mayEdit(bob));
    await rename(bob, 'Ours');
    await until('the new name', async () => (await nameOfBox()) === 'Ours');
    await next(bob, 'ChangeUserRights', () => grant(ann, bob, SEE));
    await alerted(bob, /^Cannot/, () => rename(bob, 'Mine'));
    assert.equal(await nameOfBox(), 'Ours');
    await until('the loss of the right', () => !mayEdit(bob));
    await next(ann, 'ChangeUserRights', () => grant(ann, bob, SEE | EDIT));
  });

  await t.test('a calling card is filed only when it is accepted', async () => {
    const AgentBlock = { DestID: uuid(bob.id), TransactionID: nmv.UUID.random() };
    const offerCard = () =>
      next(bob, 'OfferCallingCard', () => cat.send('OfferCallingCard', { AgentBlock }));
    const { AgentData, AgentBlock: offered } = await offerCard();
    assert.deepEqual([`${AgentData.AgentID}`, `${AgentData.SessionID}`], [cat.id, `${NULL}`]);
    const reply = (name) => answer(bob, name, offered.TransactionID);
    await next(cat, 'DeclineCallingCard', () => reply('DeclineCallingCard'));
    await alerted(bob, /no such offer/, () => reply('AcceptCallingCard'));
    assert.equal((await cardsOf(bob)).length, 1);
    await offerCard();
    await next(cat, 'AcceptCallingCard', () => reply('AcceptCallingCard'));
    assert.deepEqual(await cardsOf(bob), [`Ann Tester ${ann.id}`, `Cat Tester ${cat.id}`]);
  });

  await t.test('others see a profile and its interests', async () => {
    assert.equal((await profileOf(cat, bob)).Flags, LISTED | ONLINE);
    await describe(bob, "It's <b>me</b>");
    await alerted(bob, /longer than 1023/, () => describe(bob, 'é'.repeat(512)));
    const masks = { WantToMask: 3, SkillsMask: 0x80000001 };
    const words = { WantToText: bytes('a'), SkillsText: bytes('b'), LanguagesText: bytes('Manx') };
    await bob.send('AvatarInterestsUpdate', { PropertiesData: { ...masks, ...words } });

    await flush(bob, bob);
    const interests = await next(ann, 'AvatarInterestsReply', () => profileOf(ann, bob));
    const { LanguagesText, SkillsMask } = interests.PropertiesData;
    assert.deepEqual([text(LanguagesText), SkillsMask], ['Manx', 0x80000001]);
    const profile = await profileOf(cat, bob);
    assert.deepEqual([profile.FLAboutText, `${profile.ImageID}`], ['Zoë', bob.id]);
    assert.ok(Math.abs(Date.parse(`${profile.BornOn} UTC`) - Date.now()) < 2 * 86_400_000);
  });

  await t.test('notes and preferences are private, and no mail is promised', async () => {
    await bob.send('AvatarNotesUpdate', { Data: { TargetID: uuid(cat.id), Notes: bytes('Owes') } });
    assert.deepEqual([await noteOf(bob, cat), await noteOf(ann, cat)], ['Owes', '']);
    const UserData = { IMViaEMail: true, DirectoryVisibility: bytes('hidden') };
    await alerted(bob, /sends no e-mail/, () => bob.send('UpdateUserInfo', { UserData }));
    const info = (await bob.ask('UserInfoRequest', {}, 'UserInfoReply')).UserData;
    assert.deepEqual([info.IMViaEMail, text(info.DirectoryVisibility)], [false, 'hidden']);
    assert.equal((await profileOf(cat, bob)).Flags, 0);
    assert.equal((await profileOf(ann, bob)).Flags, ONLINE);
  });

  await t.test("picks are their owner's, have a real place, and list in one datagram", async () => {
    await savePick(bob, pickId, 'Beach');
    const { Data } = await call(bob, 'pickinforequest', [bob.id, pickId], 'PickInfoReply');
    assert.deepEqual(
      [`${Data.CreatorID}`, text(Data.SimName), text(Data.OriginalName), Data.PosGlobal.x],
      [bob.id, 'Welcome', 'East', placeOf(bob, 200).x],
    );
    await alerted(cat, /not yours/, () => savePick(cat, pickId, 'Mine'));
    await alerted(cat, /not yours/, () => cat.send('PickDelete', { Data: { PickID: pickId } }));
    for (const PosGlobal of [placeOf(bob, 256), placeOf(bob, NaN), placeOf(bob, 1, 1, Infinity)]) {
      await alerted(bob, /in no region/, () => savePick(bob, pickId, 'Lost', { PosGlobal }));
    }

    const ids = Array.from({ length: 21 }, () => nmv.UUID.random());
    const saveAll = () => Promise.all(ids.map((id) => savePick(cat, id, 'é'.repeat(127))));
    await alerted(cat, /20, which is the limit/, saveAll);
    const picks = await picksOf(bob, cat);
    assert.deepEqual(picks.map(({ PickID }) => `${PickID}`), ids.slice(0, 20).map(String));
    assert.match(text(picks[0].PickName), /^é+$/);
    await cat.send('PickDelete', { Data: { PickID: ids[0] } });
    assert.equal((await picksOf(cat, cat)).length, 19);
  });

  await t.test('a classified is paid for once, and a refused one costs nothing', async () => {
    const before = await balanceOf(bob);
    await alerted(bob, /publish/, () => advertise(bob, advertId, before + 1));
    await alerted(bob, /negative/, () => advertise(bob, advertId, -5));
    await alerted(bob, /category/, () => advertise(bob, advertId, 5, { Category: 10 }));
    assert.deepEqual(await classifiedsOf(cat, bob), []);
    for (const price of [50, 50, 70]) await advertise(bob, advertId, price);
    await alerted(bob, /cannot fall/, () => advertise(bob, advertId, 10));
    await alerted(cat, /not yours/, () => advertise(cat, advertId, 90));
    assert.deepEqual([await balanceOf(bob), await balanceOf(cat)], [before - 70, before]);
  });

  await t.test('friends hear of a departure, and an offer waits for someone away', async () => {
    assert.deepEqual(idsIn(await next(ann, 'OfflineNotification', () => bob.logOut())), [bob.id]);
    await cat.commands.friends.sendFriendRequest(bob.id, 'Later?');
    await flush(cat, cat);
    assert.deepEqual(cat.received('OfflineNotification'), []);
  });

  await server.crash();
  [ann, cat].forEach((viewer) => viewer.crash());
  server = await world.serve();

  await t.test('after a crash a login lists friends, and an arrival who is online', async () => {
    const [listed] = (await logIn(server.url, credentials('Bob')))['buddy-list'];
    const { buddy_id, buddy_rights_given, buddy_rights_has } = listed;
    assert.deepEqual([buddy_id, buddy_rights_given, buddy_rights_has], [ann.id, SEE, SEE | EDIT]);
    bob = await join('Bob');
    await until('the right to edit', () => mayEdit(bob));
    await flush(bob, bob);
    assert.deepEqual(toldOnline(bob), []);
    [ann, cat] = await Promise.all(['Ann', 'Cat'].map(join));
    await until('both notices', () => toldOnline(ann).length && toldOnline(bob).length);
    assert.deepEqual([toldOnline(ann), toldOnline(bob)], [[bob.id], [ann.id]]);

    await bob.send('RetrieveInstantMessages');
    await answer(bob, 'AcceptFriendship', (await getsMessage(bob, OFFERED, 'Later?')).ID);
    assert.equal((await getsMessage(cat, ACCEPTED)).from, bob.id);
    assert.equal((await cardsOf(bob)).length, 2);
  });

  await t.test('profiles, notes, picks and classifieds are still there', async () => {
    assert.equal((await profileOf(cat, bob)).AboutText, "It's <b>me</b>");
    assert.equal(await noteOf(bob, cat), 'Owes');
    assert.deepEqual((await picksOf(cat, bob)).map(({ PickName }) => text(PickName)), ['Beach']);
    const [{ ClassifiedID }] = await classifiedsOf(cat, bob);
    const request = { Data: { ClassifiedID } };
    const { Data } = await cat.ask('ClassifiedInfoRequest', request, 'ClassifiedInfoReply');
    assert.deepEqual(
      [text(Data.Desc), text(Data.ParcelName), Data.PriceForListing, Data.ClassifiedFlags],
      ['About Hats', 'East', 70, 0x04],
    );
    assert.ok(Math.abs(Data.ExpirationDate - Data.CreationDate - WEEK_S) <= 1);
  });

  await t.test("only a god deletes other people's, and that is in the audit log", async () => {
    const Data = { PickID: pickId, ClassifiedID: advertId, QueryID: NULL };
    const names = ['PickGodDelete', 'ClassifiedGodDelete'];
    for (const name of names) await alerted(ann, /Cannot delete/, () => ann.send(name, { Data }));
    await godMode(ann);
    for (const name of names) await ann.send(name, { Data });
    await flush(ann, cat);
    assert.deepEqual([await picksOf(cat, bob), await classifiedsOf(cat, bob)], [[], []]);
    const { stdout } = await world.run(['audit']);
    assert.match(stdout, /Ann Tester.*the pick "Beach" of Bob Tester\n.*the classified "Hats"/);
  });

  await t.test('ending a friendship ends it, and its rights, on both sides', async () => {
    const end = () => ann.send('TerminateFriendship', { ExBlock: { OtherID: uuid(bob.id) } });
    assert.equal(`${(await next(bob, 'TerminateFriendship', end)).ExBlock.OtherID}`, ann.id);
    await until('the loss of the right', () => !mayEdit(bob));
    await alerted(bob, /not friends/, () => grant(bob, ann, SEE));
  });
});
