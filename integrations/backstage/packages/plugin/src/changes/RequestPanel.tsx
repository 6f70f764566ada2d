import type { Change } from '../api/types.ts';
import { Plain, Time } from '../common/inline.tsx';
import { Fact, Panel } from '../common/Panel.tsx';
import { person } from '../format/words.ts';
import { awaitedBy, awaitedText } from './awaiting.ts';

/** Who asked for a change and why, and who has agreed. */
export function RequestPanel({ change }: { change: Change }) {
  const { approvals, approvals_required: required } = change;
  const awaited = change.state === 'pending' ? awaitedBy(change) : [];
  // Teams can take more people than approvals_required, so "2 of 2" could stand on a change that still waits.
  const exact = approvals.length + awaited.reduce((sum, entry) => sum + entry.count, 0) <= required;
  const given = exact ? `${approvals.length} of ${required}` : `${approvals.length} given`;
  const unneeded = change.break_glass ? 'Skipped with break-glass' : 'None needed';
  return (
    <Panel title="Request">
      <dl className="tg-details">
        <Fact name="Requested by">
          <Plain>{person(change.requested_by, change.via)}</Plain>, <Time at={change.created_at} />
        </Fact>
        {change.minted_by && (
          <Fact name="With a token from">
            <Plain>{change.minted_by}</Plain>
          </Fact>
        )}
        <Fact name="Reason">
          {change.reason ? <Plain>{change.reason}</Plain> : <span className="tg-muted">None given</span>}
        </Fact>
        <Fact name="Approvals">
          {required > 0 && !change.break_glass ? given : unneeded}
          {approvals.map(({ by, at, comment }) => (
            <div key={by}>
              <Plain>{by}</Plain>, <Time at={at} />
              {comment && (
                <blockquote>
                  <Plain>{comment}</Plain>
                </blockquote>
              )}
            </div>
          ))}
        </Fact>
        {awaited.length > 0 && <Fact name="Awaits">{awaitedText(awaited)}</Fact>}
        {change.state === 'pending' && change.expires_at && (
          <Fact name="Expires">
            <Time at={change.expires_at} />
          </Fact>
        )}
        {change.source && (
          <Fact name="Source">
            <Plain>{change.source}</Plain>
          </Fact>
        )}
        <Fact name="Digest of the plan">
          <code>{change.digest}</code>
        </Fact>
      </dl>
    </Panel>
  );
}
