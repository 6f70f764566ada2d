import { Card, Text } from '@backstage/ui';
import type { ReactNode } from 'react';
import '../styles.css';

/** A titled card. Every view is in one, which is how the styles get loaded. */
export function Panel({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <Card role="region" aria-label={title}>
      <div className="tg-panel">
        <div className="tg-line tg-spread">
          <Text as="h3" variant="title-x-small" weight="bold">
            {title}
          </Text>
          {aside && <div className="tg-line">{aside}</div>}
        </div>
        {children}
      </div>
    </Card>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
