// Making elements. Strings only ever become text nodes, so nothing that a user typed is markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes false or undefined leaves one out
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    element.setAttribute(name, value === true ? '' : `${value}`);
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves the element alone if it shows that already, so that focus and selection survive.
 * @param {Element} element
 * @param {...Child} children
 */
export function show(element, ...children) {
  const fresh = fill(/** @type {Element} */ (element.cloneNode()), {}, children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

/**
 * @param {string} label
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const element = html('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', act);
  return element;
}

/**
 * @param {string} label
 * @param {string} value
 */
export function copyable(label, value) {
  const input = html('input', { readonly: true, value, 'aria-label': label });
  const copy = button('Copy', () => {
    input.select();
    // navigator.clipboard exists only under HTTPS.
    if (document.execCommand('copy')) copy.textContent = 'Copied';
  });
  return html('div', { class: 'copy' }, input, copy);
}
