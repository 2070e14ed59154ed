// Asking the admin before a deed, and telling how it went.
import { button, byId, html } from './dom.js';
import { form, submit } from './form.js';

const TOAST_MS = 5000;

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  byId('toast').textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId('toast').textContent = ''), TOAST_MS);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {(close: () => void) => HTMLElement} makeBody
 */
export function openDialog(title, text, makeBody) {
  const dialog = html('dialog', { 'aria-label': title });
  const body = makeBody(() => dialog.close());
  const explanation = html('p', { class: 'muted' }, text);
  dialog.append(html('div', { class: 'card' }, html('h2', {}, title), explanation, body));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} text
 * @property {string} verb on the button
 * @property {boolean} [isGrave]
 * @property {import('./form.js').Field[]} [fields]
 */

/**
 * Once the deed is done the window gets the event "changed".
 * @param {Question} question
 * @param {(values: import('./form.js').Values) => Promise<string | void>} act gives what to tell
 */
export function ask({ title, text, verb, isGrave, fields = [] }, act) {
  openDialog(title, text, (close) => {
    const cancel = button('Cancel', close, { autofocus: fields.length === 0 });
    return form(fields, [submit(verb, isGrave), cancel], async (values) => {
      const news = await act(values);
      close();
      if (news) toast(news);
      dispatchEvent(new Event('changed'));
    });
  });
}
