import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change } from '../../src/api/types.ts';
import { amend, open } from '../support/pages.ts';
import { button, panel, rows, sees } from '../support/screen.ts';
import { approve, createTopic, entityPath, kafka, prefix, request, reread } from '../support/stack.ts';

test('in a plan of 1,000 steps, the one deletion stands out and every step can be found', async t => {
  const doomed = await createTopic('needle');
  await kafka.produce(doomed, [7]);
  const creates = Array.from({ length: 999 }, (_, i) => ({
    op: 'create',
    topic: `${prefix}.bulk-${String(i).padStart(3, '0')}`,
    partitions: 1,
    replication_factor: 1,
  }));
  const change = await request([...creates, { op: 'delete', topic: doomed }]);
  const page = await open(t, 'bob', `/kafka-topics/changes/${change.id}`);
  const plan = panel(page, 'Plan');
  const steps = plan.getByRole('listitem');

  await sees(plan, '1,000 steps', '1–25 of 1,000', 'bulk-000');
  await sees(panel(page, 'At stake'), 'Removes up to 7 records');
  assert.equal(await steps.count(), 25);
  await button(plan, 'Next').click();
  await sees(plan, '26–50 of 1,000', 'bulk-025');

  await button(plan, 'High risk (1)').click();
  await sees(plan, doomed);
  assert.equal(await steps.count(), 1);
  await plan.getByRole('searchbox').fill('BULK-998');
  await sees(plan, 'No step matches');
  await button(plan, 'Create topic (999)').click();
  await sees(plan, 'bulk-998');
  assert.equal(await steps.count(), 1);

  // High risk takes two approvals, so nothing is created on the shared brokers.
  await button(page, 'Approve').click();
  await sees(page, 'You have approved this change.');
  await page.getByLabel('Comment').fill('On second thoughts, no');
  await button(page, 'Reject').click();
  await sees(page, 'Rejected. Nothing was written');
  assert.equal((await reread(change)).approvals.length, 1);
});

test('findings name their topics, and a change that has to queue can be cancelled', async t => {
  const topics = [await createTopic('strict-a'), await createTopic('strict-b')];
  const change = await request(topics.map(topic => ({ op: 'update', topic, configs: { 'min.insync.replicas': 3 } })));
  const page = await open(t, 'alice', `/kafka-topics/changes/${change.id}`, {
    prepare: page => amend<Change>(page, `/changes/${change.id}`, shown => void (shown.state = 'approved')),
  });
  await sees(panel(page, 'Findings'), 'min-isr-too-high', ...topics);
  await sees(page, 'It begins once no other change');
  await button(page, 'Cancel the change').click();
  await sees(page, /^Cancelled$/);
  assert.equal((await reread(change)).state, 'cancelled');
});

test('a running change shows its progress, and a failed one its error', async t => {
  const topic = await createTopic('moving', { partitions: 4, replication_factor: 1 });
  const change = await request([{ op: 'update', topic, replication_factor: 2, configs: { 'retention.ms': '30d' } }]);
  let failed = false;
  const page = await open(t, 'bob', `/kafka-topics/changes/${change.id}`, {
    prepare: page =>
      amend<Change>(page, `/changes/${change.id}`, shown => {
        shown.state = failed ? 'failed' : 'applying';
        shown.steps[0]!.state = 'applied';
        const error = failed ? 'broker 3 has left' : null;
        Object.assign(shown.steps[1]!, { state: shown.state, progress: { done: 3, total: 4 }, error });
      }),
  });
  await sees(page, 'Being applied', '1 of 2 steps done', '3 of 4 partitions moved', 'Cancelling stops the move');
  failed = true;
  await sees(page, 'Failed. Steps that were applied stay applied', 'broker 3 has left');
});

test("users' text stays text, in the list, the change and the topic's history", async t => {
  const markup = (where: string) => `<img src=x id=planted> **${where}** [link](/planted) &amp;`;
  const topic = await createTopic('markup');
  const change = await request(
    [{ op: 'update', topic, partitions: 2, description: markup('description'), labels: { note: 'abc\u202edef' } }],
    markup('reason'),
  );
  const page = await open(t, 'bob', '/kafka-topics');
  const assertNothingPlanted = async () =>
    assert.equal(await page.locator('#planted, a[href$="/planted"]').count(), 0);

  await sees(page, markup('reason'), markup('description'));
  await assertNothingPlanted();
  await page.getByRole('link', { name: topic }).click();
  assert.deepEqual((await rows(panel(page, 'Plan'))).slice(1), [
    `description not set → ${markup('description')}`,
    'labels.note not set → abc\\u202edef',
  ]);
  await approve('carol', change, { comment: markup('comment'), wait: '2m' });
  await page.reload();
  await sees(panel(page, 'Request'), markup('reason'), markup('comment'));
  await assertNothingPlanted();

  await page.goto(new URL(await entityPath(topic), page.url()).href);
  await sees(page, 'About');
  // The signs in an entity's description are parted by characters that do not show.
  const described = await page.getByText('img src=x').first().innerText();
  assert.equal(described.replace(/[\u2060\u200a]/g, ''), markup('description'));
  await assertNothingPlanted();

  await page.goto(new URL(`${await entityPath(topic)}/topic-history`, page.url()).href);
  await sees(panel(page, 'History'), markup('reason'), markup('comment'), markup('description'));
  await sees(panel(page, 'History'), 'Topic updated', 'requested by alice, approved by carol');
  await assertNothingPlanted();
});

test('a grant shows its access, and then each entry once', async t => {
  const topic = await createTopic('granted');
  const change = await request([{ op: 'update', topic, partitions: 2 }]);
  const entries = Array.from({ length: 25 }, (_, i) => `allow User:totals read on topic shop.${i}`);
  const page = await open(t, 'bob', `/kafka-topics/changes/${change.id}`, {
    prepare: page =>
      amend<Change>(page, `/changes/${change.id}`, shown => {
        Object.assign(shown.steps[0]!, {
          action: 'grant',
          summary: 'User:totals: grant as Streams application totals',
          resource: { type: 'acl', name: 'User:totals', parent: null },
          diff: [
            { field: 'access.topic.shop.0', before: 'none', after: 'read, describe' },
            ...entries.map(after => ({ field: 'acl', before: null, after })),
          ],
        });
      }),
  });
  const plan = panel(page, 'Plan');
  await sees(plan, 'grant as Streams application totals');
  await plan.getByRole('button', { name: /more/ }).click();
  await sees(plan, entries.at(-1)!);
  assert.deepEqual(await rows(plan), [
    'access.topic.shop.0 none → read, describe',
    ...entries.map(entry => `acl not set → ${entry}`),
  ]);
});
