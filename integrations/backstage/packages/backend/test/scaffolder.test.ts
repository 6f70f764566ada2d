import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { afterEach, before, test } from 'node:test';
import { callJson, eventually } from '../../../test-support/index.ts';
import type { User } from './support/modules.ts';
import { id, startStack } from './support/stack.ts';
import { oneStep, retryTask, runTemplate, type Output } from './support/tasks.ts';

const [alice, bob, dana] = ['user:default/alice', 'user:default/bob', 'user:default/dana'] as const;
const cluster = 'prod';
const templates = [
  oneStep('several', {
    action: 'kafka:topic:request',
    each: '${{ parameters.names }}',
    input: { cluster, name: '${{ each.value }}' },
  }),
  oneStep('change', {
    action: 'kafka:topic:change',
    input: {
      cluster,
      name: '${{ parameters.name }}',
      configs: '${{ parameters.configs }}',
      retention: '${{ parameters.retention }}',
      removeConfigs: '${{ parameters.removeConfigs }}',
      labels: '${{ parameters.labels }}',
      removeLabels: '${{ parameters.removeLabels }}',
    },
  }),
  oneStep('typo', { action: 'kafka:topic:request', input: { cluster, name: `typo-${id}`, partition: 3 } }),
];
const { backstage, relay, asOperator, apply, find, topic } = await startStack({
  entities: templates,
  service: {
    // The operator is a member, or deleting the topic at the end would wait for the team.
    teams: [{ name: 'ledger', members: ['operator'], approvers: ['dana'], self_approve: 'low', topics: [`ledger-${id}`] }],
  },
  clusters: { prod: { kinds: { [`schemas-${id}`]: 'schemas' } } },
});
before(() => eventually('the templates', async () => (await find('kind=template')).length === templates.length + 1));
afterEach(() => (relay.interfere = undefined));

interface Change {
  id: string;
  digest: string;
  state: string;
  requested_by: string;
  via: string;
}
const form = (name: string, more = {}) => ({
  cluster,
  name,
  owner: 'group:default/payments',
  reason: 'For refunds',
  ...more,
});
const request = (user: User, name: string, more = {}) =>
  runTemplate(backstage, user, 'request-kafka-topic', form(name, more));
const changesOf = async (name: string) =>
  (await asOperator<{ items: Change[] }>('GET', `/changes?topic=${name}`)).items;
// As the browser does it: through Backstage's proxy, with the user's own token.
const browserUrl = await backstage.discovery.getExternalBaseUrl('kafka-topics');
const approve = async (user: User, { id, digest }: Change) =>
  callJson<Change>(await backstage.signIn(user), 'POST', `${browserUrl}/changes/${id}/approve?wait=2m`, { digest });

test('one user requests a topic, another approves, and the history names both', async () => {
  const name = `refunds-${id}`;
  const task = await request(alice, name, {
    description: 'Money going back',
    partitions: 2,
    replicationFactor: 3,
    cleanupPolicy: 'delete',
    retention: '3d',
  });
  assert.equal(task.error, undefined);
  const [change] = await changesOf(name);
  assert.ok(change);
  assert.partialDeepStrictEqual(change, {
    state: 'pending',
    requested_by: 'alice',
    via: 'service:backstage-scaffolder',
    reason: 'For refunds',
  });
  assert.deepEqual(task.output.links, [
    { title: 'Open the request', url: `${backstage.url}/kafka-topics/changes/${change.id}` },
  ]);
  assert.deepEqual(
    task.output.text?.map(text => text.title),
    ['Waiting for approval'],
  );

  await assert.rejects(approve(alice, change), /answered 403.*own-change/s);
  await assert.rejects(approve(dana, change), /answered 403.*forbidden/s);
  await assert.rejects(asOperator('GET', `/clusters/prod/topics/${name}`), /topic-not-found/);
  assert.equal((await approve(bob, change)).state, 'applied');

  assert.partialDeepStrictEqual(await asOperator('GET', `/clusters/prod/topics/${name}`), {
    partitions: 2,
    replication_factor: 3,
    owner: 'payments',
    configs: { 'cleanup.policy': 'delete', 'retention.ms': '259200000' },
  });
  assert.partialDeepStrictEqual(await asOperator('GET', `/history?topic=${name}&type=topic.created`), {
    items: [{ requested_by: 'alice', via: 'service:backstage-scaffolder', approved_by: ['bob'] }],
  });
  assert.partialDeepStrictEqual(await topic(name), {
    metadata: { description: 'Money going back' },
    spec: { owner: 'group:default/payments' },
  });
});

