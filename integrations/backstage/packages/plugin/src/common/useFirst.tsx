import { Button } from '@backstage/ui';
import { type ReactNode, useState } from 'react';
import { formatNumber } from '../format/figures.ts';

const batch = 200;

/** The first few of a list that may be very long, and a button for more. */
export function useFirst<T>(items: T[], few: number): [shown: T[], more: ReactNode] {
  const [extra, setExtra] = useState(0);
  const limit = few + extra;
  const rest = items.length - limit;
  return [
    items.slice(0, limit),
    rest > 0 && (
      <div>
        <Button size="small" variant="tertiary" onPress={() => setExtra(extra + batch)}>
          {rest > batch ? `Show ${batch} of ${formatNumber(rest)} more` : `Show ${rest} more`}
        </Button>
      </div>
    ),
  ];
}
