// What is left after SIGKILL at a random moment, and what happens while the disk is full.
//
// SKERRY_KILLS=200 makes a long run, for a quiet machine: it also demands every edit that a viewer
// saw a second before the kill. SKERRY_SEED picks other deeds and moments.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { GROUND_M, NO_COPY, packRegion, part, xyz } from './support/objects.js';
import { onlyOnSqlite } from './support/postgres.js';
import { World } from './support/server.js';
import { derez, objectItemsOf, rez, TO } from './support/taking.js';
import { text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const KILLS = Number(process.env.SKERRY_KILLS ?? 3);
const SAVED_WITHIN_MS = process.env.SKERRY_KILLS ? 1000 : Infinity;
const LONGEST_LIFE_MS = process.env.SKERRY_KILLS ? 1600 : 600;
const LONGEST_COMMIT_MS = 4;
const EDIT_INTERVAL_MS = 15;
const SIZE_OF_ONE_PRIM = 0x04;
const [PRIM, HAS_PARENT, HAS_SPIN] = [9, 0x20, 0x80];
const TOKENS = 12;
const PLACE = [100, 100, GROUND_M];

let seed = Number(process.env.SKERRY_SEED ?? 1);
const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
const pick = (list) => list[below(list.length)];

// Every prim is a token that cannot be copied. Its depth says which, and its width counts edits.
const sizeOf = (token, edits) => [0.5 + edits / 1e4, 0.5 + token / 100, 0.5];
const tokenOf = (prim) => Math.round((prim.Scale.y - 0.5) * 100);
const editsOf = (prim) => Math.round((prim.Scale.x - 0.5) * 1e4);
const primsOf = (viewer) => [...viewer.picture.values()].filter((prim) => tokenOf(prim) >= 0);
const primOf = (viewer, token) => primsOf(viewer).find((prim) => tokenOf(prim) === token);
const nameOf = (token) => `Token ${token}`;

function unpack({ Data }) {
  const flags = Data.readUInt32LE(64);
  const parentAt = flags & HAS_SPIN ? 96 : 84;
  const ParentID = flags & HAS_PARENT ? Data.readUInt32LE(parentAt) : 0;
  const Scale = { x: Data.readFloatLE(28), y: Data.readFloatLE(32) };
  return { ID: Data.readUInt32LE(16), PCode: Data[20], Scale, ParentID };
}

// The client's own store leaves an unlinked prim among its former root's children, and may recurse
// for ever in a kill. So this keeps another picture, which includes the specks that replace cached
// prims just before they are killed.
async function join(server) {
  const viewer = await Viewer.login(server, 'Ann');
  viewer.region.objects.deleteObject = () => {};
  const picture = (viewer.picture = new Map());
  viewer.region.circuit.onPacketReceived.subscribe(({ message: { name, ObjectData } }) => {
    if (name === 'KillObject') {
      for (const prim of picture.values()) {
        if (ObjectData.some(({ ID }) => ID === prim.ID || ID === prim.ParentID)) {
          picture.delete(prim.ID);
        }
      }
    } else if (name === 'ObjectUpdate' || name === 'ObjectUpdateCompressed') {
      for (const prim of name === 'ObjectUpdate' ? ObjectData : ObjectData.map(unpack)) {
        if (prim.PCode === PRIM) picture.set(prim.ID, prim);
      }
    }
  });
  await viewer.bot.connectToSim();
  await until('the region', () => viewer.region.handshakeComplete);
  return viewer;
}

function resize(viewer, prim, edits) {
  const Data = Buffer.from(new Float32Array(sizeOf(tokenOf(prim), edits)).buffer);
  const ObjectData = [{ ObjectLocalID: prim.ID, Type: SIZE_OF_ONE_PRIM, Data }];
  return viewer.send('MultipleObjectUpdate', { ObjectData });
}

// A state has `objects`, each a list of tokens with the root first, and `items`, each such a list
// of objects.
const spell = (objects) =>
  objects.map(([root, ...children]) => `${root}(${children.sort()})`).sort().join(' ');
const spellState = ({ objects, items }) =>
  `${spell(objects)}; ${items.map(([[root]]) => nameOf(root)).sort()}`;

function objectsSeenBy(viewer) {
  const prims = primsOf(viewer);
  return prims
    .filter((prim) => !prim.ParentID)
    .map((root) => [root, ...prims.filter((prim) => prim.ParentID === root.ID)].map(tokenOf));
}

const localIds = (prims) => ({ ObjectData: prims.map(({ ID }) => ({ ObjectLocalID: ID })) });
const without = (list, gone) => list.filter((each) => !gone.includes(each));

// Each gives the state `after` it, how to `send` it, and the `tokens` that it stores, which are not
// edited meanwhile; or nothing.
const DEEDS = {
  take({ objects, items }) {
    const taken = [...new Set([pick(objects), pick(objects)])];
    if (objects.length === 0) return undefined;
    const destination = pick([TO.inventory, TO.trash]);
    return {
      tokens: taken.flat(),
      after: { objects: without(objects, taken), items: [...items, taken] },
      send: (viewer) => derez(viewer, taken.map(([root]) => primOf(viewer, root)), destination),
    };
  },
  rez({ objects, items }, itemIds) {
    const item = pick(items);
    return (
      item && {
        tokens: item.flat(),
        after: { objects: [...objects, ...item], items: without(items, [item]) },
        send: (viewer) => rez(viewer, itemIds.get(nameOf(item[0][0])), PLACE),
      }
    );
  },
  link({ objects, items }) {
    const joined = [pick(objects), pick(objects)];
    if (joined[0] === joined[1]) return undefined;
    return {
      tokens: joined.flat(),
      after: { objects: [...without(objects, joined), joined.flat()], items },
      send: (viewer) =>
        viewer.send('ObjectLink', localIds(joined.map(([root]) => primOf(viewer, root)))),
    };
  },
  unlink({ objects, items }) {
    const tokens = pick(objects.filter((object) => object.length > 1));
    return (
      tokens && {
        tokens,
        after: { objects: [...without(objects, [tokens]), ...tokens.map((it) => [it])], items },
        send: (viewer) =>
          viewer.send('ObjectDelink', localIds(tokens.map((token) => primOf(viewer, token)))),
      }
    );
  },
};

// One viewer's work, and what it has been shown.
class Ledger {
  state = { objects: Array.from({ length: TOKENS }, (_, token) => [token]), items: [] };
  unconfirmed; // a deed
  edits = Array.from({ length: TOKENS }, () => ({ sent: 0, owed: 0, sightings: [] }));
  tally = { deeds: 0, edits: 0, 'cut short and kept': 0, 'cut short and undone': 0 };

  async arrive(server, primCount) {
    const viewer = (this.viewer = await join(server));
    await until('the scene', () => primsOf(viewer).length === primCount);
    const items = await objectItemsOf(viewer);
    this.itemIds = new Map(items.map(({ name, id }) => [name, id]));
    const found = `${spell(objectsSeenBy(viewer))}; ${items.map(({ name }) => name).sort()}`;
    if (this.unconfirmed) {
      const isKept = found === spellState(this.unconfirmed.after);
      if (isKept) this.state = this.unconfirmed.after;
      this.tally[isKept ? 'cut short and kept' : 'cut short and undone']++;
      this.unconfirmed = undefined;
    }
    assert.equal(found, spellState(this.state));
    this.#checkEdits(this.state.objects.flat());
  }

  #checkEdits(tokens) {
    for (const token of tokens) {
      const [record, found] = [this.edits[token], editsOf(primOf(this.viewer, token))];
      const say = `${nameOf(token)} has edit ${found}, not ${record.owed} to ${record.sent}`;
      const [seenAt] = record.sightings.find(([, edits]) => edits > found) ?? [];
      const age = `a later one was seen ${this.killedAt - seenAt} ms before the kill`;
      assert.ok(found >= record.owed && found <= record.sent, `${say}; ${age}`);
      record.owed = found;
    }
  }

  #chooseDeed() {
    for (;;) {
      const deed = pick([...Object.values(DEEDS), DEEDS.rez])(this.state, this.itemIds);
      if (deed) return deed;
    }
  }

  // Resolves once it is confirmed, or `life` is over.
  async perform(deed, life) {
    const { viewer } = this;
    const arriving = without(deed.tokens, this.state.objects.flat());
    const shown = without(deed.tokens, arriving).map((it) => [it, editsOf(primOf(viewer, it))]);
    const earlier = viewer.received('UpdateCreateInventoryItem').length;
    const newItems = () => viewer.received('UpdateCreateInventoryItem').slice(earlier);
    const isConfirmed = () =>
      spell(objectsSeenBy(viewer)) === spell(deed.after.objects) &&
      newItems().length >= deed.after.items.length - this.state.items.length;
    this.unconfirmed = deed;
    deed.send(viewer).catch(() => {});
    const say = () => `${spellState(deed.after)}, not ${spell(objectsSeenBy(viewer))}`;
    await until(say, () => life.isOver || isConfirmed());
    if (!isConfirmed()) return;
    for (const { InventoryData: [{ Name, ItemID }] } of newItems()) {
      this.itemIds.set(text(Name), `${ItemID}`);
    }
    for (const [token, edits] of shown) this.edits[token].owed = edits;
    [this.state, this.unconfirmed] = [deed.after, undefined];
    this.#checkEdits(arriving);
    this.tally.deeds++;
  }

  // The kill comes just after a request, so that it often falls inside the commit.
  async exchange(server, life) {
    for (const end = Date.now() + below(LONGEST_LIFE_MS); Date.now() < end; ) {
      await this.perform(this.#chooseDeed(), life);
    }
    const last = this.perform(this.#chooseDeed(), life);
    const killAt = performance.now() + below(LONGEST_COMMIT_MS * 1000) / 1000;
    await new Promise(setImmediate);
    while (performance.now() < killAt);
    this.killedAt = Date.now();
    await server.crash();
    life.isOver = true;
    await last;
  }

  async edit(life) {
    for (const record of this.edits) record.sightings = [];
    for (let turn = 0; !life.isOver; turn++) {
      const prims = primsOf(this.viewer);
      for (const prim of prims) {
        this.edits[tokenOf(prim)].sightings.push([Date.now(), editsOf(prim)]);
      }
      const prim = prims[turn % prims.length];
      if (prim && !this.unconfirmed?.tokens.includes(tokenOf(prim))) {
        resize(this.viewer, prim, ++this.edits[tokenOf(prim)].sent).catch(() => {});
        this.tally.edits++;
      }
      await pause(EDIT_INTERVAL_MS);
    }
    for (const record of this.edits) {
      const old = record.sightings.filter(([time]) => time <= this.killedAt - SAVED_WITHIN_MS);
      record.owed = Math.max(record.owed, ...old.map(([, edits]) => edits));
    }
  }
}

// Resolves to the number of prims.
async function check(world) {
  const { stdout } = await world.run(['check']);
  assert.match(stdout, /Faults: 0, missing assets: 0/);
  return Number(stdout.match(/prims: (\d+)/)[1]);
}

const alertsOf = (viewer) =>
  viewer.received('AlertMessage').map((it) => text(it.AlertData.Message));

test('nothing is lost or doubled', async (t) => {
  const world = await World.create(t, ['Ann']);
  const tokens = Array.from({ length: TOKENS }, (_, token) => [
    part(nameOf(token), {
      GroupPosition: xyz(PLACE[0] + token, PLACE[1], GROUND_M + 1),
      Shape: { Scale: xyz(...sizeOf(token, 0)) },
      Scale: xyz(...sizeOf(token, 0)),
      BaseMask: NO_COPY,
      OwnerMask: NO_COPY,
    }),
  ]);
  await world.run(['import', packRegion(world, tokens)]);
  const ledger = new Ledger();
  let server;
  const restart = async () => {
    server = await world.serve();
    await ledger.arrive(server, await check(world));
  };

  await t.test(`by ${KILLS} kills during edits, links, takes and rezzes`, async () => {
    await restart();
    for (let kill = 0; kill < KILLS; kill++) {
      const life = { isOver: false };
      const exchanging = ledger.exchange(server, life).finally(() => (life.isOver = true));
      await Promise.all([exchanging, ledger.edit(life)]);
      assert.deepEqual(alertsOf(ledger.viewer), []);
      ledger.viewer.crash();
      server.viewers.length = 0;
      await restart();
    }
    while (ledger.state.items.length > 0) {
      await ledger.perform(DEEDS.rez(ledger.state, ledger.itemIds), {});
    }
    assert.equal(await check(world), TOKENS);
    t.diagnostic(JSON.stringify(ledger.tally));
  });

  const inFile = onlyOnSqlite("it limits the size of the server's own files");
  await t.test('by a full disk, which refuses work until there is room again', inFile, async () => {
    const { viewer } = ledger;
    const limitFiles = (bytes) =>
      execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
    const isTold = (pattern) =>
      until(pattern, () => alertsOf(viewer).some((it) => pattern.test(it)));
    const [first, ...others] = ledger.state.objects;
    const after = { objects: others, items: [[first]] };
    const send = () => derez(viewer, [primOf(viewer, first[0])], TO.inventory);
    await ledger.perform({ tokens: first, after, send }, {});
    const itemId = ledger.itemIds.get(nameOf(first[0]));
    const [[token]] = others;
    const record = ledger.edits[token];

    limitFiles(1);
    assert.equal(await derez(viewer, [primOf(viewer, token)], TO.inventory), false);
    await isTold(/^Cannot take it: the server's disk is full/);
    const earlier = viewer.received('UpdateCreateInventoryItem').length;
    await rez(viewer, itemId, PLACE, { RemoveItem: true });
    await isTold(/^Cannot rez it: the server's disk is full/);
    await until('the item again', () => viewer.received('UpdateCreateInventoryItem')[earlier]);
    await resize(viewer, primOf(viewer, token), (record.owed = ++record.sent));
    await isTold(/not saved yet.* disk is full/);
    await resize(viewer, primOf(viewer, token), record.sent + 1);
    await isTold(/^Cannot (?!take|rez).* disk is full/);
    await server.logged(/error: cannot save 1 changed objects: .* the disk is full/);

    limitFiles('unlimited');
    await isTold(/being saved again/);
    await ledger.perform(DEEDS.rez(ledger.state, ledger.itemIds), {});
    await server.crash();
    viewer.crash();
    await restart();
  });
});
