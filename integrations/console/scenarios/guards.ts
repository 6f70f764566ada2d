import assert from 'node:assert/strict';
import { describe, it, type TestContext } from 'node:test';
import { approveAll, createTopic, refreshGroups, request, reread } from '../support/api.ts';
import { inspect } from '../support/inspect.ts';
import { card, changeOn, field, fill, follow, link, open, press, prod, sees, showsState, title } from '../support/pages.ts';
import { startSite } from '../support/site.ts';
import { kafka, service } from '../support/stack.ts';

async function originsShowing(t: TestContext, html: string) {
  const site = await startSite((_, response) => response.writeHead(200, { 'Content-Type': 'text/html' }).end(html));
  t.after(site.stop);
  return [site.url, site.neighbourUrl];
}

describe('a page on another origin', () => {
  it('cannot post a form for someone who is signed in', async t => {
    const change = await request([{ op: 'create', topic: 'guards.forged' }]);
    const origins = await originsShowing(
      t,
      `<form method="post" action="${change.link}">
        <input name="decision" value="approve">
        <input name="digest" value="${change.digest}">
        <input name="applies" value="true">
        <button>Approve</button>
        <button formaction="${service.url}/ui/logout">Sign out</button>
      </form>`,
    );
    const page = await open(t, 'bob', '/ui/', { alsoVisits: origins });
    for (const origin of origins) {
      for (const name of ['Approve', 'Sign out']) {
        await page.goto(origin);
        const answer = page.waitForResponse(response => response.request().method() === 'POST');
        await press(page, name);
        assert.equal((await answer).status(), 403, `${name} from ${origin}`);
      }
    }
    assert.deepEqual((await reread(change)).approvals, []);
    await page.goto('/ui/');
    assert.equal(await title(page), 'Inbox');
  });

  it('cannot frame the console', async t => {
    const origins = await originsShowing(t, `<iframe src="${service.url}/ui/"></iframe>`);
    const refusal = /frame-ancestors/;
    const page = await open(t, 'bob', '/ui/', { alsoVisits: origins, expectedComplaint: refusal });
    for (const origin of origins) {
      await Promise.all([page.waitForEvent('console', message => refusal.test(message.text())), page.goto(origin)]);
      assert.equal(await link(page.frameLocator('iframe').locator('body'), 'Topicgate').count(), 0);
    }
  });
});

describe("users' text", () => {
  const markup = `"'></textarea></title><img src=x onerror=alert(1)><script>alert(2)</script>{{.}}`;

  it('stays text on every page that shows it, and in a live update', async t => {
    const topic = 'guards.markup';
    const page = await open(t, 'alice', `${prod}/new-topic`);
    const showsItAsText = async () => {
      await sees(page, markup);
      assert.equal(await page.locator('body img, body script').count(), 0, page.url());
    };
    await fill(page, { Name: topic, Owner: markup, Description: markup });
    await press(page, 'Show the plan');
    await showsItAsText();
    await field(page, 'Reason').fill(markup);
    await press(page, 'File for approval');
    await approveAll(changeOn(page), markup);
    await showsState(page, 'applied');
    await sees(card(page, 'Approvals'), markup);
    await showsItAsText();

    await kafka.commit(markup, topic, [0]);
    await refreshGroups();
    const paths = ['/ui/', `/ui/history?topic=${topic}`, `${prod}/topics?q=${topic}`, `${prod}/topics/${topic}`, `${prod}/groups`];
    for (const path of paths) {
      await page.goto(path);
      await showsItAsText();
    }
    await follow(page, markup);
    await sees(page.getByRole('heading', { level: 1 }), markup);
    await page.goto(`${prod}/topics/${topic}/edit`);
    assert.equal(await field(page, 'Description').inputValue(), markup);
    await page.goto(`${prod}/topics?${new URLSearchParams({ q: markup })}`);
    assert.equal(await field(page, 'Search').inputValue(), markup);
  });

  it('could run nothing if it did become markup', async t => {
    const page = await open(t, 'vic', '/ui/', { expectedComplaint: /Content Security Policy/ });
    const refused = await page.evaluate(
      () =>
        new Promise(resolve => {
          document.addEventListener('securitypolicyviolation', event => resolve(event.effectiveDirective));
          document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
          if (document.title === 'ran') resolve('nothing');
        }),
    );
    assert.equal(refused, 'script-src-elem');
  });

  it('does not widen a page, however long its words', async t => {
    const word = 'w'.repeat(200);
    const topic = await createTopic(`guards.${word}`, { owner: word, description: word, labels: { tier: word.slice(0, 60) } });
    const change = await request([{ op: 'update', topic, description: `${word}.` }], word);
    const page = await open(t, 'bob', change.link);
    await inspect(page, 'long-change');
    await page.goto(`${prod}/topics/${topic}`);
    await inspect(page, 'long-topic');
  });
});
