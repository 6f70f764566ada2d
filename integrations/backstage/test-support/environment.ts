import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** There are no default addresses: a test uses only the servers that were started for it. */
export function setting(name: 'TOPICGATE_BIN' | 'TOPICGATE_TEST_BROKERS' | 'TOPICGATE_TEST_POSTGRES'): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run "make test-web" in the repository's root`);
  return value;
}

export const brokers = (): string[] => setting('TOPICGATE_TEST_BROKERS').split(',');

/** For names on servers that tests share. */
export const randomId = (): string => randomBytes(5).toString('hex');

/** For a server whose address must be in a config before it starts. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

const patience = 120_000;

/** Polls until `look` gives something truthy, and returns that. The deadline only ends a test that hangs. */
export async function eventually<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<Exclude<T, false>>> {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(100)) {
    const seen = await look();
    if (seen) return seen as NonNullable<Exclude<T, false>>;
  }
  throw new Error(`gave up waiting for ${what}`);
}
