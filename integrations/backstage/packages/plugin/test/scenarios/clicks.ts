import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change, Page } from '../../src/api/types.ts';
import { phone } from '../support/legibility.ts';
import { open, pageOf } from '../support/pages.ts';
import { button, centreOf, doubleClick, panel, sees, watchPosts } from '../support/screen.ts';
import { approve, call, createTopic, entityPath, request, reread } from '../support/stack.ts';

const deletion = async (name: string) => request([{ op: 'delete', topic: await createTopic(name) }]);

for (const viewport of [{ width: 1280, height: 800 }, phone]) {
  test(`a double click on Approve approves once and rejects nothing, at ${viewport.width} pixels`, async t => {
    const change = await deletion(`twice-${viewport.width}`);
    const page = await open(t, 'bob', pageOf(change), { prepare: page => page.setViewportSize(viewport) });
    const posts = watchPosts(page);
    await page.getByLabel('Comment').fill('Fine by me');
    const approveBox = (await button(page, 'Approve').boundingBox())!;
    await doubleClick(button(page, 'Approve'), page.getByText('You have approved this change.'));

    await centreOf(button(page, 'Reject'));
    assert.deepEqual(posts, ['approve']);
    assert.ok((await button(page, 'Reject').boundingBox())!.x >= approveBox.x + approveBox.width);
    assert.equal((await reread(change)).state, 'pending');
  });
}

test('a quick double click on the last approval sends it once, and cancels nothing', async t => {
  const change = await deletion('hasty');
  await approve('carol', change);
  const page = await open(t, 'bob', pageOf(change));
  const posts = watchPosts(page);
  await button(page, 'Approve').dblclick();
  await centreOf(button(page, 'Cancel the change'));
  assert.deepEqual(posts, ['approve']);
  await button(page, 'Cancel the change').dblclick();
  await sees(page.getByRole('status'), 'cancelled by bob');
  assert.deepEqual(posts, ['approve', 'cancel']);
});

test('a button that decides ignores a click in the moment after it appears', async t => {
  const change = await deletion('sudden');
  const page = await open(t, 'bob', '/kafka-topics', { prepare: page => page.clock.install() });
  const posts = watchPosts(page);
  await page.getByRole('link', { name: change.summary }).click();
  await button(page, 'Approve').waitFor();
  await page.goBack();

  // The change's page is now cached, and is drawn at once. The page's clock stands still, whatever the machine's load.
  await page.getByRole('link', { name: change.summary }).waitFor();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
  await page.getByRole('link', { name: change.summary }).click();
  await button(page, 'Approve').click({ force: true });
  await page.clock.runFor(500);
  await button(page, 'Approve').click({ force: true });
  await page.clock.resume();
  await centreOf(button(page, 'Approve'));
  assert.deepEqual(posts, []);
});

test('double clicks open the dialog of a fix, and file it once', async t => {
  const topic = await createTopic('eager', { configs: { 'min.insync.replicas': 3 } });
  const page = await open(t, 'alice', await entityPath(topic));
  const dialog = page.getByRole('dialog');
  await doubleClick(button(page, 'Request the fix'), dialog);
  await sees(dialog, 'It needs 2 approvals');

  const posts = watchPosts(page);
  await button(dialog, 'Request').dblclick();
  await centreOf(button(panel(page, 'Decision'), 'Cancel the change'));
  assert.deepEqual(posts, ['changes']);
  const { items } = await call<Page<Change>>('alice', 'GET', `/changes?topic=${topic}&state=pending`);
  assert.equal(items.length, 1);
});
