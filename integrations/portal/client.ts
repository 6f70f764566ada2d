// A portal's calls, typed by what openapi-typescript writes into topicgate.d.ts.
import createClient from 'openapi-fetch';
import type { components, paths } from './topicgate.js';

type Change = components['schemas']['Change'];

/** Asks for a topic. The key makes a second click on the same form harmless. */
export async function requestTopic(baseUrl: string, token: string, cluster: string, name: string, key: string): Promise<Change> {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  const { data, error } = await client.POST('/api/v1/clusters/{cluster}/topics', {
    params: { path: { cluster }, header: { 'Idempotency-Key': key } },
    body: { name, configs: { 'retention.ms': '30d' } },
  });
  // Each reply also has a text form, which comes only when asked for.
  if (typeof data === 'object') return data;
  throw new Error(typeof error === 'object' ? error.detail : error);
}
