import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { applied, approve, createTopic, refreshGroups, request, reread, setRetention } from '../support/api.ts';
import { brokersShow, days, exists, retentionBecomes, retentionOf } from '../support/brokers.ts';
import { illustrate, inspect } from '../support/inspect.ts';
import { button, card, changeOn, field, follow, open, phone, press, prod, sees, showsState } from '../support/pages.ts';
import { kafka } from '../support/stack.ts';

describe('an approver', () => {
  it('finds a change in the inbox and applies it with one tap on a phone', async t => {
    const topic = await createTopic('payments.refunds');
    await request([setRetention(topic, '30d')], 'Disputes can take a month');
    const page = await open(t, 'bob', '/ui/', { viewport: phone, hasTouch: true });
    await follow(page, /payments\.refunds/, card(page, 'Waiting for you'));
    await button(page, 'Approve and apply').tap();
    await showsState(page, 'applied');
    await retentionBecomes(topic, days(30));
    await inspect(page, 'change-applied');
  });

  it('reads what a high-risk change puts at stake, and is the second to approve it', async t => {
    const topic = await createTopic('payments.authorized', { partitions: 3, configs: { 'retention.ms': '30d' } });
    await kafka.produce(topic, [900, 700, 800], Date.now() - Number(days(10)));
    await kafka.produce(topic, [100, 100, 100]);
    await kafka.commit('fraud-scoring', topic, [400, 700, 650]);
    await refreshGroups();
    const change = await request([setRetention(topic, '3d')], 'The brokers are at 85% of their disks');
    await approve('carol', change);
    const page = await open(t, 'bob', change.link);
    await sees(card(page, 'What is at stake'), 'high risk');
    await sees(page.getByRole('row', { name: /retention/i }), '30 days', '3 days');
    await sees(card(page, 'Approvals'), 'carol approved', 'Awaiting 1 approval');
    await illustrate(page, 'change');
    await inspect(page, 'change-high');

    await page.getByLabel('To confirm, type').fill(topic);
    await press(page, 'Approve and apply');
    await retentionBecomes(topic, days(3));
  });

  it("deletes a topic only after its name is typed, and after a second person's approval", async t => {
    const topic = await createTopic('payments.legacy');
    await kafka.produce(topic, [40]);
    const requester = await open(t, 'alice', `${prod}/topics/${topic}`);
    await follow(requester, 'Delete');
    await press(requester, 'File for approval');
    const change = changeOn(requester);

    const bob = await open(t, 'bob', requester.url());
    await bob.getByLabel('To confirm, type').fill('payments.legaci');
    await press(bob, 'Approve, without applying');
    await sees(bob, 'nothing was approved');
    assert.deepEqual((await reread(change)).approvals, []);
    await inspect(bob, 'change-delete');
    await bob.getByLabel('To confirm, type').fill(topic);
    await press(bob, 'Approve, without applying');
    await sees(bob, 'bob approved', 'Awaiting 1 approval');
    assert.equal(await exists(topic), true);

    const carol = await open(t, 'carol', requester.url());
    await carol.getByLabel('To confirm, type').fill(topic);
    await press(carol, 'Approve and apply');
    await applied(change);
    await brokersShow(() => exists(topic), false);
  });

  it('rejects only with a reason, which the requester then reads', async t => {
    const topic = await createTopic('payments.disputes');
    const change = await request([setRetention(topic, '365d')]);
    const requester = await open(t, 'alice', change.link);
    const page = await open(t, 'bob', change.link);
    await page.getByText('Reject…').click();
    await field(page, 'Reason').fill('  ');
    await press(page, 'Reject this change');
    await sees(page, 'Give a reason');
    assert.equal((await reread(change)).state, 'pending');

    await field(page, 'Reason').fill('A year does not fit on the disks');
    await press(page, 'Reject this change');
    await showsState(requester, 'rejected');
    await sees(requester, 'A year does not fit on the disks');
    assert.equal(await retentionOf(topic), days(7));
    await inspect(requester, 'change-rejected');
  });

  it("approves a team's own change without the platform", async t => {
    const change = await request([{ op: 'create', topic: 'orders.created', partitions: 6 }], '', 'max');
    const page = await open(t, 'tess', '/ui/');
    await follow(page, /orders\.created/, card(page, 'Waiting for you'));
    await sees(page, 'team orders');
    await press(page, 'Approve and apply');
    await applied(change);
    await brokersShow(() => exists('orders.created'), true);
  });
});
