import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  apply,
  approve,
  approveAll,
  changesOf,
  createTopic,
  request,
  requestNeedingTwo,
  reread,
  setRetention,
  uncleanElection,
} from '../support/api.ts';
import { brokersShow, days, retentionBecomes, retentionOf } from '../support/brokers.ts';
import { inspect } from '../support/inspect.ts';
import { button, changeOn, field, follow, open, press, prod, sees, showsState } from '../support/pages.ts';
import { kafka } from '../support/stack.ts';

describe('a plan that went stale on screen', () => {
  it('is not applied by its approval, and can be asked for again', async t => {
    const topic = await createTopic('stale.approval');
    const change = await request([setRetention(topic, '14d')]);
    const page = await open(t, 'bob', change.link);
    await kafka.setConfig(topic, 'retention.ms', days(60));
    await retentionBecomes(topic, days(60));
    await press(page, 'Approve and apply');
    await sees(page.getByRole('alert'), 'Nothing was applied');
    await showsState(page, 'stale');
    assert.equal(await retentionOf(topic), days(60));
    await inspect(page, 'change-stale');

    const requester = await open(t, 'alice', change.link);
    await follow(requester, /^Ask again/);
    await sees(requester.getByRole('row', { name: /retention/i }), '60 days', '14 days');
  });

  it('is not filed, and gives way to the plan as it is now', async t => {
    const topic = await createTopic('stale.preview');
    const page = await open(t, 'alice', `${prod}/topics/${topic}/edit`);
    await field(page, 'Retention').fill('14 days');
    await press(page, 'Show the plan');
    await field(page, 'Reason').fill('Two weeks of replay');
    await apply([setRetention(topic, '10d')]);
    const before = await changesOf(topic);
    await press(page, 'File for approval');
    await page.getByRole('alert').waitFor();
    await sees(page.getByRole('row', { name: /retention/i }), '10 days', '14 days');
    assert.equal((await changesOf(topic)).length, before.length);
    assert.equal(await field(page, 'Reason').inputValue(), 'Two weeks of replay');
    await inspect(page, 'plan-changed');

    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await retentionBecomes(topic, days(14));
  });

  it('does not put back what someone else has changed since the form was opened', async t => {
    const topic = await createTopic('stale.form', { configs: { 'retention.ms': '7d' } });
    const page = await open(t, 'alice', `${prod}/topics/${topic}/edit`);
    await apply([setRetention(topic, '10d')]);
    await field(page, 'Partitions').fill('2');
    await press(page, 'Show the plan');
    await page.goBack(); // loads the form afresh, into which the browser could put its old values
    await press(page, 'Show the plan');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await brokersShow(async () => (await kafka.replicas(topic)).length, 2);
    assert.equal(await retentionOf(topic), days(10));
  });

  it('is not applied by a button that said it would not be', async t => {
    const topic = 'stale.button';
    const change = await requestNeedingTwo(topic);
    const page = await open(t, 'bob', change.link);
    const place = await button(page, 'Approve, without applying').boundingBox();
    await approve('carol', change);
    await sees(page, 'Someone else has approved');
    assert.deepEqual(await button(page, 'Approve, without applying').boundingBox(), place);
    await inspect(page, 'change-toast');

    await press(page, 'Approve, without applying');
    await sees(page.getByRole('alert'), 'would now apply');
    assert.equal((await reread(change)).state, 'pending');
    assert.equal(await kafka.config(topic, uncleanElection), 'false');
    assert.equal(await button(page, 'Approve and apply').count(), 1);
  });
});
