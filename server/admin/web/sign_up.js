// Sign-up. An invitation's code is the address's fragment, which reaches no proxy's log.
import { call } from './api.js';
import { byId, html } from './dom.js';
import { checkRepeated, conclude, form, NEW_ACCOUNT, REPEATED, submit } from './form.js';
import { openWorld } from './world.js';

const invitation = location.hash.slice(1);
addEventListener('hashchange', () => location.reload());

const signUp = form([...NEW_ACCOUNT, REPEATED], [submit('Create my account')], async (values) => {
  const { repeated, ...details } = values;
  checkRepeated(details.password, repeated);
  const { name } = await call('POST', 'sign-up', { ...details, invitation });
  conclude(signUp, `Welcome, ${name}. `, html('a', { href: '/' }, 'See how to connect.'));
});

const { sign_up: mode } = await openWorld();
const isAllowed = mode === 'open' || (mode === 'invitation' && invitation);
const remedy = mode === 'off' ? 'an account' : 'an invitation link';
const refusal = `This world is not open to everyone. Ask whoever runs it for ${remedy}.`;
byId('main').append(isAllowed ? signUp : html('p', {}, refusal));
