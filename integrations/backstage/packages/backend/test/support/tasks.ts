import { eventually } from '../../../../test-support/index.ts';
import type { Backstage } from './backstage.ts';
import type { User } from './modules.ts';

export interface Output {
  links?: { title: string; url: string }[];
  text?: { title: string; content: string }[];
  [name: string]: unknown;
}

interface TaskEvent {
  type: string;
  body: { message: string; output?: Output; error?: { message: string } };
}

export async function runTemplate(backstage: Backstage, user: User, name: string, values: object) {
  const { id } = await backstage.call<{ id: string }>(user, 'POST', '/scaffolder/v2/tasks', {
    templateRef: `template:default/${name}`,
    values,
  });
  return finished(backstage, user, id);
}

export async function retryTask(backstage: Backstage, user: User, id: string) {
  await backstage.call(user, 'POST', `/scaffolder/v2/tasks/${id}/retry`, {});
  return finished(backstage, user, id);
}

async function finished(backstage: Backstage, user: User, id: string) {
  return eventually(`the task ${id} to end`, async () => {
    const events = await backstage.call<TaskEvent[]>(user, 'GET', `/scaffolder/v2/tasks/${id}/events`);
    const end = events.find(event => event.type === 'completion')?.body;
    return (
      end && {
        id,
        output: end.output ?? {},
        error: end.error?.message,
        log: events.map(event => event.body.message).join('\n'),
      }
    );
  });
}

/** A template of one step, whose output is the template's. */
export function oneStep(name: string, step: object) {
  return {
    apiVersion: 'scaffolder.backstage.io/v1beta3',
    kind: 'Template',
    metadata: { name },
    spec: {
      type: 'resource',
      owner: 'platform',
      steps: [{ id: 'step', name: 'Step', ...step }],
      output: { step: '${{ steps.step.output }}' },
    },
  };
}
