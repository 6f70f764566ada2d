import assert from 'node:assert/strict';
import { subscribe } from 'node:diagnostics_channel';
import { after } from 'node:test';
import type { BackendFeature } from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import { brokers, eventually, freePort, randomId, startService } from '../../../../test-support/index.ts';
import { startBackstage, type Config } from './backstage.ts';
import { documentedConfig } from './manual.ts';
import { fixedEntities } from './modules.ts';
import { startRelay } from './relay.ts';

const fetched = new Set<string>();
subscribe('undici:request:create', message =>
  fetched.add(new URL((message as { request: { origin: string } }).request.origin).hostname),
);

type AppConfig = { discovery: { endpoints: Config[] } };

interface Options {
  /** Each cluster's keys, less its name. The manual's config has the cluster prod. */
  clusters?: Record<string, object>;
  /** More keys for catalog.providers.topicgate. */
  provider?: Config;
  /** More keys for the service. */
  service?: object;
  entities?: Entity[];
  /** More of Backstage's backend. */
  features?: BackendFeature[];
  /** The topics are not on the shared brokers, so need no deleting. */
  throwaway?: boolean;
}

/** Every topic of a test has this in its name. The service's grants cover no others on the shared brokers. */
export const id = randomId();

export type Stack = Awaited<ReturnType<typeof startStack>>;

/** Starts the service and Backstage with the manual's configs. They last until the file's last test. */
export async function startStack({ clusters = { prod: {} }, provider = {}, entities = [], ...options }: Options = {}) {
  const cleanups: (() => unknown)[] = [];
  const stop = async () => {
    const failures: unknown[] = [];
    for (const cleanup of cleanups.splice(0).reverse())
      await Promise.resolve()
        .then(cleanup)
        .catch((error: unknown) => failures.push(error));
    assert.deepEqual(failures, []);
    assert.deepEqual(
      [...fetched].filter(host => host !== '127.0.0.1'),
      [],
      'Backstage fetches from loopback only',
    );
  };
  after(stop);

  const [servicePort, backstagePort] = await Promise.all([freePort(), freePort()]);
  const relay = await startRelay(servicePort);
  cleanups.push(() => relay.stop());
  const urls = { backstage: `http://127.0.0.1:${backstagePort}`, topicgate: relay.url };

  const config = documentedConfig<{ auth: { grants: object[] } }>('topicgate.yaml', urls);
  const admins = ['operator', 'colleague'];
  const service = await startService({
    ...config,
    listen: `127.0.0.1:${servicePort}`,
    clusters: Object.entries(clusters).map(([name, keys]) => ({
      name,
      brokers: brokers(),
      refresh: '1h',
      sampling: false,
      ...keys,
    })),
    auth: {
      ...config.auth,
      tokens: admins.map(subject => ({ subject, token: tokenOf(subject) })),
      grants: [...config.auth.grants, { to: admins, role: 'admin' }].map(grant => ({ ...grant, topics: [`*${id}*`] })),
    },
    ...options.service,
  });
  cleanups.push(() => service.stop());

  /** Calls the service as an admin who has nothing to do with Backstage. */
  const asOperator = <T = unknown>(method: string, path: string, body?: unknown) =>
    service.call<T>(tokenOf('operator'), method, path, body);
  async function apply(operations: object[], override: string[] = []) {
    const change = await asOperator<{ id: string; digest: string }>('POST', '/clusters/prod/changes', {
      operations,
      override,
      reason: 'test',
    });
    await service.call(tokenOf('colleague'), 'POST', `/changes/${change.id}/approve?wait=2m`, {
      digest: change.digest,
    });
  }
  if (!options.throwaway) {
    cleanups.push(async () => {
      const names = (await asOperator<{ items: { name: string }[] }>('GET', '/clusters/prod/topics?fresh')).items.map(
        topic => topic.name,
      );
      const override = names.flatMap(name => [`special-topic-deleted:${name}`, `usage-unknown:${name}`]);
      if (names.length > 0)
        await apply(
          names.map(topic => ({ op: 'delete', topic })),
          override,
        );
    });
  }

  const schedule = { frequency: { milliseconds: 500 }, timeout: { minutes: 5 } };
  const app = documentedConfig<AppConfig>('app-config.yaml', urls);
  app.discovery.endpoints.push(
    ...documentedConfig<AppConfig>('app-config.yaml, for the Kafka tab', urls).discovery.endpoints,
  );
  const backstage = await startBackstage(
    backstagePort,
    [app, { catalog: { providers: { topicgate: { schedule, ...provider } } } }],
    [fixedEntities(entities), ...(options.features ?? [])],
  );

  const find = async (filter: string) =>
    (
      await backstage.call<{ items: Entity[] }>(
        'user:default/dana',
        'GET',
        `/catalog/entities/by-query?limit=100&filter=${filter}`,
      )
    ).items;
  /** The catalog's topics of one cluster. */
  const topics = (cluster = 'prod') =>
    find(`spec.type=kafka-topic,metadata.annotations.topicgate.io/cluster=${cluster}`);
  /** Waits for a topic to be in the catalog. */
  const topic = (name: string, cluster?: string) =>
    eventually(`${name} in the catalog`, async () =>
      (await topics(cluster)).find(entity => entity.metadata.title === name),
    );

  return { service, relay, backstage, asOperator, apply, find, topics, topic };
}

const tokenOf = (subject: string) => `token-for-tests-${subject}`;
