import { Alert, Container, Text } from '@backstage/ui';
import { useRemote } from '../api/hooks.ts';
import { changePath } from '../api/paths.ts';
import type { Change } from '../api/types.ts';
import { Findings } from '../common/Findings.tsx';
import { Pill, Plain, Risk, Status } from '../common/inline.tsx';
import { Panel } from '../common/Panel.tsx';
import { Loaded } from '../common/states.tsx';
import { describeStakes } from '../format/stakes.ts';
import { BrokerForecast } from './BrokerForecast.tsx';
import { ChangeTopics } from './ChangeTopics.tsx';
import { Decision } from './Decision.tsx';
import { Outcome } from './Outcome.tsx';
import { PlanPanel } from './PlanPanel.tsx';
import { RequestPanel } from './RequestPanel.tsx';
import { openStates } from './standing.ts';

/** Follows a running change closely, a waiting one loosely, and a long plan less often than a short one. */
function pollMillis({ state, not_before, steps }: Change): number {
  if (!openStates.includes(state)) {
    return 0;
  }
  const waiting = state === 'pending' || (not_before !== null && Date.parse(not_before) > Date.now());
  return (waiting ? 5 : 1) * (1000 + steps.length / 2);
}

interface ViewProps {
  change: Change;
  readAt: Date | undefined;
  onChange: (change: Change) => void;
}

function ChangeView({ change, readAt, onChange }: ViewProps) {
  const stakes = describeStakes(change.steps);
  return (
    <>
      <header className="tg-stack">
        <Text as="h2" variant="title-x-small" weight="bold">
          <Plain>{change.summary}</Plain>
        </Text>
        <div className="tg-line">
          <Status value={change.state} />
          <Risk value={change.risk} />
          {change.break_glass && <Pill tone="danger">Break-glass</Pill>}
          <span className="tg-muted">
            on cluster <strong>{change.cluster}</strong>
          </span>
        </div>
        <ChangeTopics change={change} />
      </header>
      <Outcome change={change} />
      {change.override.length > 0 && (
        <Alert
          icon
          status="danger"
          title="This change overrides a guard that would have blocked it"
          description={<Plain>{change.override.join(', ')}</Plain>}
        />
      )}
      <div className="tg-columns">
        <div className="tg-page">
          {stakes.length > 0 && (
            <Panel title="At stake" aside={<span className="tg-muted">as estimated when it was planned</span>}>
              <ul className="tg-stakes">
                {stakes.map(line => (
                  <li key={line}>
                    <Plain>{line}</Plain>
                  </li>
                ))}
              </ul>
            </Panel>
          )}
          {change.findings.length > 0 && (
            <Panel title="Findings">
              <Findings findings={change.findings} withTopics />
            </Panel>
          )}
          {change.forecast && (
            <Panel title="Brokers" aside={<span className="tg-muted">before and after</span>}>
              <BrokerForecast forecast={change.forecast} progress={change.progress} />
            </Panel>
          )}
          <PlanPanel steps={change.steps} />
        </div>
        <div className="tg-page">
          <Decision change={change} readAt={readAt} onChange={onChange} />
          <RequestPanel change={change} />
        </div>
      </div>
    </>
  );
}

/** One change: its plan, its progress, and the user's decision on it. */
export function ChangePage({ id }: { id: string }) {
  const remote = useRemote<Change>(changePath(id), pollMillis);
  return (
    <Container pb="5">
      <div className="tg-page">
        <Loaded remote={remote}>
          {change => <ChangeView key={change.id} change={change} readAt={remote.readAt} onChange={remote.replace} />}
        </Loaded>
      </div>
    </Container>
  );
}
