/** Names a topic. */
export interface TopicRef {
  cluster: string;
  topic: string;
}

export type Query = Record<string, string | string[] | undefined>;

/** The most items that the service gives at once. */
export const largestPage = 1000;

export const clusterPath = (cluster: string) => `/clusters/${encodeURIComponent(cluster)}`;

export const topicPath = ({ cluster, topic }: TopicRef) => `${clusterPath(cluster)}/topics/${encodeURIComponent(topic)}`;

export const changePath = (id: string) => `/changes/${encodeURIComponent(id)}`;

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map(value => [name, value]));
  return `${path}?${new URLSearchParams(pairs).toString()}`;
}
