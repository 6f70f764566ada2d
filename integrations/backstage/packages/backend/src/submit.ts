import { createHash } from 'node:crypto';
import type { ActionContext } from '@backstage/plugin-scaffolder-node';
import type { Client } from './client';
import { awaitedText } from './generated/awaiting';
import { describeFinding, inFormsWords, TaskError } from './problems';
import { change as changeReply, type Change } from './replies';
import { retentionMillis } from './retention';
import type { Input, Output } from './schemas';

export interface Services {
  client: Client;
  appUrl: string;
}

type Context = ActionContext<Input, Output>;

// A request that is sent again is answered with its change as it is now, which may have ended.
const badEndings = new Set(['rejected', 'cancelled', 'superseded', 'expired', 'stale', 'failed']);

/** Files one operation as the person who runs the task. It does not wait: their token would expire first. */
export async function submit(op: 'create' | 'update', context: Context, { client, appUrl }: Services): Promise<void> {
  const { cluster, name, reason } = context.input;
  const body = { operations: [{ op, ...operationFields(context.input) }], reason, dry_run: context.isDryRun };
  // The request is part of the key, since a step with `each` makes several.
  const key = createHash('sha256')
    .update(JSON.stringify([context.task.id, context.step?.id, cluster, body]))
    .digest('hex');

  // Topicgate keeps keys for each person. The checkpoint covers a task that someone else retries.
  const call = { credentials: await context.getInitiatorCredentials(), reply: changeReply, signal: context.signal };
  let filed: Change | undefined;
  const saved = await context.checkpoint({
    key,
    fn: async () => {
      const post = { body, idempotencyKey: `scaffolder-${key}` };
      filed = await client.call({ ...call, path: `/clusters/${cluster}/changes`, post }).catch((error: unknown) => {
        throw inFormsWords(error, name, cluster);
      });
      return filed;
    },
  });
  // A checkpoint holds the change as it was then.
  const change = filed ?? (saved.id ? await client.call({ ...call, path: `/changes/${saved.id}` }) : saved);

  const url = change.id && (change.link ?? `${appUrl.replace(/\/+$/, '')}/kafka-topics/changes/${change.id}`);
  if (badEndings.has(change.state)) {
    throw new TaskError(`This request was filed before, and has ended as ${change.state}; see ${url}, or start a new task`);
  }
  report(context, change, url);
}

function operationFields(input: Input) {
  return {
    topic: input.name,
    // Backstage's pickers give group:default/payments for the team that everyone else calls payments.
    owner: input.owner?.replace(/^group:default\//i, ''),
    description: input.description,
    partitions: input.partitions,
    replication_factor: input.replicationFactor,
    configs: configsOf(input),
    labels: input.labels,
    remove_configs: input.removeConfigs,
    remove_labels: input.removeLabels,
  };
}

function configsOf({ configs, retention }: Input): Input['configs'] {
  if (!retention) return configs;
  if (configs?.['retention.ms'] !== undefined) throw new TaskError('Give retention or retention.ms in configs, not both');
  return { ...configs, 'retention.ms': retentionMillis(retention) };
}

function report(context: Context, change: Change, url: string | null): void {
  for (const finding of change.findings) context.logger.warn(describeFinding(finding));
  if (change.id && url) {
    context.logger.info(`Filed "${change.summary}", which is ${change.state}: ${url}`);
    context.output('id', change.id);
    context.output('url', url);
  } else {
    context.logger.info(
      change.state === 'unchanged' ? 'The topic is already as requested' : `Would file "${change.summary}"`,
    );
  }
  context.output('state', change.state);
  context.output('summary', change.summary);
  context.output('risk', change.risk);
  context.output('approvalsRequired', change.approvals_required);
  if (change.awaiting?.length) {
    const awaiting = awaitedText(change.awaiting);
    context.logger.info(`It needs ${awaiting}`);
    context.output('awaiting', awaiting);
  }
}
