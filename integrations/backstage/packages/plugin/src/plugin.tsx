import { createFrontendPlugin, PageBlueprint } from '@backstage/frontend-plugin-api';
import { EntityCardBlueprint, EntityContentBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { isKafkaTopic } from './annotations.ts';
import { changeRouteRef, findingsRouteRef, rootRouteRef, topicRouteRef } from './routes.ts';

const title = 'Kafka topics';

const icon = (
  <svg viewBox="0 0 24 24" width="1em" height="1em" fill="none" stroke="currentColor" strokeWidth="2" aria-hidden>
    <path d="M3 6h18M3 12h8M3 18h6M13 16l3 3 5-7" strokeLinecap="round" strokeLinejoin="round" />
  </svg>
);

const forEntity = async (view: 'TopicCard' | 'PartitionsCard' | 'ConsumersCard' | 'TopicHistory') => {
  const views = await import('./topic/views.tsx');
  return <views.ForEntity view={views[view]} />;
};

export const plugin = createFrontendPlugin({
  pluginId: 'kafka-topics',
  title,
  icon,
  routes: { root: rootRouteRef, change: changeRouteRef, findings: findingsRouteRef, topic: topicRouteRef },
  extensions: [
    PageBlueprint.make({
      params: {
        path: '/kafka-topics',
        title,
        icon,
        routeRef: rootRouteRef,
        loader: () => import('./Router.tsx').then(({ Router }) => <Router />),
      },
    }),
    EntityCardBlueprint.make({
      name: 'topic',
      params: { filter: isKafkaTopic, loader: () => forEntity('TopicCard') },
    }),
    EntityCardBlueprint.make({
      name: 'partitions',
      params: { filter: isKafkaTopic, loader: () => forEntity('PartitionsCard') },
    }),
    EntityCardBlueprint.make({
      name: 'consumers',
      params: { filter: isKafkaTopic, loader: () => forEntity('ConsumersCard') },
    }),
    EntityContentBlueprint.make({
      name: 'history',
      params: { path: '/topic-history', title: 'History', filter: isKafkaTopic, loader: () => forEntity('TopicHistory') },
    }),
  ],
});
