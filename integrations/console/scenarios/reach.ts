import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Locator, Page, Request } from 'playwright-core';
import { applied, createTopic, request, setRetention } from '../support/api.ts';
import { days, retentionBecomes } from '../support/brokers.ts';
import { inspect } from '../support/inspect.ts';
import { button, changeOn, field, fill, link, navigating, newPage, open, press, prod, showsState, signIn } from '../support/pages.ts';
import { tokenOf } from '../support/stack.ts';

/** Presses Tab until the target has the focus. Every stop on the way must show that it has it. */
async function tabTo(page: Page, target: Locator) {
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    const focused = page.locator(':focus');
    const outline = await focused.evaluate(element => getComputedStyle(element).outlineStyle);
    assert.notEqual(outline, 'none', `nothing shows the focus on ${await focused.innerText()}`);
    if ((await focused.and(target).count()) > 0) return;
  }
  assert.fail(`Tab never reached ${String(target)}`);
}

const enter = (page: Page) => navigating(page, () => page.keyboard.press('Enter'));

describe('the console', () => {
  it('takes a topic from request to approval without script', async t => {
    const topic = 'reach.scriptless';
    const requester = await open(t, 'alice', `${prod}/new-topic`, { javaScriptEnabled: false });
    await fill(requester, { Name: topic, Retention: '2 weeks' });
    await press(requester, 'Show the plan');
    await press(requester, 'File for approval');
    const approver = await open(t, 'bob', requester.url(), { javaScriptEnabled: false });
    await press(approver, 'Approve and apply');
    await applied(changeOn(approver));
    await approver.reload();
    await showsState(approver, 'applied');
    await retentionBecomes(topic, days(14));
  });

  it('takes an approver from sign-in to approval by keyboard', async t => {
    const topic = await createTopic('reach.keyboard');
    await request([setRetention(topic, '14d')]);
    const page = await newPage(t);
    await page.goto('/ui/');
    await tabTo(page, field(page, 'Token'));
    await page.keyboard.type(tokenOf('bob'));
    await enter(page);
    await tabTo(page, link(page, 'Skip to the content'));
    await page.keyboard.press('Enter');
    await tabTo(page, link(page, /reach\.keyboard/));
    await enter(page);
    await tabTo(page, button(page, 'Approve and apply'));
    await enter(page);
    await retentionBecomes(topic, days(14));
  });

  it('is dark where the system is', async t => {
    const page = await newPage(t);
    await page.goto('/ui/');
    const brightness = async (colorScheme: 'light' | 'dark') => {
      await page.emulateMedia({ colorScheme });
      const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      return Math.max(...colour.match(/\d+/g)!.slice(0, 3).map(Number));
    };
    assert.ok((await brightness('light')) > 200);
    assert.ok((await brightness('dark')) < 60);
  });

  it('loads under 100 kB from a link to a change, sign-in included', async t => {
    const change = await request([{ op: 'create', topic: 'reach.weight' }]);
    const page = await newPage(t);
    const requests: Request[] = [];
    page.on('request', each => requests.push(each));
    await page.goto(change.link);
    await signIn(page, 'bob');
    const sizes = await Promise.all(requests.map(each => each.sizes()));
    const bytes = sizes.reduce((sum, size) => sum + size.responseHeadersSize + Math.max(size.responseBodySize, 0), 0);
    t.diagnostic(`${bytes} bytes in ${requests.length} requests`);
    assert.ok(requests.some(each => each.resourceType() === 'stylesheet'));
    assert.ok(bytes < 100_000, `${bytes} bytes`);
  });

  // By now the other scenarios have filled the lists. They inspect the pages of single things as they pass them.
  const lists = {
    inbox: '/ui/',
    changes: '/ui/changes',
    history: '/ui/history',
    teams: '/ui/teams',
    clusters: '/ui/clusters',
    findings: `${prod}/findings`,
    topics: `${prod}/topics`,
    groups: `${prod}/groups`,
    reset: `${prod}/reset`,
    rebalance: `${prod}/rebalance`,
    request: `${prod}/request`,
  };

  it('suits a phone, the dark and axe in every list and form', async t => {
    const page = await open(t, 'olga', '/ui/');
    for (const [name, path] of Object.entries(lists)) {
      await t.test(name, async () => {
        assert.equal((await page.goto(path))?.status(), 200);
        await inspect(page, name);
      });
    }
  });
});
