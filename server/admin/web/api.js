// Calls to the server. A refusal is thrown, with a sentence for the user as its message.

/** @typedef {{name: string, id: string, csrf_token: string}} Session */

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const UNAUTHORIZED = 401;

/** @type {Session | undefined} */
export let session;

/**
 * The window gets the event "session" whenever one begins or ends.
 * @param {Session | undefined} begun
 */
export function setSession(begun) {
  session = begun;
  dispatchEvent(new Event('session'));
}

/**
 * The server words its errors in lower case, with no full stop.
 * @param {string} text
 */
export const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);

/**
 * @param {'GET' | 'POST' | 'PUT' | 'DELETE'} method
 * @param {string} path after /api/
 * @param {object} [body] a Blob travels as it is, and anything else as JSON
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const isBytes = body instanceof Blob;
  const response = await fetch(`/api/${path}`, {
    method,
    headers: {
      'Content-Type': isBytes ? 'application/octet-stream' : 'application/json',
      'X-CSRF-Token': session?.csrf_token ?? '',
    },
    body: isBytes ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal('The server does not answer.', 0);
  });
  const reply = await response.json().catch(() => undefined);
  if (response.ok && reply) return reply;
  if (response.status === UNAUTHORIZED && session) setSession(undefined);
  const cause = reply?.error ?? `the server answered with status ${response.status}`;
  throw new Refusal(sentence(cause), response.status);
}