test("a request for a team's topic says whose approval it needs", async () => {
  const name = `ledger-${id}`;
  const { error, output } = await request(alice, name);
  assert.equal(error, undefined);
  assert.match(JSON.stringify(output.text), /once the request has 1 approval from team ledger or the platform\./);
  assert.equal((await approve(dana, (await changesOf(name))[0]!)).state, 'applied');
});

test('a topic that already exists as requested files nothing, and offers no link', async () => {
  const name = `present-${id}`;
  await apply([{ op: 'create', topic: name, owner: 'payments' }]);
  const { error, output } = await request(dana, name);
  assert.equal(error, undefined);
  assert.deepEqual(output.links, []);
  assert.deepEqual(
    output.text?.map(text => text.title),
    ['Nothing to do'],
  );
  assert.equal((await changesOf(name)).length, 1);
});

test('the change action sets and removes, and leaves the rest', async () => {
  const name = `edited-${id}`;
  const configs = { 'compression.type': 'lz4', 'max.message.bytes': '2000000' };
  await apply([{ op: 'create', topic: name, owner: 'payments', configs, labels: { old: 'yes' } }]);
  const edit = {
    configs: { 'retention.ms': '30d' },
    removeConfigs: ['compression.type'],
    labels: { tier: 'gold' },
    removeLabels: ['old'],
  };
  const { output } = await runTemplate(backstage, dana, 'change', { name, ...edit });
  const [change] = await changesOf(name);
  assert.ok(change);
  assert.partialDeepStrictEqual(output.step, { id: change.id, state: 'pending', approvalsRequired: 1 });
  await approve(bob, change);
  const now = await asOperator<Record<string, unknown>>('GET', `/clusters/prod/topics/${name}`);
  assert.deepEqual(
    [now.owner, now.labels, now.configs],
    ['payments', { tier: 'gold' }, { 'max.message.bytes': '2000000', 'retention.ms': '2592000000' }],
  );
});

test('a dry run shows the plan or the refusal, and files nothing', async () => {
  const [template] = await find('kind=template,metadata.name=request-kafka-topic');
  const dryRun = (values: object) =>
    backstage.call<{ output: Output; log: object[] }>(dana, 'POST', '/scaffolder/v2/dry-run', {
      template,
      values,
      directoryContents: [],
    });
  const name = `dry-${id}`;
  const { log, output } = await dryRun(form(name));
  assert.match(JSON.stringify(log), new RegExp(`Would file .*${name}`));
  assert.deepEqual(output.links, []);
  assert.deepEqual(await changesOf(name), []);
  await assert.rejects(dryRun(form(`schemas-${id}`, { cleanupPolicy: 'delete' })), /blocked/);
});

test("a refusal shows the service's findings with their remedies", async () => {
  const name = `schemas-${id}`;
  const { error = '' } = await request(dana, name, { cleanupPolicy: 'delete', replicationFactor: 1 });
  assert.match(error, /\(blocked, request \S+\)/);
  assert.match(error, /\n- critical policy-loses-data: .+ Remedy: .+/);
  assert.match(error, /\n- error replication-low: .+ Remedy: .+/);
  assert.deepEqual(await changesOf(name), []);
});

