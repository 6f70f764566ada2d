import { useRemote } from '../api/hooks.ts';
import { clusterPath, largestPage, topicPath, type TopicRef, withQuery } from '../api/paths.ts';
import type { ChangeSummary, Page, Topic, TopicList, TopicSummary } from '../api/types.ts';
import { openStates } from '../changes/standing.ts';
import { Findings } from '../common/Findings.tsx';
import { Pill, Plain, Status } from '../common/inline.tsx';
import { ChangeLink } from '../common/links.tsx';
import { Fact, Panel } from '../common/Panel.tsx';
import { Failure, Loaded, Unknowns } from '../common/states.tsx';
import { useFix } from '../findings/useFix.tsx';
import { count, formatBytes, formatNumber } from '../format/figures.ts';
import { Settings } from './Settings.tsx';

function Health({ topic }: { topic: TopicSummary }) {
  if (topic.offline > 0) {
    return <Pill tone="danger">{count(topic.offline, 'partition')} offline</Pill>;
  }
  if (topic.under_replicated > 0) {
    return <Pill tone="warning">{count(topic.under_replicated, 'partition')} under-replicated</Pill>;
  }
  return <Pill tone="good">All replicas in sync</Pill>;
}

function Facts({ cluster, topic }: { cluster: string; topic: TopicSummary }) {
  return (
    <dl className="tg-facts">
      <Fact name="Cluster">{cluster}</Fact>
      <Fact name="Kind">{topic.kind}</Fact>
      {/* The catalog's owner is a reference, which cannot hold every name, and is a stand-in where there is none. */}
      <Fact name="Owner">{topic.owner ? <Plain>{topic.owner}</Plain> : 'None'}</Fact>
      {topic.team && (
        <Fact name="Team">
          <Plain>{topic.team}</Plain>
        </Fact>
      )}
      {topic.application && (
        <Fact name="Belongs to">
          <Plain>{topic.application}</Plain>
        </Fact>
      )}
      <Fact name="Partitions">{formatNumber(topic.partitions)}</Fact>
      <Fact name="Replicas">{topic.replication_factor}</Fact>
      <Fact name="Size">{formatBytes(topic.size_bytes)}</Fact>
      <Fact name="On disk">{formatBytes(topic.disk_bytes)}</Fact>
    </dl>
  );
}

function OpenChanges({ cluster, topic }: TopicRef) {
  const path = withQuery('/changes', { cluster, topic, state: openStates, limit: '5' });
  const { items = [], next_cursor } = useRemote<Page<ChangeSummary>>(path).value ?? {};
  return (
    items.length > 0 && (
      <section className="tg-section">
        <h4>Open changes</h4>
        {items.map(change => (
          <p key={change.id}>
            <Status value={change.state} />{' '}
            <ChangeLink id={change.id}>
              <Plain>{change.summary}</Plain>
            </ChangeLink>
          </p>
        ))}
        {next_cursor && <p className="tg-muted">Older ones are in the history.</p>}
      </section>
    )
  );
}

/** While Kafka is away a topic cannot be described, but the service's list still has it as last seen. */
function useLastSeen({ cluster, topic }: TopicRef, needed: boolean) {
  const path = withQuery(`${clusterPath(cluster)}/topics`, { q: topic, limit: String(largestPage) });
  const list = useRemote<TopicList>(needed ? path : undefined).value;
  const summary = list?.items.find(item => item.name === topic);
  return list && summary && { summary, at: new Date(list.as_of) };
}

/** A topic's kind, health, settings and findings. */
export function TopicCard({ cluster, topic: name }: TopicRef) {
  const ref = { cluster, topic: name };
  const remote = useRemote<Topic>(topicPath(ref));
  const { value, error } = remote;
  const lastSeen = useLastSeen(ref, !value && error?.problem?.code === 'kafka-unavailable');
  const [fixButton, fixDialog] = useFix();

  const pills = value && (
    <>
      {value.special && <Pill tone="info">Special topic</Pill>}
      {!error && <Health topic={value} />}
    </>
  );
  return (
    <Panel title="Kafka topic" aside={pills}>
      {error && lastSeen ? (
        <>
          <Failure error={error} retry={remote.reload} shownFrom={lastSeen.at} />
          <Facts cluster={cluster} topic={lastSeen.summary} />
        </>
      ) : (
        <Loaded remote={remote}>
          {topic => (
            <>
              <Facts cluster={cluster} topic={topic} />
              <Unknowns unknown={topic.unknown} />
              <section className="tg-section">
                <h4>Findings</h4>
                {topic.findings.length > 0 ? (
                  <Findings findings={topic.findings} action={finding => fixButton(cluster, finding)} />
                ) : (
                  <p className="tg-muted">{topic.unknown.length > 0 ? 'None in what could be read.' : 'None.'}</p>
                )}
              </section>
              <OpenChanges {...ref} />
              <Settings configs={topic.effective_configs} />
            </>
          )}
        </Loaded>
      )}
      {fixDialog}
    </Panel>
  );
}
