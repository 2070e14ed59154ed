// What the admin's views are made of.
import { button, html, show } from './dom.js';

/** @typedef {import('./dom.js').Child} Child */

/**
 * @typedef {object} View
 * @property {Child[]} content
 * @property {() => Promise<void>} refresh
 * @property {boolean} [isLive] refreshed every few seconds, while it can be seen
 */

/**
 * @template Row
 * @typedef {[string, (row: Row) => Child, ('number' | 'actions' | 'wide')?]} Column
 */

/**
 * @param {'h1' | 'h2'} level
 * @param {string} title
 * @param {...Child} tools
 */
export function heading(level, title, ...tools) {
  const text = html(level, { tabindex: -1 }, title);
  return html('div', { class: 'row heading' }, text, html('div', { class: 'row' }, ...tools));
}

/**
 * @param {string} text
 * @param {'good' | 'bad' | 'muted'} tone
 */
export const badge = (text, tone) => html('span', { class: `badge ${tone}` }, text);

/**
 * @param {string} text
 * @param {Child} detail
 */
export const detailed = (text, detail) => html('div', {}, text, html('small', {}, detail));

/**
 * A row's buttons. Each is also named for its subject, for those who do not see the row.
 * @param {string} subject
 * @param {...([string, () => unknown, 'danger'?] | false)} deeds
 */
export function actions(subject, ...deeds) {
  const buttons = deeds.map(
    (deed) =>
      deed && button(deed[0], deed[1], { class: deed[2], 'aria-label': `${deed[0]}: ${subject}` }),
  );
  return html('div', { class: 'row' }, ...buttons);
}

/**
 * A table whose rows are kept from one filling to the next, and with them the keyboard's focus.
 * @template Row
 * @param {string} name
 * @param {string} whenEmpty
 * @param {(row: Row) => string | number} keyOf
 * @param {Column<Row>[]} columns each a title, what a cell shows, and its kind
 */
export function listing(name, whenEmpty, keyOf, columns) {
  const titles = columns.map(([title, , kind]) =>
    html('th', { class: kind }, html('span', { class: kind === 'actions' && 'unseen' }, title)),
  );
  const body = html('tbody');
  const head = html('thead', {}, html('tr', {}, ...titles));
  const table = html('table', { 'aria-label': name, hidden: true }, head, body);
  const emptiness = html('p', { class: 'muted' }, 'Loading…');
  const newCells = () =>
    columns.map(([title, , kind]) => html('td', { class: kind, 'data-title': title }));
  /** @type {Map<string | number, HTMLTableRowElement>} */
  const lines = new Map();

  /** @param {Row[]} rows */
  function fill(rows) {
    const keys = new Set(rows.map(keyOf));
    for (const [key, line] of lines) {
      if (keys.has(key)) continue;
      line.remove();
      lines.delete(key);
    }
    let next = body.firstChild;
    for (const row of rows) {
      const line = lines.get(keyOf(row)) ?? html('tr', {}, ...newCells());
      lines.set(keyOf(row), line);
      columns.forEach(([, cellOf], index) => show(line.cells[index], cellOf(row)));
      if (line === next) next = line.nextSibling;
      else body.insertBefore(line, next);
    }
    emptiness.textContent = whenEmpty;
    emptiness.hidden = rows.length > 0;
    table.hidden = rows.length === 0;
  }

  return { element: html('div', { class: 'card listing' }, table, emptiness), fill };
}

/**
 * Buttons for a list that comes a page at a time. The server says where the next page starts.
 * @param {[string, string]} labels of the ways back and on
 */
export function pager([backLabel, onLabel]) {
  const starts = [0];
  let next = 0;
  /** @param {() => unknown} move */
  const turn = (move) => () => {
    move();
    document.querySelector('h1')?.focus();
    dispatchEvent(new Event('changed'));
  };
  const back = button(backLabel, turn(() => starts.pop()), { hidden: true });
  const on = button(onLabel, turn(() => starts.push(next)), { hidden: true });
  return {
    element: html('div', { class: 'row' }, back, on),
    start: () => starts[starts.length - 1],
    rewind: () => starts.splice(1),
    /** @param {{next: number | null}} page */
    note(page) {
      next = page.next ?? 0;
      back.hidden = starts.length === 1;
      on.hidden = page.next === null;
    },
  };
}
