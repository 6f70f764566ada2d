import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import type { Session } from '../app/main.tsx';
import { browser, service, site, tokenOf, type User } from './stack.ts';

interface Options extends Partial<Session> {
  dark?: boolean;
  /** Runs before the page is loaded. */
  prepare?: (page: Page) => Promise<unknown>;
}

/** Opens the app as a user. The test fails if the page throws, or asks for anything off loopback. */
export async function open(t: TestContext, user: User, path: string, { dark, prepare, ...session }: Options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    colorScheme: dark ? 'dark' : 'light',
    locale: 'en-US',
    timezoneId: 'UTC',
  });
  context.setDefaultTimeout(90_000); // only ends a test that hangs
  const faults: string[] = [];
  const fail = (fault: string) => {
    faults.push(fault);
    t.diagnostic(fault);
    void context.close(); // ends whatever the test is waiting for
  };
  context.on('weberror', error => fail(error.error().stack ?? error.error().message));
  context.on('request', request => {
    if (new URL(request.url()).hostname !== '127.0.0.1') fail(`the page asked for ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await context.addInitScript(given => void Object.assign(globalThis, { session: given }), {
    user,
    token: tokenOf(user),
    target: `${service.url}/api/v1`,
    ...session,
  });
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(site.url + path);
  return page;
}

export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });

/** Waits until each text is visible. */
export async function sees(within: Page | Locator, ...texts: (string | RegExp)[]) {
  for (const text of texts) {
    await within
      .getByText(text)
      .first()
      .waitFor()
      .catch(async () => assert.fail(`no ${String(text)} in:\n${await textOf(within)}`));
  }
}

async function textOf(within: Page | Locator): Promise<string> {
  return ('goto' in within ? within : within.page()).locator('body').innerText();
}

/** The rows of the tables within, each as one line of text. */
export async function rows(within: Locator): Promise<string[]> {
  await within.locator('tr').first().waitFor();
  return (await within.locator('tr').allInnerTexts()).map(row => row.replace(/\s+/g, ' ').trim());
}

/** Alters the service's real answers, for states that shared brokers cannot be put in. */
export function amend<T>(page: Page, path: string, edit: (body: T) => void) {
  return page.route(`${service.url}/api/v1${path}`, async route => {
    const response = await route.fetch();
    const json = (await response.json()) as T;
    edit(json);
    await route.fulfill({ response, json });
  });
}

/** With UPDATE_SCREENSHOTS=1, writes one of the manual's images. */
export async function illustrate(page: Page, name: string, height: number) {
  if (process.env.UPDATE_SCREENSHOTS !== '1') return;
  await page.setViewportSize({ width: 1280, height });
  const path = join(import.meta.dirname, `../../../../../../docs/images/backstage-${name}.png`);
  await page.screenshot({ path, animations: 'disabled' });
}
