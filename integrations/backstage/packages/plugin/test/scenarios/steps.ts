import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import type { Change, Step, Topic } from '../../src/api/types.ts';
import { assertAccessible, assertUnbroken, phone } from '../support/legibility.ts';
import { amend, open, pageOf } from '../support/pages.ts';
import { panel, rows, sees } from '../support/screen.ts';
import { call, createTopic, kafka, prefix, request } from '../support/stack.ts';

test("a group's reset names the group, and counts what it replays", async t => {
  const [topic, group] = [await createTopic('replayed'), `${prefix}.rewound`];
  await kafka.produce(topic, [30]);
  await kafka.commit(group, topic, [20]);
  const change = await request([{ op: 'reset_offsets', group, topic, to: 'earliest' }]);
  const page = await open(t, 'bob', pageOf(change));
  await sees(panel(page, 'Plan'), change.steps[0]!.summary, /^Consumer group$/);
  await sees(panel(page, 'At stake'), 'Replays 20 records, and skips 0 records');
  await page.getByRole('link', { name: topic, exact: true }).waitFor();
});

/** After a resize alone, Backstage's sidebar keeps its room for a moment, and pushes the page off the screen. */
async function reloadOnPhone(page: Page) {
  await page.setViewportSize(phone);
  await page.reload();
  await page.getByRole('list', { name: 'Steps' }).waitFor();
}

test('a move shows what it does to each broker, and how far it has come', async t => {
  const topic = await createTopic('relocated', { replication_factor: 1 });
  await kafka.produce(topic, [200]);
  const { brokers } = await call<{ brokers: { id: number }[] }>('alice', 'GET', '/clusters/prod');
  const from = (await call<Topic>('alice', 'GET', `/clusters/prod/topics/${topic}`)).partition_details[0]!.leader;
  const to = brokers.find(({ id }) => id !== from)!.id;
  const replicas = [{ partition: 0, brokers: [to] }];
  const change = await request([{ op: 'move_replicas', topic, replicas, throttle: '1KiB' }]);
  const page = await open(t, 'bob', pageOf(change));

  const forecast = panel(page, 'Brokers');
  await sees(forecast, /^Copies 2\d\d(\.\d)? KiB, in about \d+ minutes at the throttle/);
  const { before, after } = change.forecast!.brokers.find(({ id }) => id === to)!;
  const row = (await rows(forecast)).find(text => text.startsWith(`Broker ${to} `));
  assert.match(row ?? '', new RegExp(` ${before.replicas} → ${after.replicas} `));
  await reloadOnPhone(page);
  await assertUnbroken(page);
  await assertAccessible(page);

  await amend<Change>(page, `/changes/${change.id}`, shown => {
    shown.state = 'applying';
    shown.progress = { done: 0, total: 1, bytes_done: 1024, bytes_total: 4096 };
  });
  await page.reload();
  await sees(forecast, '0 of 1 partition moved, 1 KiB of 4 KiB copied');
  await page.unrouteAll({ behavior: 'wait' });
});

// The shared brokers have no Connect cluster, authorizer or hanging transaction. These are as the service words them.
const otherSteps: Partial<Step>[] = [
  {
    action: 'pause_connector',
    summary: 'connector indexer: pause',
    resource: { type: 'connector', name: 'indexer', parent: 'etl' },
    diff: [{ field: 'state', before: 'RUNNING', after: 'PAUSED' }],
  },
  {
    action: 'rebuild_offsets',
    summary: 'storage workers-offsets: rebuild in place with 3 offsets, settle 1 split key, move 1 key home',
    resource: { type: 'storage', name: 'workers-offsets', parent: null },
    diff: [{ field: 'offsets.["tailer",{"filename":"a.log"}]', before: '{"position":4}', after: '{"position":8}' }],
  },
  {
    action: 'abort_transaction',
    summary: 'transaction orders/0: abort the hanging transaction of producer 7 from offset 70 with a marker',
    resource: { type: 'transaction', name: 'orders/0', parent: null },
    diff: [{ field: 'status', before: 'hanging', after: 'aborted' }],
    stake: { records: 12 },
  },
  {
    action: 'create_acl',
    summary: 'User:audit: create the entry "deny User:audit write on topic orders"',
    resource: { type: 'acl', name: 'User:audit', parent: null },
    diff: [{ field: 'acl', before: null, after: 'deny User:audit write on topic orders' }],
  },
  { action: 'check_drained', summary: 'broker 9: check that it is empty', resource: { type: 'broker', name: '9', parent: null } },
  { action: 'set_quota', summary: 'a step of a later release', resource: { type: 'client_quota', name: 'a', parent: null } },
];

test('steps on connectors, storage, transactions, access and brokers say what they write', async t => {
  const topic = await createTopic('various');
  await kafka.produce(topic, [50]);
  const change = await request([{ op: 'delete', topic }]);
  const page = await open(t, 'bob', pageOf(change), {
    prepare: page =>
      amend<Change>(page, `/changes/${change.id}`, ({ steps }) => {
        const deletion = steps[0]!;
        deletion.stake!.principals = [{ principal: 'User:shop', host: '*', operations: ['write'] }];
        steps.push(...otherSteps.map(step => ({ ...deletion, topic: null, diff: [], stake: undefined, ...step })));
      }),
  });
  const plan = panel(page, 'Plan');
  await sees(plan, ...otherSteps.map(step => step.summary!), 'Create ACL (1)');
  await sees(plan, /^Connector in etl$/, /^Connect storage$/, /^Transaction$/, /^Access$/, /^Broker$/, /^Client quota$/);
  await sees(
    panel(page, 'At stake'),
    /^Frees .*KiB on the brokers' disks$/,
    'Hides up to 12 records from readers for good',
    'Has access: User:shop (write)',
  );
  await reloadOnPhone(page);
  await assertUnbroken(page);
  await page.unrouteAll({ behavior: 'wait' });
});
