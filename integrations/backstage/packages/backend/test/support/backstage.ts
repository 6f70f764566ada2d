import { Writable } from 'node:stream';
import { createBackend } from '@backstage/backend-defaults';
import { HostDiscovery } from '@backstage/backend-defaults/discovery';
import { WinstonLogger } from '@backstage/backend-defaults/rootLogger';
import {
  coreServices,
  createServiceFactory,
  type AuthService,
  type BackendFeature,
} from '@backstage/backend-plugin-api';
import { ConfigReader, type AppConfig } from '@backstage/config';
import { transports } from 'winston';
import { callJson, createDatabase } from '../../../../test-support/index.ts';
import { authOf, signInModule, type User } from './modules.ts';

export type Config = AppConfig['data'];
export type Backstage = Awaited<ReturnType<typeof startBackstage>>;

/**
 * Starts a real backend on loopback and a new database. Later configs win over earlier ones.
 * It ends with the process, which --test-force-exit sees to: stop() would leave its background work to fail.
 */
export async function startBackstage(port: number, configs: Config[], features: BackendFeature[] = []) {
  const url = `http://127.0.0.1:${port}`;
  const database = await createDatabase();
  database.dropAtExit();
  const base = {
    app: { baseUrl: url },
    auth: { providers: { header: {} } },
    backend: {
      baseUrl: url,
      listen: { host: '127.0.0.1', port },
      database: {
        client: 'pg',
        connection: database.url,
        pluginDivisionMode: 'schema',
        knexConfig: { pool: { min: 0, max: 5 } },
      },
    },
  };
  const config = ConfigReader.fromConfigs([base, ...configs].map(data => ({ context: 'test', data })));
  let log = '';
  const stream = new Writable({ write: (line, _, done) => done(void (log += String(line))) });
  const logger = WinstonLogger.create({ level: 'info', transports: [new transports.Stream({ stream })] });
  const auth = {} as Record<'catalog' | 'scaffolder' | 'proxy', AuthService>;

  const backend = createBackend();
  backend.add(createServiceFactory({ service: coreServices.rootConfig, deps: {}, factory: () => config }));
  backend.add(createServiceFactory({ service: coreServices.rootLogger, deps: {}, factory: () => logger }));
  backend.add(import('@backstage/plugin-auth-backend'));
  backend.add(import('@backstage/plugin-catalog-backend'));
  backend.add(import('@backstage/plugin-catalog-backend-module-scaffolder-entity-model'));
  backend.add(import('@backstage/plugin-proxy-backend'));
  backend.add(import('@backstage/plugin-scaffolder-backend'));
  backend.add(import('@topicgate/backstage-backend'));
  for (const plugin of ['catalog', 'scaffolder', 'proxy'] as const)
    backend.add(authOf(plugin, service => (auth[plugin] = service)));
  for (const feature of [signInModule, ...features]) backend.add(feature);

  await backend.start();

  const sessions = new Map<User, string>();
  async function signIn(user: User): Promise<string> {
    if (!sessions.has(user)) {
      const response = await fetch(`${url}/api/auth/header/refresh`, { headers: { 'x-user': user } });
      if (!response.ok) throw new Error(`${user} could not sign in: ${await response.text()}`);
      sessions.set(user, ((await response.json()) as { backstageIdentity: { token: string } }).backstageIdentity.token);
    }
    return sessions.get(user)!;
  }

  return {
    url,
    databaseUrl: database.url,
    /** Each plugin's auth service. */
    auth,
    discovery: HostDiscovery.fromConfig(config),
    signIn,
    /** Calls a path under /api, and fails unless the reply is 2xx. */
    call: async <T = unknown>(user: User, method: string, path: string, body?: unknown) =>
      callJson<T>(await signIn(user), method, `${url}/api${path}`, body),
    log: () => log,
  };
}
