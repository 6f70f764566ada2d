import type { Step } from '../api/types.ts';
import { DiffTable } from '../common/DiffTable.tsx';
import { Plain, Risk, Status } from '../common/inline.tsx';
import { describeStakes } from '../format/stakes.ts';
import { resourceKind } from '../format/words.ts';
import { MoveProgress } from './MoveProgress.tsx';

function Entry({ step, withStakes }: { step: Step; withStakes: boolean }) {
  const stakes = withStakes ? describeStakes([step]) : [];
  return (
    <li>
      <div className="tg-line tg-spread">
        <strong>
          <Plain>{step.summary}</Plain>
        </strong>
        <span className="tg-line">
          {step.resource.type !== 'topic' && (
            <span className="tg-muted tg-small">
              <Plain>{resourceKind(step.resource)}</Plain>
            </span>
          )}
          {step.risk !== 'low' && <Risk value={step.risk} />}
          {step.state !== 'pending' && <Status value={step.state} />}
        </span>
      </div>
      <DiffTable diff={step.diff} of={step.action} />
      {stakes.length > 0 && (
        <p className="tg-muted">
          <Plain>{`${stakes.join('. ')}.`}</Plain>
        </p>
      )}
      {step.progress && step.state !== 'applied' && <MoveProgress progress={step.progress} />}
      {step.error && (
        <p className="tg-note" data-tone="danger">
          <Plain>{step.error}</Plain>
        </p>
      )}
    </li>
  );
}

export function StepList({ steps, withStakes = true }: { steps: Step[]; withStakes?: boolean }) {
  return (
    <ol className="tg-list" aria-label="Steps">
      {steps.map((step, i) => (
        <Entry key={i} step={step} withStakes={withStakes} />
      ))}
    </ol>
  );
}
