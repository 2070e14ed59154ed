// The smallest assets that are well formed, and downloads by UDP.
import { randomBytes } from 'node:crypto';
import zlib from 'node:zlib';

import { nmv } from './viewer.js';
import { until } from './wait.js';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

function bigEndian(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

// A JPEG 2000 codestream of 32 by 32 pixels, whose one tile holds `size` random bytes.
export function texture(size) {
  const square = '00000020 00000020 00000000 00000000';
  return Buffer.concat([
    hex(`ff4f ff51 0029 0000 ${square} ${square} 0001 070101`),
    hex('ff52 000c 00 00 0001 00 00 04 04 00 01 ff5c 0004 40 40 ff90 000a 0000'),
    bigEndian(size + 14),
    hex('0001 ff93'),
    randomBytes(size),
    hex('ffd9'),
  ]);
}

// Two Ogg pages: Vorbis' identification header, and the end of one second.
export const SOUND = Buffer.concat([
  hex('4f676753 00 02 0000000000000000 01000000 00000000 00000000 01 1e'),
  hex('01 766f72626973 00000000 01 44ac0000 00000000 00000000 00000000 b8 01'),
  hex('4f676753 00 04 44ac000000000000 01000000 01000000 00000000 01 01 00'),
]);

// One second, in which one joint has one rotation.
export const ANIMATION = Buffer.concat([
  hex(`0100 0000 03000000 0000803f 00 ${'00'.repeat(20)} 01000000 01000000`),
  Buffer.from('mHead\0'),
  hex('03000000 01000000 0000008000800080 00000000 00000000'),
]);

// A header in binary LLSD, and one block.
export function mesh() {
  const marked = (mark, number) => [Buffer.from(mark), bigEndian(number)];
  const key = (name) => [...marked('k', name.length), Buffer.from(name)];
  const face = [marked('{', 1), key('Position'), marked('b', 6000), randomBytes(6000)];
  const faces = [marked('[', 1), ...face, Buffer.from('}]')];
  const block = zlib.deflateSync(Buffer.concat(faces.flat()));
  const place = [key('offset'), marked('i', 0), key('size'), marked('i', block.length)];
  const header = [marked('{', 1), key('high_lod'), marked('{', 2), ...place, Buffer.from('}}')];
  return Buffer.concat([...header.flat(), block]);
}

export function notecard(text) {
  const items = 'LLEmbeddedItems version 1\n{\ncount 0\n}\n';
  const length = Buffer.byteLength(text);
  return Buffer.from(`Linden text version 2\n{\n${items}Text length ${length}\n${text}}\n`);
}

export function shirt(parameterCount) {
  const id = nmv.UUID.zero();
  const masks = ['base', 'owner', 'group', 'everyone', 'next_owner'];
  const lines = [
    ...['LLWearable version 22', 'Shirt', '', '\tpermissions 0', '\t{'],
    ...masks.map((mask) => `\t\t${mask}_mask\t7fffffff`),
    ...['creator', 'owner', 'last_owner', 'group'].map((role) => `\t\t${role}_id\t${id}`),
    ...['\t}', '\tsale_info\t0', '\t{', '\t\tsale_type\tnot', '\t\tsale_price\t10', '\t}'],
    ...['type 4', `parameters ${parameterCount}`],
    ...Array.from({ length: parameterCount }, (_, index) => `${index} .5`),
    ...['textures 0', ''],
  ];
  return Buffer.from(lines.join('\n'));
}

// Resolves to the image's bytes, or to null if the server has none.
export async function requestImage(viewer, id) {
  const RequestImage = [
    { Image: new nmv.UUID(id), DiscardLevel: 0, DownloadPriority: 1000, Packet: 0, Type: 1 },
  ];
  await viewer.send('RequestImage', { RequestImage });
  const about = (name) => viewer.received(name).filter(({ ImageID }) => `${ImageID.ID}` === id);
  const { bytes } = await until(`image ${id}`, () => {
    if (about('ImageNotInDatabase').length > 0) return { bytes: null };
    const pieces = about('ImageData').slice(0, 1);
    for (const packet of about('ImagePacket')) pieces[packet.ImageID.Packet] = packet;
    if (Object.keys(pieces).length !== pieces[0]?.ImageID.Packets) return undefined;
    return { bytes: Buffer.concat(pieces.map((piece) => piece.ImageData.Data)) };
  });
  return bytes;
}

// Resolves to the bytes, or to the status of a refusal. Without `item` it asks for the bare asset.
// Source 4 with type 0 is the covenant.
export async function transfer(viewer, { type, asset, item, prim, source = item ? 3 : 2 }) {
  const bytesOf = (id) => (id ? new nmv.UUID(`${id}`) : nmv.UUID.zero()).getBuffer();
  const session = [viewer.id, viewer.region.circuit.sessionID];
  const ids = { 2: [asset], 3: [...session, viewer.id, prim, item, asset], 4: session }[source];
  const Params = Buffer.concat([...ids.map(bytesOf), bigEndian(type).reverse()]);
  const TransferID = nmv.UUID.random();
  const request = { TransferID, ChannelType: 2, SourceType: source, Priority: 1, Params };
  await viewer.send('TransferRequest', { TransferInfo: request });
  const blocks = (name, block) =>
    viewer
      .received(name)
      .map((message) => message[block])
      .filter((fields) => fields.TransferID.equals(TransferID));
  return until('the transfer', () => {
    const [info] = blocks('TransferInfo', 'TransferInfo');
    const pieces = [];
    for (const { Packet, Data } of blocks('TransferPacket', 'TransferData')) pieces[Packet] = Data;
    const bytes = Buffer.concat(Object.values(pieces));
    return info && (info.Status || (bytes.length === info.Size && bytes));
  });
}
