import { z } from 'zod/v3';

// The parts of Topicgate's replies that are used here. They are checked, since whatever
// stands in between, such as a sign-in page, can answer 200 too.

const finding = z.object({ code: z.string(), severity: z.string(), message: z.string(), remedy: z.string() });
export type Finding = z.infer<typeof finding>;

export const problem = z.object({
  code: z.string(),
  detail: z.string(),
  request_id: z.string(),
  errors: z.array(z.object({ detail: z.string() })).default([]),
  findings: z.array(finding).default([]),
});
export type Problem = z.infer<typeof problem>;

const awaited = z.object({ team: z.string().nullable(), count: z.number(), or_platform: z.boolean().optional() });

export const change = z.object({
  id: z.string().nullable(),
  link: z.string().nullable(),
  state: z.string(),
  summary: z.string(),
  risk: z.string(),
  approvals_required: z.number(),
  // A service without teams leaves it out.
  awaiting: z.array(awaited).optional(),
  findings: z.array(finding),
});
export type Change = z.infer<typeof change>;

const entity = z
  .object({
    apiVersion: z.string(),
    kind: z.string(),
    metadata: z.object({ name: z.string(), annotations: z.record(z.string()).optional() }).passthrough(),
  })
  .passthrough();

export const entityPage = z.object({
  items: z.array(entity),
  next_cursor: z.string().nullable(),
  stale: z.boolean().optional(),
});
