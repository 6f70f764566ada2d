import { useRouteRef } from '@backstage/frontend-plugin-api';
import { Container, Link } from '@backstage/ui';
import type { ReactNode } from 'react';
import { useClusters } from '../api/clusters.ts';
import { formatNumber } from '../format/figures.ts';
import { findingsRouteRef, rootRouteRef } from '../routes.ts';
import { Pill } from './inline.tsx';

/** A page under the links to the plugin's two lists. Critical findings are counted there, so that nobody has to look. */
export function Sections({ current, children }: { current: 'changes' | 'findings'; children: ReactNode }) {
  const changesPath = useRouteRef(rootRouteRef)?.();
  const findingsPath = useRouteRef(findingsRouteRef)?.();
  const clusters = useClusters().value ?? [];
  const critical = clusters.reduce((sum, { findings }) => sum + (findings?.critical ?? 0), 0);
  return (
    <Container pb="5">
      <div className="tg-page">
        {changesPath && findingsPath && (
          <nav className="tg-sections" aria-label="Kafka topics">
            <Link href={changesPath} standalone aria-current={current === 'changes' ? 'page' : undefined}>
              Changes
            </Link>
            <Link href={findingsPath} standalone aria-current={current === 'findings' ? 'page' : undefined}>
              Findings {critical > 0 && <Pill tone="danger">{formatNumber(critical)} critical</Pill>}
            </Link>
          </nav>
        )}
        {children}
      </div>
    </Container>
  );
}
