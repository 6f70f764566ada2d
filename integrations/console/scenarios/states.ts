import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { createTopic, request } from '../support/api.ts';
import { inspect } from '../support/inspect.ts';
import { follow, link, open, prod, reloadUntil, sees, title } from '../support/pages.ts';
import { startKafkaLink, startService } from '../support/shared.ts';
import { grants, tokens } from '../support/stack.ts';

describe('the console says what is the matter', () => {
  it('to someone with no role', async t => {
    const change = await request([{ op: 'create', topic: 'states.hidden' }]);
    const page = await open(t, 'nora', '/ui/');
    await sees(page, 'no role on any cluster');
    await inspect(page, 'no-role');
    assert.equal((await page.goto(change.link))?.status(), 404);
    assert.doesNotMatch(await page.content(), /states\.hidden/);
    await inspect(page, 'not-found');
  });

  it('to a viewer, who is offered nothing to press', async t => {
    const topic = await createTopic('states.viewed');
    const change = await request([{ op: 'delete', topic }]);
    const page = await open(t, 'vic', change.link);
    await sees(page, 'You cannot approve this');
    assert.equal(await page.getByRole('main').getByRole('button').count(), 0);
    await page.goto(`${prod}/topics/${topic}`);
    assert.equal(await link(page, /^(Edit|Delete|Grant access)$/).count(), 0);
    assert.equal((await page.goto(`${prod}/topics/${topic}/delete`))?.status(), 403);
    await inspect(page, 'forbidden');
  });

  it('while Kafka is away, and no longer once it is back', async t => {
    const topic = await createTopic('states.outage');
    const way = await startKafkaLink();
    t.after(way.stop);
    const own = await startService({
      clusters: [{ name: 'prod', brokers: way.brokers, refresh: '1s', sampling: false }],
      auth: { tokens, grants },
    });
    t.after(own.stop);
    const page = await open(t, 'olga', `${prod}/topics?q=${topic}`, { baseURL: own.url });
    await reloadUntil(page, link(page, topic));

    way.cut();
    const lastSeen = /last seen/;
    await reloadUntil(page, page.getByText(lastSeen));
    await inspect(page, 'topics-stale');
    await follow(page, topic);
    await inspect(page, 'unreachable');

    way.mend();
    const list = await page.context().newPage();
    await list.goto(`${prod}/topics`);
    await reloadUntil(list, list.getByText(lastSeen), 0);
    await follow(page, 'Try again');
    assert.equal(await title(page), topic);
  });
});
