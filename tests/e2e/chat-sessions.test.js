// Group chat and conferences, as the others in them see it.
import assert from 'node:assert/strict';
import test from 'node:test';

import { alerted, uuid } from './support/estate.js';
import { createGroup, joinGroup, leaveGroup } from './support/groups.js';
import { postLlsd } from './support/http.js';
import { DIALOG, flush, getsMessage, mute, sendMessage } from './support/messages.js';
import { unmute, watch } from './support/messages.js';
import { World } from './support/server.js';
import { nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

async function join(server, name) {
  const viewer = await Viewer.join(server, name);
  const events = viewer.bot.clientEvents;
  viewer.lines = watch(events.onGroupChat);
  viewer.joins = watch(events.onGroupChatSessionJoin);
  viewer.roster = watch(events.onGroupChatAgentListUpdate);
  return viewer;
}

const reads = (viewer, words) => viewer.lines((line) => line.message === words);
const hasRead = (viewer, words) => viewer.lines.events.some((line) => line.message === words);
const lists = (viewer, session, other, entered = true) =>
  viewer.roster(
    (it) => `${it.groupID} ${it.agentID} ${it.entered}` === `${session} ${other.id} ${entered}`,
  );
const say = (viewer, id, words) => sendMessage(viewer, id, DIALOG.line, { id, words });

// Resolves to the status.
async function call(viewer, method, session, params) {
  const url = await viewer.region.caps.getCapability('ChatSessionRequest');
  return (await postLlsd(url, { method, 'session-id': `${session}`, params })).status;
}

test('people chat in a group and in conferences', async (t) => {
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  let server = await world.serve();
  const first = await Promise.all(['Ann', 'Bob', 'Cat'].map((name) => join(server, name)));
  let [ann, bob] = first;
  const cat = first[2];
  const group = await createGroup(ann, 'Puffins');
  await joinGroup(bob, group);

  await t.test('a line invites the members, who then see each other', async () => {
    await ann.commands.comms.sendGroupMessage(group, 'anyone?');
    const { fromName, groupID } = await reads(bob, 'anyone?');
    assert.deepEqual([fromName, `${groupID}`], ['Ann Tester', `${group}`]);
    assert.equal((await lists(bob, group, ann)).isModerator, true);
    assert.equal((await lists(ann, group, bob)).isModerator, false);
    await say(bob, group, 'here');
    for (const viewer of [ann, bob]) {
      const { name, BinaryBucket } = await getsMessage(viewer, DIALOG.line, 'here');
      assert.deepEqual([name, text(BinaryBucket)], ['Bob Tester', 'Puffins']);
    }
  });

  await t.test('a stranger can neither listen nor speak', async () => {
    assert.equal(await call(cat, 'accept invitation', group), 404);
    await alerted(cat, /no part in that/, () =>
      sendMessage(cat, group, DIALOG.groupChat, { id: group }),
    );
    assert.equal((await cat.joins()).success, false);
    await say(cat, group, 'let me in');
    await flush(cat, ann);
    assert.deepEqual([hasRead(ann, 'let me in'), cat.lines.events], [false, []]);
  });

  await t.test('someone who has left, or muted the speaker, is passed over', async () => {
    await bob.commands.comms.endGroupChatSession(group);
    await lists(ann, group, bob, false);
    await say(ann, group, 'gone');
    await reads(ann, 'gone');
    await bob.commands.comms.startGroupChatSession(group, '');
    await mute(bob, ann.id, 'Ann Tester');
    await say(ann, group, 'muted');
    await reads(ann, 'muted');
    await unmute(bob, ann.id);
    await say(ann, group, 'back');
    await reads(bob, 'back');
    assert.deepEqual([hasRead(bob, 'gone'), hasRead(bob, 'muted')], [false, false]);
  });

  await t.test('a conference has those who were named, and those whom they invite', async () => {
    const asked = nmv.UUID.random();
    assert.equal(await call(cat, 'start conference', asked, [bob.id]), 200);
    const { sessionID: id } = await cat.joins((it) => it.success);
    await say(cat, id, 'we two');
    await reads(bob, 'we two');
    assert.equal(await call(ann, 'accept invitation', id), 404);
    assert.equal(await call(ann, 'invite', id, [ann.id]), 404);
    assert.equal(await call(bob, 'invite', id, Array(100).fill(ann.id)), 400);
    assert.equal(await call(bob, 'invite', id, [ann.id]), 200);
    await say(bob, id, 'we three');
    await reads(ann, 'we three');
    const { BinaryBucket } = await getsMessage(cat, DIALOG.line, 'we three');
    assert.equal(text(BinaryBucket), 'Cat Tester Conference');
    assert.equal(hasRead(ann, 'we two'), false);
    await cat.logOut();
    await lists(ann, id, cat, false);
  });

  await t.test('a conference can be started by instant message', async () => {
    const earlier = ann.joins.events.length;
    await sendMessage(ann, bob.id, DIALOG.conference, { bucket: uuid(bob.id).getBuffer() });
    const { sessionID } = await until('the conference', () => ann.joins.events[earlier]);
    await say(ann, sessionID, 'the old way');
    await reads(bob, 'the old way');
  });

  await t.test('a viewer that waits to start a private conversation is answered', async () => {
    const id = nmv.UUID.random();
    assert.equal(await call(ann, 'start p2p voice', id, bob.id), 200);
    const reply = await until('the reply', () =>
      ann.events('ChatterBoxSessionStartReply').find((it) => `${it.temp_session_id}` === `${id}`),
    );
    assert.deepEqual([reply.success, `${reply.session_id}`], [true, `${id}`]);
  });

  await t.test('a moderator silences a member, also after a crash', async () => {
    const gag = { agent_id: ann.id, mute_info: { text: true } };
    assert.equal(await call(bob, 'mute update', group, gag), 403);
    await ann.commands.comms.moderateGroupChat(group, bob.id, true, false);
    await alerted(bob, /a moderator has disabled/, () => say(bob, group, 'hush'));
    [ann, bob].forEach((viewer) => viewer.crash());
    await server.crash();

    server = await world.serve();
    [ann, bob] = await Promise.all(['Ann', 'Bob'].map((name) => join(server, name)));
    await alerted(bob, /a moderator has disabled/, () => say(bob, group, 'hush'));
    await ann.commands.comms.moderateGroupChat(group, bob.id, false, false);
    await bob.commands.comms.sendGroupMessage(group, 'thanks');
    await reads(ann, 'thanks');
    assert.equal(hasRead(ann, 'hush'), false);
  });

  await t.test('someone who leaves the group leaves its chat', async () => {
    await leaveGroup(bob, group);
    const closing = await until('the end', () => bob.events('ForceCloseChatterBoxSession')[0]);
    assert.deepEqual(
      [`${closing.session_id}`, closing.reason],
      [`${group}`, 'close_on_no_ability'],
    );
    await lists(ann, group, bob, false);
    const { AgentData } = await until('the drop', () => bob.events('AgentDropGroup')[0]);
    assert.equal(`${AgentData[0].AgentID} ${AgentData[0].GroupID}`, `${bob.id} ${group}`);
    await say(ann, group, 'members only');
    await say(bob, group, 'still here');
    await flush(bob, ann);
    await flush(ann, bob);
    assert.deepEqual([hasRead(bob, 'members only'), hasRead(ann, 'still here')], [false, false]);
  });
});
