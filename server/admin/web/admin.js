// The admin's page: the login, and then the view that the address's fragment names.
import { accounts } from './accounts.js';
import { call, messageOf, session, setSession } from './api.js';
import { audit } from './audit.js';
import { toast } from './dialog.js';
import { button, byId, html, show } from './dom.js';
import { form, NAME, PASSWORD, submit } from './form.js';
import { overview } from './overview.js';
import { people } from './people.js';
import { regions } from './regions.js';
import { reports } from './reports.js';
import { openWorld } from './world.js';

const REFRESH_MS = 1000;

const VIEWS = [
  { hash: '#overview', label: 'Overview', make: overview },
  { hash: '#people', label: 'People', make: people },
  { hash: '#regions', label: 'Regions', make: regions },
  { hash: '#accounts', label: 'Accounts', make: accounts },
  { hash: '#reports', label: 'Reports', make: reports },
  { hash: '#audit', label: 'Audit log', make: audit },
];

const trouble = html('p', { class: 'note bad', role: 'alert' });

/** @type {import('./parts.js').View | undefined} */
let view;
let timer = 0;
let isRefreshing = false;
let isOutdated = false;

/** One at a time, so that answers cannot overtake each other. A hidden page asks for nothing. */
async function refresh() {
  clearTimeout(timer);
  isOutdated = isRefreshing;
  if (isRefreshing || !view || document.hidden) return;
  isRefreshing = true;
  show(trouble, await view.refresh().then(() => '', messageOf));
  isRefreshing = false;
  if (isOutdated) refresh();
  else if (view?.isLive) timer = setTimeout(refresh, REFRESH_MS);
}

function showLogin() {
  view = undefined;
  document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
  const login = form([NAME, PASSWORD], [submit('Log in')], async (values) => {
    setSession(await call('POST', 'session', values));
  });
  const hint = html('p', { class: 'muted' }, 'Use the name and password of an admin’s account.');
  const card = html('main', { class: 'card narrow' }, html('h1', {}, 'Admin login'), hint, login);
  byId('who').replaceChildren();
  byId('frame').replaceChildren(card);
  login.querySelector('input')?.focus();
}

function logOut() {
  call('DELETE', 'session').then(
    () => setSession(undefined),
    (error) => toast(messageOf(error)),
  );
}

function showPage() {
  if (!session) {
    showLogin();
    return;
  }
  const chosen = VIEWS.find(({ hash }) => hash === location.hash) ?? VIEWS[0];
  const links = VIEWS.map((each) =>
    html('a', { href: each.hash, 'aria-current': each === chosen && 'page' }, each.label),
  );
  view = chosen.make();
  const main = html('main', { class: 'stack' }, trouble, ...view.content);
  const menu = html('nav', { 'aria-label': 'Admin' }, ...links);
  show(byId('who'), html('span', { class: 'muted' }, session.name), button('Log out', logOut));
  byId('frame').replaceChildren(html('div', { class: 'desk' }, menu, main));
  main.querySelector('h1')?.focus({ preventScroll: true });
  refresh();
}

addEventListener('session', showPage);
addEventListener('hashchange', showPage);
addEventListener('changed', refresh);
document.addEventListener('visibilitychange', refresh);
call('GET', 'session').then(setSession, showLogin);
await openWorld();
