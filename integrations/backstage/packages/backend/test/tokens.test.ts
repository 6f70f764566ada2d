import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { eventually, freePort, send } from '../../../test-support/index.ts';
import { startBackstage, type Backstage } from './support/backstage.ts';
import { id, startStack } from './support/stack.ts';
import { runTemplate } from './support/tasks.ts';

const bob = 'user:default/bob';
const special = `schemas-${id}`;
// This stack also has the settings that the others lack: special topics, and no change_link.
const { backstage, service, asOperator, apply, find, topic } = await startStack({
  clusters: { prod: { kinds: { [special]: 'schemas' } } },
  provider: { special: true },
  service: { change_link: undefined },
});
before(() => eventually('the template', async () => (await find('kind=template')).length));

const me = (token: string) => service.call(token, 'GET', '/me');
const refused = (token: string) => assert.rejects(me(token), /answered 401.*unauthenticated/s);

async function pluginToken(
  from: Backstage,
  plugin: keyof Backstage['auth'],
  options: { target?: string; user?: boolean } = {},
) {
  const auth = from.auth[plugin];
  const onBehalfOf = options.user
    ? await auth.authenticate(await from.signIn(bob))
    : await auth.getOwnServiceCredentials();
  return (await auth.getPluginRequestToken({ onBehalfOf, targetPluginId: options.target ?? 'kafka-topics' })).token;
}

test("a user's token and a plugin's, with and without a user, name who is calling", async () => {
  assert.partialDeepStrictEqual(await me(await backstage.signIn(bob)), {
    subject: 'bob',
    groups: ['platform'],
    via: null,
    personal: true,
  });
  assert.partialDeepStrictEqual(await me(await pluginToken(backstage, 'scaffolder', { user: true })), {
    subject: 'bob',
    groups: ['platform'],
    via: 'service:backstage-scaffolder',
    personal: false,
  });
  assert.partialDeepStrictEqual(await me(await pluginToken(backstage, 'catalog')), {
    subject: 'service:backstage-catalog',
    personal: false,
  });
});

test("another Backstage's tokens get 401", async () => {
  const other = await startBackstage(await freePort(), []);
  assert.match(other.log(), /No Kafka topics are synced/);
  await refused(await other.signIn(bob));
  await refused(await pluginToken(other, 'catalog'));
  await refused(await pluginToken(other, 'scaffolder', { user: true }));
});

test('a token for another plugin, or from one that is not listed, gets 401', async () => {
  await refused(await pluginToken(backstage, 'catalog', { target: 'search' }));
  await refused(await pluginToken(backstage, 'scaffolder', { target: 'catalog', user: true }));
  await refused(await pluginToken(backstage, 'proxy', { user: true }));
});

test('a limited user token on its own gets 401', async () => {
  const auth = backstage.auth.catalog;
  const credentials = await auth.authenticate(await backstage.signIn(bob));
  assert.ok(auth.isPrincipal(credentials, 'user'));
  await refused((await auth.getLimitedUserToken(credentials)).token);
});

test("only a person's own token approves, and never the guest's", async () => {
  const change = await asOperator<{ id: string; digest: string }>('POST', '/clusters/prod/topics', {
    name: `waiting-${id}`,
  });
  const approve = async (token: string) =>
    (await send(token, 'POST', `${service.url}/api/v1/changes/${change.id}/approve?wait=2m`, { digest: change.digest }))
      .status;
  assert.equal(await approve(await pluginToken(backstage, 'scaffolder', { user: true })), 403);
  assert.equal(await approve(await pluginToken(backstage, 'catalog')), 403);
  assert.equal(await approve(await backstage.signIn('user:development/guest')), 403);
  assert.equal(await approve(await backstage.signIn(bob)), 200);
});

test("without change_link, the template links to the app's own page", async () => {
  const values = { cluster: 'prod', name: `linked-${id}`, owner: 'payments', reason: 'test' };
  const { output } = await runTemplate(backstage, 'user:default/dana', 'request-kafka-topic', values);
  assert.match(output.links?.[0]?.url ?? '', new RegExp(`^${backstage.url}/kafka-topics/changes/chg_\\w+$`));
});

test('special topics are synced on request', async () => {
  await apply([
    { op: 'create', topic: special, partitions: 1, replication_factor: 3, configs: { 'cleanup.policy': 'compact' } },
  ]);
  assert.equal((await topic(special)).metadata.annotations?.['topicgate.io/kind'], 'schemas');
});
