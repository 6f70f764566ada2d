import type { Diff } from '../api/types.ts';
import { configMeaning } from '../format/figures.ts';
import { Plain } from './inline.tsx';
import { useFirst } from './useFirst.tsx';

/** A field's exact value, with what it means if that is a time or a size. */
export function Value({ configKey = '', value }: { configKey?: string; value: string }) {
  const meaning = configMeaning(configKey, value);
  return meaning ? (
    <>
      {meaning} <span className="tg-exact">({value})</span>
    </>
  ) : (
    <Plain>{value === '' ? '""' : value}</Plain>
  );
}

function Row({ diff: { field, before, after, inherited } }: { diff: Diff }) {
  const configKey = /^configs\.(.*)/.exec(field)?.[1];
  const side = (Mark: 'del' | 'ins', value: string | null, isInherited: boolean) => (
    <td>
      {value === null ? (
        <span className="tg-muted">not set</span>
      ) : (
        <Mark>
          <Value configKey={configKey} value={value} />
        </Mark>
      )}
      {isInherited && <span className="tg-muted"> inherited</span>}
    </td>
  );
  return (
    <tr>
      <th scope="row">
        <Plain>{configKey ?? field}</Plain>
      </th>
      {side('del', before, inherited !== undefined && after !== null)}
      <td className="tg-muted" aria-label="becomes">
        →
      </td>
      {side('ins', after ?? inherited ?? null, inherited !== undefined && after === null)}
    </tr>
  );
}

export function DiffTable({ diff }: { diff: Diff[] }) {
  const [shown, more] = useFirst(diff, 20);
  return (
    diff.length > 0 && (
      <>
        <table className="tg-diff">
          <tbody>
            {shown.map(line => (
              <Row key={line.field} diff={line} />
            ))}
          </tbody>
        </table>
        {more}
      </>
    )
  );
}
