import type { BrokerLoad, Forecast, Progress } from '../api/types.ts';
import { Plain } from '../common/inline.tsx';
import { formatBytes, formatNumber } from '../format/figures.ts';
import { describeCopies } from '../format/stakes.ts';
import { MoveProgress } from './MoveProgress.tsx';

const columns: [title: string, format: (load: BrokerLoad) => string][] = [
  ['Size', load => formatBytes(load.size_bytes)],
  ['Replicas', load => formatNumber(load.replicas)],
  ['Preferred leaders', load => formatNumber(load.preferred_leaders)],
];

function FromTo({ before, after }: { before: string; after: string }) {
  return before === after ? (
    <span className="tg-whole tg-muted">{before}</span>
  ) : (
    <>
      <span className="tg-whole">{before} →</span> <strong className="tg-whole">{after}</strong>
    </>
  );
}

/** What a plan's moves do to each broker. */
export function BrokerForecast({ forecast, progress }: { forecast: Forecast; progress?: Progress | null }) {
  return (
    <>
      <p>{describeCopies(forecast)}</p>
      {progress && <MoveProgress progress={progress} />}
      <table className="tg-forecast" aria-label="Brokers before and after">
        <thead>
          <tr className="tg-muted tg-small">
            <th scope="col">Broker</th>
            {columns.map(([title]) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {forecast.brokers.map(({ id, rack, before, after }) => (
            <tr key={id}>
              <th scope="row">
                <span className="tg-whole">Broker {id}</span>{' '}
                {rack && (
                  <span className="tg-muted">
                    in <Plain>{rack}</Plain>
                  </span>
                )}
              </th>
              {columns.map(([title, format]) => (
                <td key={title}>
                  <FromTo before={format(before)} after={format(after)} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
