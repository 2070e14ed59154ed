// What this server measures. Totals count from the start of a region or a visit.
import { call } from './api.js';

/**
 * @typedef {object} Link
 * @property {string} id of the person
 * @property {string} address
 * @property {number} round_trip_ms
 * @property {number} datagrams_sent
 * @property {number} datagrams_lost
 * @property {number} queued_bytes
 * @property {number} queued_objects
 */

/**
 * @typedef {object} Stall
 * @property {string} name
 * @property {number} at
 * @property {string} cause words that follow the name
 */

/**
 * @typedef {object} RegionFigures
 * @property {string} id
 * @property {string} name
 * @property {number} people
 * @property {number} prims
 * @property {number} processor_s
 * @property {number} bytes_sent
 * @property {number} bytes_received
 * @property {number} datagrams_sent
 * @property {number} datagrams_lost
 * @property {number} queued_bytes
 * @property {number} mean_round_trip_ms
 * @property {number} max_round_trip_ms
 * @property {boolean} is_saving_failing
 * @property {Stall[]} stalls
 * @property {Link[]} links empty unless they were asked for
 */

/** @typedef {{version: string, clock_s: number, regions: RegionFigures[]}} Figures */

/** @typedef {import('./world.js').Region & {server: string, is_here: boolean}} HostedRegion */

/**
 * @typedef {object} Hosting
 * @property {string} server this one
 * @property {number} servers
 * @property {number} reports
 * @property {HostedRegion[]} regions
 */

/** @param {boolean} withLinks */
export async function survey(withLinks = false) {
  /** @type {[Hosting, Figures]} */
  const [world, figures] = await Promise.all([
    call('GET', 'admin/world'),
    call('GET', withLinks ? 'admin/figures?links=1' : 'admin/figures'),
  ]);
  return { ...world, figures };
}
