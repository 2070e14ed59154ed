// The HTTP side of a viewer, written without the server's own XML code.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';

import xml2js from 'xml2js';

import { LAST_NAME, PASSWORD } from './server.js';

// Resolves to `status`, `headers` and `body`. The other options are those of http.request.
export function request(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST';
    const client = `${url}`.startsWith('https:') ? https : http;
    const call = client.request(url, { method, agent: false, ...options }, (reply) => {
      const { statusCode: status, headers } = reply;
      buffer(reply).then((bytes) => resolve({ status, headers, body: bytes }), reject);
    });
    call.on('error', reject).end(body);
  });
}

const children = (element) => element.$$ ?? [];

// Elements become plain values. One function serves LLSD and XML-RPC, whose names do not clash.
function valueOf(element) {
  const inside = children(element);
  const text = element._ ?? '';
  switch (element['#name']) {
    case 'map': {
      const keys = inside.filter((_, index) => index % 2 === 0);
      return Object.fromEntries(keys.map((key, i) => [key._, valueOf(inside[2 * i + 1])]));
    }
    case 'struct':
      return Object.fromEntries(inside.map((member) => children(member).map(valueOf)));
    case 'array':
      return (element.data ? children(inside[0]) : inside).map(valueOf);
    case 'i4':
    case 'integer':
      assert.equal(Number(text) | 0, Number(text), 'an integer must fit 32 signed bits');
      return Number(text);
    case 'real':
      return Number(text);
    case 'boolean':
      return text === '1';
    case 'binary':
      return Buffer.from(text, 'base64');
    case 'gridinfo':
      return Object.fromEntries(inside.map((field) => [field['#name'], valueOf(field)]));
    default:
      return inside.length > 0 ? valueOf(inside[0]) : text;
  }
}

// The value in a reply, which must be a 200.
export async function parsed(reply) {
  assert.equal(reply.status, 200, reply.body.toString());
  const options = { explicitRoot: false, explicitChildren: true, preserveChildrenOrder: true };
  const root = await xml2js.parseStringPromise(reply.body.toString(), options);
  return root ? valueOf(root) : {}; // <llsd/> holds nothing
}

export function toLlsd(value) {
  if (Array.isArray(value)) return `<array>${value.map(toLlsd).join('')}</array>`;
  if (value === undefined) return '<undef/>';
  if (Buffer.isBuffer(value)) return `<binary>${value.toString('base64')}</binary>`;
  if (typeof value === 'number' && !Number.isInteger(value)) return `<real>${value}</real>`;
  if (typeof value === 'object') {
    const entries = Object.entries(value).map(([key, item]) => `<key>${key}</key>${toLlsd(item)}`);
    return `<map>${entries.join('')}</map>`;
  }
  const number = Number.isInteger(value) ? 'integer' : 'real';
  const tag = { string: 'string', number, boolean: 'boolean' }[typeof value];
  return `<${tag}>${value}</${tag}>`;
}

export function postLlsd(url, value, options = {}) {
  return request(url, { body: `<llsd>${toLlsd(value)}</llsd>`, ...options });
}

export function credentials(first, password = PASSWORD) {
  const passwd = `$1$${createHash('md5').update(password).digest('hex')}`;
  return { first, last: LAST_NAME, passwd };
}

// Resolves to the reply's members, for a refusal too.
export async function logIn(url, members, options = {}) {
  const member = Object.entries(members).map(([name, string]) => ({ name, value: { string } }));
  const params = { param: { value: { struct: { member } } } };
  const body = new xml2js.Builder().buildObject({
    methodCall: { methodName: 'login_to_simulator', params },
  });
  return parsed(await request(url, { body, ...options }));
}

// Logs in, and resolves to the reply and the URLs of the capabilities named.
export async function logInWith(url, first, names) {
  const login = await logIn(url, credentials(first));
  return { login, urls: await parsed(await postLlsd(login.seed_capability, names)) };
}
