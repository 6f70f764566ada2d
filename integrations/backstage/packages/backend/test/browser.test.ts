// The whole of the manual's set-up: the frontend in Chromium, served by a real backend, with its proxy and its tokens.
import assert from 'node:assert/strict';
import { after, before, test, type TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import { eventually } from '../../../test-support/index.ts';
import { appListener } from '../../plugin/test/support/app.ts';
import { startChromium } from '../../plugin/test/support/chromium.ts';
import { assertAccessible } from '../../plugin/test/support/legibility.ts';
import { button, doubleClick, illustrate, panel, rows, sees } from '../../plugin/test/support/screen.ts';
import { openTab } from '../../plugin/test/support/tab.ts';
import { frontend, type User } from './support/modules.ts';
import { id, startStack } from './support/stack.ts';

const [bob, dana] = ['user:default/bob', 'user:default/dana'] as const;
const [schemas, brittle] = [`schemas-${id}`, `brittle-${id}`];
const group = (name: string) => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'Group',
  metadata: { name },
  spec: { type: 'team', children: [] },
});

// The cluster edge is the same brokers, where no topic is known to be special.
const { backstage, asOperator, apply, find, topic } = await startStack({
  clusters: { prod: { kinds: { [schemas]: 'schemas' } }, edge: {} },
  entities: [group('payments'), group('platform')],
  features: [frontend(await appListener())],
});
const browser = await startChromium();
after(() => browser.close());
before(() => eventually('the template and the groups', async () => (await find('kind=template,kind=group')).length === 3));

async function open(t: TestContext, user: User, path: string) {
  const target = await backstage.discovery.getExternalBaseUrl('kafka-topics');
  const session = { user: user.split('/')[1]!, token: await backstage.signIn(user), target };
  return openTab(t, browser, backstage.url + path, session, {});
}

const changesOf = async (name: string) => (await asOperator<{ items: object[] }>('GET', `/changes?topic=${name}`)).items;

/** Fills in the form's first page, and goes on. */
async function beginRequest(t: TestContext, name: string) {
  const page = await open(t, dana, '/create/templates/default/request-kafka-topic');
  await page.getByLabel(/^Name/).fill(name);
  await page.getByLabel(/^Owner/).fill('paym');
  await page.getByRole('option', { name: 'payments' }).click();
  await page.getByLabel(/^Reason/).fill('For refunds');
  await button(page, 'Next').click();
  return page;
}

async function enterRetention(page: Page, retention: string) {
  await page.getByLabel('Retention').fill(retention);
  await button(page, 'Review').click();
}

test("the template's form explains what it refuses, files once, and leads to the change", async t => {
  const name = `refunds-${id}`;
  const page = await beginRequest(t, 'two words');
  await sees(page, "'Name' can hold only letters, digits, dots, underscores and hyphens");
  await assertAccessible(page, 'form');
  await page.getByLabel(/^Name/).fill(name);
  await button(page, 'Next').click();

  for (const [retention, message] of [
    ['6m', 'm could mean minutes or months'],
    ['0d', 'cannot be zero'],
    ['30', 'takes a number and a unit'],
  ] as const) {
    await enterRetention(page, retention);
    await sees(page, message);
    assert.doesNotMatch(await page.locator('form').innerText(), /pattern|\^|must NOT/);
  }
  await assertAccessible(page, 'form');
  await enterRetention(page, '30 days');
  await button(page, 'Create').dblclick();
  await sees(page, 'Waiting for approval', 'once the request has 1 approval from the platform');
  assert.equal((await changesOf(name)).length, 1);

  const link = await page.getByRole('link', { name: 'Open the request' }).getAttribute('href');
  const approver = await open(t, bob, new URL(link!, backstage.url).pathname);
  assert.ok((await rows(panel(approver, 'Plan'))).includes('retention.ms 30 days (2592000000)'));
  assert.equal(await approver.getByRole('link', { name, exact: true }).count(), 0, 'there is no topic to link to yet');
  await button(approver, 'Approve').click();
  await sees(approver.getByRole('status'), /^Applied$/);

  await topic(name);
  await approver.getByRole('link', { name, exact: true }).click();
  await approver.getByRole('link', { name: 'Open in the catalog' }).click();
  await approver.waitForURL(`**/catalog/kafka-prod/resource/${name}`);
});

