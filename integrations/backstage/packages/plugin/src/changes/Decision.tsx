import { Button, TextAreaField } from '@backstage/ui';
import { useEffect, useState } from 'react';
import type { CallError } from '../api/client.ts';
import { useClient, useRemote } from '../api/hooks.ts';
import { changePath } from '../api/paths.ts';
import type { Change, Me } from '../api/types.ts';
import { Panel } from '../common/Panel.tsx';
import { Failure, Loaded, Loading } from '../common/states.tsx';
import { standingOf, type Verb } from './standing.ts';

const buttons = {
  approve: { children: 'Approve', variant: 'primary' },
  reject: { children: 'Reject', variant: 'secondary', destructive: true },
  cancel: { children: 'Cancel the change', variant: 'secondary', destructive: true },
} as const;

/** Whether an approved change has not begun at once. Until then a second click on Approve would land on Cancel. */
function useLingers(approved: boolean): boolean {
  const [lingers, setLingers] = useState(false);
  useEffect(() => {
    const timer = approved ? setTimeout(() => setLingers(true), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [approved]);
  return lingers;
}

/** Approves, rejects or cancels a change, as far as the user may. */
export function Decision({ change, onChange }: { change: Change; onChange: (change: Change) => void }) {
  const client = useClient();
  const me = useRemote<Me>('/me', 0);
  const lingers = useLingers(change.state === 'approved');
  const [comment, setComment] = useState('');
  const [sending, setSending] = useState<Verb>();
  const [error, setError] = useState<CallError>();

  const decide = (verb: Verb) => {
    setSending(verb);
    setError(undefined);
    // The digest is that of the plan on the screen, and is never read again for the purpose.
    const body = verb === 'approve' ? { digest: change.digest, comment } : { comment };
    client
      .post<Change>(`${changePath(change.id)}/${verb}`, body)
      .then(decided => {
        setComment('');
        onChange(decided);
      })
      .catch((refusal: CallError) => {
        if (refusal.problem?.change) {
          onChange(refusal.problem.change);
        }
        // The page itself explains a change that has gone stale.
        setError(refusal.problem?.code === 'change-stale' ? undefined : refusal);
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
  // A call whose answer was lost may have gone through; the change's state then says so.
  const failure = error && (standing || !error.transient) && <Failure error={error} />;
  if (!standing) {
    return failure;
  }
  return (
    <Panel title="Decision">
      <p>{standing.note}</p>
      {standing.verbs.length > 0 && (
        <>
          <TextAreaField label="Comment" secondaryLabel="optional" rows={2} maxLength={4096} value={comment} onChange={setComment} />
          <div className="tg-line">
            {standing.verbs.map(verb => (
              <Button
                key={verb}
                {...buttons[verb]}
                size="medium"
                isPending={sending === verb}
                isDisabled={sending !== undefined && sending !== verb}
                onPress={() => decide(verb)}
              />
            ))}
          </div>
        </>
      )}
      {failure}
    </Panel>
  );
}
