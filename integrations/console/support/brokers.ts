// A broker hears of a write a moment after the controller has taken it, so these wait for it.
import { isDeepStrictEqual } from 'node:util';
import { eventually } from './shared.ts';
import { kafka } from './stack.ts';

export const days = (count: number) => String(count * 86_400_000);

export const brokersShow = <T>(read: () => Promise<T>, expected: T) =>
  eventually(`the brokers to show ${JSON.stringify(expected)}`, async () => isDeepStrictEqual(await read(), expected));

export const retentionOf = (topic: string) => kafka.config(topic, 'retention.ms');

export const retentionBecomes = (topic: string, value: string) => brokersShow(() => retentionOf(topic), value);

export const exists = async (topic: string) => (await kafka.topics()).includes(topic);
