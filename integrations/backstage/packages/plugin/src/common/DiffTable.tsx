import type { Diff } from '../api/types.ts';
import { configMeaning } from '../format/figures.ts';
import { Plain } from './inline.tsx';
import { useFirst } from './useFirst.tsx';

/** A field's exact value, with what it means if that is a time or a size. */
export function Value({ configKey = '', value }: { configKey?: string; value: string }) {
  const meaning = configMeaning(configKey, value);
  return meaning ? (
    <>
      <span className="tg-whole">{meaning}</span> <span className="tg-exact tg-whole">({value})</span>
    </>
  ) : (
    <Plain>{value === '' ? '""' : value}</Plain>
  );
}

function Row({ diff: { field, before, after, inherited }, only }: { diff: Diff; only?: 'before' | 'after' }) {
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
      {only !== 'after' && side('del', before, inherited !== undefined && after !== null)}
      {!only && (
        <td className="tg-muted" aria-label="becomes">
          →
        </td>
      )}
      {only !== 'before' && side('ins', after ?? inherited ?? null, inherited !== undefined && after === null)}
    </tr>
  );
}

// A topic that is made has no before, and one that is deleted no after. The keys are actions and event types.
const oneSided: Partial<Record<string, 'before' | 'after'>> = {
  create: 'after',
  'topic.created': 'after',
  delete: 'before',
  'topic.deleted': 'before',
};

export function DiffTable({ diff, of }: { diff: Diff[]; of: string }) {
  const only = oneSided[of];
  const [shown, more] = useFirst(diff, 20);
  return (
    diff.length > 0 && (
      <>
        <table className="tg-diff">
          <tbody>
            {shown.map((line, i) => (
              <Row key={i} diff={line} only={only} />
            ))}
          </tbody>
        </table>
        {more}
      </>
    )
  );
}
