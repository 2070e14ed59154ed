// A real viewer's recorded sessions: gzipped pcap files. node-metaverse reads the datagrams.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import zlib from 'node:zlib';

const require = createRequire(import.meta.url);
const { Packet } = require('@caspertech/node-metaverse/dist/lib/classes/Packet.js');

const SERVER_PORT = 9000;
const UDP = 17;
const SYN = 2;
const BYTES = { fileHeader: 24, frameHeader: 16, ethernet: 14, udpHeader: 8 };

// Each frame's `payload`, and its place in the file. TCP has `sequence` and `isSyn` as well.
function* framesOf(file) {
  const pcap = zlib.gunzipSync(fs.readFileSync(file));
  for (let at = BYTES.fileHeader; at < pcap.length; ) {
    const start = at + BYTES.frameHeader;
    at = start + pcap.readUInt32LE(at + 8);
    const ip = pcap.subarray(start + BYTES.ethernet, at);
    const segment = ip.subarray(4 * (ip[0] & 0x0f), ip.readUInt16BE(2) || ip.length);
    const toServer = segment.readUInt16BE(2) === SERVER_PORT;
    const frame = { place: at, toServer, clientPort: segment.readUInt16BE(toServer ? 0 : 2) };
    if (ip[9] === UDP) {
      yield { ...frame, isUdp: true, payload: segment.subarray(BYTES.udpHeader) };
    } else {
      const [sequence, isSyn] = [segment.readUInt32BE(4), (segment[13] & SYN) !== 0];
      yield { ...frame, sequence, isSyn, payload: segment.subarray(4 * (segment[12] >> 4)) };
    }
  }
}

// One direction of a TCP connection.
class Stream {
  #frames = [];
  #next;

  add(frame) {
    const isRepeat = this.#next !== undefined && ((frame.sequence - this.#next) | 0) < 0;
    if (frame.payload.length === 0 || isRepeat) return;
    this.#next = frame.sequence + frame.payload.length;
    this.#frames.push(frame);
  }

  #placeOf(offset) {
    return this.#frames.find(({ payload }) => (offset -= payload.length) < 0).place;
  }

  // Each has the `words` of its first line, `headers`, `body` and `place`.
  *messages() {
    const bytes = Buffer.concat(this.#frames.map((frame) => frame.payload));
    for (let at = 0, end; (end = bytes.indexOf('\r\n\r\n', at)) >= 0; ) {
      const [line, ...fields] = bytes.toString('latin1', at, end).split('\r\n');
      const pairs = fields.map((field) => field.split(/: ?(.*)/));
      const headers = Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
      const place = this.#placeOf(at);
      at = end + 4 + Number(headers['content-length'] ?? 0);
      yield { words: line.split(' '), headers, body: bytes.subarray(end + 4, at), place };
    }
  }
}

function exchangesOf({ up, down }) {
  const replies = [...down.messages()]
    .filter(({ words }) => words[0].startsWith('HTTP/') && words[1] !== '100')
    .map(({ words, body }) => ({ status: Number(words[1]), body }));
  return [...up.messages()].map(({ words: [method, target], ...rest }, index) => {
    return { ...rest, method, target, reply: replies[index] };
  });
}

// All that happened, in order: datagrams (`payload`, `toServer`) and HTTP requests (`method`,
// `target`, `headers`, `body`, and the `reply` if the file has it).
export function readRecording(file) {
  const [datagrams, connections, open] = [[], [], new Map()];
  for (const frame of framesOf(file)) {
    if (frame.isUdp) {
      datagrams.push(frame);
      continue;
    }
    const isKnown = open.has(frame.clientPort) && !(frame.isSyn && frame.toServer);
    if (!isKnown && frame.toServer) {
      connections.push({ up: new Stream(), down: new Stream() });
      open.set(frame.clientPort, connections.at(-1));
    }
    open.get(frame.clientPort)?.[frame.toServer ? 'up' : 'down'].add(frame);
  }
  return [...datagrams, ...connections.flatMap(exchangesOf)].sort((a, b) => a.place - b.place);
}

export function parsePacket(datagram) {
  const packet = new Packet();
  const ignore = () => {};
  packet.readFromBuffer(datagram, 0, ignore, ignore);
  return packet;
}

// Of one that cannot be read, such as Firestorm's instant messages, only the name.
export function messageOf(datagram) {
  const packet = new Packet();
  try {
    packet.readFromBuffer(datagram, 0, () => {}, () => {});
  } catch (error) {
    if (!packet.message) throw error;
  }
  return packet.message;
}

// The messages of those names in a gzipped pcap file, in order and without resent ones.
export function recordedMessages(file, names) {
  const messages = new Map();
  for (const { isUdp, toServer, payload } of framesOf(file)) {
    if (!isUdp || !toServer) continue;
    const packet = parsePacket(payload);
    if (names.includes(packet.message.name)) messages.set(packet.sequenceNumber, packet.message);
  }
  return [...messages.values()];
}
