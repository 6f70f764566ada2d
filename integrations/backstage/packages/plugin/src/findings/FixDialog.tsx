import { useAppNavigate, useRouteRef } from '@backstage/frontend-plugin-api';
import { Button, Dialog, DialogBody, DialogFooter, DialogHeader, TextAreaField } from '@backstage/ui';
import { useState } from 'react';
import type { CallError } from '../api/client.ts';
import { useClient, useReading } from '../api/hooks.ts';
import { clusterPath } from '../api/paths.ts';
import type { Finding, Plan } from '../api/types.ts';
import { awaitedBy, awaitedText } from '../changes/awaiting.ts';
import { BrokerForecast } from '../changes/BrokerForecast.tsx';
import { StepList } from '../changes/StepList.tsx';
import { DecidingButton } from '../common/DecidingButton.tsx';
import { Findings } from '../common/Findings.tsx';
import { Plain, Risk } from '../common/inline.tsx';
import { type FailedWrite, Setback } from '../common/Setback.tsx';
import { Failure, Loading } from '../common/states.tsx';
import { useFirst } from '../common/useFirst.tsx';
import { changeRouteRef } from '../routes.ts';

function Preview({ plan }: { plan: Plan }) {
  const [steps, more] = useFirst(plan.steps, 10);
  if (plan.state === 'unchanged') {
    return <p>There is nothing left to change: it has been fixed already.</p>;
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
      {plan.forecast && <BrokerForecast forecast={plan.forecast} />}
      <StepList steps={steps} />
      {more}
      {plan.findings.length > 0 && <Findings findings={plan.findings} />}
    </>
  );
}

/** With a source, asking again answers with the change that is already open. So no two findings may share one. */
function sourceOf({ code, topic, resource }: Finding): string {
  const other = resource && resource.type !== 'topic' ? [resource.type, resource.parent ?? '', resource.name] : [];
  return ['backstage', code, topic ?? '', ...other].join(':');
}

let openings = 0;

/** Shows what a finding's fix would do, from a dry run, and files it as a change. */
export function FixDialog({ cluster, finding, onClose }: { cluster: string; finding: Finding; onClose: () => void }) {
  const client = useClient();
  const navigate = useAppNavigate();
  const changeRoute = useRouteRef(changeRouteRef);
  const [failed, setFailed] = useState<FailedWrite>();
  const [reason, setReason] = useState(`Fix ${finding.code}`);
  const [sending, setSending] = useState(false);
  const path = `${clusterPath(cluster)}/changes`;

  // A key of its own keeps the plan of an earlier opening from showing. After an outage, a dry run tells that it is over.
  const [key] = useState(() => `dry run ${++openings}`);
  const dryRun = () => client.post<Plan>(path, { operations: finding.fix, dry_run: true });
  const preview = useReading(key, dryRun, failed?.error.transient ? 5000 : 0);

  const request = () => {
    setSending(true);
    setFailed(undefined);
    client
      .post<Plan>(path, { operations: finding.fix, reason, source: sourceOf(finding) })
      .then(filed => {
        if (filed.id === null) {
          return preview.replace(filed);
        }
        onClose();
        if (changeRoute) {
          navigate(changeRoute({ id: filed.id }));
        }
      })
      .catch((error: CallError) => setFailed({ error, at: new Date() }))
      .finally(() => setSending(false));
  };

  const plan = preview.value;
  const ready = plan?.state === 'planned';
  const refusal = (failed?.error ?? preview.error)?.problem;
  const subject = finding.topic ?? finding.resource?.name;
  return (
    // The second half of a double click on the button that opens it would land outside, and close it.
    <Dialog isOpen isDismissable={false} onOpenChange={onClose} width={720}>
      <DialogHeader>Request the fix for {finding.code}</DialogHeader>
      <DialogBody>
        <div className="tg-dialog">
          <p className="tg-muted">
            <Plain>{subject ? `${subject}, on the cluster ${cluster}` : `On the cluster ${cluster}`}</Plain>
          </p>
          {plan ? <Preview plan={plan} /> : !preview.error && <Loading />}
          {ready && <TextAreaField label="Reason" rows={2} maxLength={4096} value={reason} onChange={setReason} />}
          {failed ? (
            <Setback failed={failed} answeredAt={preview.readAt}>
              Your request was not confirmed
            </Setback>
          ) : (
            preview.error && <Failure error={preview.error} retry={preview.reload} />
          )}
          {refusal?.findings && <Findings findings={refusal.findings} />}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" onPress={onClose}>
          Cancel
        </Button>
        <DecidingButton key={plan?.digest} onPress={request} isDisabled={!ready} isPending={sending}>
          Request
        </DecidingButton>
      </DialogFooter>
    </Dialog>
  );
}
