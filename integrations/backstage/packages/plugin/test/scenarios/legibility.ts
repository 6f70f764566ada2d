import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { assertAccessible, assertUnbroken, phone } from '../support/legibility.ts';
import { open, pageOf } from '../support/pages.ts';
import { button, centreOf, panel, sees } from '../support/screen.ts';
import { createTopic, entityPath, kafka, prefix, request, site } from '../support/stack.ts';

async function assertLegible(page: Page) {
  await assertAccessible(page);
  await assertUnbroken(page);
}

for (const theme of ['light', 'dark']) {
  test(`on a phone, ${theme}: nothing breaks in the middle, and axe finds nothing serious`, async t => {
    const topic = await createTopic(`warehouse.replenishment.${theme}.recommendations`, {
      partitions: 2,
      owner: 'Payments Team',
      configs: { 'retention.ms': '14d', 'min.insync.replicas': 3, 'message.timestamp.after.max.ms': '1h' },
    });
    await kafka.produce(topic, [900, 310]);
    await kafka.commit(`${prefix}.reconciliation-${theme}`, topic, [0, 0]);
    const change = await request([{ op: 'update', topic, configs: { 'retention.ms': '1d', 'retention.bytes': '10GiB' } }]);

    const page = await open(t, 'bob', pageOf(change), {
      dark: theme === 'dark',
      prepare: page => page.setViewportSize(phone),
    });
    await centreOf(button(page, 'Reject'));
    await assertAccessible(page);
    await button(page, 'Reject').click();
    await sees(page, 'Say why you reject it');
    await assertLegible(page);

    await page.goto(`${site.url}/kafka-topics`);
    await sees(page, change.summary);
    await assertLegible(page);

    await page.goto(site.url + (await entityPath(topic)));
    await sees(page, '1,210 records', 'in sync, led by', 'Open changes');
    await button(panel(page, 'Kafka topic'), 'Request the fix').waitFor();
    await assertLegible(page);

    await page.goto(`${site.url}/kafka-topics/findings`);
    const finding = page.getByRole('listitem').filter({ hasText: topic });
    await finding.waitFor();
    await assertLegible(page);

    await button(finding, 'Request the fix').click();
    await sees(page.getByRole('dialog'), 'It needs 2 approvals');
    await assertLegible(page);
  });
}
