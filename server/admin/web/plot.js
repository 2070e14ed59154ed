// A small plot of one or two series against time, with their newest values above it.
import { html, show, svg } from './dom.js';

/** @typedef {Record<string, number> & {clock_s: number}} Sample */

/**
 * @typedef {object} Shape
 * @property {string} title
 * @property {[string, string?][]} series each a key of the samples, and its label
 * @property {(value: number) => string} format
 * @property {number} leastTop so that noise does not fill the plot
 */

const SIDE = 100;
const LEAST_SPAN_S = 20;
const GAP_S = 10; // longer, and nobody was looking

/** @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 5].find((step) => step * unit >= value) ?? 10);
}

/** @param {Sample[]} samples */
function unbrokenRuns(samples) {
  /** @type {Sample[][]} */
  const runs = [];
  samples.forEach((sample, index) => {
    if (index === 0 || sample.clock_s - samples[index - 1].clock_s > GAP_S) runs.push([]);
    runs[runs.length - 1].push(sample);
  });
  return runs;
}

/**
 * @param {Sample[]} samples
 * @param {Shape['series']} series
 * @param {number} top
 */
function pathsOf(samples, series, top) {
  const now = samples[samples.length - 1].clock_s;
  const span = Math.max(now - samples[0].clock_s, LEAST_SPAN_S);
  /** @param {Sample} sample */
  const xOf = (sample) => SIDE * (1 - (now - sample.clock_s) / span);
  return unbrokenRuns(samples).flatMap((run) =>
    series.flatMap(([key], index) => {
      const points = run.map((sample) => `${xOf(sample)},${SIDE * (1 - sample[key] / top)}`);
      const line = `M${points.join('L')}h0`;
      const area = `${line}V${SIDE}H${xOf(run[0])}z`;
      return [
        index === 0 && svg('path', { class: 'series-0 area', d: area }),
        svg('path', { class: `series-${index}`, d: line }),
      ];
    }),
  );
}

/** @param {Shape} shape */
export function plot({ title, series, format, leastTop }) {
  const values = html('div', { class: 'row' }, '…');
  const scale = html('small', { class: 'scale' }, format(leastTop));
  const box = `0 0 ${SIDE} ${SIDE}`;
  const picture = svg('svg', { viewBox: box, preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  const caption = html('figcaption', {}, html('h3', {}, title), values);

  /** @param {Sample[]} samples */
  function draw(samples) {
    const newest = samples.at(-1);
    if (!newest) return;
    const all = series.flatMap(([key]) => samples.map((sample) => sample[key]));
    const top = roundUp(Math.max(leastTop, ...all));
    const legend = series.map(([key, label], index) => {
      const value = html('b', { class: `series-${index}` }, format(newest[key]));
      return html('span', {}, value, label && html('small', {}, ` ${label}`));
    });
    show(values, ...legend);
    show(scale, format(top));
    show(picture, ...pathsOf(samples, series, top));
  }

  return { element: html('figure', { class: 'card' }, caption, scale, picture), draw };
}
