// What anyone may know of the world, and the parts of a page that show it.
import { call, messageOf } from './api.js';
import { html } from './dom.js';
import { counted } from './format.js';

/**
 * @typedef {object} Region
 * @property {string} id
 * @property {string} name
 * @property {number} x in cells of the grid
 * @property {number} y
 * @property {number} size_m
 * @property {boolean} is_running
 * @property {number} online
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {string} login_url
 * @property {'off' | 'open' | 'invitation'} sign_up
 * @property {Region[]} regions
 */

/** @param {Region[]} regions */
export const onlineIn = (regions) => regions.reduce((sum, region) => sum + region.online, 0);

/** @param {World} world */
export function census({ regions }) {
  const people = counted(onlineIn(regions), 'person', 'people');
  return `${people} online · ${counted(regions.length, 'region')}`;
}

/** Also fills in the page's title and bar, or says why it cannot. */
export async function openWorld() {
  /** @type {World} */
  const world = await call('GET', 'world').catch((error) => {
    document.body.prepend(html('p', { class: 'note bad', role: 'alert' }, messageOf(error)));
    throw error;
  });
  document.title += ` · ${world.name}`;
  document.getElementById('world-name')?.append(world.name);
  document.getElementById('sign-up-link')?.toggleAttribute('hidden', world.sign_up !== 'open');
  return world;
}
