import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDatabase } from './database.ts';
import { setting } from './environment.ts';
import { run } from './program.ts';

export interface Service {
  /** The server's root, without /api/v1. */
  url: string;
  /** Calls a path under /api/v1, and fails unless the reply is 2xx. */
  call<T = unknown>(token: string, method: string, path: string, body?: unknown): Promise<T>;
  log(): string;
  /** Ends the service and drops its database. Topics stay: the test deletes its own. */
  stop(): Promise<void>;
}

/** Starts the built service on a new database. `config` is its file, less `database_url` and, optionally, `listen`. */
export async function startService(config: object): Promise<Service> {
  const binary = setting('TOPICGATE_BIN');
  const database = await createDatabase();
  const folder = await mkdtemp(join(tmpdir(), 'topicgate-web-'));
  const file = join(folder, 'config.yaml');
  const defaults = { listen: '127.0.0.1:0', database_url: database.url, executor: { poll: '200ms' } };
  await writeFile(file, JSON.stringify({ ...defaults, ...config }, null, 2));

  const program = run(binary, ['--config', file, '--data-dir', folder]);
  const stop = async () => {
    await program.stop();
    await Promise.all([database.drop(), rm(folder, { recursive: true })]);
  };
  try {
    const [, url = ''] = await program.says(/(?:"msg":"listening","url":"|Topicgate is at )(http:\/\/[0-9.:]+)[" ]/);
    return {
      url,
      call: (token, method, path, body) => callJson(token, method, `${url}/api/v1${path}`, body),
      log: () => program.log(),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

export function send(token: string, method: string, url: string, body?: unknown): Promise<Response> {
  return fetch(url, {
    method,
    headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
  });
}

/** Fails unless the reply is 2xx. */
export async function callJson<T = unknown>(token: string, method: string, url: string, body?: unknown): Promise<T> {
  const response = await send(token, method, url, body);
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}: ${text}`);
  return (text ? JSON.parse(text) : undefined) as T;
}
