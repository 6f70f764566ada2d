import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { ToggleButton } from '@backstage/ui';
import { useRemote, useRemoteList } from '../api/hooks.ts';
import type { Query } from '../api/paths.ts';
import type { ChangeSummary, Me } from '../api/types.ts';
import { Pill, Plain, Risk, Status, Time } from '../common/inline.tsx';
import { ChangeLink } from '../common/links.tsx';
import { Panel } from '../common/Panel.tsx';
import { Sections } from '../common/Sections.tsx';
import { Empty, Loaded, LoadMore } from '../common/states.tsx';
import { count } from '../format/figures.ts';
import { person } from '../format/words.ts';
import { awaitedBy, awaitedText } from './awaiting.ts';
import { openStates } from './standing.ts';

interface View {
  id: string;
  title: string;
  query: (me: Me) => Query;
  empty: (me: Me) => [title: string, explanation: string];
}

const waiting: View = {
  id: 'waiting',
  title: 'Waiting for me',
  query: () => ({ awaiting: 'me' }),
  empty: me =>
    me.can_approve
      ? ['Nothing is waiting for you', 'Changes that you can approve will show up here.']
      : ['You cannot approve changes', 'That takes the approver role and a sign-in of your own.'],
};

const mine: View = {
  id: 'mine',
  title: 'My requests',
  query: me => ({ requested_by: me.subject }),
  empty: () => ['You have requested nothing yet', 'Ask for a topic from a template, or for the fix of a finding.'],
};

const views: View[] = [
  waiting,
  mine,
  {
    id: 'open',
    title: 'Open',
    query: () => ({ state: openStates }),
    empty: () => ['No open changes', 'Nothing is waiting or being applied on the topics that you may see.'],
  },
  {
    id: 'all',
    title: 'All',
    query: () => ({}),
    empty: () => ['No changes yet', 'Nothing has been requested for the topics that you may see.'],
  },
];

function Entry({ change }: { change: ChangeSummary }) {
  return (
    <li className="tg-change">
      <div className="tg-stack tg-tight">
        <strong>
          <ChangeLink id={change.id}>
            <Plain>{change.summary}</Plain>
          </ChangeLink>
        </strong>
        {change.reason && (
          <p className="tg-clamp">
            <Plain>{change.reason}</Plain>
          </p>
        )}
        <p className="tg-muted tg-small">
          {change.cluster} · <Plain>{person(change.requested_by, change.via)}</Plain> · <Time at={change.created_at} />
          {change.state === 'pending' && ` · awaits ${awaitedText(awaitedBy(change))}`}
        </p>
      </div>
      <div className="tg-line">
        {change.break_glass && <Pill tone="danger">Break-glass</Pill>}
        {change.override.length > 0 && <Pill tone="danger">Overrides a guard</Pill>}
        {change.findings.length > 0 && <Pill tone="warning">{count(change.findings.length, 'finding')}</Pill>}
        <Risk value={change.risk} />
        <Status value={change.state} />
      </div>
    </li>
  );
}

function Changes({ me, view }: { me: Me; view: View }) {
  const list = useRemoteList<ChangeSummary>('/changes', view.query(me));
  const [title, explanation] =
    me.grants.length > 0
      ? view.empty(me)
      : ['You have no access to Kafka topics', `Ask whoever runs Topicgate to grant ${me.subject} a role.`];
  return (
    <Loaded remote={list}>
      {changes =>
        changes.length === 0 ? (
          <Empty title={title}>{explanation}</Empty>
        ) : (
          <>
            <ul className="tg-list" aria-label={view.title}>
              {changes.map(change => (
                <Entry key={change.id} change={change} />
              ))}
            </ul>
            <LoadMore list={list} />
          </>
        )
      }
    </Loaded>
  );
}

/** The changes that wait for an approver, or anyone else's own, and all others that they may see. */
export function ApprovalsPage() {
  const me = useRemote<Me>('/me');
  const [params, setParams] = useAppSearchParams();
  const approves = me.value?.can_approve;
  const view = views.find(({ id }) => id === params.get('view')) ?? (approves ? waiting : mine);
  const offered = views.filter(other => other !== waiting || approves || other === view);
  const picker = me.value && (
    <div className="tg-line" role="group" aria-label="Which changes">
      {offered.map(({ id, title }) => (
        <ToggleButton key={id} size="small" isSelected={id === view.id} onChange={() => setParams({ view: id }, { replace: true })}>
          {title}
        </ToggleButton>
      ))}
    </div>
  );
  return (
    <Sections current="changes">
      <Panel title="Changes" aside={picker}>
        {/* The list reports an outage itself, so it is not said twice. */}
        {me.value ? <Changes key={view.id} me={me.value} view={view} /> : <Loaded remote={me}>{() => null}</Loaded>}
      </Panel>
    </Sections>
  );
}
