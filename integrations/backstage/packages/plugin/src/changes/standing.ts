import type { Change, Me } from '../api/types.ts';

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
    const last = change.approvals.length + 1 >= change.approvals_required;
    return offer(['approve', 'reject'], last ? 'Yours is the last approval that it needs.' : 'It needs other approvals besides yours.');
  }
  if (me.subject === change.requested_by || me.subject === change.minted_by) {
    return offer(['cancel'], 'You asked for this change, so somebody else has to approve it. Send them this page.');
  }
  return offer(['reject'], whyNotApprove(change, me));
}

function whyNotApprove(change: Change, me: Me): string {
  if (change.approvals.some(({ by }) => by === me.subject)) {
    return 'You have approved this change. It is waiting for somebody else.';
  }
  if (!me.personal) {
    return 'Approving takes a sign-in of your own, not a guest or a shared one.';
  }
  if (!change.allowed.includes('reject')) {
    return 'You cannot approve this change: that takes the approver role on all of its topics.';
  }
  return change.override.length > 0
    ? 'This change overrides a guard, so only an admin of its topics can approve it.'
    : 'This change cannot be approved here now.';
}
