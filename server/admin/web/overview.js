// The world's totals, this server's plots, and its stalled logins. The plots' history is the
// browser's alone, so the server measures nothing while no page is open.
import { sentence } from './api.js';
import { broadcastButton } from './deeds.js';
import { html, show } from './dom.js';
import { survey } from './figures.js';
import { bytes, counted, milliseconds, percent, time, whole } from './format.js';
import { heading, listing } from './parts.js';
import { plot } from './plot.js';
import { onlineIn } from './world.js';

/** @typedef {import('./figures.js').Figures} Figures */
/** @typedef {import('./figures.js').RegionFigures} RegionFigures */
/** @typedef {import('./figures.js').Stall & {region: string}} Stall */
/** @typedef {{[K in keyof RegionFigures]: RegionFigures[K] extends number ? K : never}} Keys */

const HISTORY_S = 300;

/** @type {import('./plot.js').Shape[]} */
const SHAPES = [
  { title: 'People', series: [['people']], format: whole, leastTop: 5 },
  { title: 'Processor', series: [['processor']], format: percent, leastTop: 0.02 },
  {
    title: 'UDP traffic',
    series: [['sent', 'out'], ['received', 'in']],
    format: (value) => `${bytes(value)}/s`,
    leastTop: 2000,
  },
  {
    title: 'Round trip',
    series: [['meanTrip', 'mean'], ['maxTrip', 'worst']],
    format: milliseconds,
    leastTop: 50,
  },
  { title: 'Loss', series: [['loss']], format: percent, leastTop: 0.02 },
  { title: 'Queued', series: [['queued']], format: bytes, leastTop: 10000 },
];

/** @type {import('./plot.js').Sample[]} */
let history = [];
/** @type {Figures | undefined} */
let previous;

/**
 * @param {Figures} now
 * @param {Figures} before
 */
function sampleOf({ regions, clock_s }, before) {
  /** @param {(region: RegionFigures) => number} valueOf */
  const sum = (valueOf) => regions.reduce((total, region) => total + valueOf(region), 0);
  /** @param {Keys[keyof Keys]} key a total, which starts again with its region */
  const rate = (key) =>
    sum((region) => {
      const earlier = before.regions.find(({ id }) => id === region.id) ?? region;
      return Math.max(region[key] - earlier[key], 0) / (clock_s - before.clock_s);
    });
  const people = sum((region) => region.people);
  return {
    clock_s,
    people,
    processor: rate('processor_s'),
    sent: rate('bytes_sent'),
    received: rate('bytes_received'),
    meanTrip: sum((region) => region.mean_round_trip_ms * region.people) / (people || 1),
    maxTrip: Math.max(0, ...regions.map((region) => region.max_round_trip_ms)),
    loss: Math.min(rate('datagrams_lost') / (rate('datagrams_sent') || 1), 1),
    queued: sum((region) => region.queued_bytes),
  };
}

/** @param {Figures} figures */
function record(figures) {
  const { clock_s: now } = figures;
  if (previous && now > previous.clock_s) history.push(sampleOf(figures, previous));
  history = history.filter(({ clock_s }) => clock_s > now - HISTORY_S && clock_s <= now);
  previous = figures;
}

/**
 * @param {string} title
 * @param {string} value
 */
const total = (title, value) =>
  html('div', { class: 'card' }, html('dt', {}, title), html('dd', {}, value));

/** @param {RegionFigures} region */
const savingAlarm = ({ name, is_saving_failing }) =>
  is_saving_failing &&
  html('p', { class: 'note bad' }, `${name} cannot save. The server’s log says why.`);

/** @type {import('./parts.js').Column<Stall>[]} */
const STALL_COLUMNS = [
  ['Name', (stall) => stall.name],
  ['When', (stall) => time(stall.at)],
  ['Region', (stall) => stall.region],
  ['Cause', (stall) => sentence(stall.cause), 'wide'],
];

/** @returns {import('./parts.js').View} */
export function overview() {
  /** @type {import('./world.js').Region[]} */
  let regions = [];
  const totals = html('dl', { class: 'totals' });
  const scope = html('p', { class: 'muted' });
  const alarms = html('div', { class: 'stack', hidden: true });
  const plots = SHAPES.map(plot);
  const stalls = listing('Stalled logins', 'No login has stalled.', JSON.stringify, STALL_COLUMNS);

  async function refresh() {
    const { figures, ...world } = await survey();
    regions = world.regions;
    const running = regions.filter((region) => region.is_running);
    show(
      totals,
      total('People online', whole(onlineIn(regions))),
      total('Regions running', `${running.length} of ${regions.length}`),
      total('Servers', whole(world.servers)),
      total('Abuse reports', whole(world.reports)),
    );
    const share = counted(figures.regions.length, 'region');
    show(scope, `${world.server} runs ${share}, on Skerry ${figures.version}.`);
    show(alarms, ...figures.regions.map(savingAlarm));
    alarms.hidden = !alarms.hasChildNodes();
    record(figures);
    plots.forEach(({ draw }) => draw(history));
    const stalled = figures.regions.flatMap((region) =>
      region.stalls.map((stall) => ({ ...stall, region: region.name })),
    );
    stalls.fill(stalled.sort((one, other) => other.at - one.at));
  }

  const content = [
    heading('h1', 'Overview', broadcastButton(() => regions)),
    alarms,
    totals,
    heading('h2', 'This server'),
    scope,
    html('div', { class: 'plots' }, ...plots.map(({ element }) => element)),
    heading('h2', 'Stalled logins on this server'),
    stalls.element,
  ];
  return { content, refresh, isLive: true };
}
