// Sets the scene, and reads what was recorded, through the API.
import { service, tokenOf, type User } from './stack.ts';

export interface Change {
  id: string;
  digest: string;
  state: string;
  risk: string;
  link: string;
  approvals: { by: string }[];
}

export const call = <T>(user: User, method: string, path: string, body?: object) =>
  service.call<T>(tokenOf(user), method, path, body);

export const request = (operations: object[], reason = '', user: User = 'alice') =>
  call<Change>(user, 'POST', '/clusters/prod/changes', { operations, reason });

export const approve = (user: User, { id, digest }: Change, comment = '') =>
  call<Change>(user, 'POST', `/changes/${id}/approve`, { digest, comment });

export const reread = ({ id }: { id: string }) => call<Change>('olga', 'GET', `/changes/${id}`);

/** Fails unless the change ends as applied. */
export const applied = ({ id }: { id: string }) => call<Change>('olga', 'GET', `/changes/${id}/wait`);

/** Gives a filed change the approvals that it needs, and waits until it is applied. */
export async function approveAll(filed: { id: string }, comment = '') {
  const change = await reread(filed);
  await approve('bob', change, comment);
  if (change.risk === 'high') await approve('carol', change);
  return applied(change);
}

export const apply = async (operations: object[]) => approveAll(await request(operations));

export async function createTopic(topic: string, settings: object = {}): Promise<string> {
  await apply([{ op: 'create', topic, partitions: 1, replication_factor: 3, ...settings }]);
  return topic;
}

/** The changes that name a topic, newest first. */
export async function changesOf(topic: string): Promise<Change[]> {
  const { items } = await call<{ items: Change[] }>('olga', 'GET', `/changes?topic=${topic}`);
  return items;
}

/** The types of a change's events, oldest first. */
export async function eventsOf({ id }: { id: string }): Promise<string[]> {
  const { items } = await call<{ items: { type: string }[] }>('olga', 'GET', `/history?after=0&change_id=${id}`);
  return items.map(event => event.type);
}

export const setRetention = (topic: string, retention: string) => ({ op: 'update', topic, configs: { 'retention.ms': retention } });

/** Groups come from a snapshot, which does not hold at once what a test has committed. */
export const refreshGroups = () => call('olga', 'GET', '/clusters/prod/consumer-groups?fresh=true');

export const uncleanElection = 'unclean.leader.election.enable';

/** Files a change of high risk that loses no data, so that it takes two approvals and no typed name. */
export async function requestNeedingTwo(topic: string) {
  await createTopic(topic);
  return request([{ op: 'update', topic, configs: { [uncleanElection]: true } }]);
}
