// Local chat. A listener's lines come in order on loopback, so one that it hears shows that the
// earlier ones were never sent to it.
import assert from 'node:assert/strict';
import test from 'node:test';

import { World } from './support/server.js';
import { at, nmv, text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const TYPE = { say: 1, typing: 4, debug: 6, region: 7, owner: 8 };
const DEBUG_CHANNEL = 2147483647;

const chat = (viewer, message, Type, Channel = 0) =>
  viewer.send('ChatFromViewer', {
    ChatData: { Message: nmv.Utils.StringToBuffer(message), Type, Channel },
  });

async function pair(t) {
  const server = await (await World.create(t, ['Ann', 'Bob'])).serve();
  return Promise.all([Viewer.join(server, 'Ann'), Viewer.join(server, 'Bob')]);
}

test('a whisper carries 10 m, speech 20 m and a shout 100 m', async (t) => {
  const all = ['whisper', 'say', 'shout'];
  const places = [
    ['Ann', 0, all],
    ['Bob', 9.5, all],
    ['Cat', 10.5, ['say', 'shout']],
    ['Dan', 19.5, ['say', 'shout']],
    ['Eve', 20.5, ['shout']],
    ['Fay', 95, ['shout']],
    ['Gus', 100.5, []],
  ];
  const server = await (await World.create(t, places.map(([name]) => name))).serve();
  const viewers = await Promise.all(
    places.map(([name, distance]) => Viewer.join(server, name, at(128 + distance, 128))),
  );
  for (const kind of all) await viewers[0].commands.comms[kind](kind);
  for (const [index, viewer] of viewers.entries()) {
    const [name, , expected] = places[index];
    await viewer.commands.comms.whisper(name);
    await viewer.hears(name);
    assert.deepEqual(viewer.heard.filter((line) => all.includes(line)), expected, name);
  }
});

test('typing and the debug channel are passed on, but no other channel or type', async (t) => {
  const [ann, bob] = await pair(t);
  await chat(ann, '', TYPE.typing);
  await chat(ann, 'for a script', TYPE.say, 5);
  await chat(ann, 'for the region', TYPE.region);
  await chat(ann, 'as an object', TYPE.owner);
  await chat(ann, 'a fault', TYPE.say, DEBUG_CHANNEL);
  await bob.hears('a fault');
  const lines = bob.chat.map((line) => [line.chatType, line.message]);
  assert.deepEqual(lines, [[TYPE.typing, ''], [TYPE.debug, 'a fault']]);
});

test('a flooder is cut short and told so, and others are still heard', async (t) => {
  const [ann, bob] = await pair(t);
  await Promise.all(Array.from({ length: 150 }, (_, n) => chat(ann, `line ${n}`, TYPE.say)));
  const alert = await until('an alert', () => ann.received('AlertMessage')[0]);
  assert.match(text(alert.AlertData.Message), /too fast/);
  await chat(bob, 'enough', TYPE.say);
  await Promise.all([ann.hears('enough'), bob.hears('enough')]);
  assert.ok(bob.heard.length > 60 && bob.heard.length < 150, `${bob.heard.length} lines`);
});
