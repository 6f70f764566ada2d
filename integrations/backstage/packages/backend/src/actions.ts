import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { stringify } from 'yaml';
import { changeInput, output, requestInput, type Input } from './schemas';
import { submit, type Services } from './submit';

export function requestTopicAction(services: Services) {
  const id = 'kafka:topic:request';
  return createTemplateAction({
    id,
    description:
      'Asks Topicgate for a new Kafka topic, in the name of whoever runs the template. It does not wait for the approval.',
    examples: [
      example('A topic that keeps a week of records', id, {
        cluster: 'prod',
        name: 'payments.refunds',
        owner: 'group:default/payments',
        configs: { 'retention.ms': '7d' },
        reason: 'For the refund service',
      }),
    ],
    supportsDryRun: true,
    schema: { input: () => requestInput, output: () => output },
    handler: context => submit('create', context, services),
  });
}

export function changeTopicAction(services: Services) {
  const id = 'kafka:topic:change';
  return createTemplateAction({
    id,
    description:
      'Asks Topicgate to change a Kafka topic, in the name of whoever runs the template. What is left out stays as it is.',
    examples: [
      example('Keep records for longer', id, {
        cluster: 'prod',
        name: 'payments.refunds',
        configs: { 'retention.ms': '30d' },
        reason: 'Disputes take up to a month',
      }),
    ],
    supportsDryRun: true,
    schema: { input: () => changeInput, output: () => output },
    handler: context => submit('update', context, services),
  });
}

function example(description: string, action: string, input: Input) {
  return { description, example: stringify({ steps: [{ id: 'topic', name: description, action, input }] }) };
}
