import type { Topic } from '../api/types.ts';
import { Value } from '../common/DiffTable.tsx';
import { Plain } from '../common/inline.tsx';
import { useFirst } from '../common/useFirst.tsx';
import { unknown } from '../format/figures.ts';

const essential = ['cleanup.policy', 'retention.ms', 'retention.bytes', 'min.insync.replicas'];

/** The configs in force: the essential ones and the topic's own, then the rest on request. */
export function Settings({ configs }: { configs: Topic['effective_configs'] }) {
  const all = Object.entries(configs ?? {}).map(([key, config]) => ({ key, ...config }));
  const first = all.filter(({ key, source }) => essential.includes(key) || source === 'topic');
  const [shown, more] = useFirst([...new Set([...first, ...all])], first.length);
  return (
    <section className="tg-section">
      <h4>Settings</h4>
      {configs ? (
        <table className="tg-settings" aria-label="Settings">
          <tbody>
            {shown.map(({ key, value, source }) => (
              <tr key={key}>
                <th scope="row">
                  <Plain>{key}</Plain>
                </th>
                <td>{value === null ? unknown : <Value configKey={key} value={value} />}</td>
                <td className="tg-muted">{source === 'topic' ? 'set on the topic' : 'inherited'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p className="tg-muted">Unknown.</p>
      )}
      {more}
    </section>
  );
}
