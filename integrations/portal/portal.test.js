import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { chromium } from 'playwright-core';

const folder = mkdtempSync(join(tmpdir(), 'topicgate-portal-'));
let service, url, token, cluster;

before(async () => {
  chmodSync(folder, 0o711); // under root, Postgres runs as another user
  const args = ['demo', '--listen', '127.0.0.1:0', '--data-dir', join(folder, 'data')];
  service = spawn(process.env.TOPICGATE_BIN ?? '../../bin/topicgate', args, { stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface(service.stdout)) {
    if ((url = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0])) break;
  }
  assert.ok(url, 'the demo ended without listening');
  service.stdout.resume();
  token = readFileSync(join(folder, 'data/tokens.env'), 'utf8').match(/TOPICGATE_TOKEN=(\S+)/)[1];
  const clusters = await fetch(`${url}/api/v1/clusters`, { headers: { Authorization: `Bearer ${token}` } });
  cluster = (await clusters.json()).items[0].name;
});

after(async () => {
  if (service.kill()) await once(service, 'exit');
  rmSync(folder, { recursive: true });
});

test('the client that openapi-typescript generates compiles unedited, and works', async () => {
  execFileSync('npx', ['--no', '--', 'openapi-typescript', `${url}/openapi.json`, '-o', 'topicgate.d.ts'], { stdio: 'inherit' });
  execFileSync('npx', ['--no', '--', 'tsc'], { stdio: 'inherit' });
  const { requestTopic } = await import('./client.ts');
  const change = await requestTopic(url, token, cluster, 'from-the-portal', 'form-1');
  assert.equal(change.state, 'pending');
  assert.equal((await requestTopic(url, token, cluster, 'from-the-portal', 'form-1')).id, change.id);
  await assert.rejects(requestTopic(url, token, cluster, 'no spaces', 'form-2'), /no spaces/);
});

test('Swagger UI makes an authorised call, with nothing from outside', async (t) => {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on('request', (request) => request.url().startsWith(url) || request.url().startsWith('data:') || faults.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));

  await page.goto(url);
  await page.getByRole('button', { name: 'Authorize', exact: true }).click();
  await page.locator('.modal-ux input').fill(token);
  await page.locator('.modal-ux button.authorize').click();
  await page.locator('.modal-ux .btn-done').click();
  const me = page.locator('#operations-service-getMe');
  await me.locator('.opblock-summary-control').click();
  await me.getByRole('button', { name: 'Try it out' }).click();
  await me.getByRole('button', { name: 'Execute' }).click();
  const answer = me.locator('.live-responses-table tbody');
  assert.equal(await answer.locator('.response-col_status').innerText(), '200');
  assert.match(await answer.innerText(), /"subject": "local-admin"/);
  assert.deepEqual(faults, []);
});
