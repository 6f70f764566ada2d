import type { Finding, Problem } from './replies';

export function describeFinding({ severity, code, message, remedy }: Finding): string {
  return `${severity} ${code}: ${message}${remedy && ` Remedy: ${remedy}`}`;
}

/** Topicgate's own refusal. The message holds all of it, as that is what the scaffolder shows. */
export class TopicgateError extends Error {
  override readonly name = 'TopicgateError';

  constructor({ code, detail, request_id, errors, findings }: Problem) {
    const faults = errors.map(fault => fault.detail).filter(fault => !detail.includes(fault));
    const points = [...faults, ...findings.map(describeFinding)].map(point => `\n- ${point}`);
    super(`${detail} (${code}, request ${request_id})${points.join('')}`);
  }
}
