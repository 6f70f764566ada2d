import type { ReactNode } from 'react';
import { Plain } from './inline.tsx';
import { useFirst } from './useFirst.tsx';

export interface Bar {
  name: string;
  value: number | null;
  note: ReactNode;
}

export const barsShown = 12;

/** Figures as bars on one scale. An unknown one is hatched, so that it cannot pass for zero. */
export function Bars({ label, bars, format }: { label: string; bars: Bar[]; format: (n: number | null) => string }) {
  const [shown, more] = useFirst(bars, barsShown);
  const largest = bars.reduce((most, bar) => Math.max(most, bar.value ?? 0), 1);
  return (
    <>
      <table className="tg-bars" aria-label={label}>
        <tbody>
          {shown.map(({ name, value, note }) => (
            <tr key={name}>
              <th scope="row">
                <Plain>{name}</Plain>
              </th>
              <td aria-hidden>
                <div className="tg-track" data-unknown={value === null || undefined}>
                  {value ? <div style={{ width: `${(100 * value) / largest}%` }} /> : null}
                </div>
              </td>
              <td className="tg-figure">{format(value)}</td>
              <td className="tg-muted">{note}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
