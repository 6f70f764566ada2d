// Importing this starts what the scenarios share: the real service on real Kafka, a provider, and a browser.
// The servers are these tests' own, and "testenv run" removes them, so no test cleans up its topics.
import { after } from 'node:test';
import { startChromium } from './chromium.ts';
import { connectEntry } from './connect.ts';
import { connectToKafka } from './kafka.ts';
import { startProvider } from './provider.ts';
import { brokers, freePort, randomId, startService } from './shared.ts';

/**
 * Alice asks, Bob and Carol approve, Olga operates, Vic only looks, and Nora has no role.
 * Max is a member of the team orders, and Tess approves for it.
 */
const users = ['alice', 'bob', 'carol', 'olga', 'vic', 'nora', 'max', 'tess'] as const;
export type User = (typeof users)[number];

const secret = randomId();
export const tokenOf = (user: User) => `${user}-${secret}-${secret}-${secret}`;

export const tokens = users.map(subject => ({ subject, token: tokenOf(subject) }));

export const grants = [
  { to: ['alice'], role: 'requester' },
  { to: ['bob', 'carol', 'group:reviewers'], role: 'approver' },
  { to: ['olga'], role: 'admin' },
  { to: ['vic'], role: 'viewer' },
];

const teams = [
  {
    name: 'orders',
    members: ['max'],
    approvers: ['tess'],
    self_approve: 'medium',
    topics: ['orders.*'],
    limits: { topics: 20, partitions: 100 },
  },
];

const prod = () => ({
  name: 'prod',
  brokers: brokers(),
  approvals: { low: 1, medium: 1, high: 2 },
  refresh: '2s',
  connect: [connectEntry()],
  acls: {
    super_users: ['User:ANONYMOUS'],
    allow_everyone_if_no_acl_found: false,
    principal: 'User:ANONYMOUS',
    broker_principals: ['User:ANONYMOUS'],
  },
});

const started: (() => unknown)[] = [];

async function stopAll() {
  for (const stop of started.splice(0).reverse()) {
    await Promise.resolve(stop()).catch(console.error);
  }
}

async function start() {
  // The provider must know the service's address, and the service the provider's.
  const listen = `127.0.0.1:${await freePort()}`;
  const provider = await startProvider(`http://${listen}/ui/login/callback`, { dana: ['reviewers'] });
  started.push(provider.stop);
  const service = await startService({
    listen,
    clusters: [prod()],
    teams,
    auth: { tokens, grants, oidc: [provider.entry] },
  });
  started.push(service.stop);
  const browser = await startChromium();
  started.push(() => browser.close());
  const kafka = connectToKafka();
  started.push(kafka.close);
  return { provider, service, browser, kafka };
}

export const { provider, service, browser, kafka } = await start().catch(async (error: unknown) => {
  await stopAll();
  throw error;
});

after(stopAll);
