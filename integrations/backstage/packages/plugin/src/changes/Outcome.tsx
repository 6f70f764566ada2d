import { Alert, type AlertProps } from '@backstage/ui';
import type { Change } from '../api/types.ts';
import { Plain } from '../common/inline.tsx';
import { count, formatMoment, formatNumber } from '../format/figures.ts';
import { label } from '../format/words.ts';

const outcomes: Partial<Record<string, [status: AlertProps['status'], title: string]>> = {
  approved: ['info', 'Approved, and waiting to be applied'],
  applying: ['info', 'Being applied'],
  applied: ['success', 'Applied'],
  failed: ['danger', 'Failed. Steps that were applied stay applied'],
  stale: ['warning', 'Stale: the plan no longer holds'],
  rejected: ['warning', 'Rejected. Nothing was written'],
  expired: ['warning', 'Expired. Nothing was written'],
  superseded: ['info', 'Superseded by a later request. Nothing was written'],
};

/** How a change that is past its approvals is going, or how it ended. */
export function Outcome({ change: { state, detail, not_before, steps } }: { change: Change }) {
  if (state === 'pending') {
    return null;
  }
  const [status, title] = outcomes[state] ?? ['warning', label(state)];
  const done = steps.filter(step => step.state === 'applied').length;
  return (
    <Alert
      role="status"
      icon
      status={status}
      isPending={state === 'applying'}
      title={state === 'approved' && not_before ? `Approved. It waits until ${formatMoment(new Date(not_before))}` : title}
      description={
        <span className="tg-stack tg-tight">
          {detail && <Plain>{detail}</Plain>}
          {state === 'approved' && !detail && !not_before && 'It begins once no other change or move of replicas is in its way.'}
          {(state === 'applying' || done > 0) && (
            <label className="tg-progress">
              {done < steps.length && <progress value={done} max={steps.length} />}
              {formatNumber(done)} of {count(steps.length, 'step')} done
            </label>
          )}
        </span>
      }
    />
  );
}
