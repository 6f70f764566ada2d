import assert from 'node:assert/strict';
import axe from 'axe-core';
import type { Page } from 'playwright-core';

export const phone = { width: 375, height: 812 };

/** What the plugin draws. The app around it is Backstage's. */
const pluginParts = '.tg-page, .tg-panel, [role=dialog]';

// The scaffolder marks a faulty field in the red of the app's theme, by default 3.7 to 1. A template cannot change that.
const themesRed = /^color-contrast: <[^>]*Mui-error/;

/** Fails for whatever axe calls serious or critical, which includes a contrast below 4.5 to 1. */
export async function assertAccessible(page: Page, within = pluginParts) {
  // A button that becomes enabled while axe looks would be caught between two colours.
  await page.addStyleTag({ content: '* { transition: none !important }' });
  await page.evaluate(axe.source);
  const faults = await page.evaluate(async include => {
    // A dialog fades in. Spinners, and what follows the scroll bar, never finish.
    const fading = document
      .getAnimations()
      .filter(({ effect, timeline }) => timeline === document.timeline && effect?.getTiming().iterations !== Infinity);
    await Promise.allSettled(fading.map(({ finished }) => finished));
    const { violations } = await (globalThis as unknown as { axe: typeof axe }).axe.run(include);
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html}\n${node.failureSummary}`));
  }, within);
  assert.deepEqual(faults.filter(fault => !themesRed.test(fault)), []);
}

/** Fails for a word or a number that is split over two lines, and for text that leaves the screen. */
export async function assertUnbroken(page: Page) {
  const faults = await page.evaluate(parts => {
    const found: string[] = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      // A clamped line is cut off on purpose.
      if (!node.parentElement?.closest(parts) || node.parentElement.closest('.tg-clamp')) continue;
      for (const word of node.textContent!.matchAll(/\d[\d.,]*\d|[\p{L}\d]+/gu)) {
        const range = document.createRange();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const boxes = [...range.getClientRects()];
        const fitsALine = word[0].length < 32; // a digest does not
        if (fitsALine && new Set(boxes.map(box => box.top)).size > 1) found.push(`split: ${word[0]}`);
        if (boxes.some(box => box.right > innerWidth)) found.push(`off the screen: ${word[0]}`);
      }
    }
    return found;
  }, pluginParts);
  assert.deepEqual(faults, []);
}
