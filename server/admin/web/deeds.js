// What an admin does to people, from whichever view.
import { call } from './api.js';
import { ask } from './dialog.js';
import { button } from './dom.js';
import { NEW_PASSWORD } from './form.js';

/** @typedef {{id: string, name: string}} Person */

const REASON = { name: 'reason', label: 'Reason', isOptional: true, hint: 'They are shown it.' };

/**
 * @param {Person} person
 * @param {string} deed the end of its path
 * @param {import('./dialog.js').Question} question
 * @param {string} news
 */
function askAbout({ id }, deed, question, news) {
  ask(question, async (values) => {
    await call('POST', `admin/accounts/${id}/${deed}`, values);
    return news;
  });
}

/** @param {Person} person */
export function kick(person) {
  const question = {
    title: `Kick ${person.name}?`,
    text: 'They are logged out, and may log in again.',
    verb: 'Kick',
    fields: [REASON],
  };
  askAbout(person, 'kick', question, `Kicked ${person.name}.`);
}

/** @param {Person} person */
export function ban(person) {
  const question = {
    title: `Ban ${person.name}?`,
    text: 'They are logged out, and cannot log in until the ban is lifted. They keep all they own.',
    verb: 'Ban',
    isGrave: true,
    fields: [REASON],
  };
  askAbout(person, 'ban', question, `Banned ${person.name}.`);
}

/** @param {Person} person */
export function unban(person) {
  const title = `Lift the ban on ${person.name}?`;
  const question = { title, text: 'They can log in again.', verb: 'Lift it' };
  askAbout(person, 'unban', question, `Lifted the ban on ${person.name}.`);
}

/** @param {Person} person */
export function setPassword(person) {
  const question = {
    title: `New password for ${person.name}`,
    text: 'The old one stops working at once.',
    verb: 'Set it',
    fields: [NEW_PASSWORD],
  };
  askAbout(person, 'password', question, `Set the password of ${person.name}.`);
}

/** @param {() => import('./world.js').Region[]} regionsNow */
export function broadcastButton(regionsNow) {
  return button('Broadcast', () => {
    /** @type {[string, string][]} */
    const places = regionsNow().map(({ id, name }) => [id, name]);
    /** @type {import('./form.js').Field[]} */
    const fields = [
      { name: 'text', label: 'Message', type: 'textarea' },
      { name: 'region_id', label: 'To', choices: [['', 'The whole world'], ...places] },
    ];
    const text = 'Everyone who is online there is shown it.';
    ask({ title: 'Broadcast a message', text, verb: 'Send', fields }, async (values) => {
      await call('POST', 'admin/broadcast', values);
      return 'The message has been sent.';
    });
  });
}
