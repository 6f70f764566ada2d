/** Approvals that are missing. With no team, they come from the platform: the approvers by auth.grants. */
interface Awaited {
  team: string | null;
  count: number;
  /** The platform can give them in the team's place. */
  or_platform?: boolean;
}

function giver({ team, or_platform }: Awaited): string {
  if (team === null) {
    return 'the platform';
  }
  return or_platform ? `team ${team} or the platform` : `team ${team}`;
}

/** Words them, as in "1 approval from team payments, and 1 from the platform". */
export function awaitedText(awaited: Awaited[]): string {
  return awaited
    .map((entry, i) => {
      const noun = entry.count === 1 ? ' approval' : ' approvals';
      return `${entry.count}${i === 0 ? noun : ''} from ${giver(entry)}`;
    })
    .join(', and ');
}
