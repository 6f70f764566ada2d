import pg from 'pg';
import { randomId, setting } from './environment.ts';

export interface Database {
  url: string;
  drop(): Promise<void>;
}

export async function createDatabase(): Promise<Database> {
  const name = `test_${randomId()}`;
  await execute(`CREATE DATABASE ${name} TEMPLATE template0`);
  // A socket's URL has a user and no host, which the URL class refuses.
  const url = setting('TOPICGATE_TEST_POSTGRES').replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${name}`);
  return { url, drop: () => execute(`DROP DATABASE ${name} WITH (FORCE)`) };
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
