import { useAppNavigate, useRouteRef } from '@backstage/frontend-plugin-api';
import { Button, Dialog, DialogBody, DialogFooter, DialogHeader, TextAreaField } from '@backstage/ui';
import { useEffect, useState } from 'react';
import type { CallError } from '../api/client.ts';
import { useClient } from '../api/hooks.ts';
import { clusterPath, type TopicRef } from '../api/paths.ts';
import type { Finding, Plan } from '../api/types.ts';
import { awaitedBy, awaitedText } from '../changes/awaiting.ts';
import { StepList } from '../changes/StepList.tsx';
import { Findings } from '../common/Findings.tsx';
import { Risk } from '../common/inline.tsx';
import { Failure, Loading } from '../common/states.tsx';
import { changeRouteRef } from '../routes.ts';

function Preview({ plan }: { plan: Plan }) {
  if (plan.state === 'unchanged') {
    return <p>There is nothing left to change: the topic has been fixed already.</p>;
  }
  const awaited = awaitedBy(plan);
  return (
    <>
      <p>
        <Risk value={plan.risk} />{' '}
        {awaited.length > 0
          ? `It needs ${awaitedText(awaited)} before anything is written.`
          : 'It needs no approval, so it is applied as soon as you request it.'}
      </p>
      <StepList steps={plan.steps} />
      {plan.findings.length > 0 && <Findings findings={plan.findings} />}
    </>
  );
}

/** Shows what a finding's fix would do, from a dry run, and files it as a change. */
export function FixDialog({ cluster, topic, finding, onClose }: TopicRef & { finding: Finding; onClose: () => void }) {
  const client = useClient();
  const navigate = useAppNavigate();
  const changeRoute = useRouteRef(changeRouteRef);
  const [plan, setPlan] = useState<Plan>();
  const [error, setError] = useState<CallError>();
  const [reason, setReason] = useState(`Fix ${finding.code}`);
  const [sending, setSending] = useState(false);
  const path = `${clusterPath(cluster)}/changes`;

  useEffect(() => {
    client.post<Plan>(path, { operations: finding.fix, dry_run: true }).then(setPlan, setError);
  }, [client, path, finding]);

  const request = () => {
    setSending(true);
    setError(undefined);
    // With a source, asking again answers with the change that is already open.
    const source = `backstage:${finding.code}:${topic}`;
    client
      .post<Plan>(path, { operations: finding.fix, reason, source })
      .then(filed => {
        if (filed.id === null) {
          return setPlan(filed);
        }
        onClose();
        if (changeRoute) {
          navigate(changeRoute({ id: filed.id }));
        }
      }, setError)
      .finally(() => setSending(false));
  };

  const ready = plan?.state === 'planned';
  return (
    <Dialog isOpen onOpenChange={onClose} width={720}>
      <DialogHeader>Request the fix for {finding.code}</DialogHeader>
      <DialogBody>
        <div className="tg-dialog">
          {plan ? <Preview plan={plan} /> : !error && <Loading />}
          {ready && <TextAreaField label="Reason" rows={2} maxLength={4096} value={reason} onChange={setReason} />}
          {error && <Failure error={error} />}
          {error?.problem?.findings && <Findings findings={error.problem.findings} />}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" onPress={onClose}>
          Cancel
        </Button>
        <Button onPress={request} isDisabled={!ready} isPending={sending}>
          Request
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
