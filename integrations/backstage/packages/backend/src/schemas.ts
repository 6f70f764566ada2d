import { z } from 'zod/v3';
import { clusterName } from './settings';

// The actions' inputs and outputs. What makes a good name or value is for Topicgate to say.

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const count = z.number().int().positive();

export const requestInput = z.object({
  cluster: z.string().regex(clusterName).describe("The cluster's name in Topicgate"),
  name: z.string().describe("The topic's exact name in Kafka"),
  reason: z.string().optional().describe('Why, for the approver and the history'),
  owner: z.string().optional().describe('A team, or a reference such as group:default/payments'),
  description: z.string().optional().describe('What the topic holds'),
  partitions: count.optional().describe('How many partitions it has'),
  replicationFactor: count.optional().describe('How many replicas each partition has'),
  configs: z
    .record(z.union([scalar, z.array(scalar)]))
    .optional()
    .describe('Topic configs to set. Times and sizes take units, as in retention.ms: 7d'),
  retention: z
    .string()
    .optional()
    .describe('Sets retention.ms from what a person typed, such as 30 days, 6 months or forever. It refuses 6m and zero'),
  labels: z.record(z.string()).optional().describe('Labels to set'),
});

export const changeInput = requestInput.extend({
  removeConfigs: z.array(z.string()).optional().describe("Configs that go back to the brokers' values"),
  removeLabels: z.array(z.string()).optional().describe('Labels to take away'),
});
export type Input = z.infer<typeof changeInput>;

export const output = z.object({
  id: z.string().optional().describe("The change's id; absent if nothing was filed"),
  url: z.string().optional().describe("The change's page; absent if nothing was filed"),
  state: z
    .string()
    .describe("The change's state when it was filed, such as pending; or planned for a dry run, or unchanged"),
  summary: z.string().describe('What the change does, in one line'),
  risk: z.string().describe('low, medium or high'),
  approvalsRequired: z.number().describe('The fewest other people who must approve it'),
  awaiting: z
    .string()
    .optional()
    .describe('Whose approvals are missing, such as "1 approval from team payments"; absent if none is'),
});
export type Output = z.infer<typeof output>;
