import type { Awaited, ChangeSummary } from '../api/types.ts';

type Counted = Pick<ChangeSummary, 'awaiting' | 'approvals' | 'approvals_required'>;

/** The approvals that a pending change or a dry run lacks. A service without teams does not say, and takes all from the platform. */
export function awaitedBy({ awaiting, approvals, approvals_required }: Counted): Awaited[] {
  const missing = approvals_required - approvals.length;
  return awaiting ?? (missing > 0 ? [{ team: null, count: missing }] : []);
}

function giver({ team, or_platform }: Awaited): string {
  if (team === null) {
    return 'the platform';
  }
  return or_platform ? `team ${team} or the platform` : `team ${team}`;
}

/** Words them, as in "1 approval from team payments, and 1 from the platform". */
export function awaitedText(awaited: Awaited[]): string {
  return awaited
    .map((entry, i) => {
      const noun = entry.count === 1 ? ' approval' : ' approvals';
      return `${entry.count}${i === 0 ? noun : ''} from ${giver(entry)}`;
    })
    .join(', and ');
}
