import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, pageOf } from '../support/pages.ts';
import { button, panel, sees } from '../support/screen.ts';
import { approve, createTopic, entityPath, link, prefix, request, service, site } from '../support/stack.ts';

test('the list says when it is loading, empty, out of date and out of reach', async t => {
  const everything = `${service.url}/**`;
  let release = () => {};
  const held = new Promise<void>(resolve => (release = resolve));
  const page = await open(t, 'carol', '/kafka-topics?view=mine', {
    dark: true,
    async prepare(page) {
      await page.clock.install();
      await page.route(everything, route => held.then(() => route.abort()));
    },
  });
  await page.getByRole('status', { name: 'Loading' }).waitFor();
  release();
  await sees(page.getByRole('alert'), /^Topicgate cannot be reached$/, 'cors.origins');

  await page.unroute(everything);
  await sees(page, 'You have requested nothing yet');

  await page.route(everything, route => route.abort());
  await page.clock.runFor(15_000);
  await sees(page, 'Topicgate cannot be reached. This is how things stood on', 'You have requested nothing yet');
  await page.unroute(everything);
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

test('someone without a role is told so, and sees neither topic nor change', async t => {
  const topic = await createTopic('private');
  const change = await request([{ op: 'update', topic, partitions: 2 }]);
  const page = await open(t, 'nora', '/kafka-topics');
  await sees(page, 'You have no access to Kafka topics', 'grant nora a role');
  await page.goto(`${site.url}/kafka-topics/changes/${change.id}`);
  await sees(page.getByRole('alert'), 'No such change, or you may not see it');
  await page.goto(site.url + (await entityPath(topic)));
  await sees(panel(page, 'Kafka topic'), /No such (cluster|topic), or you may not see it/);
  assert.equal(await button(page, 'Try again').count(), 0);
});

test('a sign-in that the service refuses, and discovery that misses it, are named', async t => {
  const refused = await open(t, 'bob', '/kafka-topics', { token: 'from-another-backstage' });
  await sees(refused.getByRole('alert'), 'Topicgate does not accept your sign-in');
  const astray = await open(t, 'bob', '/kafka-topics', { target: `${site.url}/api/kafka-topics` });
  await sees(astray.getByRole('alert'), "(HTTP 404) is not Topicgate's", 'discovery.endpoints');
  const lapsed = await open(t, 'bob', '/kafka-topics', {
    prepare: page =>
      page.route(`${service.url}/**`, route => route.fulfill({ status: 401, json: { error: { name: 'AuthenticationError' } } })),
  });
  await sees(lapsed.getByRole('alert'), 'Your sign-in is no longer accepted', 'sign in again');
});

test('while Kafka is away, a topic shows as last seen, and comes back by itself', async t => {
  const path = await entityPath(await createTopic('cut-off', { partitions: 3 }));
  link.cut();
  t.after(() => link.mend());
  const page = await open(t, 'alice', path);
  const card = panel(page, 'Kafka topic');
  await sees(card, 'Kafka cannot be reached. This is how things stood on', 'application');
  assert.equal(await card.getByText('in sync').count(), 0);
  await sees(panel(page, 'Partitions'), 'Kafka cannot be reached.');
  assert.equal(await page.getByText('No consumer group reads this topic').count(), 0);

  link.mend();
  await sees(card, 'All replicas in sync');
  assert.equal(await card.getByRole('alert').count(), 0);
});

test('the error of an approval that was not delivered goes once the service answers again', async t => {
  const change = await request([{ op: 'update', topic: await createTopic('undelivered'), partitions: 2 }]);
  const page = await open(t, 'bob', pageOf(change));
  await button(page, 'Approve').waitFor();
  await page.route(`${service.url}/**`, route => route.abort());
  await button(page, 'Approve').click();
  await sees(panel(page, 'Decision').getByRole('alert'), 'Topicgate cannot be reached');

  await page.unrouteAll();
  await sees(panel(page, 'Decision'), 'Your approval was not recorded');
  assert.equal(await page.getByRole('alert').count(), 0);
  await approve('carol', change, { wait: '2m' });
  await sees(page.getByRole('status'), /^Applied$/);
  assert.equal(await page.getByText('was not recorded').count(), 0);
});

test('the error of an approval whose reply was lost goes once the page shows that approval', async t => {
  const change = await request([{ op: 'delete', topic: await createTopic('unanswered') }]);
  const page = await open(t, 'bob', pageOf(change));
  await page.route('**/approve', route => route.fetch().then(() => route.abort()));
  await button(page, 'Approve').click();
  await sees(page, 'You have approved this change.');
  assert.equal(await page.getByText(/cannot be reached|was not recorded/).count(), 0);
});

test('a topic that was missing shows up once it is there', async t => {
  const page = await open(t, 'alice', `/kafka-topics/clusters/prod/topics/${prefix}.late`, {
    prepare: page => page.clock.install(),
  });
  await sees(panel(page, 'Kafka topic'), 'No such topic');
  await createTopic('late');
  await page.clock.runFor(20_000);
  await sees(panel(page, 'Kafka topic'), 'All replicas in sync');
  assert.equal(await page.getByRole('alert').count(), 0);
});

test("a fix's preview and its request both get over an outage", async t => {
  const topic = await createTopic('interrupted', { configs: { 'min.insync.replicas': 3 } });
  const page = await open(t, 'alice', await entityPath(topic));
  const dialog = page.getByRole('dialog');
  for (const [control, afterwards] of [
    [button(page, 'Request the fix'), 'It needs 2 approvals'],
    [button(dialog, 'Request'), 'Your request was not confirmed'],
  ] as const) {
    await control.waitFor();
    await page.route(`${service.url}/**`, route => route.abort());
    await control.click();
    await sees(dialog.getByRole('alert'), 'Topicgate cannot be reached');
    await page.unrouteAll();
    await sees(dialog, afterwards);
    assert.equal(await dialog.getByRole('alert').count(), 0);
  }
});
