// What a real viewer sent by UDP in a recorded session, as node-metaverse reads it.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import zlib from 'node:zlib';

const require = createRequire(import.meta.url);
const { Packet } = require('@caspertech/node-metaverse/dist/lib/classes/Packet.js');

const SERVER_PORT = 9000;
const UDP = 17;
const BYTES = { fileHeader: 24, frameHeader: 16, ethernet: 14, udpHeader: 8 };

function* datagramsToServer(pcap) {
  for (let at = BYTES.fileHeader; at < pcap.length; ) {
    const start = at + BYTES.frameHeader;
    at = start + pcap.readUInt32LE(at + 8);
    const ip = pcap.subarray(start + BYTES.ethernet, at);
    const udp = ip.subarray(4 * (ip[0] & 0x0f));
    if (ip[9] === UDP && udp.readUInt16BE(2) === SERVER_PORT) {
      yield udp.subarray(BYTES.udpHeader, udp.readUInt16BE(4));
    }
  }
}

export function parsePacket(datagram) {
  const packet = new Packet();
  const ignore = () => {};
  packet.readFromBuffer(datagram, 0, ignore, ignore);
  return packet;
}

// The messages of those names in a gzipped pcap file, in order and without resent ones.
export function recordedMessages(file, names) {
  const messages = new Map();
  for (const datagram of datagramsToServer(zlib.gunzipSync(fs.readFileSync(file)))) {
    const packet = parsePacket(datagram);
    if (names.includes(packet.message.name)) messages.set(packet.sequenceNumber, packet.message);
  }
  return [...messages.values()];
}
