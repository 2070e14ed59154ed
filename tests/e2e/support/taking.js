// Taking and rezzing, and the object items of a viewer's inventory.
import { nmv } from './viewer.js';

export const TO = { copy: 1, prim: 2, inventory: 4, god: 5, trash: 6, owner: 9 };
const OBJECT = 6;
const NO_TEXT = Buffer.from([0]);
const NONE = nmv.UUID.zero();
const MASKS = { GroupMask: 0, EveryoneMask: 0, NextOwnerMask: 0 };
const uuid = (id) => (id ? new nmv.UUID(`${id}`) : NONE);

// Read afresh from the server. Each has an `id`, a `name`, `flags`, `permissions` and the name of
// its `folder`.
export async function objectItemsOf(viewer) {
  const { skeleton } = viewer.agent.inventory.main;
  const folders = [...skeleton.keys()].map((folder_id) => ({ folder_id, fetch_items: true }));
  const reply = await viewer.region.caps.capsPostXML('FetchInventoryDescendents2', { folders });
  return reply.folders
    .flatMap((folder) => folder.items)
    .filter((item) => item.type === OBJECT)
    .map((it) => ({ ...it, id: `${it.item_id}`, folder: skeleton.get(`${it.parent_id}`).name }));
}

// Resolves to whether the server accepted all of it.
export async function derez(viewer, prims, Destination, destinationId) {
  const AgentBlock = {
    GroupID: NONE,
    Destination,
    DestinationID: uuid(destinationId),
    TransactionID: nmv.UUID.random(),
    PacketCount: 1,
    PacketNumber: 0,
  };
  const ObjectData = prims.map((prim) => ({ ObjectLocalID: prim.ID }));
  const ack = await viewer.ask('DeRezObject', { AgentBlock, ObjectData }, 'DeRezAck');
  return ack.TransactionData.Success;
}

// All but the id is false, so that the server cannot be believing it.
const itemBlock = (itemId) => ({
  ...Object.fromEntries(
    ['FolderID', 'CreatorID', 'OwnerID', 'GroupID', 'TransactionID'].map((key) => [key, NONE]),
  ),
  ...MASKS,
  ...{ ItemID: uuid(itemId), BaseMask: 0x7fffffff, OwnerMask: 0x7fffffff, GroupOwned: false },
  ...{ Type: 0, InvType: 0, Flags: 0, SaleType: 0, SalePrice: 0, CreationDate: 0, CRC: 0 },
  ...{ Name: NO_TEXT, Description: NO_TEXT },
});

// Onto the ground at `place`. A notecard's `holderId` is that of the prim that holds the notecard.
export function rez(viewer, itemId, place, { holderId, notecardId, ...flags } = {}) {
  const point = new nmv.Vector3(place);
  const RezData = {
    ...MASKS,
    ...{ FromTaskID: uuid(!notecardId && holderId), ItemFlags: 0, RayTargetID: NONE },
    ...{ BypassRaycast: 1, RayStart: point, RayEnd: point, RayEndIsIntersection: false },
    ...{ RezSelected: false, RemoveItem: false, ...flags },
  };
  const AgentData = { GroupID: NONE };
  if (!notecardId) {
    return viewer.send('RezObject', { AgentData, RezData, InventoryData: itemBlock(itemId) });
  }
  return viewer.send('RezObjectFromNotecard', {
    AgentData,
    RezData,
    NotecardData: { NotecardItemID: uuid(notecardId), ObjectID: uuid(holderId) },
    InventoryData: [{ ItemID: uuid(itemId) }],
  });
}

export const restore = (viewer, itemId) =>
  viewer.send('RezRestoreToWorld', { InventoryData: itemBlock(itemId) });
