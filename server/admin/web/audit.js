// The audit log, newest first.
import { call } from './api.js';
import { time } from './format.js';
import { heading, listing, pager } from './parts.js';

/**
 * @typedef {object} Entry
 * @property {number} number
 * @property {number} at
 * @property {string} actor_name
 * @property {string} region_name
 * @property {string} text
 */

/** @type {import('./parts.js').Column<Entry>[]} */
const COLUMNS = [
  ['Who', (entry) => entry.actor_name],
  ['What', (entry) => entry.text, 'wide'],
  ['Where', (entry) => entry.region_name],
  ['When', (entry) => time(entry.at)],
];

/** @returns {import('./parts.js').View} */
export function audit() {
  const list = listing('Audit log', 'Nothing is entered yet.', (entry) => entry.number, COLUMNS);
  const pages = pager(['Newer', 'Older']);

  async function refresh() {
    const page = await call('GET', `admin/audit?from=${pages.start()}`);
    list.fill(page.entries);
    pages.note(page);
  }

  return { content: [heading('h1', 'Audit log'), list.element, pages.element], refresh };
}
