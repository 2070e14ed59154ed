// A world as it is stored, read and copied without the server's code: the files of a format's
// folder, and the tables on either engine.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import zlib from 'node:zlib';

import { psql } from '../support/postgres.js';

export const FORMATS = fileURLToPath(new URL('../../formats', import.meta.url));
const [DATA, DUMP, EXPECTED] = ['data.tar.gz', 'postgres.sql.gz', 'expected.json.gz'];
const MAX_OUTPUT_BYTES = 64 << 20;

const run = (program, args, input) =>
  execFileSync(program, args, { input, maxBuffer: MAX_OUTPUT_BYTES });
const compress = (content) => zlib.gzipSync(content, { level: zlib.constants.Z_BEST_COMPRESSION });
const unpacked = (folder, name) => zlib.gunzipSync(fs.readFileSync(path.join(folder, name)));

// The first column of each row, as text.
export function query(world, sql) {
  if (world.database) return psql(world.database, sql).split('\n').filter(Boolean);
  const script = `
import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
print(json.dumps([str(row[0]) for row in db.execute(sys.argv[2])]))
db.close()`;
  return JSON.parse(run('python3', ['-c', script, path.join(world.data, 'skerry.db'), sql]));
}

export const formatOf = (world) =>
  Number(query(world, world.database ? 'SELECT * FROM skerry_version' : 'PRAGMA user_version')[0]);

// By table.
export function countRows(world) {
  const listing = world.database
    ? 'SELECT tablename FROM pg_tables WHERE schemaname = current_schema'
    : "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
  const tables = query(world, listing).sort();
  const counts = tables.map((table) => `SELECT '${table} ' || count(*) FROM ${table}`);
  const rows = query(world, counts.join(' UNION ALL ')).map((row) => row.split(' '));
  return Object.fromEntries(rows.map(([table, count]) => [table, Number(count)]));
}

// It names no schema, role or setting, so it loads wherever the search path leads, in any version.
function dump(world, ...options) {
  const [schema] = query(world, 'SELECT current_schema');
  const args = ['--dbname', world.database, '--schema', schema, '--no-owner', '--no-privileges'];
  return `${run('pg_dump', [...args, ...options])}`
    .replace(/^(--|SET |SELECT pg_catalog.set_config|CREATE SCHEMA |\\(un)?restrict ).*\n/gm, '')
    .replaceAll(`${schema}.`, '')
    .replace(/\n{3,}/g, '\n\n');
}

// The statements that would make its tables and indexes.
export function schemaOf(world) {
  const statements = world.database
    ? dump(world, '--schema-only').split(';\n')
    : query(world, 'SELECT sql FROM sqlite_master WHERE sql IS NOT NULL');
  return statements.map((statement) => statement.replace(/\s+/g, ' ').trim());
}

export function saveData(world, folder) {
  // Deleted rows in free pages, and the lock files, name the machine.
  query(world, 'VACUUM');
  for (const name of fs.readdirSync(world.data)) {
    if (name.endsWith('.lock')) fs.truncateSync(path.join(world.data, name));
  }
  const anonymous = ['--owner=0', '--group=0', '--numeric-owner', '--sort=name'];
  const tar = run('tar', ['-c', ...anonymous, '-C', world.data, '.']);
  fs.writeFileSync(path.join(folder, DATA), compress(tar));
}

export function saveDump(world, folder) {
  const sql = `SET client_encoding = 'UTF8';${dump(world)}`;
  fs.writeFileSync(path.join(folder, DUMP), compress(sql));
}

export function saveExpected(expected, folder) {
  fs.writeFileSync(path.join(folder, EXPECTED), compress(JSON.stringify(expected, null, 1)));
}

export const readExpected = (folder) => JSON.parse(unpacked(folder, EXPECTED));

export const holds = (folder, words) =>
  [DATA, DUMP, EXPECTED].some((name) => unpacked(folder, name).includes(words));

// Gives an empty world the folder's data, on the world's engine.
export function load(world, folder) {
  if (world.database) {
    const options = ['--no-psqlrc', '--single-transaction', '--set=ON_ERROR_STOP=1', '--file=-'];
    run('psql', [...options, '--dbname', world.database], unpacked(folder, DUMP));
  } else {
    fs.mkdirSync(world.data);
    run('tar', ['-x', '-C', world.data], unpacked(folder, DATA));
  }
}
