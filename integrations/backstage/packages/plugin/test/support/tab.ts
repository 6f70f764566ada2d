import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import type { Browser, Page } from 'playwright-core';
import type { Session } from '../app/session.ts';

export interface TabOptions {
  dark?: boolean;
  /** Runs before the page is loaded. */
  prepare?: (page: Page) => Promise<unknown>;
}

/** Opens the app in a browser of the user's own. The test fails if the page throws, or asks for anything off loopback. */
export async function openTab(t: TestContext, browser: Browser, url: string, session: Session, options: TabOptions) {
  const { dark, prepare } = options;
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
  await context.addInitScript(given => void Object.assign(globalThis, { session: given }), session);
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(url);
  return page;
}
