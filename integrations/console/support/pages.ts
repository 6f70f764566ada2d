import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { eventually } from './shared.ts';
import { browser, service, tokenOf, type User } from './stack.ts';

export const desktop = { width: 1280, height: 800 };
export const phone = { width: 375, height: 740 };

export const prod = '/ui/clusters/prod';

export interface Options extends BrowserContextOptions {
  /** Origins besides the service's that the test itself goes to. */
  alsoVisits?: string[];
  /** What the browser is meant to complain of. */
  expectedComplaint?: RegExp;
}

/** A new browser profile. The test fails if a page throws, breaks its content policy, or asks another origin for anything. */
export async function newPage(t: TestContext, { alsoVisits = [], expectedComplaint, ...options }: Options = {}) {
  const context = await browser.newContext({ viewport: desktop, baseURL: service.url, ...options });
  context.setDefaultTimeout(Number(process.env.TOPICGATE_TEST_PATIENCE_MS ?? 60_000)); // only ends a test that hangs
  const origins = [options.baseURL ?? service.url, ...alsoVisits];
  const faults: string[] = [];
  context.on('weberror', error => faults.push(error.error().stack ?? error.error().message));
  context.on('dialog', dialog => {
    faults.push(`a dialog said ${dialog.message()}`);
    void dialog.dismiss();
  });
  context.on('console', message => {
    // Chromium also logs each page whose status is not 2xx, such as a form with its faults.
    const routine = message.text().startsWith('Failed to load resource') && !message.location().url.includes('/static/');
    if (message.type() === 'error' && !routine && !expectedComplaint?.test(message.text())) faults.push(message.text());
  });
  context.on('request', request => {
    if (!origins.includes(new URL(request.url()).origin)) faults.push(`the page asked for ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

export async function signIn(page: Page, user: User) {
  await page.getByLabel('Token').fill(tokenOf(user));
  await press(page, 'Sign in');
}

/** Follows a link while signed out, as from a chat message, and signs in on the way. */
export async function open(t: TestContext, user: User, path: string, options: Options = {}) {
  const page = await newPage(t, options);
  await page.goto(path);
  await signIn(page, user);
  return page;
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });

export const link = (within: Page | Locator, name: string | RegExp) => within.getByRole('link', { name, exact: true });

export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

export const card = (page: Page, heading: string | RegExp) =>
  page.locator('section').filter({ has: page.getByRole('heading', { name: heading }) });

export const title = (page: Page) => page.getByRole('heading', { level: 1 }).innerText();

/** Does something that loads a page, and waits for that page. */
export async function navigating(page: Page, act: () => Promise<unknown>) {
  await Promise.all([page.waitForEvent('load'), act()]);
}

export const press = (page: Page, name: string) => navigating(page, () => button(page, name).click());

export const follow = (page: Page, name: string | RegExp, within: Page | Locator = page) =>
  navigating(page, () => link(within, name).first().click());

export async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) {
    await field(page, label).fill(value);
  }
}

/** Waits until each text is visible. */
export async function sees(within: Page | Locator, ...texts: (string | RegExp)[]) {
  const page = 'goto' in within ? within : within.page();
  for (const text of texts) {
    try {
      await within.getByText(text).filter({ visible: true }).first().waitFor();
    } catch {
      assert.fail(`no ${String(text)} at ${page.url()}:\n${await page.locator('body').innerText()}`);
    }
  }
}

/** Waits, without a reload, until the change on the page is in this state. */
export const showsState = (page: Page, state: string) => sees(page.locator('#change-head'), new RegExp(`^${state}$`));

/** What a screen reader says of a field after its label: its fault if it has one, or else its hint. */
export async function descriptionOf(page: Page, label: string) {
  const id = await field(page, label).getAttribute('aria-describedby');
  return page.locator(`[id="${id}"]`).innerText();
}

export function changeOn(page: Page): { id: string } {
  const id = /\/ui\/changes\/([^/?#]+)/.exec(page.url())?.[1];
  assert.ok(id, `${page.url()} is not the page of a change`);
  return { id };
}

/** For what reaches a page only with the service's next look at the cluster. */
export async function reloadUntil(page: Page, target: Locator, count = 1) {
  try {
    await eventually(`${count} of ${String(target)}`, async () => {
      await page.reload();
      return (await target.count()) === count;
    });
  } catch (error) {
    assert.fail(`${String(error)} at ${page.url()}:\n${await page.locator('body').innerText()}`);
  }
}
