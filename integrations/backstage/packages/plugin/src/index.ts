export { plugin as default } from './plugin.tsx';
export { CLUSTER_ANNOTATION, TOPIC_ANNOTATION, isKafkaTopic, topicOf } from './annotations.ts';
export type { TopicRef } from './api/paths.ts';
export { ApprovalsPage } from './changes/ApprovalsPage.tsx';
export { ChangePage } from './changes/ChangePage.tsx';
export { FindingsPage } from './findings/FindingsPage.tsx';
export { ConsumersCard, PartitionsCard, TopicCard, TopicHistory } from './topic/views.tsx';
