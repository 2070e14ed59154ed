// node-metaverse, an independent client, with a record of all that it receives.
import { createRequire } from 'node:module';

import { LAST_NAME, PASSWORD } from './server.js';
import { until } from './wait.js';

const require = createRequire(import.meta.url);
const internal = (name) => require(`@caspertech/node-metaverse/dist/lib/${name}.js`);

export const nmv = require('@caspertech/node-metaverse');
const { Message } = internal('enums/Message');
const { Quaternion } = internal('classes/Quaternion');

// The client narrates on the console, and leaves timers behind that would keep a finished test
// file alive.
internal('classes/Logger').Logger.Log = () => {};
console.log = console.warn = () => {};
const complain = console.error;
// Its message template predates some trailing blocks, and it reports its own cancelled polls.
const EXPECTED_COMPLAINT = /^(WARNING: Finished reading|Event queue aborted)/;
console.error = (...args) => EXPECTED_COMPLAINT.test(args[0]) || complain(...args);
for (const name of ['setTimeout', 'setInterval']) {
  const start = globalThis[name];
  globalThis[name] = (...args) => start(...args).unref();
}

// On closing it says goodbye to the event queue, and does not catch the failure if the server has
// gone.
const { EventQueueClient } = internal('classes/EventQueueClient');
const { capsPostXML, shutdown } = EventQueueClient.prototype;
// It has no handler for some events, so all are noted for `Viewer.events`.
EventQueueClient.prototype.capsPostXML = async function (...args) {
  const reply = await capsPostXML.apply(this, args);
  (this.seen ??= []).push(...(reply?.events ?? []));
  return reply;
};
EventQueueClient.prototype.shutdown = function () {
  return shutdown.call(this).catch(() => {});
};

export const text = (bytes) => nmv.Utils.BufferToStringSimple(bytes);

export const NO_TURN = Quaternion.getIdentity();

export const CONTROL = {
  forward: nmv.ControlFlags.AGENT_CONTROL_AT_POS,
  up: nmv.ControlFlags.AGENT_CONTROL_UP_POS,
  fly: nmv.ControlFlags.AGENT_CONTROL_FLY,
};

export const { BuiltInAnimations: ANIMATION } = internal('enums/BuiltInAnimations');

export const speedOf = ({ Velocity }) => Math.hypot(Velocity.x, Velocity.y);

// Login parameters for a place in the first region. A low one means on the ground.
export const at = (x, y, z = 0) => ({ start: `uri:Welcome&${x}&${y}&${z}` });

export class Viewer {
  #packets = [];
  #controls = 0;
  chat = [];
  parcels = [];
  disconnection; // its `message` is the reason, once the server has ended the visit

  // Logs in over HTTP only. Rejects with the server's `reason` and `message` if it is refused.
  static async login(server, firstName, overrides = {}) {
    const parameters = Object.assign(
      new nmv.LoginParameters(),
      { firstName, lastName: LAST_NAME, password: PASSWORD, url: server.url },
      overrides,
    );
    const viewer = new Viewer(new nmv.Bot(parameters, nmv.BotOptionFlags.None));
    viewer.reply = await viewer.bot.login();
    viewer.#watch();
    server.viewers.push(viewer);
    return viewer;
  }

  // Logs in and connects, and resolves when the viewer has its own avatar and knows the region.
  static async join(server, firstName, overrides) {
    const viewer = await Viewer.login(server, firstName, overrides);
    await viewer.bot.connectToSim();
    await viewer.sees(viewer);
    await until('the region info and its map entry', () => viewer.region.handshakeComplete);
    return viewer;
  }

  constructor(bot) {
    this.bot = bot;
  }

  // The client makes a new region, circuit and set of commands for each teleport.
  #followRegion() {
    if (this.region === this.bot.currentRegion) return;
    this.region = this.bot.currentRegion;
    this.commands = this.bot.clientCommands;
    this.region.circuit.onPacketReceived.subscribe((packet) => this.#packets.push(packet.message));
  }

