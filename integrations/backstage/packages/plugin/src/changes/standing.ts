import type { Change, Me } from '../api/types.ts';
import { awaitedBy, awaitedText } from './awaiting.ts';

export const openStates = ['pending', 'approved', 'applying'];

export type Verb = 'approve' | 'reject' | 'cancel';

/** What to offer the user, and why. */
export interface Standing {
  verbs: Verb[];
  note: string;
}

/** The service says what is allowed. This only picks the buttons that fit, and words the reason. */
export function standingOf(change: Change, me: Me): Standing | undefined {
  const offer = (verbs: Verb[], note: string): Standing => ({ verbs: verbs.filter(verb => change.allowed.includes(verb)), note });
  if (change.state !== 'pending') {
    if (!change.allowed.includes('cancel')) {
      return undefined;
    }
    return change.state === 'approved'
      ? offer(['cancel'], 'Nothing has been written yet, so it can still be cancelled.')
      : offer(['cancel'], 'Cancelling stops the move of replicas. Steps that are done stay done.');
  }
  if (change.allowed.includes('approve')) {
    return offer(['approve', 'reject'], whatApprovalDoes(change));
  }
  if (me.subject === change.requested_by || me.subject === change.minted_by) {
    return offer(['cancel'], `You asked for this change, so somebody else has to approve it. ${awaits(change)} Send them this page.`);
  }
  return offer(['reject'], whyNotApprove(change, me));
}

const awaits = (change: Change) => `It awaits ${awaitedText(awaitedBy(change))}.`;

function whatApprovalDoes(change: Change): string {
  const awaited = awaitedBy(change);
  if (awaited.some(({ count }) => count > 1)) {
    return 'It needs other approvals besides yours.';
  }
  // One person can meet several entries, and only the service knows which.
  return awaited.length > 1
    ? `${awaits(change)} Yours counts for each that you are an approver of.`
    : 'Yours is the last approval that it needs.';
}

function whyNotApprove(change: Change, me: Me): string {
  if (change.approvals.some(({ by }) => by === me.subject)) {
    return `You have approved this change. ${awaits(change)}`;
  }
  if (!me.personal) {
    return 'Approving takes a sign-in of your own, not a guest or a shared one.';
  }
  if (!change.allowed.includes('reject')) {
    return `You are not an approver of this change. ${awaits(change)}`;
  }
  if (change.override.length > 0 && awaitedBy(change).every(({ team }) => team === null)) {
    return 'This change overrides a guard, so only an admin of its topics can approve it.';
  }
  return `You cannot approve this change now. ${awaits(change)}`;
}
