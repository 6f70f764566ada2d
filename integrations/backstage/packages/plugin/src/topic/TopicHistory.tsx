import { useRemoteList } from '../api/hooks.ts';
import type { TopicRef } from '../api/paths.ts';
import type { HistoryEvent } from '../api/types.ts';
import { DiffTable } from '../common/DiffTable.tsx';
import { Pill, Plain, Status, Time } from '../common/inline.tsx';
import { ChangeLink } from '../common/links.tsx';
import { Panel } from '../common/Panel.tsx';
import { Empty, Loaded, LoadMore } from '../common/states.tsx';
import { formatMoment } from '../format/figures.ts';
import { label, person } from '../format/words.ts';

/** Who is behind an event, or when it happened if nobody is known to be. */
function origin({ type, actor, via, requested_by, approved_by = [], window }: HistoryEvent): string {
  if (window) {
    const to = formatMoment(new Date(window.to));
    return window.from ? `between ${formatMoment(new Date(window.from))} and ${to}` : `before ${to}`;
  }
  if (requested_by && (!type.startsWith('change.') || type === 'change.applied')) {
    const approvers = approved_by.length > 0 ? `, approved by ${approved_by.join(', ')}` : '';
    return `requested by ${person(requested_by, via)}${approvers}`;
  }
  return actor ? `by ${person(actor, type === 'change.requested' ? via : null)}` : '';
}

function Entry({ event }: { event: HistoryEvent }) {
  const remark = event.type === 'change.requested' ? event.reason : event.detail;
  const title = <strong>{label(event.type)}</strong>;
  return (
    <li>
      <div className="tg-line tg-spread">
        <span className="tg-line">
          {event.change_id ? <ChangeLink id={event.change_id}>{title}</ChangeLink> : title}
          {event.finding && <Status value={event.finding.severity} />}
          {event.origin === 'outside' && !event.finding && <Pill tone="warning">Outside Topicgate</Pill>}
          {event.break_glass && <Pill tone="danger">Break-glass</Pill>}
          <span className="tg-muted">
            <Plain>{origin(event)}</Plain>
          </span>
        </span>
        <span className="tg-muted">
          <Time at={event.at} />
        </span>
      </div>
      {event.diff.length > 0 ? (
        <DiffTable diff={event.diff} of={event.type} />
      ) : (
        <p>
          <Plain>{event.finding?.message ?? event.summary}</Plain>
        </p>
      )}
      {remark && (
        <blockquote>
          <Plain>{remark}</Plain>
        </blockquote>
      )}
    </li>
  );
}

/** What happened to a topic, newest first. */
export function TopicHistory({ cluster, topic }: TopicRef) {
  const list = useRemoteList<HistoryEvent>('/history', { cluster, topic });
  return (
    <Panel title="History">
      <Loaded remote={list}>
        {events =>
          events.length === 0 ? (
            <Empty title="No history to show">
              Nothing has happened to this topic since Topicgate first saw it, or you may not see it.
            </Empty>
          ) : (
            <>
              <ol className="tg-list">
                {events.map(event => (
                  <Entry key={event.position} event={event} />
                ))}
              </ol>
              <LoadMore list={list} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
