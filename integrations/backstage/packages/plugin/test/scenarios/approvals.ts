import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change } from '../../src/api/types.ts';
import { amend, open, pageOf } from '../support/pages.ts';
import { button, centreOf, illustrate, panel, rows, sees } from '../support/screen.ts';
import { approve, call, configsOf, createTopic, kafka, request, reread } from '../support/stack.ts';

const grow = async (name: string, reason = '') =>
  request([{ op: 'update', topic: await createTopic(name), partitions: 2 }], reason);

test('an approver finds a change, reads its diff, approves it and sees it applied', async t => {
  const topic = await createTopic('clicks', { partitions: 2, configs: { 'retention.ms': '7d' } });
  await kafka.produce(topic, [900, 600]);
  const others = [
    await grow('invoices', 'A second consumer needs a partition of its own'),
    await request([{ op: 'delete', topic: await createTopic('carts.v1') }], 'Everything has moved to carts.v2'),
  ];
  const change = await request(
    [{ op: 'update', topic, partitions: 6, configs: { 'retention.ms': '1d', 'retention.bytes': '512KiB' } }],
    'The warehouse loads clicks every hour, so a day is plenty',
  );
  await approve('carol', change, { comment: 'Checked with the analytics team' });

  const page = await open(t, 'bob', '/kafka-topics');
  await sees(panel(page, 'Changes'), ...others.map(other => other.summary), change.reason, 'awaits 1 approval from the platform', 'High risk');
  await illustrate(page, 'approvals', 480);
  await page.getByRole('link', { name: change.summary }).click();

  assert.deepEqual(await rows(panel(page, 'Plan')), [
    'retention.bytes unlimited (-1) inherited → 512 KiB (524288)',
    'retention.ms 7 days (604800000) → 1 day (86400000)',
    'partitions 2 → 6',
  ]);
  await sees(panel(page, 'At stake'), /^Removes about [\d,]+ records \([\d.]+ KiB\)$/);
  await sees(panel(page, 'Findings'), 'retention-drops-records');
  await sees(panel(page, 'Request'), change.reason, change.digest, 'Checked with the analytics team');
  await sees(page, 'Yours is the last approval that it needs.');
  await centreOf(button(page, 'Reject'));
  await illustrate(page, 'change', 940);

  await page.getByLabel('Comment').fill('Agreed');
  await button(page, 'Approve').click();
  await sees(page.getByRole('status'), /^Applied$/, '2 of 2 steps done');
  assert.equal(await panel(page, 'Decision').count(), 0);
  assert.deepEqual(await configsOf(topic), { 'retention.ms': '86400000', 'retention.bytes': '524288' });
  const { by, comment } = (await reread(change)).approvals[1]!;
  assert.deepEqual([by, comment], ['bob', 'Agreed']);

  await page.goBack();
  await sees(page, others[0]!.summary);
  await page.getByRole('link', { name: change.summary }).waitFor({ state: 'detached' });
  await button(page, 'All').click();
  await sees(page.getByRole('listitem').filter({ hasText: change.summary }), 'Applied');
});

test('rejecting takes a reason', async t => {
  const change = await grow('rejected');
  const page = await open(t, 'bob', pageOf(change));
  await page.getByLabel('Comment').fill('  ');
  await button(page, 'Reject').click();
  await sees(panel(page, 'Decision'), 'Say why you reject it');
  assert.equal((await reread(change)).state, 'pending');

  await page.getByLabel('Comment').fill('Keys would change partition');
  await button(page, 'Reject').click();
  await sees(page.getByRole('status'), 'Rejected. Nothing was written', /bob.*Keys would change partition/);
  assert.equal((await reread(change)).state, 'rejected');
});

test('a viewer cannot decide, and the requester can only cancel', async t => {
  const change = await grow('withdrawn');
  const viewer = await open(t, 'vic', pageOf(change));
  await sees(viewer, 'You are not an approver of this change. It awaits 1 approval from the platform.');
  assert.equal(await panel(viewer, 'Decision').getByRole('button').count(), 0);

  const page = await open(t, 'alice', pageOf(change));
  await sees(page, 'somebody else has to approve it');
  assert.deepEqual(await panel(page, 'Decision').getByRole('button').allInnerTexts(), ['Cancel the change']);
  await button(page, 'Cancel the change').click();
  await sees(page.getByRole('status'), 'cancelled by alice');
  await sees(viewer.getByRole('status'), 'cancelled by alice');
});

