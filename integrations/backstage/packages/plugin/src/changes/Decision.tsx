import { TextAreaField } from '@backstage/ui';
import { useEffect, useRef, useState } from 'react';
import type { CallError } from '../api/client.ts';
import { useClient, useRemote } from '../api/hooks.ts';
import { changePath } from '../api/paths.ts';
import type { Change, Me } from '../api/types.ts';
import { DecidingButton } from '../common/DecidingButton.tsx';
import { Panel } from '../common/Panel.tsx';
import { type FailedWrite, Setback } from '../common/Setback.tsx';
import { Loaded, Loading } from '../common/states.tsx';
import { standingOf, type Verb } from './standing.ts';

// Those that end a change keep to the far side, so neither takes the place of Approve when that goes.
const ending = { variant: 'secondary', className: 'tg-ending' } as const;

const buttons = {
  approve: { children: 'Approve', variant: 'primary' },
  reject: { children: 'Reject', ...ending },
  cancel: { children: 'Cancel the change', ...ending },
} as const;

const nouns = { approve: 'approval', reject: 'rejection', cancel: 'cancellation' };

/** Whether an approved change has not begun at once. Most do, and Cancel would only flash by. */
function useLingers(approved: boolean): boolean {
  const [lingers, setLingers] = useState(false);
  useEffect(() => {
    const timer = approved ? setTimeout(() => setLingers(true), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [approved]);
  return lingers;
}

/** When this differs, the buttons may have moved, and what an earlier error said may no longer hold. */
const situationOf = ({ state, approvals, allowed }: Change) => [state, approvals.length, ...allowed].join();

interface Props {
  change: Change;
  readAt: Date | undefined;
  onChange: (change: Change) => void;
}

/** Approves, rejects or cancels a change, as far as the user may. */
export function Decision({ change, readAt, onChange }: Props) {
  const client = useClient();
  const me = useRemote<Me>('/me', 0);
  const lingers = useLingers(change.state === 'approved');
  const field = useRef<HTMLDivElement>(null);
  const [comment, setComment] = useState('');
  const [reasonAskedIn, setReasonAskedIn] = useState<string>();
  const [sending, setSending] = useState<Verb>();
  const [failed, setFailed] = useState<FailedWrite & { verb: Verb; situation: string }>();
  const situation = situationOf(change);
  const blank = comment.trim() === '';

  const decide = (verb: Verb) => {
    if (verb === 'reject' && blank) {
      setReasonAskedIn(situation);
      field.current?.querySelector('textarea')?.focus();
      return;
    }
    setSending(verb);
    setFailed(undefined);
    // The digest is that of the plan on the screen, and is never read again for the purpose.
    const body = verb === 'approve' ? { digest: change.digest, comment } : { comment };
    client
      .post<Change>(`${changePath(change.id)}/${verb}`, body)
      .then(decided => {
        setComment('');
        onChange(decided);
      })
      .catch((error: CallError) => {
        const current = error.problem?.change;
        if (current) {
          onChange(current);
        }
        // The page itself explains a change that has gone stale.
        if (error.problem?.code !== 'change-stale') {
          setFailed({ error, verb, at: new Date(), situation: situationOf(current ?? change) });
        }
      })
      .finally(() => setSending(undefined));
  };

  if (change.state === 'pending' && !me.value) {
    return (
      <Panel title="Decision">
        <Loaded remote={me}>{() => <Loading />}</Loaded>
      </Panel>
    );
  }
  const standing = (lingers || change.state !== 'approved') && me.value && standingOf(change, me.value);
  const setback = failed?.situation === situation && (
    <Setback failed={failed} answeredAt={readAt}>
      Your {nouns[failed.verb]} was not recorded
    </Setback>
  );
  if (!standing) {
    return setback;
  }
  const lacksReason = reasonAskedIn === situation && blank;
  return (
    <Panel title="Decision">
      <p>{standing.note}</p>
      {standing.verbs.length > 0 && (
        <>
          <TextAreaField
            ref={field}
            label="Comment"
            secondaryLabel={standing.verbs.includes('reject') ? 'needed to reject' : 'optional'}
            rows={2}
            maxLength={4096}
            value={comment}
            onChange={setComment}
          />
          <div className="tg-line" key={situation}>
            {standing.verbs.map(verb => (
              <DecidingButton
                key={verb}
                {...buttons[verb]}
                size="medium"
                isPending={sending === verb}
                isDisabled={sending !== undefined && sending !== verb}
                onPress={() => decide(verb)}
              />
            ))}
          </div>
          {/* Below the buttons, so that it does not move them. */}
          {lacksReason && (
            <p className="tg-note" data-tone="danger" role="alert">
              Say why you reject it, in the comment. The requester will read that.
            </p>
          )}
        </>
      )}
      {setback}
    </Panel>
  );
}
