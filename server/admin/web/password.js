// Changing one's own password.
import { call } from './api.js';
import { byId, html } from './dom.js';
import * as forms from './form.js';
import { openWorld } from './world.js';

const FIELDS = [
  forms.NAME,
  { ...forms.PASSWORD, label: 'Current password' },
  { ...forms.NEW_PASSWORD, name: 'new_password', label: 'New password' },
  forms.REPEATED,
];

const change = forms.form(FIELDS, [forms.submit('Change it')], async ({ repeated, ...values }) => {
  forms.checkRepeated(values.new_password, repeated);
  await call('POST', 'password', values);
  forms.conclude(change, 'Your password has been changed.');
});

const help = 'Forgotten it? Whoever runs this world can set a new one.';
byId('main').append(change, html('small', {}, help));
await openWorld();
