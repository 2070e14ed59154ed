// A viewer with a circuit and an event queue in each region that it is told of. It follows
// EnableSimulator, DisableSimulator, TeleportFinish and CrossedRegion as Firestorm does, and like
// Firestorm it knows one object for each full id, whichever region last described it.
//
//   const ann = await Roamer.join(server, 'Ann', 'uri:Welcome&250&128&0');
//   const east = await ann.looksInto('East');
//   ann.steer(CONTROL.forward);
//   await ann.arrivesIn('East');
import { createRequire } from 'node:module';

import { bodyOf, Circuit, FLAG } from './circuit.js';
import { credentials, logIn, parsed, postLlsd } from './http.js';
import { nmv, NO_TURN, text } from './viewer.js';
import { until } from './wait.js';

const require = createRequire(import.meta.url);
const internal = (name) => require(`@caspertech/node-metaverse/dist/lib/classes/${name}.js`);
const { Packet } = internal('Packet');
const { Quaternion } = internal('Quaternion');

const CACHE_IS_EMPTY = 2;
const UPDATE_MS = 100;
const THROTTLE_SHARES = [0.1, 0.07, 0.02, 0.02, 0.33, 0.33, 0.13];
const CHAT = { whisper: 0, say: 1, shout: 2, typing: 4 };

export const vector = (x, y, z) => new nmv.Vector3([x, y, z]);

// A region's south-west corner in metres, from a handle in an event.
const cornerOf = (handle) => ({ x: handle.readUInt32BE(0), y: handle.readUInt32BE(4) });

// One region as the viewer has it. `circuit.messages` is all that it has sent.
class Simulator {
  #polling;
  name; // once it has sent its handshake
  seed;
  capabilities = {};
  events = [];
  isDisabled = false;

  constructor(roamer, port, corner, size) {
    Object.assign(this, { roamer, port, corner, size });
    this.circuit = new Circuit(port, (message) => roamer.handle(this, message));
  }

  received(name) {
    return this.circuit.received(name);
  }

  // `AgentData` gets the session's ids.
  send(name, blocks = {}, flags = FLAG.reliable) {
    const packet = new Packet();
    packet.message = new (internal(`messages/${name}`)[`${name}Message`])();
    const AgentData = { ...this.roamer.ids, ...blocks.AgentData };
    Object.assign(packet.message, blocks, { AgentData });
    if (this.isDisabled) return;
    this.circuit.send(bodyOf(packet.writeToBuffer(Buffer.alloc(packet.getSize()), 0)), flags);
  }

  // Sends a request, and resolves to the first `replyName` after it.
  ask(name, blocks, replyName) {
    const earlier = this.received(replyName).length;
    this.send(name, blocks);
    return until(replyName, () => this.received(replyName)[earlier]);
  }

  useCircuitCode() {
    const { AgentID: ID, SessionID } = this.roamer.ids;
    const CircuitCode = { Code: this.roamer.reply.circuit_code, SessionID, ID };
    this.send('UseCircuitCode', { CircuitCode });
  }

  completeMovement() {
    const AgentData = { CircuitCode: this.roamer.reply.circuit_code };
    this.send('CompleteAgentMovement', { AgentData });
  }

  setSeed(url) {
    if (url === this.seed) return;
    this.seed = url;
    this.#polling?.abort();
    this.#polling = new AbortController();
    this.#poll(url, this.#polling.signal).catch((error) => (this.pollingError = error));
  }

  async #poll(seed, signal) {
    const names = ['EventQueueGet', ...this.roamer.capabilityNames];
    this.capabilities = await parsed(await postLlsd(seed, names, { signal }));
    for (let ack; ; ) {
      const url = this.capabilities.EventQueueGet;
      const reply = await postLlsd(url, { ack, done: false }, { signal });
      if (reply.status === 502) continue;
      const { id = ack, events = [] } = await parsed(reply);
      ack = id;
      this.events.push(...events);
      events.forEach(({ message, body }) => this.roamer.handleEvent(message, body));
    }
  }

  close() {
    if (!this.isDisabled) this.circuit.close();
    this.isDisabled = true;
    this.#polling?.abort();
  }
}

export class Roamer {
  #updating;
  #controls = 0;
  #rotation = NO_TURN;
  simulators = []; // the disabled ones too, oldest first
  current; // the simulator that has its avatar
  // By full id: `simulator`, `localId`, `parentId`, and the `position` of a full or terse update.
  objects = new Map();
  chat = []; // every ChatFromSimulator's data, with the `simulator` that sent it
  disconnection; // why Firestorm would have logged out
  drawDistance = 128;
  camera; // a vector, or else it is at the avatar
  capabilityNames = [];
  ignored = new Set(); // names of events that it does not act on

