// The private PostgreSQL of tools/with-postgres. Each world gets a schema of its own there.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';

export const POSTGRES = process.env.SKERRY_TEST_POSTGRES;

// The options of a test that makes no sense on PostgreSQL.
export const onlyOnSqlite = (reason) => ({ skip: POSTGRES && `only for SQLite: ${reason}` });

export function psql(url, sql) {
  const options = ['--no-psqlrc', '--quiet', '--tuples-only', '--no-align'];
  return execFileSync('psql', [...options, '--dbname', url, '--command', sql]).toString().trim();
}

// Returns its URL.
export function createSchema() {
  const name = `test_${randomBytes(8).toString('hex')}`;
  psql(POSTGRES, `CREATE SCHEMA ${name}`);
  return `${POSTGRES}&options=-csearch_path%3D${name}`;
}
