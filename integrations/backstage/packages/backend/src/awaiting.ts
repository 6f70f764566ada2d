import type { Awaited } from './replies';

function giver({ team, or_platform }: Awaited): string {
  if (team === null) return 'the platform';
  return or_platform ? `team ${team} or the platform` : `team ${team}`;
}

/** Words the approvals that are missing as the plugin's pages do: "1 approval from team payments, and 1 from the platform". */
export function awaitedText(awaited: Awaited[]): string {
  return awaited
    .map((entry, i) => {
      const noun = entry.count === 1 ? ' approval' : ' approvals';
      return `${entry.count}${i === 0 ? noun : ''} from ${giver(entry)}`;
    })
    .join(', and ');
}
