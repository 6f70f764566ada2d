import { execFileSync } from 'node:child_process';
import pg from 'pg';
import { randomId, setting } from './environment.ts';

export interface Database {
  url: string;
  drop(): Promise<void>;
  /** For a database that this process uses to the last. */
  dropAtExit(): void;
}

export async function createDatabase(): Promise<Database> {
  const name = `test_${randomId()}`;
  await execute(`CREATE DATABASE ${name} TEMPLATE template0`);
  // A socket's URL has a user and no host, which the URL class refuses.
  const url = setting('TOPICGATE_TEST_POSTGRES').replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${name}`);
  const drop = `DROP DATABASE ${name} WITH (FORCE)`;
  return {
    url,
    drop: () => execute(drop),
    // Nothing can be awaited at exit, so another process does it.
    dropAtExit: () => process.once('exit', () => execFileSync(process.execPath, [import.meta.filename, drop])),
  };
}

async function execute(statement: string): Promise<void> {
  const client = new pg.Client(setting('TOPICGATE_TEST_POSTGRES'));
  await client.connect();
  try {
    await client.query(statement);
  } finally {
    await client.end();
  }
}

if (process.argv[1] === import.meta.filename) await execute(process.argv[2]!);
