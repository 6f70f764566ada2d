// Importing this starts what the scenarios share: the app, the real service on real Kafka, and a browser.
import { after } from 'node:test';
import { randomId, startService } from '../../../../test-support/index.ts';
import { startKafkaLink } from '../../../../test-support/kafkaLink.ts';
import type { Change, Page } from '../../src/api/types.ts';
import { startChromium } from './chromium.ts';
import { connectToKafka } from './kafka.ts';
import { startSite } from './site.ts';

/** Alice asks, Bob and Carol approve, Tess approves for the team payments, Vic only looks, and Nora has no role. */
const users = ['alice', 'bob', 'carol', 'tess', 'vic', 'nora'] as const;
export type User = (typeof users)[number];

const secret = randomId();
export const tokenOf = (user: User) => `${user}-${secret}-${secret}-${secret}`;

/** The brokers are shared, so every name begins with this. */
export const prefix = `shop-${randomId().slice(0, 4)}`;
const scope = [`${prefix}.*`];

const started: (() => unknown)[] = [];
const stopAll = async () => {
  for (let stop; (stop = started.pop()); ) await Promise.resolve(stop()).catch(console.error);
};

async function start() {
  const site = await startSite();
  started.push(site.stop);
  const link = await startKafkaLink();
  started.push(() => link.stop());
  const service = await startService({
    cors: { origins: [site.url] },
    clusters: [
      {
        name: 'prod',
        brokers: link.brokers,
        approvals: { low: 0, medium: 1, high: 2 },
        delete_grace: '1h',
        sampling: false,
        kinds: { [`${prefix}.guarded`]: 'connect-offsets' },
      },
    ],
    teams: [{ name: 'payments', members: ['tess'], approvers: ['tess'], self_approve: 'medium', topics: [`${prefix}.payments.*`] }],
    auth: {
      tokens: users.map(subject => ({ subject, token: tokenOf(subject) })),
      grants: [
        { to: ['alice'], role: 'requester', topics: scope },
        { to: ['bob', 'carol'], role: 'approver', topics: scope },
        { to: ['vic'], role: 'viewer', topics: scope },
      ],
    },
  });
  started.push(() => service.stop());
  const browser = await startChromium();
  started.push(() => browser.close());
  return { site, link, service, browser };
}

export const { site, link, service, browser } = await start().catch(async (error: unknown) => {
  await stopAll();
  throw error;
});

export const kafka = connectToKafka();
const topics: string[] = [];
started.push(() => kafka.cleanUp(topics));
after(stopAll);

export const call = <T>(user: User, method: string, path: string, body?: object) =>
  service.call<T>(tokenOf(user), method, path, body);

export async function createTopic(name: string, settings: object = {}): Promise<string> {
  const topic = `${prefix}.${name}`;
  await call('alice', 'POST', '/clusters/prod/topics?wait=2m', { name: topic, partitions: 1, replication_factor: 3, ...settings });
  topics.push(topic);
  return topic;
}

/** Files a change as Alice. */
export const request = (operations: object[], reason = '', options: object = {}) =>
  call<Change>('alice', 'POST', '/clusters/prod/changes', { operations, reason, ...options });

export const approve = (user: User, { id, digest }: Change, options: object = {}) =>
  call<Change>(user, 'POST', `/changes/${id}/approve`, { digest, ...options });

export const reread = ({ id }: { id: string }) => call<Change>('alice', 'GET', `/changes/${id}`);

export async function configsOf(topic: string) {
  return (await call<{ configs: Record<string, string> }>('alice', 'GET', `/clusters/prod/topics/${topic}`)).configs;
}

interface Entity {
  metadata: { name: string; namespace: string; title: string };
  spec: { owner: string };
}

/** Puts the service's own entity for a topic in the catalog, and returns the path of its page. */
export async function entityPath(topic: string): Promise<string> {
  const { items } = await call<Page<Entity>>('alice', 'GET', '/backstage/entities?cluster=prod&special=true&fresh=true');
  const entity = items.find(({ metadata }) => metadata.title === topic)!;
  const { name, namespace } = entity.metadata;
  site.entities.set(`resource/${namespace}/${name}`, { ...entity, relations: [{ type: 'ownedBy', targetRef: entity.spec.owner }] });
  return `/catalog/${namespace}/resource/${name}`;
}
