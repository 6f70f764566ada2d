import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { ConfigReader, type AppConfig } from '@backstage/config';


const { readSettings } = createRequire(import.meta.url)('../dist/settings.js') as typeof import('../src/settings.ts');
const read = (topicgate: AppConfig['data']) => readSettings(new ConfigReader({ catalog: { providers: { topicgate } } }));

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
