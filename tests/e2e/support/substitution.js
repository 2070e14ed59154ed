// Which live id stands for each id of a recording. They are learnt by comparing the two servers'
// replies.
export const NULL_ID = '00000000-0000-0000-0000-000000000000';
const ID_TEXT = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const [CLOTHING, BODY_PART, LINK] = [5, 13, 24];

const bytesOf = (id) => Buffer.from(id.replaceAll('-', ''), 'hex');
const itemsIn = (reply) => reply.items ?? reply.folders.flatMap((folder) => folder.items ?? []);

export class Substitution {
  #ids = new Map();
  #packed = new Map();
  #liveItems = [];

  has(id) {
    return this.#ids.has(`${id}`);
  }

  get(id) {
    return this.#ids.get(`${id}`) ?? `${id}`;
  }

  set(recorded, live) {
    if (!recorded || !live || `${recorded}` === NULL_ID) return;
    this.#ids.set(`${recorded}`, `${live}`);
    this.#packed.set(`${recorded}`, [bytesOf(`${recorded}`), bytesOf(`${live}`)]);
  }

  add(recorded, live) {
    if (!this.has(recorded)) this.set(recorded, live);
  }

  inText(text) {
    return text.replace(ID_TEXT, (id) => this.get(id));
  }

  // Ids as text, and as 16 bytes.
  inMessage(body) {
    const result = Buffer.from(this.inText(body.toString('latin1')), 'latin1');
    for (const [from, to] of this.#packed.values()) {
      for (let at = 0; (at = body.indexOf(from, at)) >= 0; at += from.length) to.copy(result, at);
    }
    return result;
  }

  // A library folder without a namesake becomes the library's root.
  learnLogin(recorded, live) {
    for (const key of ['agent_id', 'session_id', 'secure_session_id']) {
      this.set(recorded[key], live[key]);
    }
    this.set(...[recorded, live].map((reply) => reply['inventory-lib-owner'][0].agent_id));
    for (const { folder_id, type_default } of recorded['inventory-skeleton']) {
      const twin = live['inventory-skeleton'].find((it) => it.type_default === type_default);
      if (type_default >= 0) this.add(folder_id, twin?.folder_id);
    }
    for (const { folder_id, name } of recorded['inventory-skel-lib']) {
      const twin = live['inventory-skel-lib'].find((it) => it.name.startsWith(name.slice(0, 4)));
      this.add(folder_id, (twin ?? live['inventory-lib-root'][0]).folder_id);
    }
  }

  // An item becomes one of the same owner and kind, and a link the link to that.
  learnItems(recorded, live) {
    this.#liveItems.push(...itemsIn(live));
    for (const item of itemsIn(recorded).sort((a, b) => (a.type === LINK) - (b.type === LINK))) {
      const isWearable = [CLOTHING, BODY_PART].includes(item.type);
      const owner = this.get(item.permissions?.owner_id);
      const twin = this.#liveItems.find((it) => {
        if (it.type !== item.type) return false;
        if (item.type === LINK) return it.asset_id === this.get(item.asset_id);
        return it.permissions.owner_id === owner && (!isWearable || it.flags === item.flags);
      });
      this.add(item.item_id, twin?.item_id);
      if (isWearable) this.add(item.asset_id, twin?.asset_id);
    }
  }
}
