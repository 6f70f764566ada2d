import { MissingAnnotationEmptyState, useEntity } from '@backstage/plugin-catalog-react';
import type { ComponentType } from 'react';
import { CLUSTER_ANNOTATION, TOPIC_ANNOTATION, topicOf } from '../annotations.ts';
import type { TopicRef } from '../api/paths.ts';

export { ConsumersCard } from './ConsumersCard.tsx';
export { PartitionsCard } from './PartitionsCard.tsx';
export { TopicCard } from './TopicCard.tsx';
export { TopicHistory } from './TopicHistory.tsx';

/** Shows a view of the topic that the page's entity stands for. */
export function ForEntity({ view: View }: { view: ComponentType<TopicRef> }) {
  const ref = topicOf(useEntity().entity);
  if (!ref) {
    return <MissingAnnotationEmptyState annotation={[CLUSTER_ANNOTATION, TOPIC_ANNOTATION]} />;
  }
  return <View key={`${ref.cluster}/${ref.topic}`} {...ref} />;
}
