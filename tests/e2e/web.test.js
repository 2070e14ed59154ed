// The web page in Chromium. Ann is the admin. With SKERRY_SCREENSHOTS naming a folder, each page
// is also pictured there, wide in light and narrow in dark.
/* global document */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import test from 'node:test';

import { makeArchive, readArchive } from './support/archive.js';
import { launch, openPage, shows, submit } from './support/browser.js';
import { callCapability } from './support/estate.js';
import { credentials, logIn, logInWith, parsed, request } from './support/http.js';
import { LAST_NAME, PASSWORD, World } from './support/server.js';
import { text, Viewer } from './support/viewer.js';
import { until } from './support/wait.js';

const MARKUP = '<img src=x onerror=alert(1)><b>"&amp;';
const GRID_NAME = `Isles ${MARKUP}`;
const PLYWOOD = '89556747-24cb-43ed-920b-47caed15465f';
const LOOKS = [
  { name: 'narrow', colorScheme: 'dark', size: { width: 360, height: 740 } },
  { name: 'wide', colorScheme: 'light', size: { width: 1200, height: 760 } },
];

// Nothing sticks out at either width, and nobody's text has become an element.
async function inspect(page, name) {
  for (const { colorScheme, size, ...look } of LOOKS) {
    await page.setViewportSize(size);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= size.width, `${name} is ${width} pixels wide`);
    const folder = process.env.SKERRY_SCREENSHOTS;
    if (!folder) continue;
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(folder, `${name}-${look.name}.png`), fullPage: true });
  }
  assert.equal(await page.locator('img[src=x]').count(), 0);
  assert.deepEqual(page.faults, []);
}

const isLoaded = (image) => image.evaluate((element) => element.naturalWidth > 0);