test('a name that is taken is said to be, with no stack trace', async t => {
  const name = `taken-${id}`;
  await apply([{ op: 'create', topic: name, owner: 'checkout' }]);
  const page = await beginRequest(t, name);
  await button(page, 'Review').click();
  await button(page, 'Create').click();
  await page.getByRole('alert').waitFor();
  await page.getByText(/Beginning step/).waitFor(); // the log opens by itself
  await sees(page.getByRole('alert'), `The name ${name} is taken`);
  assert.doesNotMatch(await page.locator('body').innerText(), /\.js:\d|use update or ensure/);
});

test('the catalog shows owners and descriptions as they were written', async t => {
  const description = String.raw`Keyed by <order_id>; see *_dlq, a*b*c, __raw__, [docs](/planted) and C:\new\*`;
  const owners = { [`team-${id}`]: 'Payments Team', [`mail-${id}`]: 'jane@example.com' };
  await apply(Object.entries(owners).map(([name, owner]) => ({ op: 'create', topic: name, owner, description })));
  await Promise.all(Object.keys(owners).map(name => topic(name)));
  const asSeen = (text: string) => text.replace(/[\u2060\u200a]/g, '');

  const page = await open(t, dana, '/catalog?filters[kind]=resource&filters[user]=all');
  const rowOf = (name: string) => page.getByRole('row').filter({ hasText: name }).innerText();
  assert.ok(asSeen(await rowOf(`team-${id}`)).includes(description));
  assert.match(await rowOf(`team-${id}`), /payments-team/);
  assert.match(await rowOf(`mail-${id}`), /jane-at-example\.com/);

  await page.getByRole('link', { name: `team-${id}` }).click();
  await sees(panel(page, 'Kafka topic'), /^Payments Team$/);
  assert.equal(asSeen(await page.getByText('Keyed by').innerText()), description);
});

test('a critical finding on a special topic is seen first, and fixed, without the catalog', async t => {
  await apply(
    [
      { op: 'create', topic: brittle, replication_factor: 3, configs: { 'min.insync.replicas': 3 } },
      { op: 'create', topic: schemas, partitions: 1, replication_factor: 3, configs: { 'cleanup.policy': 'delete' } },
    ],
    [`policy-loses-data:${schemas}`],
  );
  await asOperator('GET', '/clusters?fresh');
  const page = await open(t, dana, '/kafka-topics');
  await page.getByRole('link', { name: /^Findings.*1 critical/ }).click();

  const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem');
  await sees(findings.first(), 'Critical', 'policy-loses-data', schemas, 'on prod');
  await sees(findings.filter({ hasText: brittle }), 'on edge', 'on prod');
  await illustrate(page, 'findings', 550);
  await doubleClick(button(findings.first(), 'Request the fix'), page.getByRole('dialog'));
  await sees(page.getByRole('dialog'), 'cleanup.policy');
  await assertAccessible(page, '[role=dialog]');
  await button(page.getByRole('dialog'), 'Request').click();
  await page.waitForURL('**/changes/*');

  const approver = await open(t, bob, new URL(page.url()).pathname);
  await button(approver, 'Approve').click();
  await sees(approver.getByRole('status'), /^Applied$/);
  await approver.getByRole('link', { name: schemas, exact: true }).click();
  await sees(panel(approver, 'Kafka topic'), 'Special topic', 'compact');
  assert.equal(await panel(approver, 'Kafka topic').getByText('policy-loses-data').count(), 0);
});
