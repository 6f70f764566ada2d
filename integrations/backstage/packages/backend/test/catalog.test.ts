import assert from 'node:assert/strict';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { after, afterEach, before, test } from 'node:test';
import {
  EntityPolicies,
  FieldFormatEntityPolicy,
  NoForeignRootFieldsEntityPolicy,
  SchemaValidEntityPolicy,
} from '@backstage/catalog-model';
import { resourceEntityV1alpha1Validator, stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { Admin } from '@platformatic/kafka';
import { brokers, callJson, eventually, startKafkaLink } from '../../../test-support/index.ts';
import { id, startStack } from './support/stack.ts';

// The cluster Far.Side is the same brokers, over a link that can be cut. Nobody serves the cluster unknown.
const far = 'Far.Side';
const link = await startKafkaLink();
const special = `schemas-${id}`;
const { backstage, relay, asOperator, apply, find, topic, topics } = await startStack({
  clusters: { prod: { kinds: { [special]: 'schemas' } }, [far]: { brokers: link.brokers, refresh: '1s' } },
  provider: { clusters: ['prod', far, 'unknown'] },
});
after(() => link.stop());
afterEach(() => (relay.interfere = undefined));

const create = (name: string, more = {}) => ({ op: 'create', topic: name, partitions: 1, ...more });
const owned = `owned-${id}`;
const oddNames = [
  `_private-${id}`,
  `${id}-a-`,
  `Orders-${id}`,
  `orders-${id}`,
  id.padEnd(249, 'x'),
  `${id.padEnd(248, 'x')}y`,
  `.${id}.`,
];
before(() =>
  apply([
    create(owned, {
      owner: 'payments',
      description: 'Paid <b>orders</b>',
      labels: { tier: 'gold', note: 'free text, not a label' },
    }),
    create(special, { replication_factor: 3, configs: { 'cleanup.policy': 'compact' } }),
    ...oddNames.map(name => create(name)),
  ]),
);

/** Waits until the scheduler reports that a cluster's last sync failed in this way. */
const syncFails = (cluster: string, cause: RegExp) =>
  eventually(`the sync of ${cluster} to fail with ${cause}`, async () => {
    type Tasks = { tasks: { taskId: string; taskState?: { lastRunError?: string } }[] };
    const { tasks } = await backstage.call<Tasks>('user:default/dana', 'GET', '/catalog/.backstage/scheduler/v1/tasks');
    return cause.test(tasks.find(task => task.taskId === `topicgate:${cluster}`)?.taskState?.lastRunError ?? '');
  });

/** A removed entity that came back would have another uid. */
async function settledUids(cluster: string) {
  for (const name of [owned, ...oddNames]) await topic(name, cluster);
  return uids(cluster);
}
const uids = async (cluster: string) => (await topics(cluster)).map(entity => entity.metadata.uid).sort();

test('a topic is in the catalog with its owner', async () => {
  assert.partialDeepStrictEqual(await topic(owned), {
    kind: 'Resource',
    metadata: {
      name: owned,
      description: 'Paid <\u2060b>orders<\u2060/b>',
      labels: { tier: 'gold' },
      annotations: {
        'topicgate.io/cluster': 'prod',
        'topicgate.io/topic': owned,
        'backstage.io/managed-by-location': 'topicgate:prod',
      },
    },
    spec: { type: 'kafka-topic', owner: 'group:default/payments' },
    relations: [{ type: 'ownedBy', targetRef: 'group:default/payments' }],
  });
  assert.equal((await topic(`orders-${id}`)).spec?.owner, 'group:default/platform');
});

test("awkward names pass Backstage's validator, and each is an entity of its own", async () => {
  const policy = EntityPolicies.allOf([
    new SchemaValidEntityPolicy(),
    new NoForeignRootFieldsEntityPolicy(),
    new FieldFormatEntityPolicy(),
  ]);
  const { items } = await asOperator<{ items: Entity[] }>('GET', '/backstage/entities?cluster=prod');
  assert.deepEqual(items.map(entity => entity.metadata.title).sort(), [owned, ...oddNames].sort());
  for (const entity of items) {
    assert.ok(await policy.enforce(entity));
    assert.ok(await resourceEntityV1alpha1Validator.check(entity));
  }
  const refs = new Set<string>();
  for (const name of oddNames)
    for (const cluster of ['prod', far]) refs.add(stringifyEntityRef(await topic(name, cluster)));
  assert.equal(refs.size, 2 * oddNames.length);
});

test('special topics are left out by default', async () => {
  await settledUids('prod');
  assert.ok(!(await topics()).some(entity => entity.metadata.title === special));
});

test('the template offers the configured clusters', async () => {
  const template = await eventually('the template', async () => (await find('kind=template'))[0]);
  assert.partialDeepStrictEqual(template.spec, {
    parameters: [{ properties: { cluster: { enum: ['prod', far, 'unknown'], default: 'prod' } } }],
  });
});

test("the community Kafka tab finds a topic's groups, and their offsets", async t => {
  const group = `billing-${id}`;
  const kafka = new Admin({
    clientId: 'catalog-test',
    bootstrapBrokers: brokers(),
    retries: 240,
    retryDelay: 250,
    timeout: 60_000,
  });
  t.after(() => kafka.deleteGroups({ groups: [group] }).finally(() => kafka.close()));
  await kafka.alterConsumerGroupOffsets({
    groupId: group,
    topics: [{ name: owned, partitionOffsets: [{ partition: 0, offset: 0n }] }],
  });
  await asOperator('GET', '/backstage/entities?cluster=prod&fresh');
  const annotation = await eventually(
    'the annotation',
    async () => (await topic(owned)).metadata.annotations?.['kafka.apache.org/consumer-groups'],
  );
  assert.equal(annotation, `prod/${group}`);

  // The tab's one request.
  const url = `${await backstage.discovery.getExternalBaseUrl('kafka')}/consumers/${annotation}/offsets`;
  assert.deepEqual(await callJson(await backstage.signIn('user:default/dana'), 'GET', url), {
    consumerId: group,
    offsets: [{ topic: owned, partitionId: 0, groupOffset: '0', topicOffset: '0' }],
  });
});

test('a cluster that the service does not show says why', async () => {
  assert.ok(await syncFails('unknown', /cluster-not-found/));
});

test('while Kafka is away the catalog keeps its entities, and other clusters go on', async t => {
  const kept = await settledUids(far);
  link.cut();
  t.after(() => link.mend());
  await syncFails(far, /keeps the topics.*kafka-unavailable/);
  const name = `meanwhile-${id}`;
  await apply([create(name)]);
  await topic(name);
  assert.deepEqual(await uids(far), kept);

  link.mend();
  const added = await topic(name, far);
  assert.deepEqual(await uids(far), [...kept, added.metadata.uid].sort());
});

const json = { 'Content-Type': 'application/json' };
const spoiled: [string, RegExp, (request: IncomingMessage, response: ServerResponse) => unknown][] = [
  ['the service is down', /did not answer at/, (_, response) => response.destroy()],
  ['a sign-in page answers 200', /answered 200 with something/, (_, response) => response.end('<html>Sign in</html>')],
  [
    'the list is stale',
    /list is stale/,
    (_, response) => response.writeHead(200, json).end('{"items": [], "next_cursor": null, "stale": true}'),
  ],
  [
    'a later page fails',
    /cursor=more answered 500/,
    ({ url }, response) =>
      url?.includes('cursor')
        ? response.writeHead(500).end()
        : response.writeHead(200, json).end('{"items": [], "next_cursor": "more"}'),
  ],
];
for (const [when, cause, answer] of spoiled) {
  test(`the catalog keeps its entities when ${when}`, async () => {
    const kept = await settledUids('prod');
    relay.interfere = (request, response) => {
      if (!request.url?.includes('cluster=prod')) return false;
      answer(request, response);
      return true;
    };
    await syncFails('prod', cause);
    assert.deepEqual(await uids('prod'), kept);
  });
}

test('a new owner reaches the catalog, and a deleted topic leaves it', async () => {
  const gone = `.${id}.`;
  await topic(gone);
  await apply([
    { op: 'update', topic: owned, owner: 'user:default/dana' },
    { op: 'delete', topic: gone },
  ]);
  await eventually('the new owner', async () => (await topic(owned)).spec?.owner === 'user:default/dana');
  await eventually('the topic to go', async () => !(await topics()).some(entity => entity.metadata.title === gone));
});
