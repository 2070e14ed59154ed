// Instant messages as they are on the wire, for what node-metaverse has no command or event for.
import { createRequire } from 'node:module';

import { bytes, uuid } from './estate.js';
import { nmv, text } from './viewer.js';
import { until } from './wait.js';

export const DIALOG = {
  ...{ plain: 0, box: 1, gift: 4, accepted: 5, declined: 6, fromObject: 19, busy: 20 },
  ...{ invite: 13, groupChat: 15, conference: 16, line: 17, leave: 18 },
  ...{ lure: 22, lureTaken: 23, lureDeclined: 24, summons: 25, askLure: 26, url: 28, kick: 250 },
};

// Its answers to inventory offers lack a block without which it cannot write them.
const { prototype } = createRequire(import.meta.url)(
  '@caspertech/node-metaverse/dist/lib/classes/messages/ImprovedInstantMessage.js',
).ImprovedInstantMessageMessage;
const { writeToBuffer } = prototype;
prototype.writeToBuffer = function (...args) {
  this.EstateBlock ??= { EstateID: 0 };
  return writeToBuffer.apply(this, args);
};

// Records a subject's events from now on. The result resolves to the first that fits a condition.
export function watch(subject) {
  const events = [];
  subject.subscribe((event) => events.push(event));
  const first = (condition = () => true) => until(`${condition}`, () => events.find(condition));
  return Object.assign(first, { events });
}

// Whatever the server must not believe is false.
export function sendMessage(viewer, to, Dialog, { words = '', id, bucket = bytes('') } = {}) {
  return viewer.send('ImprovedInstantMessage', {
    MessageBlock: {
      ...{ ToAgentID: uuid(to), Dialog, ID: id ? uuid(id) : nmv.UUID.random() },
      ...{ Message: bytes(words), BinaryBucket: bucket },
      ...{ FromAgentName: bytes('Someone Else'), FromGroup: true, Offline: 1, Timestamp: 1 },
      ...{ ParentEstateID: 9, RegionID: nmv.UUID.random(), Position: new nmv.Vector3([1, 2, 3]) },
    },
    EstateBlock: { EstateID: 9 },
  });
}

// All so far of that dialog: their blocks, with the `from` id, the `name` and the `words`.
export const messagesOf = (viewer, dialog) =>
  viewer
    .received('ImprovedInstantMessage')
    .filter(({ MessageBlock }) => MessageBlock.Dialog === dialog)
    .map(({ AgentData, MessageBlock: block }) => ({
      ...block,
      ...{ from: `${AgentData.AgentID}`, name: text(block.FromAgentName) },
      words: text(block.Message),
    }));

export const getsMessage = (viewer, dialog, words) =>
  until(`dialog ${dialog} with "${words}"`, () =>
    messagesOf(viewer, dialog).find((each) => words === undefined || each.words === words),
  );

// Resolves once all that `from` has sent is committed, and what was for `to` has arrived.
export async function flush(from, to) {
  const words = `${nmv.UUID.random()}`;
  await from.commands.comms.sendInstantMessage(to.id, words);
  await getsMessage(to, DIALOG.plain, words);
}

export async function mute(viewer, id, name, MuteFlags = 0, MuteType = 1) {
  const MuteData = { MuteID: uuid(id), MuteName: bytes(name), MuteType, MuteFlags };
  await viewer.send('UpdateMuteListEntry', { MuteData });
  await flush(viewer, viewer);
}

export async function unmute(viewer, id, name = '') {
  const MuteData = { MuteID: uuid(id), MuteName: bytes(name) };
  await viewer.send('RemoveMuteListEntry', { MuteData });
  await flush(viewer, viewer);
}
