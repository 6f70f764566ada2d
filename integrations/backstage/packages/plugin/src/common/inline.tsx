import { Fragment, type ReactNode, useEffect, useState } from 'react';
import { formatMoment, formatRelative } from '../format/figures.ts';
import { label, partsOfName, visible } from '../format/words.ts';

/** A name goes to the next line whole. Only one that is longer than a line is broken, and then between its parts. */
function Word({ text }: { text: string }) {
  const parts = partsOfName(text);
  if (parts.length === 1) {
    return text;
  }
  return (
    <span className="tg-name">
      {parts.map((part, i) => (
        <Fragment key={i}>
          {i > 0 && <wbr />}
          {part}
        </Fragment>
      ))}
    </span>
  );
}

/** Text that somebody else wrote. It is never markup, and cannot reorder what stands beside it. */
export function Plain({ children }: { children: string }) {
  const words = visible(children).split(/(\s+)/);
  return (
    <bdi className="tg-plain">
      {words.map((word, i) => (
        <Word key={i} text={word} />
      ))}
    </bdi>
  );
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