test('a deletion waits for its second approval, then for its grace, and can be cancelled meanwhile', async t => {
  const change = await request([{ op: 'delete', topic: await createTopic('doomed') }]);
  const page = await open(t, 'bob', pageOf(change), { dark: true });
  await sees(page, 'It needs other approvals besides yours.');
  await button(page, 'Approve').click();
  await sees(page, 'You have approved this change.');
  assert.equal(await button(page, 'Approve').count(), 0);

  await approve('carol', change);
  await sees(page.getByRole('status'), 'Approved. It waits until');
  await button(page, 'Cancel the change').click();
  await sees(page.getByRole('status'), 'cancelled by bob');
});

test('an override is flagged, and an approver who is no admin can only reject it', async t => {
  const topic = await createTopic('guarded', { configs: { 'cleanup.policy': 'compact', 'min.insync.replicas': 2 } });
  const override = [`special-topic-deleted:${topic}`];
  const change = await request([{ op: 'delete', topic }], 'The Connect cluster is gone', { override });
  const page = await open(t, 'bob', pageOf(change), { dark: true });
  await sees(page, 'overrides a guard that would have blocked it', ...override, 'only an admin of its topics can approve it');
  await sees(panel(page, 'Findings'), 'Critical');
  assert.deepEqual(await panel(page, 'Decision').getByRole('button').allInnerTexts(), ['Reject']);
});

test('an approval carries the digest on the screen, and fails if that is not the plan', async t => {
  const change = await grow('swapped');
  const digest = `sha256:${'0'.repeat(64)}`;
  const page = await open(t, 'bob', pageOf(change), {
    prepare: page => amend<Change>(page, `/changes/${change.id}`, shown => (shown.digest = digest)),
  });
  await sees(page, digest);
  const [sent] = await Promise.all([page.waitForRequest('**/approve'), button(page, 'Approve').click()]);
  assert.deepEqual(sent.postDataJSON(), { digest, comment: '' });
  await sees(page.getByRole('alert'), 'This is not the plan that Topicgate holds');
  assert.deepEqual((await reread(change)).approvals, []);
  await page.unrouteAll({ behavior: 'wait' });
});

test('a plan that Kafka has moved away from goes stale on approval', async t => {
  const topic = await createTopic('overtaken', { configs: { 'retention.ms': '7d' } });
  const change = await request([{ op: 'update', topic, configs: { 'retention.ms': '1d' } }]);
  const page = await open(t, 'bob', pageOf(change));
  await call('alice', 'PATCH', `/clusters/prod/topics/${topic}?wait=2m`, { configs: { 'retention.ms': '30d' } });
  await button(page, 'Approve').click();
  await sees(page.getByRole('status'), 'Stale: the plan no longer holds', 'retention.ms is 30d');
  assert.deepEqual(await configsOf(topic), { 'retention.ms': '2592000000' });
});

test('a requester lands on their own changes, and goes from one to its topic', async t => {
  const change = await grow('own');
  const topic = change.steps[0]!.topic!;
  const page = await open(t, 'alice', '/kafka-topics');
  await sees(page.getByRole('list', { name: 'My requests' }), change.summary);
  assert.equal(await button(page, 'Waiting for me').count(), 0);

  await page.getByRole('link', { name: change.summary }).click();
  await page.getByRole('link', { name: topic, exact: true }).click();
  await sees(panel(page, 'Kafka topic'), 'All replicas in sync', 'Open changes');
  await sees(panel(page, 'History'), 'Topic created');
});

test("a change's page knows its buttons without listing other changes", async t => {
  const change = await grow('alone');
  const paths = new Set<string>();
  const page = await open(t, 'bob', pageOf(change), {
    prepare: page =>
      page.route('**/api/v1/**', route => {
        paths.add(new URL(route.request().url()).pathname);
        return route.continue();
      }),
  });
  await button(page, 'Approve').waitFor();
  assert.deepEqual([...paths].sort(), [`/api/v1/changes/${change.id}`, '/api/v1/me']);
});
