import type { Change, Me } from '../api/types.ts';

export const openStates = ['pending', 'approved', 'applying'];

export type Verb = 'approve' | 'reject' | 'cancel';

/** What to offer the user. The service has the last word, so a doubt offers more rather than less. */
export interface Standing {
  verbs: Verb[];
  note: string;
}

/** `awaitsMe` is the service's word on whether the user can approve; it is undefined if that could not be read. */
export function standingOf(change: Change, me: Me, awaitsMe: boolean | undefined): Standing | undefined {
  const own = me.subject === change.requested_by || me.subject === change.minted_by;
  if (change.state !== 'pending') {
    const moving = change.steps.some(step => step.action === 'reassign' && ['pending', 'applying'].includes(step.state));
    if (!own && !me.can_approve) {
      return undefined;
    }
    if (change.state === 'approved') {
      return { verbs: ['cancel'], note: 'Nothing has been written yet, so it can still be cancelled.' };
    }
    return change.state === 'applying' && moving
      ? { verbs: ['cancel'], note: 'Cancelling stops the move of replicas. Steps that are done stay done.' }
      : undefined;
  }
  if (own) {
    return { verbs: ['cancel'], note: 'You asked for this change, so somebody else has to approve it. Send them this page.' };
  }
  if (change.approvals.some(({ by }) => by === me.subject)) {
    return { verbs: ['reject'], note: 'You have approved this change. It is waiting for somebody else.' };
  }
  if (!me.personal) {
    return { verbs: [], note: 'Approving takes a sign-in of your own, not a guest or a shared one.' };
  }
  if (awaitsMe === false) {
    return change.override.length > 0 && me.can_approve
      ? { verbs: ['reject'], note: 'This change overrides a guard, so only an admin of its topics can approve it.' }
      : { verbs: [], note: 'You cannot approve this change: that takes the approver role on all of its topics.' };
  }
  const last = change.approvals.length + 1 >= change.approvals_required;
  return {
    verbs: ['approve', 'reject'],
    note: last ? 'Yours is the last approval that it needs.' : 'It needs other approvals besides yours.',
  };
}
