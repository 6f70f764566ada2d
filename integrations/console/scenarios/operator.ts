import assert from 'node:assert/strict';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { apply, approve, approveAll, createTopic, reread, setRetention } from '../support/api.ts';
import { brokersShow } from '../support/brokers.ts';
import { createFileSink, taskState } from '../support/connect.ts';
import { inspect } from '../support/inspect.ts';
import { card, changeOn, field, fill, follow, link, open, press, prod, reloadUntil, sees, showsState } from '../support/pages.ts';
import { eventually } from '../support/shared.ts';
import { kafka } from '../support/stack.ts';

describe('an operator', () => {
  it("sees that Connect's offsets would expire, and requests the fix", async t => {
    await kafka.setConfig('connect-offsets', 'cleanup.policy', 'compact,delete');
    const page = await open(t, 'olga', prod);
    const worst = card(page, /finding/).getByRole('listitem').first();
    await reloadUntil(page, worst.getByText('critical', { exact: true }));
    await sees(worst, 'connect-offsets');
    await sees(card(page, 'Connect cluster etl').getByRole('listitem').filter({ hasText: 'connect-offsets' }), /critical/);
    await inspect(page, 'cluster');

    await follow(page, 'Request the fix', worst);
    await inspect(page, 'fix-plan');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await brokersShow(() => kafka.config('connect-offsets', 'cleanup.policy'), 'compact');
    await page.goto(`${prod}/findings?severity=critical`);
    await sees(page, 'No finding matches');
  });

  it('finds a failed connector first, and restarts it', async t => {
    const folder = await mkdtemp(join(tmpdir(), 'topicgate-sink-'));
    t.after(() => rm(folder, { recursive: true }));
    const topic = await createTopic('warehouse.stock');
    await kafka.produce(topic, [1]);
    const file = join(folder, 'mounted-late', 'stock.txt');
    await createFileSink('archive', topic, join(folder, 'archive.txt'));
    await createFileSink('warehouse', topic, file);

    const page = await open(t, 'olga', `${prod}/connectors`);
    await reloadUntil(page, page.getByText(/Task 0 .*has failed/));
    await sees(page.getByRole('main').getByRole('listitem').first(), 'warehouse', 'FAILED');
    await sees(page, 'archive');
    await inspect(page, 'connectors');

    await mkdir(join(folder, 'mounted-late'));
    await follow(page, 'Restart warehouse');
    await inspect(page, 'restart-plan');
    await press(page, 'File for approval');
    await approve('bob', await reread(changeOn(page)));
    await eventually('the sink to write', () => readFile(file, 'utf8').catch(() => ''));
    await eventually('the task to run', async () => (await taskState('warehouse')) === 'RUNNING');
  });

  it('rebalances a topic that lies on one broker', async t => {
    const topic = await createTopic('metrics.raw', { partitions: 3, replication_factor: 1 });
    const replicas = [0, 1, 2].map(partition => ({ partition, brokers: [1] }));
    await apply([{ op: 'move_replicas', topic, replicas }]);
    await kafka.produce(topic, [900, 900, 900]);
    const page = await open(t, 'olga', prod);
    await follow(page, 'Rebalance');
    await fill(page, { Topics: 'metrics.*', Throttle: '50 MiB' });
    await press(page, 'Show the plan');
    await sees(page, 'Brokers, before and after');
    await inspect(page, 'rebalance-plan');
    await press(page, 'File for approval');
    await approveAll(changeOn(page));
    await showsState(page, 'applied');
    await brokersShow(async () => (await kafka.replicas(topic)).flat().sort(), [1, 2, 3]);
  });

  it('is told why three brokers cannot spare one', async t => {
    const page = await open(t, 'olga', prod);
    await follow(page, 'Drain');
    await press(page, 'Show the plan');
    await sees(page.getByRole('group', { name: 'Brokers to empty' }), 'Tick at least one');
    await page.getByLabel('Broker 3').check();
    await press(page, 'Show the plan');
    await inspect(page, 'drain-refused');
    await sees(page, /connect-configs/);
    assert.equal(await page.getByRole('button', { name: /^File/ }).count(), 0);
  });

  it('filters the history, and downloads what matches', async t => {
    const topic = await createTopic('audit.logins');
    await apply([setRetention(topic, '400d')]);
    const page = await open(t, 'olga', '/ui/history');
    await field(page, 'Topic').fill(topic);
    await field(page, 'Event').selectOption('topic.created');
    await press(page, 'Filter');
    assert.equal(await page.getByRole('main').getByRole('listitem').count(), 1);

    const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Download as CSV').click()]);
    const csv = await text(await download.createReadStream());
    const rows = csv.match(/^\d+,.*/gm) ?? []; // a cell can hold line breaks, but only a row begins with a position
    assert.match(download.suggestedFilename(), /\.csv$/);
    assert.equal(rows.length, 1, csv);
    assert.match(rows[0]!, /topic\.created.*audit\.logins/);
  });
});
