// LLSD in binary, as far as materials use it. Text stands for a UUID.
const word = (number) => Buffer.from(new Int32Array([number]).buffer).reverse();
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function toBinary(value) {
  if (typeof value === 'number') return join('i', word(value));
  if (typeof value === 'string') return join('u', Buffer.from(value.replaceAll('-', ''), 'hex'));
  if (Buffer.isBuffer(value)) return join('b', word(value.length), value);
  if (Array.isArray(value)) return join('[', word(value.length), ...value.map(toBinary), ']');
  const entries = Object.entries(value);
  const members = entries.map(([key, item]) => join('k', word(key.length), key, toBinary(item)));
  return join('{', word(entries.length), ...members, '}');
}

export const uuidText = (bytes) =>
  bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export function fromBinary(bytes) {
  let at = 0;
  const take = (size) => bytes.subarray(at, (at += size));
  const number = () => take(4).readInt32BE();
  const read = () => readers[take(1)]();
  const items = (readItem) => [Array.from({ length: number() }, readItem), take(1)][0];
  const readers = {
    i: number,
    u: () => uuidText(take(16)),
    b: () => take(number()),
    k: () => take(number()).toString(),
    '[': () => items(read),
    '{': () => Object.fromEntries(items(() => [read(), read()])),
  };
  return read();
}
