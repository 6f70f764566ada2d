import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { Button, ToggleButton } from '@backstage/ui';
import { useState } from 'react';
import { useClusters } from '../api/clusters.ts';
import { useReading } from '../api/hooks.ts';
import type { Finding } from '../api/types.ts';
import { FindingItem } from '../common/Findings.tsx';
import { Plain } from '../common/inline.tsx';
import { TopicLink } from '../common/links.tsx';
import { Panel } from '../common/Panel.tsx';
import { Sections } from '../common/Sections.tsx';
import { Empty, Loaded, Unknowns } from '../common/states.tsx';
import { formatMoment, formatNumber } from '../format/figures.ts';
import { resourceKind } from '../format/words.ts';
import { type Audit, type ClusterAudit, readAudit } from './audit.ts';
import { useFix } from './useFix.tsx';

const pageSize = 50;

const isComplete = (audit: ClusterAudit) => 'list' in audit && !audit.list.stale && audit.list.unknown.length === 0;

/** Says why a cluster may have findings that are not listed. */
function Gaps({ audit }: { audit: ClusterAudit }) {
  if ('error' in audit) {
    return (
      <p className="tg-note" data-tone="danger">
        <strong>The cluster {audit.cluster} could not be read.</strong> <Plain>{audit.error.message}</Plain>
      </p>
    );
  }
  const { stale, as_of, unknown } = audit.list;
  return (
    <>
      {stale && (
        <p className="tg-note">
          <strong>The cluster {audit.cluster} is away.</strong> This is how it stood on {formatMoment(new Date(as_of))}.
        </p>
      )}
      <Unknowns unknown={unknown} cluster={audit.cluster} />
    </>
  );
}

function Subject({ cluster, finding: { topic, resource } }: { cluster: string; finding: Finding }) {
  const other = resource && resource.type !== 'topic' && resource.name !== topic;
  return (
    <>
      {other && <Plain>{`${resourceKind(resource)}: ${resource.name}`}</Plain>}
      {topic && (
        <strong>
          <TopicLink cluster={cluster} topic={topic} />
        </strong>
      )}
      <span className="tg-muted">on {cluster}</span>
    </>
  );
}

function NoFindings({ audit }: { audit: Audit }) {
  return audit.clusters.every(isComplete) ? (
    <Empty title="No findings">Nothing is wrong with what you may see.</Empty>
  ) : (
    <Empty title="None in what could be read">There may be findings in the rest.</Empty>
  );
}

function WorstFindings({ clusters }: { clusters: string[] }) {
  const [most, setMost] = useState(pageSize);
  const key = `the worst ${most} findings of ${clusters.join()}`;
  const remote = useReading(key, client => readAudit(client, clusters, most), 15_000, { keepPreviousData: true });
  const [fixButton, fixDialog] = useFix();
  return (
    <>
      <Loaded remote={remote}>
        {audit => (
          <>
            {audit.clusters.map(part => (
              <Gaps key={part.cluster} audit={part} />
            ))}
            {audit.worst.length === 0 ? (
              <NoFindings audit={audit} />
            ) : (
              <ul className="tg-list" aria-label="Findings">
                {audit.worst.map(({ cluster, finding }, i) => (
                  <FindingItem
                    key={i}
                    finding={finding}
                    subject={<Subject cluster={cluster} finding={finding} />}
                    action={fixButton(cluster, finding)}
                  />
                ))}
              </ul>
            )}
            {audit.total > audit.worst.length && (
              <div className="tg-line">
                <Button size="small" variant="secondary" onPress={() => setMost(audit.worst.length + pageSize)}>
                  Show more
                </Button>
                <span className="tg-muted">
                  The worst {formatNumber(audit.worst.length)} of {formatNumber(audit.total)}
                </span>
              </div>
            )}
          </>
        )}
      </Loaded>
      {fixDialog}
    </>
  );
}

/** What is wrong on the clusters that the user may view, worst first. Special topics are here, and not in the catalog. */
export function FindingsPage() {
  const remote = useClusters();
  const [params, setParams] = useAppSearchParams();
  const names = remote.value?.map(({ name }) => name);
  const chosen = names?.find(name => name === params.get('cluster'));
  const choose = (cluster?: string) => setParams(cluster ? { cluster } : {}, { replace: true });
  const picker = names && names.length > 1 && (
    <div className="tg-line" role="group" aria-label="Which clusters">
      {[undefined, ...names].map(name => (
        <ToggleButton key={name ?? ''} size="small" isSelected={name === chosen} onChange={() => choose(name)}>
          {name ?? 'All clusters'}
        </ToggleButton>
      ))}
    </div>
  );
  return (
    <Sections current="findings">
      <Panel title="Findings" aside={picker}>
        {/* The list reports an outage itself, so it is not said twice. */}
        {names?.length ? (
          <WorstFindings key={chosen} clusters={chosen ? [chosen] : names} />
        ) : (
          <Loaded remote={remote}>
            {() => <Empty title="You may view no cluster">Ask whoever runs Topicgate for a role.</Empty>}
          </Loaded>
        )}
      </Panel>
    </Sections>
  );
}