  // `start` is the login's, and `settings` are any of the members above. Resolves once it has its
  // own avatar.
  static async join(server, firstName, start = 'last', settings = {}) {
    const reply = await logIn(server.url, { ...credentials(firstName), start });
    if (reply.login !== 'true') throw new Error(reply.message);
    const roamer = Object.assign(new Roamer(reply), settings);
    server.viewers.push(roamer);
    const corner = { x: reply.region_x, y: reply.region_y };
    const simulator = roamer.#enable(reply.sim_port, corner, reply.region_size_x);
    simulator.setSeed(reply.seed_capability);
    await simulator.circuit.settled();
    simulator.completeMovement();
    await until('its own avatar', () => roamer.current && roamer.position);
    return roamer;
  }

  constructor(reply) {
    this.reply = reply;
    this.id = reply.agent_id;
    this.ids = { AgentID: new nmv.UUID(this.id), SessionID: new nmv.UUID(reply.session_id) };
  }

  get open() {
    return this.simulators.filter((simulator) => !simulator.isDisabled);
  }

  // In the region that last described its avatar.
  get position() {
    return this.objects.get(this.id)?.position;
  }

  get heard() {
    return this.chat.map(({ Message }) => text(Message));
  }

  #simulatorAt(port) {
    return this.open.find((simulator) => simulator.port === port);
  }

  #enable(port, corner, size) {
    let simulator = this.#simulatorAt(port);
    if (!simulator) {
      const isThere = (other) => other.corner.x === corner.x && other.corner.y === corner.y;
      this.open.filter(isThere).forEach((other) => this.#disable(other));
      this.simulators.push((simulator = new Simulator(this, port, corner, size || 256)));
    }
    simulator.useCircuitCode();
    return simulator;
  }

  #disable(simulator) {
    if (simulator === this.current) this.disconnection ??= 'its own region was disabled';
    simulator.close();
    for (const [id, object] of this.objects) {
      if (object.simulator === simulator && id !== this.id) this.objects.delete(id);
    }
  }

  handleEvent(name, body) {
    if (this.ignored.has(name)) return;
    if (name === 'EnableSimulator') {
      const [{ Port, Handle, RegionSizeX }] = body.SimulatorInfo;
      this.#enable(Port, cornerOf(Handle), RegionSizeX?.readUInt32BE());
    } else if (name === 'EstablishAgentCommunication') {
      const port = Number(body['sim-ip-and-port'].split(':')[1]);
      this.#simulatorAt(port)?.setSeed(body['seed-capability']);
    } else if (name === 'TeleportFinish') {
      const [{ SimPort, RegionHandle, RegionSizeX, SeedCapability }] = body.Info;
      const target = this.#enable(SimPort, cornerOf(RegionHandle), RegionSizeX?.readUInt32BE());
      target.completeMovement();
      target.setSeed(SeedCapability);
    } else if (name === 'CrossedRegion') {
      const [{ SimPort, SeedCapability }] = body.RegionData;
      this.#simulatorAt(SimPort)?.completeMovement();
      this.#simulatorAt(SimPort)?.setSeed(SeedCapability);
    }
  }

  #find(simulator, localId) {
    const isIt = ([, object]) => object.simulator === simulator && object.localId === localId;
    return [...this.objects].find(isIt) ?? [];
  }

  #kill(simulator, localId) {
    const [id] = this.#find(simulator, localId);
    if (!id || id === this.id) return;
    this.objects.delete(id);
    for (const child of [...this.objects.values()]) {
      const isChild = child.simulator === simulator && child.parentId === localId;
      if (isChild && !child.isAvatar) this.#kill(simulator, child.localId);
    }
  }

  #arrive(simulator) {
    this.current = simulator;
    this.setThrottle(this.bitsPerSecond ?? 1_500_000);
    this.#update(FLAG.reliable);
    this.#updating ??= setInterval(() => this.#update(0), UPDATE_MS);
  }

  handle(simulator, message) {
    const vectorAt = (bytes, at) => new nmv.Vector3(bytes, at);
    const handlers = {
      RegionHandshake: () => {
        simulator.name = text(message.RegionInfo.SimName);
        simulator.send('RegionHandshakeReply', { RegionInfo: { Flags: CACHE_IS_EMPTY } });
      },
      AgentMovementComplete: () => this.#arrive(simulator),
      DisableSimulator: () => setImmediate(() => this.#disable(simulator)),
      KickUser: () => (this.disconnection ??= text(message.UserInfo.Reason)),
      ChatFromSimulator: () => this.chat.push({ ...message.ChatData, simulator }),
      KillObject: () => message.ObjectData.forEach(({ ID }) => this.#kill(simulator, ID)),
      ObjectUpdate: () => {
        for (const { FullID, ID: localId, ParentID: parentId, ...block } of message.ObjectData) {
          const isAvatar = block.PCode === nmv.PCode.Avatar;
          const position = vectorAt(block.ObjectData, isAvatar ? 16 : 0);
          this.objects.set(FullID.toString(), { simulator, localId, parentId, isAvatar, position });
        }
      },
      ObjectUpdateCompressed: () => {
        for (const { Data } of message.ObjectData) {
          const [localId, position] = [Data.readUInt32LE(16), vectorAt(Data, 40)];
          this.objects.set(new nmv.UUID(Data, 0).toString(), { simulator, localId, position });
        }
      },
      ImprovedTerseObjectUpdate: () => {
        for (const { Data } of message.ObjectData) {
          const [, object] = this.#find(simulator, Data.readUInt32LE(0));
          if (object) object.position = vectorAt(Data, Data[5] ? 22 : 6);
        }
      },
    };
    handlers[message.name]?.();
  }

  #update(flags) {
    const AgentData = {
      BodyRotation: this.#rotation,
      HeadRotation: this.#rotation,
      State: 0,
      CameraCenter: this.camera ?? this.position ?? vector(128, 128, 0),
      CameraAtAxis: vector(1, 0, 0),
      CameraLeftAxis: vector(0, 1, 0),
      CameraUpAxis: vector(0, 0, 1),
      Far: this.drawDistance,
      ControlFlags: this.#controls,
      Flags: 0,
    };
    this.send('AgentUpdate', { AgentData }, flags);
  }

  // To the region that has its avatar.
  send(name, blocks, flags) {
    this.current.send(name, blocks, flags);
  }

  ask(name, blocks, replyName) {
    return this.current.ask(name, blocks, replyName);
  }

  // Every message of that name so far, region by region.
  received(name) {
    return this.simulators.flatMap((simulator) => simulator.received(name));
  }

  // The body of every event of that name so far, from any region.
  events(name) {
    const all = this.simulators.flatMap((simulator) => simulator.events);
    return all.filter((event) => event.message === name).map((event) => event.body);
  }

  setThrottle(bitsPerSecond) {
    this.bitsPerSecond = bitsPerSecond;
    const rates = Float32Array.from(THROTTLE_SHARES, (share) => share * bitsPerSecond);
    this.send('AgentThrottle', {
      AgentData: { CircuitCode: this.reply.circuit_code },
      Throttle: { GenCounter: 0, Throttles: Buffer.from(rates.buffer) },
    });
  }

  // Holds these control flags, facing `heading` radians anticlockwise from east.
  steer(controls, heading = 0) {
    this.#controls = controls;
    this.#rotation = new Quaternion([0, 0, Math.sin(heading / 2), Math.cos(heading / 2)]);
    this.#update(FLAG.reliable);
  }

  // `corner` is that of the region, in metres.
  teleport(corner, Position) {
    const RegionHandle = { low: corner.y, high: corner.x };
    this.send('TeleportLocationRequest', {
      Info: { RegionHandle, Position, LookAt: vector(1, 0, 0) },
    });
  }

  say(words, manner = 'say', simulator = this.current) {
    const ChatData = { Message: nmv.Utils.StringToBuffer(words), Type: CHAT[manner], Channel: 0 };
    simulator.send('ChatFromViewer', { ChatData });
  }

  hears(words) {
    return until(`"${words}"`, () => this.chat.find(({ Message }) => text(Message) === words));
  }

  // Resolves to the object with that full id, once it has one and `condition` holds for it.
  sees(id, condition = () => true) {
    return until(`an object with ${condition}`, () => {
      const object = this.objects.get(id);
      return object && condition(object) && object;
    });
  }

  // Resolves to the simulator of that name, once it has a handshake and capabilities from it.
  looksInto(name) {
    const isIt = (simulator) => simulator.name === name && simulator.capabilities.EventQueueGet;
    return until(`a circuit to ${name}`, () => this.open.find(isIt));
  }

  async arrivesIn(name) {
    await this.sees(this.id, ({ simulator }) => simulator.name === name);
    await until(`AgentMovementComplete from ${name}`, () => this.current.name === name);
  }

  async logOut() {
    await this.current.ask('LogoutRequest', {}, 'LogoutReply');
    clearInterval(this.#updating);
    this.current.close();
  }

  // Vanishes without a word, as a viewer does when it crashes.
  crash() {
    clearInterval(this.#updating);
    this.simulators.forEach((simulator) => simulator.close());
  }

  // It stays a moment, so that a stopping server gets its acknowledgements.
  leaveQuietly() {
    clearInterval(this.#updating);
    setTimeout(() => this.crash(), 1000);
  }
}
