// A bare circuit: it numbers what it sends, acknowledges what it gets, and keeps all of that.
import dgram from 'node:dgram';

import { messageOf } from './recording.js';
import { HOST } from './server.js';
import { until } from './wait.js';

export const FLAG = { zerocoded: 0x80, reliable: 0x40, resent: 0x20, acks: 0x10 };
const HEADER_BYTES = 6;
const PACKET_ACK = [0xff, 0xff, 0xff, 0xfb];
const COMPLETE_PING_CHECK = 2;
const RESEND_MS = 500;

// A datagram's message, its number included, without zero-coding or appended acks.
export function bodyOf(datagram) {
  const tail = datagram[0] & FLAG.acks ? 1 + 4 * datagram.at(-1) : 0;
  const coded = datagram.subarray(HEADER_BYTES, datagram.length - tail).toString('latin1');
  const expand = (_, count) => '\0'.repeat(count.charCodeAt(0));
  const isCoded = datagram[0] & FLAG.zerocoded;
  return Buffer.from(isCoded ? coded.replace(/\0(.)/gs, expand) : coded, 'latin1');
}

export class Circuit {
  #socket = dgram.createSocket('udp4');
  #sequence = 0;
  #unacknowledged = new Map();
  #numbersSeen = new Set();
  #resending = setInterval(() => this.#unacknowledged.forEach((it) => this.resend(it)), RESEND_MS);
  datagrams = [];
  messages = [];

  // `onMessage` is called once for each message, however often it is sent.
  constructor(port, onMessage = () => {}) {
    this.port = port;
    this.onMessage = onMessage;
    this.#socket.on('message', (datagram) => this.#receive(datagram)).unref();
    this.#socket.bind(0, HOST, () => this.#socket.setRecvBufferSize(1 << 22));
  }

  #receive(datagram) {
    this.datagrams.push(datagram);
    const acknowledged = (sequence) => this.#unacknowledged.delete(sequence);
    for (let left = datagram[0] & FLAG.acks ? datagram.at(-1) : 0; left > 0; left--) {
      acknowledged(datagram.readUInt32BE(datagram.length - 1 - 4 * left));
    }
    const message = messageOf(datagram);
    if (datagram[0] & FLAG.reliable) {
      this.send(Buffer.from([...PACKET_ACK, 1, ...[...datagram.subarray(1, 5)].reverse()]));
    }
    if (message.name === 'PacketAck') message.Packets.forEach(({ ID }) => acknowledged(ID));
    if (message.name === 'StartPingCheck') {
      this.send(Buffer.from([COMPLETE_PING_CHECK, message.PingID.PingID]));
    }
    if (this.#numbersSeen.has(datagram.readUInt32BE(1))) return;
    this.#numbersSeen.add(datagram.readUInt32BE(1));
    this.messages.push(message);
    this.onMessage(message);
  }

  // Returns the datagram.
  send(body, flags = 0) {
    const datagram = Buffer.concat([Buffer.from([flags, 0, 0, 0, 0, 0]), body]);
    datagram.writeUInt32BE(++this.#sequence, 1);
    this.#transmit(datagram);
    return datagram;
  }

  resend(datagram) {
    datagram[0] |= FLAG.resent;
    this.#transmit(datagram);
  }

  #transmit(datagram) {
    if (datagram[0] & FLAG.reliable) this.#unacknowledged.set(datagram.readUInt32BE(1), datagram);
    this.#socket.send(Buffer.from(datagram), this.port, HOST);
  }

  received(name) {
    return this.messages.filter((message) => message.name === name);
  }

  settled() {
    const names = () => [...this.#unacknowledged.values()].map((it) => messageOf(it).name);
    return until(() => `acks of ${names()}`, () => this.#unacknowledged.size === 0);
  }

  close() {
    clearInterval(this.#resending);
    this.#socket.close();
  }
}
