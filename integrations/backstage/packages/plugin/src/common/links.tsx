import { useRouteRef } from '@backstage/frontend-plugin-api';
import { Link } from '@backstage/ui';
import type { ReactNode } from 'react';
import type { TopicRef } from '../api/paths.ts';
import { changeRouteRef, topicRouteRef } from '../routes.ts';
import { Plain } from './inline.tsx';

/** A link, or only its text in an app that has turned the plugin's page off. */
export function PageLink({ href, children }: { href: string | undefined; children: ReactNode }) {
  return href ? (
    <Link href={href} className="tg-link" standalone>
      {children}
    </Link>
  ) : (
    <span>{children}</span>
  );
}

export function ChangeLink({ id, children }: { id: string; children: ReactNode }) {
  return <PageLink href={useRouteRef(changeRouteRef)?.({ id })}>{children}</PageLink>;
}

/** Leads to the plugin's own page of a topic, since the catalog lacks special topics and the newest ones. */
export function TopicLink({ cluster, topic }: TopicRef) {
  return (
    <PageLink href={useRouteRef(topicRouteRef)?.({ cluster, topic })}>
      <Plain>{topic}</Plain>
    </PageLink>
  );
}