test('bad input and missing rights fail the task with the cause', async () => {
  const misspelt = await runTemplate(backstage, dana, 'change', {
    name: `absent-${id}`,
    configs: { 'retention.ms': 'soon', 'segment.ms': 'later' },
  });
  assert.match(misspelt.error ?? '', /soon.*later/s);
  assert.match((await runTemplate(backstage, dana, 'typo', {})).error ?? '', /additional property "partition"/);
  assert.match((await request('user:default/stranger', `denied-${id}`)).error ?? '', /cluster-not-found/);
  await assert.rejects(request(dana, `brief-${id}`, { retention: '7' }), /answered 400.*retention/s);
});

test('a retention that is unclear, or given twice, fails the task in words and with no stack trace', async () => {
  const name = `unclear-${id}`;
  for (const [values, cause] of [
    [{ retention: '6m' }, /^The retention "6m" is unclear/],
    [{ retention: '7d', configs: { 'retention.ms': '7d' } }, /not both/],
  ] as const) {
    const { error = '', log } = await runTemplate(backstage, dana, 'change', { name, ...values });
    assert.match(error, cause);
    assert.doesNotMatch(log, /\.js:\d/);
  }
});

test("the link leads to Backstage when Topicgate gives none", async () => {
  const name = `linked-${id}`;
  relay.interfere = ({ method }, response, pass) => {
    if (method !== 'POST') return false;
    void pass().then(async reply => {
      const change = (await json(reply)) as Change;
      response.end(JSON.stringify({ ...change, link: null }));
    });
    return true;
  };
  const { output } = await request(dana, name);
  assert.equal(output.links?.[0]?.url, `${backstage.url}/kafka-topics/changes/${(await changesOf(name))[0]?.id}`);
});

test('a request whose reply is lost is sent again, and filed once', async () => {
  const name = `lost-${id}`;
  let posts = 0;
  relay.interfere = ({ method }, response, pass) => {
    if (method !== 'POST' || ++posts > 1) return false;
    void pass().then(reply => reply.resume().once('end', () => response.destroy()));
    return true;
  };
  const task = await request(dana, name);
  const changes = await changesOf(name);
  assert.deepEqual([posts, changes.length], [2, 1]);
  assert.equal(task.output.links?.[0]?.url, `${backstage.url}/kafka-topics/changes/${changes[0]?.id}`);
});

test('a retried task files nothing twice, whoever retries it', async () => {
  const name = `retried-${id}`;
  const first = await request(dana, name);
  const second = await retryTask(backstage, alice, first.id);
  assert.deepEqual([second.error, second.output], [undefined, first.output]);
  assert.deepEqual(
    (await changesOf(name)).map(change => change.requested_by),
    ['dana'],
  );
});

test('a retry finds that its request has been rejected since', async () => {
  const name = `overtaken-${id}`;
  const task = await request(dana, name);
  await asOperator('POST', `/changes/${(await changesOf(name))[0]?.id}/reject`);
  assert.match((await retryTask(backstage, dana, task.id)).error ?? '', /filed before, and has ended as rejected/);
});

test('so does a retry after a reply that was lost', async () => {
  const name = `rejected-${id}`;
  relay.interfere = ({ method }, response, pass) => {
    if (method === 'POST') void pass().then(reply => reply.resume().once('end', () => response.destroy()));
    return method === 'POST';
  };
  const task = await request(dana, name);
  assert.match(task.error ?? '', /Topicgate did not answer at http:/);
  relay.interfere = undefined;
  await asOperator('POST', `/changes/${(await changesOf(name))[0]?.id}/reject`);
  assert.match((await retryTask(backstage, dana, task.id)).error ?? '', /filed before, and has ended as rejected/);
  assert.equal((await changesOf(name)).length, 1);
});

test('a step with each files a change for each topic', async () => {
  const names = [`first-${id}`, `second-${id}`];
  const { output } = await runTemplate(backstage, dana, 'several', { names });
  const filed = (await Promise.all(names.map(changesOf))).flat();
  assert.equal(filed.length, 2);
  assert.partialDeepStrictEqual(output.step, { id: filed.map(change => change.id) });
});
