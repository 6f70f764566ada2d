import type { CallError, Client } from '../api/client.ts';
import { clusterPath, largestPage, withQuery } from '../api/paths.ts';
import type { Finding, FindingList } from '../api/types.ts';
import { worstFirst } from '../format/severity.ts';

/** What one cluster answered, or why it did not. */
export type ClusterAudit = { cluster: string; list: FindingList } | { cluster: string; error: CallError };

export interface Audit {
  clusters: ClusterAudit[];
  worst: { cluster: string; finding: Finding }[];
  total: number;
}

async function readWorst(client: Client, cluster: string, most: number): Promise<FindingList> {
  const read = (limit: number, cursor?: string) => {
    const query = { limit: String(Math.min(limit, largestPage)), cursor };
    return client.get<FindingList>(withQuery(`${clusterPath(cluster)}/findings`, query));
  };
  let list = await read(most);
  while (list.next_cursor && list.items.length < most) {
    const next = await read(most - list.items.length, list.next_cursor);
    list = { ...next, items: [...list.items, ...next.items] };
  }
  return list;
}

/** Reads the worst findings of several clusters. Each lists its own worst first, so the worst of all are among those. */
export async function readAudit(client: Client, names: string[], most: number): Promise<Audit> {
  const clusters = await Promise.all(
    names.map(cluster =>
      readWorst(client, cluster, most).then(
        list => ({ cluster, list }),
        (error: CallError) => ({ cluster, error }),
      ),
    ),
  );
  const answered = clusters.filter(audit => 'list' in audit);
  const all = answered.flatMap(({ cluster, list }) => list.items.map(finding => ({ cluster, finding })));
  return {
    clusters,
    worst: all.sort((a, b) => worstFirst(a.finding, b.finding)).slice(0, most),
    total: answered.reduce((sum, { list }) => sum + list.total, 0),
  };
}
