import type { ReactNode } from 'react';
import type { CallError } from '../api/client.ts';
import { Failure } from './states.tsx';

/** A write that failed. */
export interface FailedWrite {
  error: CallError;
  at: Date;
}

interface Props {
  failed: FailedWrite;
  /** When the service last answered a read. */
  answeredAt: Date | undefined;
  /** What is still true once the outage is over. */
  children: ReactNode;
}

/** Says why a write failed, and stops reporting an outage once the service has answered again. */
export function Setback({ failed: { error, at }, answeredAt, children }: Props) {
  if (!error.transient || !answeredAt || answeredAt <= at) {
    return <Failure error={error} />;
  }
  return (
    <p className="tg-note" role="status" title={error.message}>
      {children}, as {error.problem?.code === 'kafka-unavailable' ? 'Kafka' : 'Topicgate'} could not answer. Try again.
    </p>
  );
}
