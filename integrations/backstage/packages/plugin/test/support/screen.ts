import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';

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

export async function centreOf(control: Locator) {
  await control.click({ trial: true }); // waits until it is enabled and at rest
  const { x, y, width, height } = (await control.boundingBox())!;
  return { x: x + width / 2, y: y + height / 2 };
}

/** Clicks twice on one spot, at the worst pace: the second click comes as soon as the page shows `answer`. */
export async function doubleClick(control: Locator, answer: Locator) {
  const { mouse } = control.page();
  const { x, y } = await centreOf(control);
  await mouse.click(x, y);
  await answer.waitFor();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** The last part of the path of each POST that the page sends from now on, less dry runs. */
export function watchPosts(page: Page): string[] {
  const posts: string[] = [];
  page.on('request', request => {
    if (request.method() === 'POST' && !request.postData()?.includes('"dry_run":true')) {
      posts.push(request.url().split('/').at(-1)!);
    }
  });
  return posts;
}

/** With UPDATE_SCREENSHOTS=1, writes one of the manual's images. */
export async function illustrate(page: Page, name: string, height: number) {
  if (process.env.UPDATE_SCREENSHOTS !== '1') return;
  await page.setViewportSize({ width: 1280, height });
  const path = join(import.meta.dirname, `../../../../../../docs/images/backstage-${name}.png`);
  await page.screenshot({ path, animations: 'disabled' });
}
