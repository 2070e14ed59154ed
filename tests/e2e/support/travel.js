// What the tests of travel between regions share.
import { bytes, uuid } from './estate.js';
import { DIALOG, messagesOf } from './messages.js';
import { NO_COPY, packObjects, part } from './objects.js';
import { LAST_NAME } from './server.js';
import { objectItemsOf } from './taking.js';
import { nmv, text, Viewer } from './viewer.js';
import { until } from './wait.js';

const [SKULL, HUD_CENTRE] = [2, 35];
const GIFT = 5001;

// In metres, from cells.
export const cornerAt = (x, y) => ({ x: x * 256, y: y * 256 });

// Gives that person a hat of two prims that cannot be copied, and a HUD.
export function giveOutfit(world, firstName) {
  const items = [
    { name: 'Hat', flags: SKULL, rights: NO_COPY, parts: [part('Hat'), part('Feather')] },
    { name: 'Compass', flags: HUD_CENTRE, parts: [part('Compass')] },
  ];
  return world.run(['inventory', 'import', `${firstName} ${LAST_NAME}`, packObjects(world, items)]);
}

// The ids of that person's objects by name. It ends any session of theirs.
export async function itemIdsOf(server, firstName) {
  const viewer = await Viewer.login(server, firstName);
  const items = await objectItemsOf(viewer);
  viewer.crash();
  return Object.fromEntries(items.map(({ name, id }) => [name, id]));
}

export function wear(viewer, itemId) {
  const masks = { ItemFlags: 0, GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
  const ids = { ItemID: uuid(itemId), OwnerID: uuid(viewer.id) };
  const texts = { Name: bytes(''), Description: bytes('') };
  return viewer.send('RezSingleAttachmentFromInv', {
    ObjectData: { ...ids, AttachmentPt: 0, ...masks, ...texts },
  });
}

// The roots that a roamer has on that person, as [full id, object].
export function wornBy(roamer, wearerId) {
  const avatar = roamer.objects.get(wearerId);
  return [...roamer.objects]
    .filter(([, it]) => it.simulator === avatar?.simulator && it.parentId === avatar.localId)
    .sort(([a], [b]) => a.localeCompare(b));
}

export const seesWearing = (roamer, wearerId, count) =>
  until(`${count} attachments`, () => {
    const worn = wornBy(roamer, wearerId);
    return worn.length === count && worn;
  });

export const pay = (viewer, toId, Amount) =>
  viewer.send('MoneyTransferRequest', {
    MoneyData: {
      ...{ SourceID: uuid(viewer.id), DestID: uuid(toId), Amount, TransactionType: GIFT },
      ...{ Flags: 0, AggregatePermNextOwner: 0, AggregatePermInventory: 0 },
      Description: bytes(''),
    },
  });

export async function balanceOf(viewer) {
  const TransactionID = nmv.UUID.random();
  await viewer.send('MoneyBalanceRequest', { MoneyData: { TransactionID } });
  const isIt = ({ MoneyData }) => MoneyData.TransactionID.equals(TransactionID);
  const reply = await until('a balance', () => viewer.received('MoneyBalanceReply').find(isIt));
  return reply.MoneyData.MoneyBalance;
}

export const wordsOf = (viewer, dialog = DIALOG.plain) =>
  messagesOf(viewer, dialog).map(({ words }) => words);

export function cancel(roamer) {
  roamer.send('TeleportCancel', { Info: roamer.ids });
}

// Does something, and resolves to the reason of the TeleportFailed that follows, by either way.
export async function failure(roamer, act) {
  const sent = () => roamer.current.received('TeleportFailed');
  const queued = () => roamer.current.events;
  const [sentCount, queuedCount] = [sent().length, queued().length];
  await act();
  return until('TeleportFailed', () => {
    const event = queued().slice(queuedCount).find((it) => it.message === 'TeleportFailed');
    const message = sent()[sentCount];
    return event?.body.Info[0].Reason ?? (message && text(message.Info.Reason));
  });
}

// Asks for a teleport, and resolves when the viewer is sent on. It goes when the result is called.
export async function pausedTeleport(roamer, corner, position) {
  const { events } = roamer.current;
  const earlier = events.length;
  roamer.ignored.add('TeleportFinish');
  roamer.teleport(corner, position);
  const isFinish = ({ message }) => message === 'TeleportFinish';
  const { body } = await until('TeleportFinish', () => events.slice(earlier).find(isFinish));
  roamer.ignored.delete('TeleportFinish');
  return () => roamer.handleEvent('TeleportFinish', body);
}
