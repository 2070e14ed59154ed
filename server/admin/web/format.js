// Figures and times as people read them.
import { html } from './dom.js';

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {number} value */
export const whole = (value) => WHOLE.format(value);

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** @param {number} ms */
export const milliseconds = (ms) => `${whole(ms)} ms`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const counted = (count, one, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;

/** @param {number} count */
export function bytes(count) {
  const units = ['B', 'kB', 'MB', 'GB'];
  const step = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), units.length - 1);
  return `${SHORT.format(Math.round(count) / 1000 ** step)} ${units[step]}`;
}

/** @param {number} unixSeconds */
export function time(unixSeconds) {
  const date = new Date(unixSeconds * 1000);
  return html('time', { datetime: date.toISOString() }, DATE.format(date));
}
