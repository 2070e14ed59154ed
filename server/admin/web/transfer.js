// Archives on their way in or out. The server does one at a time and keeps its state, so any page
// can follow it. Only an upload needs this page to stay open: it sends the file piece by piece.
import { call, messageOf, Refusal, sentence } from './api.js';
import { ask, toast } from './dialog.js';
import { button, html, show } from './dom.js';
import { bytes } from './format.js';

/**
 * @typedef {object} Transfer
 * @property {string} id
 * @property {'import' | 'export'} kind
 * @property {string} region_name
 * @property {keyof STAGES} stage
 * @property {number} fraction of the stage
 * @property {number} size_bytes
 * @property {string} text its report, or why it failed
 */

const PIECE_BYTES = 512 * 1024;
const TRIES = 5;
const RETRY_MS = 2000;
const FIRST_SERVER_ERROR = 500;

const STAGES = {
  receiving: 'Uploading…',
  checking: 'Checking the archive…',
  stopping: 'Stopping the region…',
  loading: 'Loading…',
  saving: 'Saving…',
  done: 'Done.',
  failed: 'Failed.',
};

const announceChange = () => dispatchEvent(new Event('changed'));

/**
 * @param {string} path
 * @param {Blob} piece
 */
async function sendPiece(path, piece) {
  for (let tries = 1; ; tries++) {
    try {
      return await call('PUT', path, piece);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : 0;
      if (tries === TRIES || (status > 0 && status < FIRST_SERVER_ERROR)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * @param {Transfer} transfer
 * @param {File} file
 */
async function upload({ id }, file) {
  const holdPage = (/** @type {Event} */ event) => event.preventDefault();
  addEventListener('beforeunload', holdPage);
  try {
    for (let offset = 0; offset < file.size; offset += PIECE_BYTES) {
      const piece = file.slice(offset, offset + PIECE_BYTES);
      await sendPiece(`admin/transfers/${id}/file?offset=${offset}`, piece);
    }
  } catch (error) {
    toast(`The upload has stopped. ${messageOf(error)}`);
  }
  removeEventListener('beforeunload', holdPage);
  announceChange();
}

/**
 * @param {import('./world.js').Region} region
 * @param {number} limitBytes
 */
export function askToImport(region, limitBytes) {
  const question = {
    title: `Load an archive into ${region.name}`,
    text:
      'Its objects, terrain, parcels and settings replace the region’s. Once the archive has ' +
      'been checked, everyone there is logged out while it loads.',
    verb: 'Upload and load',
    isGrave: true,
    fields: [
      { name: 'file', label: 'Archive (OAR)', type: 'file', hint: `Up to ${bytes(limitBytes)}.` },
      { name: 'merges', label: 'Keep what is there, and only add objects', type: 'checkbox' },
    ],
  };
  ask(question, async ({ file, merges }) => {
    const order = { kind: 'import', region_id: region.id, size_bytes: file.size, merges };
    upload(await call('POST', 'admin/transfers', order), file);
  });
}

/** @param {import('./world.js').Region} region */
export function startExport(region) {
  call('POST', 'admin/transfers', { kind: 'export', region_id: region.id }).then(
    announceChange,
    (error) => toast(messageOf(error)),
  );
}

/** @param {Transfer} transfer */
function controlsOf({ id, kind, stage, region_name, size_bytes }) {
  const path = `admin/transfers/${id}`;
  const remove = () => call('DELETE', path).then(announceChange, (why) => toast(messageOf(why)));
  const link = { class: 'button primary', href: `/api/${path}/file` };
  const isOver = stage === 'done' || stage === 'failed';
  return [
    kind === 'export' &&
      stage === 'done' &&
      html('a', { ...link, download: `${region_name}.oar` }, `Download (${bytes(size_bytes)})`),
    (isOver || stage === 'receiving') &&
      button(isOver ? 'Dismiss' : 'Cancel', remove, { 'data-transfer': id }),
  ];
}

export function transferPanel() {
  const title = html('h2');
  const status = html('p', { role: 'status' });
  const progress = html('progress', { 'aria-label': 'Progress' });
  const report = html('pre', { class: 'prose muted' });
  const controls = html('div', { class: 'row' });
  const parts = [title, status, progress, report, controls];
  const element = html('section', { class: 'card', 'aria-label': 'Archive' }, ...parts);
  element.hidden = true;
  let shownId = '';

  /** @param {Transfer | undefined} transfer */
  function follow(transfer) {
    element.hidden = !transfer;
    if (!transfer) return;
    const { kind, stage, region_name, text } = transfer;
    show(title, kind === 'import' ? `Loading into ${region_name}` : `Saving ${region_name}`);
    show(status, STAGES[stage], stage === 'failed' && ` ${sentence(text)}`);
    status.classList.toggle('bad', stage === 'failed');
    progress.value = transfer.fraction;
    progress.hidden = stage === 'done' || stage === 'failed';
    show(report, text);
    report.hidden = stage !== 'done';
    show(controls, ...controlsOf(transfer));
    if (transfer.id !== shownId) element.scrollIntoView({ block: 'nearest' });
    shownId = transfer.id;
  }

  return { element, follow };
}
