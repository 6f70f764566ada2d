import type { Forecast, Stake, Step } from '../api/types.ts';
import { count, formatBytes, formatMoment, formatSpan } from './figures.ts';
import { some } from './words.ts';

type Figure = 'records' | 'bytes' | 'replayed' | 'skipped' | 'freed_bytes';

const records = (n: number) => count(n, 'record');

/** Adds up a figure. One that a step lacks is unknown, and is never counted as zero. */
function total(steps: Step[], figure: Figure, format: (n: number) => string, ifUnknown: string): string {
  const known = steps.flatMap(step => step.stake?.[figure] ?? []);
  const sum = known.reduce((a, b) => a + b, 0);
  if (known.length === steps.length) {
    return format(sum);
  }
  return sum > 0 ? `${format(sum)} and an unknown amount more` : ifUnknown;
}

/** Says what leaves the disks. A sum is only as sure as its least sure part. */
function describeFreed(removals: Step[]): string {
  const precisions = new Set(removals.map(step => step.stake?.freed_precision));
  const bound = precisions.has('estimate') ? 'about ' : precisions.has('at_least') ? 'at least ' : '';
  const format = (n: number) => (n === 0 && bound ? 'possibly nothing' : bound + formatBytes(n));
  return `Frees ${total(removals, 'freed_bytes', format, 'an unknown amount')} on the brokers' disks`;
}

/** Says what a plan's moves copy, and how long that takes. */
export function describeCopies({ bytes, least_bytes, seconds }: Forecast): string {
  if (bytes === null) {
    return 'Copies an unknown amount.';
  }
  const time = seconds ? `, in about ${formatSpan(seconds)} at the throttle` : '';
  const least = least_bytes !== null && least_bytes < bytes ? ` The least possible is ${formatBytes(least_bytes)}.` : '';
  return `Copies ${formatBytes(bytes)}${time}.${least}`;
}

const principalsOf = ({ principals = [] }: Stake) =>
  principals.map(({ principal, host, operations }) => {
    const from = host === '*' ? '' : ` from ${host}`;
    return `${principal}${from} (${operations.join(', ')})`;
  });

const users: [title: string, namesOf: (stake: Stake) => string[] | string | undefined][] = [
  ['Consumer groups', stake => stake.consumer_groups],
  ['Connectors', stake => stake.connectors],
  ['Streams applications', stake => stake.applications],
  ['Has access', principalsOf],
  ['Others may have access', stake => stake.principals_unknown],
];

/** Says what the steps would cost, as estimated when they were planned. */
export function describeStakes(steps: Step[]): string[] {
  const lines: string[] = [];
  const only = (...actions: string[]) => steps.filter(step => actions.includes(step.action));
  const someRecords = 'an unknown number of records';

  const cuts = only('set_configs').filter(step => step.stake);
  const removals = [...only('delete', 'delete_records'), ...cuts];
  if (removals.length > 0) {
    // A deletion counts offsets, which bound the records. A cut in retention is a guess.
    const bound = cuts.length > 0 ? 'about' : 'up to';
    const held = total(removals, 'records', n => `${bound} ${records(n)}`, someRecords);
    // The figure is from the time of planning, and the change may wait for days.
    lines.push(
      removals.every(step => step.stake?.records === 0)
        ? 'Reached no record when it was planned, but removes any that it reaches by the time it is applied'
        : `Removes ${held} (${total(removals, 'bytes', formatBytes, 'size unknown')})`,
    );
  }
  if (removals.some(step => step.stake?.freed_bytes !== undefined)) {
    lines.push(describeFreed(removals));
  }
  const moves = only('reassign', 'move_replicas');
  if (moves.length > 0) {
    lines.push(`Copies ${total(moves, 'bytes', formatBytes, 'an unknown amount')} between brokers`);
  }
  const resets = only('commit_offsets', 'reset_connector_offsets');
  if (resets.length > 0) {
    const [replayed, skipped] = (['replayed', 'skipped'] as const).map(f => total(resets, f, records, someRecords));
    lines.push(`Replays ${replayed}, and skips ${skipped}`);
  }
  const aborts = only('abort_transaction');
  if (aborts.length > 0) {
    lines.push(`Hides ${total(aborts, 'records', n => `up to ${records(n)}`, someRecords)} from readers for good`);
  }

  const unmeasured = steps.filter(step => step.loses_data && !step.stake);
  if (unmeasured.length > 0) {
    lines.push(`Drops records for good in ${count(unmeasured.length, 'step')}, for which there is no figure`);
  }

  const writes = steps.flatMap(({ stake }) => (stake?.last_write ? Date.parse(stake.last_write) : []));
  if (writes.length > 0) {
    lines.push(`Last written ${formatMoment(new Date(Math.max(...writes)))}`);
  }
  for (const [title, namesOf] of users) {
    const names = new Set(steps.flatMap(({ stake }) => (stake && namesOf(stake)) ?? []));
    if (names.size > 0) {
      lines.push(`${title}: ${some([...names], 10)}`);
    }
  }
  return lines;
}
