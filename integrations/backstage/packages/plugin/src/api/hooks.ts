import { coreApis, useApi } from '@backstage/frontend-plugin-api';
import { useMemo } from 'react';
import useSWR, { type Revalidator } from 'swr';
import useSWRInfinite from 'swr/infinite';
import { type CallError, Client } from './client.ts';
import { type Query, withQuery } from './paths.ts';
import type { Page } from './types.ts';

/** What is known of something that the service holds. With both a value and an error, the value is stale. */
export interface Remote<T> {
  value: T | undefined;
  readAt: Date | undefined;
  error: CallError | undefined;
  reload: () => void;
}

export interface RemoteList<T> extends Remote<T[]> {
  /** Absent at the end of the list. */
  loadMore: (() => void) | undefined;
  loadingMore: boolean;
}

interface Reading<T> {
  value: T;
  readAt: Date;
}

/** Milliseconds between reads. With 0, it is read again only when the tab regains focus. */
type Interval<T> = number | ((value: T) => number);

// The cache is shared with the rest of the app.
type Key = readonly ['kafka-topics', path: string];

const reading = <T>(value: T): Reading<T> => ({ value, readAt: new Date() });

const longestRetryMillis = 20_000;

const options = {
  dedupingInterval: 500,
  // The default backs off to many minutes, and the page would outlast the outage by as much.
  // Polling stops at an error, so a refusal is tried again too: a topic gets created, and a role granted.
  onErrorRetry: (error: CallError, _key: unknown, _config: unknown, revalidate: Revalidator, { retryCount = 0 }) => {
    const delay = error.transient ? Math.min(500 * 2 ** retryCount, longestRetryMillis) : longestRetryMillis;
    setTimeout(() => void revalidate({ retryCount, dedupe: true }), delay);
  },
  // Readings always differ in their time, so hashing a large plan would be wasted.
  compare: Object.is,
};

export function useClient(): Client {
  const discovery = useApi(coreApis.discovery);
  const fetch = useApi(coreApis.fetch);
  return useMemo(() => new Client(discovery, fetch), [discovery, fetch]);
}

/** Reads a path, and again every so many milliseconds while the tab is visible. Without a path it waits. */
export function useRemote<T>(path: string | undefined, every: Interval<T> = 30_000) {
  return useReading<T>(path, (client, at) => client.get(at), every);
}

/** As useRemote, for what takes more than one GET. The key stands for all that `read` depends on. */
export function useReading<T>(
  key: string | undefined,
  read: (client: Client, key: string) => Promise<T>,
  every: Interval<T>,
  { keepPreviousData = false } = {},
): Remote<T> & { replace: (value: T) => void } {
  const client = useClient();
  const refreshInterval = typeof every === 'number' ? every : (last?: Reading<T>) => (last ? every(last.value) : 0);
  const { data, error, mutate } = useSWR<Reading<T>, CallError, Key | null>(
    key === undefined ? null : ['kafka-topics', key],
    ([, at]) => read(client, at).then(reading),
    { ...options, refreshInterval, keepPreviousData },
  );
  return {
    value: outdated(error) ? undefined : data?.value,
    readAt: data?.readAt,
    error,
    reload: () => void mutate(),
    replace: value => void mutate(reading(value), { revalidate: false }),
  };
}

/** Reads a list a page at a time. Without a query it waits. */
export function useRemoteList<T>(path: string, query: Query | undefined): RemoteList<T> {
  const client = useClient();
  const { data, error, mutate, size, setSize } = useSWRInfinite<Reading<Page<T>>, CallError>(
    (_, previous: Reading<Page<T>> | null): Key | null => {
      const cursor = previous?.value.next_cursor;
      return query && cursor !== null ? ['kafka-topics', withQuery(path, { ...query, limit: '50', cursor })] : null;
    },
    ([, at]: Key) => client.get<Page<T>>(at).then(reading),
    { ...options, refreshInterval: 15_000, revalidateAll: true, revalidateOnMount: true },
  );
  return {
    value: outdated(error) ? undefined : data?.flatMap(page => page.value.items),
    readAt: data?.[0]?.readAt,
    error,
    reload: () => void mutate(),
    loadMore: data?.at(-1)?.value.next_cursor ? () => void setSize(data.length + 1) : undefined,
    loadingMore: !error && size > (data?.length ?? 0),
  };
}

/** A refusal withdraws what was read before it: the thing is gone, or the right to see it is. */
const outdated = (error: CallError | undefined) => error !== undefined && !error.transient;
