import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../../../../test-support/index.ts';
import type { Change, Page, Topic, Usage } from '../../src/api/types.ts';
import { amend, open } from '../support/pages.ts';
import { button, illustrate, panel, rows, sees } from '../support/screen.ts';
import { approve, call, configsOf, createTopic, entityPath, kafka, prefix } from '../support/stack.ts';

test("a topic's page shows its settings, sizes, lag and history", async t => {
  const topic = await createTopic('orders', {
    partitions: 4,
    owner: 'checkout',
    labels: { tier: 'gold' },
    description: 'One record for each order that is placed',
    configs: { 'retention.ms': '14d', 'min.insync.replicas': 3 },
  });
  await kafka.produce(topic, [800, 400, 600, 0]);
  await kafka.commit(`${prefix}.billing`, topic, [700, 350, 600, 0]);
  await kafka.commit(`${prefix}.warehouse`, topic, [200, 100, 300, 0]);
  const page = await open(t, 'alice', await entityPath(topic));

  const card = panel(page, 'Kafka topic');
  await sees(card, 'All replicas in sync', 'application', 'min-isr-too-high');
  assert.ok((await rows(card)).includes('retention.ms 14 days (1209600000) set on the topic'));

  const sizes = await rows(panel(page, 'Partitions'));
  assert.match(sizes[0]!, /^Partition 0 8\d\d(\.\d)? KiB 3 of 3 in sync, led by broker \d+$/);
  assert.match(sizes[3]!, /^Partition 3 0 B /);
  const widths = await panel(page, 'Partitions')
    .locator('.tg-track')
    .evaluateAll(tracks => tracks.map(track => (track.firstElementChild?.clientWidth ?? 0) / track.clientWidth));
  assert.deepEqual(widths.map(width => Math.round(width * 20) * 5), [100, 50, 75, 0]);

  assert.deepEqual(await rows(panel(page, 'Consumer lag')), [
    `${prefix}.warehouse 1,200 records not reading now`,
    `${prefix}.billing 150 records not reading now`,
  ]);
  await illustrate(page, 'topic', 1110);
  await kafka.commit(`${prefix}.billing`, topic, [793, 400, 600, 0]);
  await button(panel(page, 'Consumer lag'), 'Refresh').click();
  await sees(panel(page, 'Consumer lag'), /^7 records$/);

  await card.getByRole('button', { name: /^Show \d+ more$/ }).click();
  await sees(card, 'segment.bytes');
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByRole('link', { name: 'Topic created' }).click();
  await sees(panel(page, 'Plan'), ': create with');
});

test("a finding's fix is previewed, requested once however often it is asked for, and repairs the topic", async t => {
  const topic = await createTopic('brittle', { configs: { 'min.insync.replicas': 3 } });
  const page = await open(t, 'alice', await entityPath(topic));
  const dialog = page.getByRole('dialog');
  const pending = async () => (await call<Page<Change>>('alice', 'GET', `/changes?topic=${topic}&state=pending`)).items;

  await button(page, 'Request the fix').click();
  assert.deepEqual(await rows(dialog), ['min.insync.replicas 3 → 2']);
  await sees(dialog, 'It needs 2 approvals from the platform before anything is written.');
  assert.deepEqual(await pending(), []);
  await dialog.getByLabel('Reason').fill('A restart must not stop writes');
  await button(dialog, 'Request').click();
  await sees(panel(page, 'Request'), 'A restart must not stop writes');
  const first = page.url();

  await page.goBack();
  await sees(panel(page, 'Kafka topic'), 'Open changes');
  await button(page, 'Request the fix').click();
  await button(dialog, 'Request').click();
  await page.waitForURL(first);
  const [change, ...twins] = await pending();
  assert.deepEqual(twins, []);

  await approve('bob', change!);
  await approve('carol', change!, { wait: '2m' });
  assert.deepEqual(await configsOf(topic), { 'min.insync.replicas': '2' });
  await page.goBack();
  await sees(panel(page, 'Kafka topic'), /^None\.$/);
});

test('the history marks what was done outside, and goes back a page at a time', async t => {
  const topic = await createTopic('meddled', { configs: { 'retention.ms': '7d' } });
  const path = await entityPath(topic);
  await kafka.setConfig(topic, 'retention.ms', '3600000');
  await eventually('the outside change to be recorded', async () => {
    await call('alice', 'GET', '/clusters/prod/topics?fresh=true');
    return (await call<Page<unknown>>('alice', 'GET', `/history?topic=${topic}&type=topic.updated`)).items.length > 0;
  });
  const page = await open(t, 'vic', `${path}/topic-history`, {
    prepare: page =>
      page.route(/\/history\?/, route => route.continue({ url: route.request().url().replace(/limit=\d+/, 'limit=2') })),
  });
  const history = panel(page, 'History');
  await sees(history, 'Outside Topicgate', /^between .* and /);
  assert.deepEqual(await rows(history), ['retention.ms 7 days (604800000) → 1 hour (3600000)']);
  await button(history, 'Show older').click();
  await sees(history, 'Topic created', 'Change requested');
  assert.equal(await history.getByRole('listitem').count(), 4);
  assert.equal(await button(history, 'Show older').count(), 0);
});

test('a viewer who asks for a fix is told why not', async t => {
  const topic = await createTopic('look-only', { configs: { 'min.insync.replicas': 3 } });
  const page = await open(t, 'vic', await entityPath(topic));
  await sees(page, 'No consumer group reads this topic');
  await button(page, 'Request the fix').click();
  await sees(page.getByRole('dialog'), 'You do not have the rights for this', 'requester');
  assert.ok(await button(page.getByRole('dialog'), 'Request').isDisabled());
});

test('figures that could not be read are unknown, not zero', async t => {
  const topic = await createTopic('blind', { partitions: 2 });
  const path = `/clusters/prod/topics/${topic}`;
  const page = await open(t, 'alice', await entityPath(topic), {
    dark: true,
    async prepare(page) {
      await amend<Topic>(page, path, shown => {
        Object.assign(shown, { size_bytes: null, disk_bytes: null, effective_configs: null, offline: 1, special: true });
        Object.assign(shown.partition_details[1]!, { size_bytes: null, leader: null, isr: [] });
        shown.unknown = [{ field: 'size_bytes', reason: 'a partition is offline' }];
      });
      await amend<Usage>(page, `${path}/usage`, shown => {
        shown.consumer_groups = [{ name: 'billing', state: 'Stable', live: true, lag: null, commits_moved_at: null }];
        shown.unknown = [
          { field: 'consumer_groups', reason: 'broker 2 did not answer' },
          { field: 'principals', reason: 'the ACLs cannot be read' },
        ];
      });
    },
  });
  const card = panel(page, 'Kafka topic');
  await sees(card, '1 partition offline', 'Special topic', 'None in what could be read.', 'a partition is offline');
  assert.deepEqual((await card.getByRole('definition').allInnerTexts()).slice(-2), ['unknown', 'unknown']);
  assert.equal((await rows(panel(page, 'Partitions')))[1], 'Partition 1 unknown Offline');
  assert.deepEqual(await rows(panel(page, 'Consumer lag')), ['billing unknown Reading']);
  await sees(panel(page, 'Consumer lag'), 'Not fully known: consumer groups', 'broker 2 did not answer');
  assert.equal(await panel(page, 'Consumer lag').getByText('the ACLs cannot be read').count(), 0);
});
