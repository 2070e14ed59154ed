// The front page: how to connect, and the map.
import { byId, copyable, html } from './dom.js';
import { worldMap } from './map.js';
import { census, openWorld } from './world.js';

const ACCOUNT_HINTS = {
  off: 'Accounts are made by whoever runs this world.',
  invitation: 'To get an account, ask whoever runs this world for an invitation.',
  open: html('a', { href: '/sign-up' }, 'Sign up for an account.'),
};

const world = await openWorld();
byId('heading').textContent = `Welcome to ${world.name}`;
byId('census').textContent = census(world);
byId('address').append(copyable('Login address', world.login_url));
byId('account-hint').append(ACCOUNT_HINTS[world.sign_up]);
byId('map').append(worldMap(world.regions));
