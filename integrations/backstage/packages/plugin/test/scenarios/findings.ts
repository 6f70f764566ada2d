import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Cluster, Finding, Page } from '../../src/api/types.ts';
import { amend, open } from '../support/pages.ts';
import { button, panel, sees } from '../support/screen.ts';
import { service } from '../support/stack.ts';

const path = '/kafka-topics/findings';
const findingsOf = (cluster: string) => `${service.url}/api/v1/clusters/${cluster}/findings?*`;

test('a cluster that cannot be read hides no other, and does not pass for healthy', async t => {
  const page = await open(t, 'vic', path, {
    async prepare(page) {
      await amend<Page<Cluster>>(page, '/clusters?*', ({ items }) => items.push({ ...items[0]!, name: 'gone' }));
      await page.route(findingsOf('prod'), async route => {
        const response = await route.fetch();
        await route.fulfill({ response, json: { ...((await response.json()) as object), items: [], total: 0, stale: true } });
      });
    },
  });
  const findings = panel(page, 'Findings');
  await sees(findings, 'The cluster gone could not be read', 'The cluster prod is away', 'None in what could be read');
  await button(findings, 'prod').click();
  await findings.getByText('The cluster gone').waitFor({ state: 'detached' });
  await page.unrouteAll({ behavior: 'wait' });
});

test('a long list of findings is read a part at a time', async t => {
  const all = Array.from({ length: 60 }, (_, i): Finding => {
    const message = `Finding ${i}.`;
    return { code: 'a', severity: 'warning', topic: null, resource: null, message, remedy: '', fix: null };
  });
  const page = await open(t, 'vic', path, {
    prepare: page =>
      page.route(findingsOf('prod'), async route => {
        const limit = Number(new URL(route.request().url()).searchParams.get('limit'));
        const json = { items: all.slice(0, limit), total: all.length, next_cursor: null, unknown: [] };
        await route.fulfill({ response: await route.fetch(), json });
      }),
  });
  const findings = panel(page, 'Findings');
  await sees(findings, 'The worst 50 of 60');
  assert.equal(await button(findings, 'Request the fix').count(), 0);
  await button(findings, 'Show more').click();
  await sees(findings, 'Finding 59.');
  assert.equal(await button(findings, 'Show more').count(), 0);
  await page.unrouteAll({ behavior: 'wait' });
});

test('someone who may view no cluster is told so', async t => {
  await sees(await open(t, 'nora', path), 'You may view no cluster');
});
