import type { Awaited, ChangeSummary } from '../api/types.ts';

export { awaitedText } from '../generated/awaiting.ts';

type Counted = Pick<ChangeSummary, 'approvals' | 'approvals_required'> & { awaiting?: Awaited[] };

/** The approvals that a pending change or a dry run lacks. A service without teams does not say, and takes all from the platform. */
export function awaitedBy({ awaiting, approvals, approvals_required }: Counted): Awaited[] {
  const missing = approvals_required - approvals.length;
  return awaiting ?? (missing > 0 ? [{ team: null, count: missing }] : []);
}
