// Data stored by each release opens, whole, in this one. See tests/formats/README.md.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { differences, observeAsOperator, observeAsResidents } from './formats/observe.js';
import { countRows, formatOf, FORMATS, load, readExpected, schemaOf } from './formats/stored.js';
import { skerry, World } from './support/server.js';

const RELEASED = fs.readdirSync(FORMATS).filter((name) => /^\d+$/.test(name));
const LOST = 'Stored data no longer reads as it did. Mend the server, and leave the data as it is.';

function assertNone(lines, advice) {
  assert.ok(lines.length === 0, [advice, ...lines].join('\n'));
}

function assertSameSchema(opened, fresh) {
  const only = (these, those, where) =>
    these.filter((statement) => !those.includes(statement)).map((it) => `only ${where}: ${it}`);
  assertNone(
    [...only(opened, fresh, 'in the old world'), ...only(fresh, opened, 'in a new world')],
    'A released script in server/db/schema.c has been edited. Put it back, make the change in a ' +
      'new script at the end of MIGRATIONS, and run tests/formats/make. If no release has the ' +
      'edited script yet, run tests/formats/make --replace instead.',
  );
}

test('released formats', async (t) => {
  const fresh = await World.create(t, ['Ann']);

  await t.test('every format up to this one has a folder', () => {
    const all = Array.from({ length: formatOf(fresh) }, (_, index) => `${index + 1}`);
    assertNone(
      all.filter((format) => !RELEASED.includes(format)).map((format) => `format ${format}`),
      'A format has no folder in tests/formats. Run tests/formats/make, and commit what it makes.',
    );
  });

  for (const format of RELEASED) {
    const folder = path.join(FORMATS, format);
    const { login, rows, operator, residents } = readExpected(folder);
    const world = await World.create(t);
    load(world, folder);

    await t.test(`format ${format} is brought to the schema of a new world`, async () => {
      // After an edited script this may fail, and the comparison says why.
      const { stderr } = await skerry(['region', 'list', ...world.place]);
      assert.equal(formatOf(world), formatOf(fresh), `it was not migrated:\n${stderr}`);
      assertSameSchema(schemaOf(world), schemaOf(fresh));
    });

    await t.test(`format ${format} keeps its rows, and has no damage`, async () => {
      await world.run(['check']);
      const counts = countRows(world);
      const shrunk = Object.keys(rows).filter((table) => (counts[table] ?? 0) < rows[table]);
      assertNone(shrunk.map((table) => `${table}: ${rows[table]} became ${counts[table]}`), LOST);
    });

    await t.test(`format ${format} is exported and listed as it was`, async () => {
      assertNone(differences(operator, await observeAsOperator(world, login)), LOST);
    });

    await t.test(`people log in to format ${format}, and see what they had`, async () => {
      const server = await world.serve();
      const seen = await observeAsResidents(server, login, operator.regions);
      assertNone(differences(residents, seen), LOST);
      await Promise.all(server.viewers.map((viewer) => viewer.logOut()));
      await server.stop();
      await world.run(['check']);
    });
  }
});
