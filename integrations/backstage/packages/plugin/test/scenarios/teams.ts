import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, pageOf } from '../support/pages.ts';
import { button, panel, sees } from '../support/screen.ts';
import { createTopic, entityPath, request } from '../support/stack.ts';

test("a team's approver is enough up to self_approve, and the topic's card names the team", async t => {
  const topic = await createTopic('payments.refunds');
  const change = await request([{ op: 'update', topic, partitions: 2 }]);
  const awaited = '1 approval from team payments or the platform';

  const card = panel(await open(t, 'tess', await entityPath(topic)), 'Kafka topic');
  await sees(card, /^Team$/, /^payments$/);

  const page = await open(t, 'tess', '/kafka-topics');
  await sees(page.getByRole('listitem').filter({ hasText: change.summary }), `awaits ${awaited}`);
  await page.getByRole('link', { name: change.summary }).click();
  await sees(panel(page, 'Request'), awaited);
  await sees(page, 'Yours is the last approval that it needs.');
  await button(page, 'Approve').click();
  await sees(page.getByRole('status'), /^Applied$/);
  assert.equal(await panel(page, 'Request').getByText('Awaits').count(), 0);
});

test("an outsider's deletion waits for the team, however many of the platform agree", async t => {
  const change = await request([{ op: 'delete', topic: await createTopic('payments.old') }]);
  const bob = await open(t, 'bob', pageOf(change));
  await sees(panel(bob, 'Request'), '1 approval from team payments, and 1 from the platform');
  await button(bob, 'Approve').click();
  await sees(bob, 'You have approved this change. It awaits 1 approval from team payments.');

  // By the count alone, hers would be the last of two.
  const carol = await open(t, 'carol', pageOf(change));
  await sees(carol, 'You cannot approve this change now. It awaits 1 approval from team payments.');
  assert.deepEqual(await panel(carol, 'Decision').getByRole('button').allInnerTexts(), ['Reject']);

  const tess = await open(t, 'tess', pageOf(change));
  await sees(tess, 'Yours is the last approval that it needs.');
  await button(tess, 'Approve').click();
  await sees(tess.getByRole('status'), 'Approved. It waits until');
  await button(tess, 'Cancel the change').click();
  await sees(tess.getByRole('status'), 'cancelled by tess');
});
