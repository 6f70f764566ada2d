import type { Resource } from '../api/types.ts';

// Controls other than tab and line breaks, and the marks that hide text or reverse it.
const invisible = /(?![\t\n\r])[\p{Cc}\u200b\u202a-\u202e\u2066-\u2069\ufeff]/gu;

/** Spells out the characters that could make a text read otherwise than it is stored. */
export const visible = (text: string) =>
  text.replace(invisible, mark => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Cuts a word after each sign that joins the parts of a name. The point or comma within a number joins none. */
export const partsOfName = (word: string) => word.split(/(?<=[^._/:,-][._/:,-]+)(?=[^._/:,-])(?<!\d[.,](?=\d))/);

const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Words a name such as `add_partitions` or `topic.created`, also one that is newer than the plugin. */
export const label = (name: string) => capitalise(name.replace(/[._]/g, ' '));

const actions = new Map([
  ['create', 'Create topic'],
  ['delete', 'Delete topic'],
  ['set_configs', 'Change settings'],
  ['set_metadata', 'Change details'],
  ['reassign', 'Move replicas'],
  ['move_replicas', 'Move to other brokers'],
  ['delete_records', 'Purge records'],
  ['commit_offsets', 'Reset offsets'],
  ['grant', 'Grant access'],
  ['revoke', 'Revoke access'],
  ['create_acl', 'Create ACL'],
  ['delete_acl', 'Delete ACL'],
]);

/** Names a kind of step, for filters. A single step is named by its summary. */
export const actionLabel = (action: string) => actions.get(action) ?? label(action);

const resourceTypes = new Map([
  ['group', 'Consumer group'],
  ['storage', 'Connect storage'],
  ['acl', 'Access'],
]);

/** Says what sort of thing a step or a finding is about. A connector's name means little without its Connect cluster. */
export function resourceKind({ type, parent }: Resource): string {
  const kind = resourceTypes.get(type) ?? label(type);
  return parent ? `${kind} in ${parent}` : kind;
}

export const person = (subject: string, via?: string | null) => (via ? `${subject} via ${via}` : subject);

/** Lists the first few names, and counts the rest. */
export function some(names: string[], most: number): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
