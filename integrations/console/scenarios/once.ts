import assert from 'node:assert/strict';
import { describe, it, type TestContext } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import { applied, approveAll, changesOf, createTopic, eventsOf, request, requestNeedingTwo, setRetention } from '../support/api.ts';
import { button, changeOn, field, navigating, open, phone, press, prod, sees, type Options } from '../support/pages.ts';

async function planOfNewTopic(t: TestContext, topic: string, options?: Options) {
  const page = await open(t, 'alice', `${prod}/new-topic`, options);
  await field(page, 'Name').fill(topic);
  await press(page, 'Show the plan');
  return page;
}

async function centreOf(target: Locator): Promise<[number, number]> {
  await target.scrollIntoViewIfNeeded();
  const box = (await target.boundingBox())!;
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** The second click of a double click lands before the next page has come, or on it. This covers both. */
async function doubleClick(page: Page, name: string) {
  const point = await centreOf(button(page, name));
  await navigating(page, () => page.mouse.dblclick(...point));
  const next = await page.evaluate(([x, y]) => document.elementFromPoint(x, y)?.closest('button')?.innerText, point);
  assert.equal(next, undefined, 'another button has come to lie under the pointer');
}

const oneApproval = ['change.requested', 'change.approved'];

const browsers: Record<string, Options> = {
  desktop: {},
  phone: { viewport: phone },
  scriptless: { javaScriptEnabled: false },
};

describe('nothing happens twice', () => {
  for (const [name, options] of Object.entries(browsers)) {
    it(`after a double click on File (${name})`, async t => {
      const topic = `once.file-${name}`;
      await doubleClick(await planOfNewTopic(t, topic, options), 'File for approval');
      assert.deepEqual((await changesOf(topic)).map(change => change.state), ['pending']);
    });

    it(`after a double click on Approve (${name})`, async t => {
      const change = await requestNeedingTwo(`once.approve-${name}`);
      await doubleClick(await open(t, 'bob', change.link, options), 'Approve, without applying');
      assert.deepEqual(await eventsOf(change), oneApproval);
    });
  }

  it('after Back or a reload, even once the change has been applied', async t => {
    const topic = 'once.back';
    const page = await planOfNewTopic(t, topic);
    await press(page, 'File for approval');
    const change = changeOn(page);
    await page.reload();
    await page.goBack();
    await sees(page, 'You have filed this already');
    await page.goBack();
    assert.equal(await field(page, 'Name').inputValue(), topic);
    await approveAll(change);
    await press(page, 'Show the plan');
    await sees(page, 'You have filed this already');
    assert.equal((await changesOf(topic)).length, 1);
  });

  it('when two tabs file one plan at the same moment, with different reasons', async t => {
    const topic = 'once.tabs';
    const first = await planOfNewTopic(t, topic);
    const second = await first.context().newPage();
    await second.goto(first.url());
    await field(second, 'Reason').fill('From the second tab');
    await Promise.all([press(first, 'File for approval'), press(second, 'File for approval')]);
    assert.deepEqual(changeOn(second), changeOn(first));
    assert.equal((await changesOf(topic)).length, 1);
  });

  it('when a second tab approves again, and is reloaded', async t => {
    const change = await requestNeedingTwo('once.second-approval');
    const first = await open(t, 'bob', change.link);
    const second = await first.context().newPage();
    await second.goto(change.link);
    await press(first, 'Approve, without applying');
    await press(second, 'Approve, without applying');
    await second.reload();
    await sees(second, 'bob approved', 'You cannot approve this');
    assert.deepEqual(await eventsOf(change), oneApproval);
  });

  it('when a second tab rejects what the first has applied', async t => {
    const topic = await createTopic('once.late');
    const change = await request([setRetention(topic, '14d')]);
    const first = await open(t, 'bob', change.link);
    const second = await first.context().newPage();
    await second.goto(change.link);
    await second.getByText('Reject…').click();
    await field(second, 'Reason').fill('On second thoughts');
    await press(first, 'Approve and apply');
    await applied(change);
    await press(second, 'Reject this change');
    await sees(second.getByRole('alert'), 'came too late');
    assert.ok(!(await eventsOf(change)).includes('change.rejected'));
  });
});
