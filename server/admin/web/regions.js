// Every region of the world, and its archives.
import { call } from './api.js';
import { html } from './dom.js';
import { survey } from './figures.js';
import { whole } from './format.js';
import { actions, badge, detailed, heading, listing } from './parts.js';
import { askToImport, startExport, transferPanel } from './transfer.js';

/** @typedef {import('./figures.js').HostedRegion & {prims?: number, limitBytes: number}} Row */

/** @param {Row} row */
const deedsFor = (row) =>
  actions(
    row.name,
    ['Save OAR', () => startExport(row)],
    ['Load OAR', () => askToImport(row, row.limitBytes)],
  );

/** @type {import('./parts.js').Column<Row>[]} */
const COLUMNS = [
  ['Name', (row) => detailed(row.name, `${row.size_m} m at ${row.x}, ${row.y}`)],
  ['State', (row) => (row.is_running ? badge('Running', 'good') : badge('Stopped', 'bad'))],
  ['Server', (row) => (row.is_here ? 'This one' : row.server)],
  ['People', (row) => whole(row.online), 'number'],
  ['Prims', ({ prims }) => prims !== undefined && whole(prims), 'number'],
  ['Actions', deedsFor, 'actions'],
];

/** @returns {import('./parts.js').View} */
export function regions() {
  const list = listing('Regions', 'There is no region.', (row) => row.id, COLUMNS);
  const panel = transferPanel();

  async function refresh() {
    const [world, archives] = await Promise.all([survey(), call('GET', 'admin/transfers')]);
    const rows = world.regions.map((region) => ({
      ...region,
      prims: world.figures.regions.find(({ id }) => id === region.id)?.prims,
      limitBytes: archives.limit_bytes,
    }));
    list.fill(rows);
    panel.follow(archives.transfers[0]);
  }

  const scope = 'Every region of the world. Prims are counted only in those on this server.';
  const content = [
    heading('h1', 'Regions'),
    html('p', { class: 'muted' }, scope),
    panel.element,
    list.element,
  ];
  return { content, refresh, isLive: true };
}
