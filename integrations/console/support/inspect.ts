import assert from 'node:assert/strict';
import { join } from 'node:path';
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { desktop, phone } from './pages.ts';

const views = [
  { name: 'phone-dark', viewport: phone, colorScheme: 'dark' },
  { name: 'desktop', viewport: desktop, colorScheme: 'light' },
] as const;

/**
 * Holds the page to axe and to its width, on a phone in the dark and on a desktop.
 * With TOPICGATE_TEST_SCREENSHOTS=FOLDER it also saves each view there, for a person to look at.
 */
export async function inspect(page: Page, name: string) {
  await page.evaluate(axe.source); // the content policy would refuse a script element
  const faults: string[] = [];
  for (const view of views) {
    await page.setViewportSize(view.viewport);
    await page.emulateMedia({ colorScheme: view.colorScheme });
    const found = [...(await seriousViolations(page)), ...(await overflow(page))];
    faults.push(...found.map(fault => `${name}, ${view.name}: ${fault}`));
    const folder = process.env.TOPICGATE_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${view.name}.png`), fullPage: true, caret: 'initial' });
  }
  assert.deepEqual(faults, []);
}

async function seriousViolations(page: Page): Promise<string[]> {
  // To preload, axe fetches the stylesheet again.
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(node => `${id} at ${node.html}: ${node.failureSummary}`));
}

async function overflow(page: Page): Promise<string[]> {
  const extra = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  return extra > 0 ? [`the page scrolls ${extra} px sideways`] : [];
}

/** With UPDATE_SCREENSHOTS=1, writes one of the manual's images. */
export async function illustrate(page: Page, name: string) {
  if (process.env.UPDATE_SCREENSHOTS !== '1') return;
  await page.setViewportSize({ width: 1200, height: 800 });
  await page.screenshot({ path: join(import.meta.dirname, `../../../docs/images/console-${name}.png`), caret: 'initial' });
  await page.setViewportSize(desktop);
}
