// Chromium, from PATH or $CHROMIUM, driven by Playwright. It can reach only the server under test.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { chromium } from 'playwright-core';

import { HOST } from './server.js';

const TIMEOUT_MS = 30_000;

function findChromium() {
  const inPath = process.env.PATH.split(path.delimiter).map((each) => path.join(each, 'chromium'));
  const found = process.env.CHROMIUM ?? inPath.find((file) => fs.existsSync(file));
  assert.ok(found, 'install chromium, or name a browser of its family in CHROMIUM');
  return found;
}

export async function launch(t) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${HOST}`,
    ],
  });
  t.after(() => browser.close());
  return browser;
}

// A page with cookies of its own. `page.faults` lists its scripts' errors, its breaches of the
// security policy, and its requests to anywhere else.
export async function openPage(browser, server) {
  const context = await browser.newContext({ baseURL: server.url, locale: 'en-GB' });
  context.setDefaultTimeout(TIMEOUT_MS);
  const page = await context.newPage();
  page.faults = [];
  await context.route(
    (url) => !url.href.startsWith(server.url),
    (route) => {
      page.faults.push(route.request().url());
      return route.abort();
    },
  );
  page.on('pageerror', (error) => page.faults.push(error.message));
  page.on('console', (message) => {
    const isRefusal = message.text().startsWith('Failed to load resource');
    if (message.type() === 'error' && !isRefusal) page.faults.push(message.text());
  });
  return page;
}

// Fills in fields by their labels, and presses the button.
export async function submit(scope, fields, buttonName) {
  for (const [label, value] of Object.entries(fields)) {
    await scope.getByLabel(new RegExp(`^${label}`)).fill(value);
  }
  await scope.getByRole('button', { name: buttonName, exact: true }).click();
}

export const shows = (scope, text) => scope.getByText(text).first().waitFor();
