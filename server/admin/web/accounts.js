// Accounts, and the invitations with which people make their own.
import { call, session } from './api.js';
import { ban, setPassword, unban } from './deeds.js';
import { ask, openDialog } from './dialog.js';
import { button, copyable, html } from './dom.js';
import { NEW_ACCOUNT } from './form.js';
import { time, whole } from './format.js';
import { actions, badge, detailed, heading, listing, pager } from './parts.js';

/**
 * @typedef {object} Account
 * @property {string} id
 * @property {string} name
 * @property {string} email
 * @property {boolean} is_admin
 * @property {boolean} is_banned
 * @property {boolean} is_online
 * @property {number} created_at
 * @property {number} arrived_at 0 for never
 */

/** @typedef {{id: string, note: string, uses_left: number, expires_at: number}} Invitation */

const DAY_S = 24 * 60 * 60;

/** @param {Account} account */
const stateOf = (account) =>
  (account.is_admin || account.is_online || account.is_banned) &&
  html(
    'div',
    { class: 'row' },
    account.is_admin && badge('Admin', 'muted'),
    account.is_online && badge('Online', 'good'),
    account.is_banned && badge('Banned', 'bad'),
  );

/** @param {Account} account */
const deedsFor = (account) =>
  actions(
    account.name,
    account.id !== session?.id &&
      (account.is_banned ? ['Unban', () => unban(account)] : ['Ban', () => ban(account), 'danger']),
    ['Set password', () => setPassword(account)],
  );

/** @type {import('./parts.js').Column<Account>[]} */
const ACCOUNT_COLUMNS = [
  ['Name', (account) => detailed(account.name, account.email)],
  ['State', stateOf],
  ['Created', (account) => time(account.created_at)],
  ['Last visit', (account) => (account.arrived_at ? time(account.arrived_at) : 'Never')],
  ['Actions', deedsFor, 'actions'],
];

/** @type {import('./parts.js').Column<Invitation>[]} */
const INVITATION_COLUMNS = [
  ['For', (invitation) => invitation.note],
  ['Expires', (invitation) => time(invitation.expires_at)],
  ['Uses left', (invitation) => whole(invitation.uses_left), 'number'],
  ['Actions', (each) => actions(each.note, ['Withdraw', () => withdraw(each)]), 'actions'],
];

function addAccount() {
  const fields = [
    { ...NEW_ACCOUNT[0], hint: undefined },
    ...NEW_ACCOUNT.slice(1),
    { name: 'is_admin', label: 'Admin', type: 'checkbox', hint: 'Has this page and god powers.' },
  ];
  const text = 'Its name cannot be changed later.';
  ask({ title: 'Add an account', text, verb: 'Add', fields }, async (values) => {
    const { name } = await call('POST', 'admin/accounts', values);
    return `Added ${name}.`;
  });
}

/** @param {string} url */
function showLink(url) {
  openDialog('The invitation is ready', 'Copy its link now: it is not shown again.', (close) => {
    const done = html('div', {}, button('Done', close, { class: 'primary' }));
    return html('div', { class: 'stack' }, copyable('Invitation link', url), done);
  });
}

function invite() {
  const fields = [
    { name: 'note', label: 'For whom', hint: 'Only admins see this.' },
    { name: 'uses', label: 'Accounts', type: 'number', attributes: { value: 1, min: 1 } },
    { name: 'days', label: 'Valid for days', type: 'number', attributes: { value: 7, min: 1 } },
  ];
  const text = 'Whoever has its link can make an account.';
  ask({ title: 'New invitation', text, verb: 'Create', fields }, async ({ days, ...values }) => {
    const { url } = await call('POST', 'admin/invitations', { ...values, valid_s: days * DAY_S });
    setTimeout(() => showLink(url)); // once this dialog has given back the focus
  });
}

/** @param {Invitation} invitation */
function withdraw({ id, note }) {
  const title = `Withdraw the invitation for ${note}?`;
  ask({ title, text: 'Its link stops working.', verb: 'Withdraw', isGrave: true }, async () => {
    await call('DELETE', `admin/invitations/${id}`);
    return 'The invitation has been withdrawn.';
  });
}

/** @returns {import('./parts.js').View} */
export function accounts() {
  const list = listing('Accounts', 'No name matches.', (each) => each.id, ACCOUNT_COLUMNS);
  const pages = pager(['Previous', 'Next']);
  const search = html('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search' });
  search.addEventListener('input', () => {
    pages.rewind();
    dispatchEvent(new Event('changed'));
  });
  const inviting = button('New invitation', invite, { hidden: true });
  const invitations = listing('Invitations', 'None is open.', ({ id }) => id, INVITATION_COLUMNS);
  const hint = 'Sign-up is off. To invite people, set sign_up = invitation in the configuration.';
  const offHint = html('p', { class: 'muted', hidden: true }, hint);

  async function refresh() {
    const query = new URLSearchParams({ search: search.value, from: `${pages.start()}` });
    const [page, open] = await Promise.all([
      call('GET', `admin/accounts?${query}`),
      call('GET', 'admin/invitations'),
    ]);
    list.fill(page.accounts);
    pages.note(page);
    invitations.fill(open.invitations);
    inviting.hidden = invitations.element.hidden = open.sign_up === 'off';
    offHint.hidden = !inviting.hidden;
  }

  const content = [
    heading('h1', 'Accounts', button('Add an account', addAccount, { class: 'primary' })),
    html('div', { class: 'row' }, search),
    list.element,
    pages.element,
    heading('h2', 'Invitations', inviting),
    offHint,
    invitations.element,
  ];
  return { content, refresh };
}
