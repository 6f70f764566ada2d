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

/** Opens /docs with the token given, and collects what the page gets wrong. */
async function openSwaggerUI(t) {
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

  await page.goto(`${url}/docs`);
  await page.getByRole('button', { name: 'Authorize', exact: true }).click();
  await page.locator('.modal-ux input').fill(token);
  await page.locator('.modal-ux button.authorize').click();
  await page.locator('.modal-ux .btn-done').click();
  return { page, faults };
}

/** Presses "Try it out" and "Execute", typing only the names that the route asks for. */
async function tryOut(page, operationId, names = {}) {
  const operation = page.locator(`.opblock[id$="-${operationId}"]`);
  await operation.locator('.opblock-summary-control').click();
  await operation.getByRole('button', { name: 'Try it out' }).click();
  for (const [name, value] of Object.entries(names)) {
    await operation.locator(`tr[data-param-name="${name}"] input`).fill(value);
  }
  const [response] = await Promise.all([
    page.waitForResponse((reply) => reply.url().includes('/api/v1/')),
    operation.getByRole('button', { name: 'Execute' }).click(),
  ]);
  return { response, shown: operation.locator('.live-responses-table tbody') };
}

test('Swagger UI opens on topics and makes an authorised call, with nothing from outside', async (t) => {
  const { page, faults } = await openSwaggerUI(t);
  assert.equal(await page.locator('.opblock-tag').first().getAttribute('data-tag'), 'topics');
  const { shown } = await tryOut(page, 'getMe');
  assert.equal(await shown.locator('.response-col_status').innerText(), '200');
  assert.match(await shown.innerText(), /"subject": "local-admin"/);
  assert.deepEqual(faults, []);
});

test('what Swagger UI fills in works as it stands, and files nothing', async (t) => {
  const { page, faults } = await openSwaggerUI(t);
  const changes = async () => {
    const reply = await fetch(`${url}/api/v1/changes`, { headers: { Authorization: `Bearer ${token}` } });
    return (await reply.json()).items.length;
  };
  const before = await changes();
  const topic = 'orders.cancelled';
  const plans = {
    createTopic: { cluster },
    updateTopic: { cluster, topic },
    deleteTopic: { cluster, topic },
    createChange: { cluster },
    applyManifest: { cluster },
    provisionWorkerConfig: { cluster },
  };
  for (const [operationId, names] of Object.entries(plans)) {
    const { response } = await tryOut(page, operationId, names);
    assert.equal(new URL(response.url()).search, '?dry_run=true', operationId);
    assert.equal((await response.json()).state, 'planned', `${operationId}: ${await response.text()}`);
  }
  const others = { listTopics: { cluster }, listHistory: {}, checkWorkerConfig: {}, createToken: {} };
  for (const [operationId, names] of Object.entries(others)) {
    const { response } = await tryOut(page, operationId, names);
    assert.ok(response.ok(), `${operationId}: ${await response.text()}`);
  }
  assert.equal(await changes(), before);
  assert.deepEqual(faults, []);
});
