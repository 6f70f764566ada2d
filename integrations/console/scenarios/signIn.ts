import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Page } from 'playwright-core';
import { applied, createTopic, reread, request, setRetention } from '../support/api.ts';
import { days, retentionBecomes } from '../support/brokers.ts';
import { inspect } from '../support/inspect.ts';
import { button, field, follow, newPage, open, press, prod, sees, signIn, title } from '../support/pages.ts';
import { provider, service, tokenOf } from '../support/stack.ts';

async function signInAtProvider(page: Page, account: string, answer = 'Continue') {
  await follow(page, /^Sign in with localhost/);
  await page.getByLabel('Account').fill(account);
  await press(page, answer);
}

describe('signing in', () => {
  it('takes a browser at the root to the console, with a token that never shows', async t => {
    const page = await newPage(t);
    await page.goto('/');
    assert.equal(await field(page, 'Token').getAttribute('type'), 'password');
    await field(page, 'Token').fill('not-a-token');
    await press(page, 'Sign in');
    await page.getByRole('alert').waitFor();
    await inspect(page, 'sign-in');

    await signIn(page, 'alice');
    assert.equal(await title(page), 'Inbox');
    const kept = JSON.stringify([page.url(), await page.content(), await page.context().storageState()]);
    assert.ok(!kept.includes(tokenOf('alice')));
    assert.equal(await page.evaluate(() => document.cookie), '');
  });

  it("leads from a change's link through the provider to the change, and approves by the provider's groups", async t => {
    const topic = await createTopic('sign-in.provider');
    const change = await request([setRetention(topic, '14d')]);
    const page = await newPage(t, { alsoVisits: [provider.url] });
    await page.goto(change.link);
    await signInAtProvider(page, 'dana');
    assert.equal(page.url(), change.link);

    await press(page, 'Approve and apply');
    const { approvals } = await applied(change);
    assert.deepEqual(approvals.map(approval => approval.by), ['dana']);
    await retentionBecomes(topic, days(14));
  });

  it('says so when the provider refuses, and still knows where to return', async t => {
    const page = await newPage(t, { alsoVisits: [provider.url] });
    await page.goto('/ui/teams');
    await signInAtProvider(page, 'dana', 'Deny');
    await sees(page.getByRole('alert'), 'did not sign you in');
    await signInAtProvider(page, 'dana');
    assert.equal(await title(page), 'Teams');
  });

  it("does not take the provider's answer in another browser", async t => {
    const page = await newPage(t, { alsoVisits: [provider.url] });
    await page.goto('/ui/');
    const [answer] = await Promise.all([page.waitForRequest(/\/ui\/login\/callback/), signInAtProvider(page, 'dana')]);
    const other = await newPage(t);
    await other.goto(answer.url());
    await sees(other.getByRole('alert'), 'not begun in this browser');
    assert.equal(await button(other, 'Sign out').count(), 0);
  });

  it('returns only to this service, however the address is written', async t => {
    const page = await newPage(t, { alsoVisits: [provider.url] });
    const { host } = new URL(provider.url);
    const elsewhere = [provider.url, `//${host}`, `/\\${host}`, `/\t/${host}`, `/ui/..//${host}`, `/ui/%2e%2e/\\${host}`];
    for (const next of elsewhere) {
      await page.goto(`/ui/login?${new URLSearchParams({ next })}`);
      await signIn(page, 'vic');
      assert.ok(page.url().startsWith(`${service.url}/ui/`), `${next} led to ${page.url()}`);
    }
    await page.goto(`/ui/login?${new URLSearchParams({ next: `//${host}` })}`);
    await signInAtProvider(page, 'dana');
    assert.equal(page.url(), `${service.url}/ui/`);
  });

  it('ends at sign-out, also for Back and for a form in another tab', async t => {
    const change = await request([{ op: 'create', topic: 'sign-in.late' }]);
    const form = await open(t, 'bob', change.link);
    const page = await form.context().newPage();
    await page.goto(`${prod}/topics`);
    await press(page, 'Sign out');
    await sees(page, 'You are signed out');
    await page.goBack();
    assert.equal(await title(page), 'Sign in');

    await press(form, 'Approve and apply');
    await sees(form, 'nothing was done');
    await signIn(form, 'bob');
    assert.equal(form.url(), change.link);
    assert.deepEqual((await reread(change)).approvals, []);
  });

  it('gives the API nothing', async t => {
    const page = await open(t, 'olga', '/ui/');
    assert.equal((await page.goto('/api/v1/me'))?.status(), 401);
  });
});