  #watch() {
    this.#followRegion();
    const connect = this.bot.connectToSim.bind(this.bot);
    this.bot.connectToSim = (...args) => {
      this.#followRegion();
      clearInterval(this.agent.agentUpdateTimer); // it starts another each time
      return connect(...args);
    };
    this.agent = this.bot.agent;
    this.id = this.agent.agentID.toString();
    const events = this.bot.clientEvents;
    events.onNearbyChat.subscribe((event) => this.chat.push(event));
    events.onParcelPropertiesEvent.subscribe((event) => this.parcels.push(event));
    events.onDisconnected.subscribe((event) => (this.disconnection = event));
    // The client lets go of its keys whenever it sees itself walk; a person would not.
    Object.defineProperty(this.agent, 'controlFlags', { get: () => this.#controls, set() {} });
  }

  // Every message of that name so far, oldest first.
  received(name) {
    return this.#packets.filter((message) => message.id === Message[name]);
  }

  // The body of every event of that name so far, oldest first.
  events(name) {
    const { seen = [] } = this.region.caps.eventQueueClient;
    return seen.filter((event) => event.message === name).map((event) => event.body);
  }

  // Sends a message reliably. `AgentData` gets the session's ids.
  send(name, blocks = {}) {
    const { circuit } = this.region;
    const message = new (internal(`classes/messages/${name}`)[`${name}Message`])();
    const ids = { AgentID: this.agent.agentID, SessionID: circuit.sessionID };
    Object.assign(message, blocks, { AgentData: { ...ids, ...blocks.AgentData } });
    return circuit.waitForAck(circuit.sendMessage(message, nmv.PacketFlags.Reliable), 30_000);
  }

  // Sends a message of another session as this viewer's own.
  resend(message) {
    const ids = { AgentID: this.agent.agentID, SessionID: this.region.circuit.sessionID };
    return this.send(message.name, { ...message, AgentData: { ...message.AgentData, ...ids } });
  }

  // Sends a GenericMessage, whose parameters are text.
  callMethod(name, parameters) {
    const none = nmv.UUID.zero();
    return this.send('GenericMessage', {
      AgentData: { TransactionID: none },
      MethodData: { Method: nmv.Utils.StringToBuffer(name), Invoice: none },
      ParamList: parameters.map((each) => ({ Parameter: nmv.Utils.StringToBuffer(each) })),
    });
  }

  // Sends a request, and resolves to the first `replyName` after it.
  async ask(name, blocks, replyName) {
    const earlier = this.received(replyName).length;
    await this.send(name, blocks);
    return until(replyName, () => this.received(replyName)[earlier]);
  }

  // Holds these control flags, facing `heading` radians anticlockwise from east.
  steer(controls, heading = 0) {
    this.#controls = controls;
    this.agent.bodyRotation = new Quaternion([0, 0, Math.sin(heading / 2), Math.cos(heading / 2)]);
    this.agent.sendAgentUpdate();
  }

  get objects() {
    return [...this.region.objects.objects.values()];
  }

  get prims() {
    return this.objects.filter((object) => object.PCode !== nmv.PCode.Avatar);
  }

  get avatars() {
    return this.objects.filter((object) => object.PCode === nmv.PCode.Avatar);
  }

  avatarOf(other) {
    return this.avatars.find((avatar) => avatar.FullID.toString() === other.id);
  }

  // Resolves to the other's avatar, once this viewer has it and `condition` holds for it.
  sees(other, condition = () => true) {
    const state = () => {
      const { Position, Velocity } = this.avatarOf(other) ?? {};
      return `an avatar with ${condition}; it is at ${Position} with velocity ${Velocity}`;
    };
    return until(state, () => {
      const avatar = this.avatarOf(other);
      return avatar && condition(avatar) && avatar;
    });
  }

  // The ids in the newest list of the other's animations.
  animationsOf(other) {
    const lists = this.received('AvatarAnimation');
    const newest = lists.findLast((message) => message.Sender.ID.toString() === other.id);
    return newest?.AnimationList.map((animation) => animation.AnimID.toString()) ?? [];
  }

  seesPlay(other, id) {
    const state = () => `animation ${id}, not ${this.animationsOf(other)}`;
    return until(state, () => this.animationsOf(other).includes(id));
  }

  // The text of all that has been said within earshot.
  get heard() {
    return this.chat.map((event) => event.message);
  }

  hears(message) {
    return until(`"${message}"`, () => this.chat.find((event) => event.message === message));
  }

  // To another region, whose `corner` is in metres. Resolves once it has its own avatar there.
  async teleport(corner, position) {
    const handle = { low: corner.y, high: corner.x };
    let outcome;
    this.commands.teleport.teleportToHandle(handle, position, new nmv.Vector3([1, 0, 0])).then(
      () => (outcome = {}),
      (error) => (outcome = { error: new Error(error.teleportEvent?.message ?? error.message) }),
    );
    const { error } = await until('the end of a teleport', () => outcome);
    if (error) throw error;
    await this.sees(this);
    await until('the region info and its map entry', () => this.region.handshakeComplete);
  }

  logOut() {
    return this.bot.close();
  }

  // Vanishes without a word, as a viewer does when it crashes.
  crash() {
    this.bot.kicked('crashed');
  }

  // Asks to log out and awaits no answer, so that a stopping server need not wait for this viewer.
  leaveQuietly() {
    if (this.disconnection) return;
    if (this.region.circuit.active) this.logOut().catch(() => this.disconnection ?? this.crash());
    else this.crash();
  }
}
