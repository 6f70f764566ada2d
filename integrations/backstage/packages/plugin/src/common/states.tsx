import { Alert, Button, Skeleton } from '@backstage/ui';
import type { ReactNode } from 'react';
import type { CallError } from '../api/client.ts';
import type { Remote, RemoteList } from '../api/hooks.ts';
import type { Unknown } from '../api/types.ts';
import { formatMoment } from '../format/figures.ts';
import { Plain } from './inline.tsx';

const headlines: Partial<Record<string, string>> = {
  unauthenticated: 'Topicgate does not accept your sign-in',
  forbidden: 'You do not have the rights for this',
  'own-change': 'You cannot approve your own change',
  'kafka-denied': 'Kafka denies Topicgate access',
  'cluster-read-only': 'This cluster is read-only',
  'cluster-not-found': 'No such cluster, or you may not see it',
  'topic-not-found': 'No such topic, or you may not see it',
  'change-not-found': 'No such change, or you may not see it',
  'change-not-pending': 'It is too late for that',
  'digest-mismatch': 'This is not the plan that Topicgate holds',
  blocked: 'A guard blocks this change',
  'kafka-unavailable': 'Kafka cannot be reached',
  'identity-provider-unavailable': 'Topicgate cannot reach Backstage to check your sign-in',
  'database-unavailable': 'Topicgate cannot reach its database',
};

function headline({ problem, status, transient }: CallError): string {
  if (!problem) {
    return status === 401 ? 'Your sign-in is no longer accepted' : 'Topicgate cannot be reached';
  }
  return headlines[problem.code] ?? (transient ? 'Topicgate could not answer' : 'Topicgate refused the request');
}

interface FailureProps {
  error: CallError;
  retry?: () => void;
  /** When the figures below it were read. */
  shownFrom?: Date;
  /** One line, for a card beside another that gives the cause. */
  brief?: boolean;
}

/** Says why a call failed. */
export function Failure({ error, retry, shownFrom, brief }: FailureProps) {
  const title = shownFrom ? `${headline(error)}. This is how things stood on ${formatMoment(shownFrom)}` : headline(error);
  if (brief) {
    return (
      <p className="tg-note" title={error.message}>
        {title}.
      </p>
    );
  }
  return (
    <Alert
      role="alert"
      icon
      status={shownFrom || !error.transient ? 'warning' : 'danger'}
      title={title}
      description={
        <>
          <Plain>{error.message}</Plain>
          {error.problem?.code === 'internal' && ` (${error.problem.request_id})`}
        </>
      }
      customActions={
        retry &&
        error.transient && (
          <Button size="small" variant="secondary" onPress={retry}>
            Try again
          </Button>
        )
      }
    />
  );
}

export function Loading() {
  return (
    <div role="status" aria-label="Loading" className="tg-stack">
      {['60%', '90%', '75%'].map(width => (
        <Skeleton key={width} width={width} height={18} />
      ))}
    </div>
  );
}

interface LoadedProps<T> {
  remote: Remote<T>;
  brief?: boolean;
  children: (value: T) => ReactNode;
}

/** Shows a value once it is there, and keeps it, marked as old, while the service or Kafka is away. */
export function Loaded<T>({ remote, brief, children }: LoadedProps<T>) {
  const { value, error, readAt, reload } = remote;
  if (value === undefined) {
    return error ? <Failure error={error} retry={reload} brief={brief} /> : <Loading />;
  }
  return (
    <>
      {error && <Failure error={error} retry={reload} brief={brief} shownFrom={readAt} />}
      {children(value)}
    </>
  );
}

export function Empty({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="tg-empty">
      <strong>{title}</strong>
      <span className="tg-muted">{children}</span>
    </div>
  );
}

export function LoadMore({ list }: { list: RemoteList<unknown> }) {
  return (
    list.loadMore && (
      <div>
        <Button size="small" variant="secondary" onPress={list.loadMore} isPending={list.loadingMore}>
          Show older
        </Button>
      </div>
    )
  );
}

/** Says what could not be read, and why. */
export function Unknowns({ unknown, cluster }: { unknown: Unknown[]; cluster?: string }) {
  const reasons = [...new Set(unknown.map(gap => gap.reason))];
  return reasons.map(reason => {
    const fields = unknown.filter(gap => gap.reason === reason).map(gap => gap.field.replace(/_bytes$/, '').replaceAll('_', ' '));
    return (
      <p key={reason} className="tg-note">
        <strong>
          Not fully known{cluster && ` on ${cluster}`}: {fields.join(', ')}
        </strong>{' '}
        (<Plain>{reason}</Plain>)
      </p>
    );
  });
}
