// Forms, made from a list of fields. They are sent by script: the browser itself submits none.
import { messageOf } from './api.js';
import { html } from './dom.js';

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [type] that of an input, or "textarea"
 * @property {string} [hint]
 * @property {boolean} [isOptional]
 * @property {[string, string][]} [choices] values and their labels, for a menu
 * @property {import('./dom.js').Attributes} [attributes]
 */

/** @typedef {Record<string, any>} Values by name: text, or a number, a boolean or a File */

/** @type {Field} */
export const NAME = {
  name: 'name',
  label: 'Name',
  attributes: { autocomplete: 'username', autocapitalize: 'words', placeholder: 'First Last' },
};

/** @type {Field} */
export const PASSWORD = {
  name: 'password',
  label: 'Password',
  type: 'password',
  attributes: { autocomplete: 'current-password' },
};

/** @type {Field} */
export const NEW_PASSWORD = {
  ...PASSWORD,
  hint: 'At least 8 characters.',
  attributes: { autocomplete: 'new-password', minlength: 8 },
};

/** @type {Field} */
export const REPEATED = { ...NEW_PASSWORD, name: 'repeated', label: 'Repeat it', hint: undefined };

/** @type {Field[]} */
export const NEW_ACCOUNT = [
  { name: 'first', label: 'First name', hint: 'Everyone sees your name, and it cannot change.' },
  { name: 'last', label: 'Last name' },
  { name: 'email', label: 'Email', type: 'email', isOptional: true },
  NEW_PASSWORD,
];

/**
 * @param {string} password
 * @param {string} repeated
 */
export function checkRepeated(password, repeated) {
  if (password !== repeated) throw new Error('The two passwords differ.');
}

/** @param {Field} field */
function controlOf({ name, type = 'text', hint, isOptional, choices, attributes }) {
  const common = {
    id: `field-${name}`,
    required: !isOptional && !choices && type !== 'checkbox',
    'aria-describedby': hint && `hint-${name}`,
    name,
    ...attributes,
  };
  if (choices) {
    const options = choices.map(([value, label]) => html('option', { value }, label));
    return html('select', common, ...options);
  }
  if (type === 'textarea') return html('textarea', { rows: 3, ...common });
  return html('input', { type, ...common });
}

/** @param {ReturnType<controlOf>} control */
function valueOf(control) {
  if (!(control instanceof HTMLInputElement)) return control.value;
  if (control.type === 'checkbox') return control.checked;
  if (control.type === 'number') return control.valueAsNumber;
  return control.files?.[0] ?? control.value;
}

/**
 * @param {Field} field
 * @param {HTMLElement} control
 */
function labelled({ name, label, type, hint, isOptional }, control) {
  return html(
    'div',
    { class: type === 'checkbox' ? 'field check' : 'field' },
    html('label', { for: control.id }, label, isOptional && html('small', {}, ' (optional)')),
    control,
    hint && html('small', { id: `hint-${name}` }, hint),
  );
}

/**
 * @param {Field[]} fields
 * @param {HTMLElement[]} buttons
 * @param {(values: Values) => Promise<unknown>} send what it throws is shown
 */
export function form(fields, buttons, send) {
  const controls = fields.map(controlOf);
  const refusal = html('p', { class: 'note bad', role: 'alert' });
  const element = html(
    'form',
    {},
    ...fields.map((field, index) => labelled(field, controls[index])),
    refusal,
    html('div', { class: 'row' }, ...buttons),
  );
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    refusal.textContent = '';
    try {
      await send(Object.fromEntries(controls.map((control) => [control.name, valueOf(control)])));
    } catch (error) {
      refusal.textContent = messageOf(error);
    }
    element.ariaBusy = null;
  });
  return element;
}

/**
 * @param {string} label
 * @param {boolean} isGrave
 */
export function submit(label, isGrave = false) {
  return html('button', { class: isGrave ? 'primary danger' : 'primary' }, label);
}

/**
 * Puts the good news in the form's place.
 * @param {HTMLElement} finished
 * @param {...import('./dom.js').Child} news
 */
export function conclude(finished, ...news) {
  const note = html('p', { class: 'note good', role: 'status', tabindex: -1 }, ...news);
  finished.replaceWith(note);
  note.focus();
}
