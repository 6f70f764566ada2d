import type { Finding, Problem } from './replies';

export function describeFinding({ severity, code, message, remedy }: Finding): string {
  return `${severity} ${code}: ${message}${remedy && ` Remedy: ${remedy}`}`;
}

/** A failure whose message says it all. The scaffolder shows an error's stack to whoever runs the task, so this has none. */
export class TaskError extends Error {
  constructor(message: string) {
    super(message);
    this.stack = message;
  }
}

/** Topicgate's own refusal. The message holds all of it, as that is what the scaffolder shows. */
export class TopicgateError extends TaskError {
  override readonly name = 'TopicgateError';
  readonly problem: Problem;

  constructor(problem: Problem) {
    const { code, detail, request_id, errors, findings } = problem;
    const faults = errors.map(fault => fault.detail).filter(fault => !detail.includes(fault));
    const points = [...faults, ...findings.map(describeFinding)].map(point => `\n- ${point}`);
    super(`${detail} (${code}, request ${request_id})${points.join('')}`);
    this.problem = problem;
  }
}

/** Rewords the refusal of a name that is taken: Topicgate's advice is to use other operations, which a form has not. */
export function inFormsWords(error: unknown, topic: string, cluster: string): unknown {
  if (!(error instanceof TopicgateError) || error.problem.code !== 'topic-exists') return error;
  // The scaffolder shows the message as Markdown, where a name's underscores could be emphasis.
  const detail = `The name \`${topic}\` is taken by another topic on the cluster ${cluster}. Start over, and choose another name.`;
  return new TopicgateError({ ...error.problem, detail, errors: [] });
}
