import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import pg from 'pg';
import { callJson, eventually, run, setting } from '../../../test-support/index.ts';
import { id, startStack } from './support/stack.ts';

// What is counted is HTTP requests, so the demo's simulated cluster holds the topics and spares the real brokers.
const demo = run(setting('TOPICGATE_BIN'), ['demo', '--listen', '127.0.0.1:0']);
const [, url, token = ''] = await demo.says(/Topicgate is at (\S+) .*?TOPICGATE_TOKEN=(\S+)\n/s);
const { brokers } = await callJson<{ brokers: { host: string; port: number }[] }>(
  token,
  'GET',
  `${url}/api/v1/clusters/demo`,
);

const { backstage, relay, apply } = await startStack({
  clusters: { prod: { brokers: brokers.map(({ host, port }) => `${host}:${port}`) } },
  provider: { schedule: { frequency: { trigger: 'manual' }, timeout: { minutes: 5 } } },
  throwaway: true,
});
after(() => demo.stop());

test('5,000 topics are synced in five requests', async t => {
  await apply(Array.from({ length: 5000 }, (_, n) => ({ op: 'create', topic: `${id}.${n}`, partitions: 1 })));
  await backstage.call('user:default/dana', 'POST', '/catalog/.backstage/scheduler/v1/tasks/topicgate:prod/trigger');
  await eventually('the sync', () => backstage.log().includes('Synced 5000 topics of the cluster prod'));
  assert.equal(relay.requests.length, 5);

  // The catalog takes its time to process them, but has stored them all.
  const database = new pg.Client(backstage.databaseUrl);
  await database.connect();
  t.after(() => database.end());
  const stored = await database.query(
    "SELECT count(*)::int FROM catalog.refresh_state WHERE location_key = 'topicgate:prod'",
  );
  assert.deepEqual(stored.rows, [{ count: 5000 }]);
});