test('the web page', async (t) => {
  const launching = launch(t);
  const world = await World.create(t, ['Ann', 'Bob', 'Cat']);
  await world.addRegion('East', '1001,1000');
  const server = await world.serve({ config: `sign_up = invitation\ngrid_name = ${GRID_NAME}\n` });
  const browser = await launching;
  const [page, guest] = await Promise.all([openPage(browser, server), openPage(browser, server)]);
  const dialog = page.getByRole('dialog');
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const visit = (name) => page.getByRole('link', { name, exact: true }).click();
  const row = (hasText) => page.getByRole('row').filter({ hasText });
  const attempt = (first, password) => logIn(server.url, credentials(first, password));
  let bob = await Viewer.join(server, 'Bob');
  const cat = await Viewer.join(server, 'Cat', { start: 'uri:East&128&128&0' });

  await t.test('the splash page and the front page show the map and how to connect', async () => {
    const info = await parsed(await request(`${server.url}get_grid_info`));
    const isDrawn = async (x) => (await request(`${server.url}map-1-${x}-1000-objects.jpg`)).status;
    await until('the map', async () => (await isDrawn(1000)) + (await isDrawn(1001)) === 400);
    await guest.goto(`${info.welcome}?lang=en&channel=Firestorm`);
    await shows(guest, '2 people online · 2 regions');
    assert.equal(await guest.getByRole('heading').textContent(), GRID_NAME);
    await until('a tile', () => isLoaded(guest.locator('.map img').first()));
    await inspect(guest, 'splash');

    await guest.goto(info.about);
    assert.equal(await guest.getByLabel('Login address').inputValue(), server.url);
    await inspect(guest, 'home');
    const label = guest.getByText('East · 1 here');
    const westEdge = () => until('the label', async () => (await label.boundingBox())?.x);
    const before = await westEdge();
    await guest.getByRole('group').press('ArrowRight');
    assert.ok((await westEdge()) < before);
  });

  await t.test('only an admin gets in, and the keyboard is enough', async () => {
    await page.goto('/admin');
    await submit(page, { Name: `Bob ${LAST_NAME}`, Password: PASSWORD }, 'Log in');
    await shows(page, "That account is not an admin's.");
    await inspect(page, 'login');
    await page.reload();
    await page.locator('input:focus').waitFor();
    await page.keyboard.type(`ann.${LAST_NAME}`);
    await page.keyboard.press('Tab');
    await page.keyboard.type(`${PASSWORD}\n`);
    await page.locator('h1:focus', { hasText: 'Overview' }).waitFor();
    assert.equal(await page.evaluate(() => document.cookie), '');
  });

  await t.test('the overview plots what this server measures', async () => {
    const plot = (hasText) => page.getByRole('figure').filter({ hasText });
    await plot('People').getByText('2', { exact: true }).waitFor();
    await plot('UDP traffic').locator('path.series-1').waitFor({ state: 'attached' });
    await shows(page, '2 of 2');
    await inspect(page, 'overview');
  });

  await t.test('a broadcast reaches one region, or all', async () => {
    const heard = (viewer) =>
      viewer.received('ImprovedInstantMessage').map(({ MessageBlock: block }) => {
        return `${text(block.FromAgentName)}: ${text(block.Message)}`;
      });
    await press('Broadcast');
    await dialog.getByLabel('To').selectOption('East');
    await submit(dialog, { Message: 'only here' }, 'Send');
    await press('Broadcast');
    await dialog.getByLabel('Message').fill(MARKUP);
    await inspect(page, 'broadcast');
    await press('Send');
    await until('both messages', () => heard(cat).length === 2 && heard(bob).length > 0);
    assert.deepEqual(heard(bob), [`Ann Tester: ${MARKUP}`]);
    assert.deepEqual(heard(cat), ['Ann Tester: only here', `Ann Tester: ${MARKUP}`]);
  });

  await t.test('an abuse report is shown as text, with its picture, and is deleted', async () => {
    const { urls } = await logInWith(server.url, 'Ann', ['ViewerAsset']);
    const picture = (await request(`${urls.ViewerAsset}?texture_id=${PLYWOOD}`)).body;
    const summary = MARKUP.replace(/&/g, '&amp;').replace(/</g, '&lt;');
    const report = { summary, details: 'one\ntwo', category: 55, 'abuser-id': bob.id };
    const plan = await parsed(await callCapability(cat, 'SendUserReportWithScreenshot', report));
    await parsed(await request(plan.uploader, { body: picture }));
    await visit('Reports');
    await Promise.all([MARKUP, 'Harassment'].map((words) => shows(page.locator('article'), words)));
    await press('Show the screenshot');
    await until('the screenshot', () => isLoaded(page.getByAltText('screenshot')));
    await inspect(page, 'reports');
    await press('Delete: report 1');
    await press('Delete');
    await shows(page, 'There is no report.');
  });

  await t.test('people are listed with their links, and are kicked and banned', async () => {
    await visit('People');
    await row('Bob Tester').getByText(/^\d+ ms$/).waitFor();
    assert.match(await row('Cat Tester').innerText(), /East.* ms\s+\d+\.\d%\s+\S+ k?B, \d+ obj/s);
    await inspect(page, 'people');
    await press('Kick: Bob Tester');
    await submit(dialog, { Reason: 'noise' }, 'Kick');
    assert.match((await until('the kick', () => bob.disconnection)).message, /kicked you: noise/);

    // The focus outlasts the table's refresh, which drops Bob's row.
    await page.getByRole('button', { name: 'Ban: Cat Tester' }).focus();
    await row('Bob Tester').waitFor({ state: 'detached' });
    await page.keyboard.press('Enter');
    await dialog.getByLabel('Reason').pressSequentially('spam\n');
    assert.match((await until('the ban', () => cat.disconnection)).message, /banned you: spam/);
    assert.equal((await attempt('Cat')).login, 'false');
  });

  await t.test('accounts are found, unbanned, added and given passwords', async () => {
    await visit('Accounts');
    await row('Cat Tester').getByText('Banned').waitFor();
    await inspect(page, 'accounts');
    await page.getByRole('searchbox').fill('CA');
    await row('Bob Tester').waitFor({ state: 'detached' });
    await press('Unban: Cat Tester');
    await press('Lift it');
    await press('Set password: Cat Tester');
    await submit(dialog, { Password: 'another one' }, 'Set it');
    await shows(page, 'Set the password of Cat Tester.');
    assert.equal((await attempt('Cat', 'another one')).login, 'true');

    await press('Add an account');
    await submit(dialog, { First: 'cat', Last: LAST_NAME, Password: PASSWORD }, 'Add');
    await shows(dialog, 'There is already an account called Cat Tester');
    await submit(dialog, { First: 'Carl', Email: 'carl@example.org' }, 'Add');
    await row('carl@example.org').waitFor();
  });

  await t.test('an invitation makes one account, whose owner changes its password', async () => {
    await press('New invitation');
    await submit(dialog, { 'For whom': MARKUP }, 'Create');
    const link = await page.getByLabel('Invitation link').inputValue();
    await press('Done');
    await row(MARKUP).waitFor();
    await guest.goto('/sign-up');
    await shows(guest, 'for an invitation link');
    await guest.goto(link);
    const dan = { First: 'Dan', Last: LAST_NAME, Password: PASSWORD, Repeat: 'something else' };
    await submit(guest, dan, 'Create my account');
    await shows(guest, 'The two passwords differ.');
    await inspect(guest, 'sign-up');
    await submit(guest, { Repeat: PASSWORD }, 'Create my account');
    await shows(guest, 'Welcome, Dan Tester.');
    await guest.reload();
    await submit(guest, { ...dan, First: 'Eve', Repeat: PASSWORD }, 'Create my account');
    await shows(guest, 'used up');

    await guest.goto((await parsed(await request(`${server.url}get_grid_info`))).password);
    const change = { Name: 'Dan Tester', Current: PASSWORD, New: 'pässword', Repeat: 'pässword' };
    await submit(guest, change, 'Change it');
    await shows(guest, 'has been changed');
    assert.equal((await attempt('Dan', 'pässword')).login, 'true');
  });

  await t.test('a bad archive stops nothing, and a good one replaces its region', async () => {
    // Noise makes it several pieces long.
    makeArchive(world);
    world.write('made/padding', randomBytes(1_200_000));
    const whole = execFileSync('tar', ['-cz', '-C', `${world.folder}/made`, '.'], {
      maxBuffer: Infinity,
    });
    const load = async (content) => {
      await press('Load OAR: Welcome');
      await dialog.getByLabel('Archive').setInputFiles(world.write('padded.oar', content));
      await press('Upload and load');
    };
    bob = await Viewer.join(server, 'Bob');
    await visit('Regions');
    await load(whole.subarray(0, whole.length - 5000));
    await shows(page, /Failed\. The archive was not loaded/);
    assert.equal(bob.disconnection, undefined);

    await load(whole);
    await shows(page, 'Loaded 100 objects, 199 prims');
    await row('Welcome').filter({ hasText: 'Running' }).getByText('199').waitFor();
    await until('the end of the visit', () => bob.disconnection);
    await inspect(page, 'regions');
    bob = await Viewer.join(server, 'Bob', { start: 'uri:Welcome&128&128&0' });
    await until('the new objects', () => bob.prims.length === 199);
  });

  await t.test('a region is downloaded as an archive', async () => {
    await press('Save OAR: Welcome');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: /^Download/ }).click(),
    ]);
    assert.equal(download.suggestedFilename(), 'Welcome.oar');
    assert.equal((await readArchive(world, await download.path())).prims.length, 199);
    await press('Dismiss');
    await page.getByRole('region', { name: 'Archive' }).waitFor({ state: 'hidden' });
  });

  await t.test('every deed is in the audit log', async () => {
    await visit('Audit log');
    await row('logged in').waitFor();
    assert.deepEqual((await page.locator('td.wide').allTextContents()).reverse(), [
      'logged in to the web page from 127.0.0.1',
      'told everyone: only here',
      `told everyone: ${MARKUP}`,
      'deleted abuse report 1',
      'kicked Bob Tester: noise',
      'banned Cat Tester: spam',
      'lifted the ban on Cat Tester',
      'set the password of Cat Tester',
      'added the account Carl Tester',
      `invited ${MARKUP}, for 1 account`,
      `signed up from 127.0.0.1 with the invitation for ${MARKUP}`,
      'had the region stopped, to replace it with an archive',
      'saved the region as an archive',
    ]);
    await inspect(page, 'audit');
  });

  await t.test('an open page returns to the login when its session ends', async () => {
    await visit('Overview');
    await world.run(['user', 'passwd', 'Ann Tester', '--password-stdin'], 'changed-words\n');
    await submit(page, { Name: 'Ann Tester', Password: 'changed-words' }, 'Log in');
    await press('Log out');
    await shows(page, 'Admin login');
    assert.deepEqual(await page.context().cookies(), []);
    assert.deepEqual([...page.faults, ...guest.faults], []);
  });
});
