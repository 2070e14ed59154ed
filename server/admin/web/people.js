// Who is online in the whole world, with the figures of the links that this server holds.
import { call, session } from './api.js';
import { ban, broadcastButton, kick } from './deeds.js';
import { html } from './dom.js';
import { survey } from './figures.js';
import { bytes, counted, milliseconds, percent, time } from './format.js';
import { actions, detailed, heading, listing } from './parts.js';

/** @typedef {{id: string, name: string, region_id: string, arrived_at: number}} Visitor */
/** @typedef {import('./figures.js').Link} Link */
/** @typedef {Visitor & {region?: import('./figures.js').HostedRegion, link?: Link}} Row */

/** @param {Link} link */
const queueOf = (link) => `${bytes(link.queued_bytes)}, ${counted(link.queued_objects, 'object')}`;

/** @param {Row} row */
const deedsFor = (row) =>
  actions(
    row.name,
    ['Kick', () => kick(row)],
    row.id !== session?.id && ['Ban', () => ban(row), 'danger'],
  );

/** @type {import('./parts.js').Column<Row>[]} */
const COLUMNS = [
  ['Name', ({ name, link }) => detailed(name, link?.address)],
  [
    'Region',
    ({ region }) => region && detailed(region.name, !region.is_here && `on ${region.server}`),
  ],
  ['Arrived', (row) => time(row.arrived_at)],
  ['Round trip', ({ link }) => link && milliseconds(link.round_trip_ms), 'number'],
  [
    'Loss',
    ({ link }) => link && percent(link.datagrams_lost / (link.datagrams_sent || 1)),
    'number',
  ],
  ['Queued', ({ link }) => link && queueOf(link), 'number'],
  ['Actions', deedsFor, 'actions'],
];

/** @returns {import('./parts.js').View} */
export function people() {
  /** @type {import('./figures.js').HostedRegion[]} */
  let regions = [];
  const list = listing('People online', 'Nobody is online.', (row) => row.id, COLUMNS);

  async function refresh() {
    /** @type {[Awaited<ReturnType<survey>>, {people: Visitor[]}]} */
    const [world, online] = await Promise.all([survey(true), call('GET', 'admin/people')]);
    regions = world.regions;
    const links = world.figures.regions.flatMap((region) => region.links);
    const linksById = new Map(links.map((link) => [link.id, link]));
    const rows = online.people.map((visitor) => ({
      ...visitor,
      region: regions.find(({ id }) => id === visitor.region_id),
      link: linksById.get(visitor.id),
    }));
    list.fill(rows);
  }

  const scope = 'Everyone in the world. Links are measured only for those on this server.';
  const content = [
    heading('h1', 'People', broadcastButton(() => regions)),
    html('p', { class: 'muted' }, scope),
    list.element,
  ];
  return { content, refresh, isLive: true };
}
