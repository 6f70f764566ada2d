import { useRemote, type Remote } from './hooks.ts';
import { largestPage, withQuery } from './paths.ts';
import type { Cluster, Page } from './types.ts';

/** The clusters that the user may view. They are listed in the service's config, so one page holds them. */
export function useClusters(): Remote<Cluster[]> {
  const remote = useRemote<Page<Cluster>>(withQuery('/clusters', { limit: String(largestPage) }));
  return { ...remote, value: remote.value?.items };
}
