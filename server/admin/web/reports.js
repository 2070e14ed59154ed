// Abuse reports. Only the reporter, the region and the time are the server's word.
import { call, session } from './api.js';
import { ban } from './deeds.js';
import { ask } from './dialog.js';
import { button, html, show } from './dom.js';
import { time } from './format.js';
import { actions, heading, pager } from './parts.js';

/**
 * @typedef {object} Report
 * @property {number} number
 * @property {number} at
 * @property {string} reporter_name
 * @property {string} abuser_id empty for none
 * @property {string} abuser_name
 * @property {string} object_id empty for none
 * @property {string} region_name
 * @property {number[]} position
 * @property {number} category
 * @property {string} summary
 * @property {string} details
 * @property {string} viewer
 * @property {boolean} has_screenshot
 */

/** @type {Record<number, string>} by the viewer's numbers */
const CATEGORIES = {
  31: 'Age',
  35: 'Assault',
  39: 'Disclosure',
  43: 'Too many scripted objects',
  44: 'Littering',
  45: 'Spam',
  50: 'Fraud',
  55: 'Harassment',
  57: 'Offensive content or conduct',
  59: 'Offensive name',
  60: 'Unfit for the region’s rating',
  61: 'Intolerance',
  63: 'Encroachment',
  67: 'Gambling',
};

/** @param {Report} report */
function factsOf(report) {
  const facts = {
    Filed: time(report.at),
    From: report.reporter_name,
    About: report.abuser_name,
    Category: CATEGORIES[report.category] ?? `Number ${report.category}`,
    Place: `${report.region_name} (${report.position.map(Math.round).join(', ')})`,
    Object: report.object_id,
    Viewer: report.viewer,
  };
  const lines = Object.entries(facts).flatMap(([title, fact]) =>
    fact ? [html('dt', {}, title), html('dd', {}, fact)] : [],
  );
  return html('dl', { class: 'facts' }, ...lines);
}

/** @param {Report} report */
function remove({ number }) {
  const title = `Delete report ${number}?`;
  ask({ title, text: 'It cannot be brought back.', verb: 'Delete', isGrave: true }, async () => {
    await call('DELETE', `admin/reports/${number}`);
    return `Deleted report ${number}.`;
  });
}

/**
 * Each costs the server a conversion, so it is fetched only when asked for.
 * @param {Report} report
 */
function screenshotOf({ number }) {
  const src = `/api/admin/reports/${number}/screenshot`;
  const place = html('div', { tabindex: -1 });
  const reveal = () => {
    const image = html('img', { class: 'screenshot', src, alt: 'The reporter’s screenshot' });
    image.onerror = () => show(place, 'The screenshot cannot be shown.');
    show(place, image);
    place.focus();
  };
  place.append(button('Show the screenshot', reveal));
  return place;
}

/** @param {Report} report */
function cardOf(report) {
  const abuser = { id: report.abuser_id, name: report.abuser_name };
  const mayBan = abuser.id !== '' && abuser.id !== session?.id;
  return html(
    'article',
    { class: 'card' },
    html('h2', {}, html('span', { class: 'muted' }, `${report.number}. `), report.summary),
    report.details && html('p', { class: 'prose' }, report.details),
    factsOf(report),
    report.has_screenshot && screenshotOf(report),
    actions(
      `report ${report.number}`,
      ['Delete', () => remove(report)],
      mayBan && [`Ban ${abuser.name}`, () => ban(abuser), 'danger'],
    ),
  );
}

/** @returns {import('./parts.js').View} */
export function reports() {
  const list = html('div', { class: 'stack' });
  const pages = pager(['Newer', 'Older']);

  async function refresh() {
    const page = await call('GET', `admin/reports?from=${pages.start()}`);
    const none = html('div', { class: 'card listing muted' }, html('p', {}, 'There is no report.'));
    show(list, ...page.reports.map(cardOf), page.reports.length === 0 && none);
    pages.note(page);
  }

  return { content: [heading('h1', 'Abuse reports'), list, pages.element], refresh };
}
