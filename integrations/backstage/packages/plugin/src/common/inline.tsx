import { useRouteRef } from '@backstage/frontend-plugin-api';
import { Link } from '@backstage/ui';
import { type ReactNode, useEffect, useState } from 'react';
import { formatMoment, formatRelative } from '../format/figures.ts';
import { label, visible } from '../format/words.ts';
import { changeRouteRef } from '../routes.ts';

/** Text that somebody else wrote. It is never markup, and cannot reorder what stands beside it. */
export function Plain({ children }: { children: string }) {
  return <bdi className="tg-plain">{visible(children)}</bdi>;
}

export type Tone = 'neutral' | 'info' | 'good' | 'warning' | 'danger';

export function Pill({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="tg-pill" data-tone={tone}>
      {children}
    </span>
  );
}

const tones: Partial<Record<string, Tone>> = {
  pending: 'info',
  approved: 'info',
  applying: 'info',
  applied: 'good',
  stale: 'warning',
  failed: 'danger',
  rejected: 'danger',
  warning: 'warning',
  error: 'danger',
  critical: 'danger',
  medium: 'warning',
  high: 'danger',
};

/** A state or a severity. */
export function Status({ value }: { value: string }) {
  return <Pill tone={tones[value]}>{label(value)}</Pill>;
}

export function Risk({ value }: { value: string }) {
  return <Pill tone={tones[value]}>{label(value)} risk</Pill>;
}

/** A moment as "3 hours ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks(ticks => ticks + 1), 30_000);
    return () => clearInterval(timer);
  }, []);
  const moment = new Date(at);
  return (
    <time dateTime={at} title={formatMoment(moment)}>
      {formatRelative(moment)}
    </time>
  );
}

/** A link to a change, or only its text in an app that has turned the page off. */
export function ChangeLink({ id, children }: { id: string; children: ReactNode }) {
  const route = useRouteRef(changeRouteRef);
  return route ? (
    <Link href={route({ id })} className="tg-link" standalone>
      {children}
    </Link>
  ) : (
    <span>{children}</span>
  );
}
