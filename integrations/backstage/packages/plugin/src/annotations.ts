import type { TopicRef } from './api/paths.ts';

export const CLUSTER_ANNOTATION = 'topicgate.io/cluster';
export const TOPIC_ANNOTATION = 'topicgate.io/topic';

interface Annotated {
  metadata: { annotations?: Record<string, string> };
}

/** The topic that an entity stands for. Its name is no guide: the catalog allows fewer names than Kafka. */
export function topicOf({ metadata }: Annotated): TopicRef | undefined {
  const cluster = metadata.annotations?.[CLUSTER_ANNOTATION];
  const topic = metadata.annotations?.[TOPIC_ANNOTATION];
  return cluster && topic ? { cluster, topic } : undefined;
}

export const isKafkaTopic = (entity: Annotated) => topicOf(entity) !== undefined;
