import { useApiHolder } from '@backstage/frontend-plugin-api';
import { catalogApiRef, EntityRefLink } from '@backstage/plugin-catalog-react';
import { Container, Text } from '@backstage/ui';
import useSWR from 'swr';
import { CLUSTER_ANNOTATION, TOPIC_ANNOTATION, topicOf } from '../annotations.ts';
import type { TopicRef } from '../api/paths.ts';
import { Plain } from '../common/inline.tsx';
import { ConsumersCard } from './ConsumersCard.tsx';
import { PartitionsCard } from './PartitionsCard.tsx';
import { TopicCard } from './TopicCard.tsx';
import { TopicHistory } from './TopicHistory.tsx';

/** The topic's entity, if the catalog has one. The page does without, so a failure is not reported. */
function useEntityOf({ cluster, topic }: TopicRef) {
  const catalog = useApiHolder().get(catalogApiRef);
  const filter = {
    kind: 'resource',
    [`metadata.annotations.${CLUSTER_ANNOTATION}`]: cluster,
    [`metadata.annotations.${TOPIC_ANNOTATION}`]: topic,
  };
  const { data } = useSWR(['kafka-topics', 'entity', cluster, topic], () => catalog?.getEntities({ filter }));
  // The catalog's filters ignore case, and Kafka does not.
  return data?.items.find(entity => topicOf(entity)?.topic === topic);
}

/** All that is known of a topic, whether the catalog has it or not. */
export function TopicPage(ref: TopicRef) {
  const entity = useEntityOf(ref);
  return (
    <Container pb="5">
      <div className="tg-page">
        <header className="tg-line tg-spread">
          <Text as="h2" variant="title-x-small" weight="bold">
            <Plain>{ref.topic}</Plain>
          </Text>
          {entity && (
            <EntityRefLink entityRef={entity} className="tg-link">
              Open in the catalog
            </EntityRefLink>
          )}
        </header>
        <TopicCard {...ref} />
        <PartitionsCard {...ref} />
        <ConsumersCard {...ref} />
        <TopicHistory {...ref} />
      </div>
    </Container>
  );
}
