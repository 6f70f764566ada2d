import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { ConfigReader, type AppConfig } from '@backstage/config';
import { loadConfigSchema } from '@backstage/config-loader';
import schema from '../config.schema.json' with { type: 'json' };
import { documentedConfig } from './support/manual.ts';

const { readSettings } = createRequire(import.meta.url)('../dist/settings.js') as typeof import('../src/settings.ts');
const read = (topicgate: AppConfig['data']) =>
  readSettings(new ConfigReader({ catalog: { providers: { topicgate } } }));

test('the clusters are all that must be given', () => {
  assert.deepEqual(read({ clusters: ['prod', 'eu.West_1', 'prod'] }), {
    clusters: ['prod', 'eu.West_1'],
    special: false,
    templateOwner: undefined,
    schedule: { frequency: { minutes: 2 }, timeout: { minutes: 10 }, initialDelay: { seconds: 10 } },
  });
});

test('a mistake is refused by name', () => {
  assert.throws(() => read({ cluster: ['prod'] }), /topicgate has no key "cluster"; it takes clusters/);
  assert.throws(() => read({ clusters: [] }), /clusters cannot be \[\]; list one or more/);
  assert.throws(() => read({ clusters: ['prod/eu'] }), /clusters cannot be \["prod\/eu"\]/);
  assert.throws(() => read({ clusters: ['prod'], schedule: { frequency: { minutes: 1 } } }), /schedule\.timeout/);
});

test("Backstage's config check passes the manual's config, and catches a wrong type", async () => {
  const serialized = {
    backstageConfigSchemaVersion: 1,
    schemas: [{ path: 'config.schema.json', packageName: 'backend', value: schema }],
  };
  const checker = await loadConfigSchema({ serialized });
  const check = (data: AppConfig['data']) => checker.process([{ context: 'test', data }]);
  assert.doesNotThrow(() =>
    check(documentedConfig('app-config.yaml', { backstage: 'http://127.0.0.1', topicgate: 'http://127.0.0.1' })),
  );
  assert.throws(() => check({ catalog: { providers: { topicgate: { clusters: 'prod' } } } }), /must be array/);

  const strict = await loadConfigSchema({ serialized, noUndeclaredProperties: true });
  const topicgate = { clusters: ['prod'], schedule: { frequency: { minutes: 5 }, timeout: '10m' } };
  assert.doesNotThrow(() => strict.process([{ context: 'test', data: { catalog: { providers: { topicgate } } } }]));
});
