import { BreadcrumbEntry, useAppLocation, useRouteRef, useRouteRefParams } from '@backstage/frontend-plugin-api';
import type { ReactNode } from 'react';
import { ApprovalsPage } from './changes/ApprovalsPage.tsx';
import { ChangePage } from './changes/ChangePage.tsx';
import { FindingsPage } from './findings/FindingsPage.tsx';
import { changeRouteRef, findingsRouteRef, topicRouteRef } from './routes.ts';
import { TopicPage } from './topic/TopicPage.tsx';

export function Router() {
  const href = useAppLocation().pathname.replace(/\/$/, '');
  const { id } = useRouteRefParams(changeRouteRef);
  const { cluster, topic } = useRouteRefParams(topicRouteRef);
  const findingsPath = useRouteRef(findingsRouteRef)?.();
  const below = (label: string, page: ReactNode) => <BreadcrumbEntry entry={{ label, href }}>{page}</BreadcrumbEntry>;

  if (id) {
    return below(id, <ChangePage id={id} />);
  }
  if (cluster && topic) {
    return below(topic, <TopicPage key={href} cluster={cluster} topic={topic} />);
  }
  return href === findingsPath ? below('Findings', <FindingsPage />) : <ApprovalsPage />;
}
