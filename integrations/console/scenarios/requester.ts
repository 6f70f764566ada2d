import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { approveAll, changesOf, createTopic, refreshGroups, request, reread } from '../support/api.ts';
import { brokersShow, days, exists, retentionBecomes } from '../support/brokers.ts';
import { inspect } from '../support/inspect.ts';
import { button, card, changeOn, descriptionOf, field, fill, follow, open, press, prod, sees, showsState, title } from '../support/pages.ts';
import { kafka } from '../support/stack.ts';

describe('a requester', () => {
  it('asks for a topic with its access, and watches it being applied', async t => {
    const topic = 'billing.invoices';
    const page = await open(t, 'alice', '/ui/');
    assert.equal(await page.getByRole('heading', { level: 2 }).first().innerText(), 'Your requests');
    await follow(page, 'Clusters');
    await follow(page, 'prod');
    await follow(page, 'New topic');
    await fill(page, {
      Name: topic,
      Partitions: '3',
      'Replication factor': '3',
      Retention: '30 days',
      Producer: 'User:billing',
      Consumer: 'User:ledger',
      "Consumer's group": 'ledger',
    });
    await press(page, 'Show the plan');
    await sees(page, 'not filed', '30 days', 'User:billing');
    assert.deepEqual(await changesOf(topic), []);
    await inspect(page, 'new-topic-plan');

    await field(page, 'Reason').fill('Billing starts to publish its invoices');
    await press(page, 'File for approval');
    await sees(page, 'You cannot approve this', 'Billing starts to publish');
    assert.equal(await exists(topic), false);
    await inspect(page, 'change-own');

    await approveAll(changeOn(page));
    await showsState(page, 'applied');
    await brokersShow(() => kafka.writers(topic), ['User:billing']);
    await retentionBecomes(topic, days(30));
    assert.deepEqual((await kafka.replicas(topic)).map(replicas => replicas.length), [3, 3, 3]);
    await follow(page, new RegExp(`${topic}$`), page.locator('#steps'));
    assert.equal(await title(page), topic);
    await sees(card(page, 'Access'), 'User:billing', 'User:ledger');
    await inspect(page, 'topic');
  });

  it('finds each fault beside its field, and what was typed still there', async t => {
    const taken = await createTopic('billing.taken');
    const page = await open(t, 'alice', `${prod}/new-topic`);
    await fill(page, { Name: 'billing.faults', Partitions: 'six', Retention: '6m', Consumer: 'User:ledger' });
    await press(page, 'Show the plan');
    assert.match(await descriptionOf(page, 'Partitions'), /whole number/);
    assert.match(await descriptionOf(page, 'Retention'), /minutes.*months|months.*minutes/);
    assert.match(await descriptionOf(page, "Consumer's group"), /Name the group/);
    assert.equal(await field(page, 'Retention').inputValue(), '6m');
    await inspect(page, 'new-topic-faults');

    await fill(page, { Name: taken, Partitions: '6', Retention: '', Consumer: '' });
    await press(page, 'Show the plan');
    assert.match(await descriptionOf(page, 'Name'), /exists/);
    assert.equal((await changesOf(taken)).length, 1);
  });

  it('finds a topic, edits it, and undoes that', async t => {
    const topic = await createTopic('billing.receipts', { configs: { 'retention.ms': '7d', 'segment.ms': '1d' } });
    const page = await open(t, 'alice', `${prod}/topics`);
    await field(page, 'Search').fill('receipts');
    await press(page, 'Filter');
    assert.equal(new URL(page.url()).searchParams.get('q'), 'receipts');
    assert.deepEqual(await page.getByRole('rowheader').getByRole('link').allInnerTexts(), [topic]);
    await follow(page, topic);
    await follow(page, 'Edit');
    assert.equal(await field(page, 'Retention').inputValue(), '7 days');
    await field(page, 'Retention').fill('90 days');
    await inspect(page, 'edit');
    await press(page, 'Show the plan');
    await sees(page.getByRole('row', { name: /retention/i }), '7 days', '90 days');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await retentionBecomes(topic, days(90));
    assert.equal(await kafka.config(topic, 'segment.ms'), days(1));

    await follow(page, 'Undo…');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await retentionBecomes(topic, days(7));
  });

  it("resets a group's offsets", async t => {
    const topic = await createTopic('billing.events', { partitions: 2 });
    await kafka.produce(topic, [30, 20]);
    await kafka.commit('billing-export', topic, [25, 10]);
    await refreshGroups();
    const page = await open(t, 'alice', `${prod}/groups`);
    await follow(page, 'billing-export');
    await inspect(page, 'group');
    await follow(page, 'Reset offsets');
    await field(page, 'Move to').selectOption({ label: 'The earliest record: read everything again' });
    await press(page, 'Show the plan');
    await sees(page, /35 records/);
    await inspect(page, 'reset-plan');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    assert.deepEqual(await kafka.committed('billing-export'), [0, 0]);
  });

  it('cancels a request', async t => {
    const change = await request([{ op: 'create', topic: 'billing.mistake' }]);
    const page = await open(t, 'alice', '/ui/');
    await follow(page, /billing\.mistake/, card(page, 'Your requests'));
    await page.getByText('Cancel…').click();
    await press(page, 'Cancel this change');
    await showsState(page, 'cancelled');
    assert.equal((await reread(change)).state, 'cancelled');
  });

  it("is stopped from deleting one of Connect's topics, and told why", async t => {
    const page = await open(t, 'alice', `${prod}/topics/connect-offsets`);
    await inspect(page, 'topic-special');
    await follow(page, 'Delete');
    assert.equal(await title(page), 'This change is blocked');
    await sees(page, 'special-topic-deleted');
    assert.equal(await button(page, 'File for approval').count(), 0);
    await inspect(page, 'blocked');
  });

  it('is told when there is nothing to change', async t => {
    const topic = await createTopic('billing.same', { configs: { 'retention.ms': '36h', 'segment.ms': '1d' } });
    const page = await open(t, 'alice', `${prod}/topics/${topic}/edit`);
    await press(page, 'Show the plan');
    assert.equal(await title(page), 'Nothing to change');
  });
});
