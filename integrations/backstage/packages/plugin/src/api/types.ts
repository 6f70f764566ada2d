// The parts of the service's JSON that the plugin reads. A null figure is unknown, never zero.
// States, actions, kinds and event types are open strings: the service may add to them.

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

export interface Unknown {
  field: string;
  reason: string;
}

export interface Me {
  subject: string;
  personal: boolean;
  /** Has the approver role somewhere, and a sign-in that may use it. */
  can_approve: boolean;
  grants: { role: string }[];
}

export interface Finding {
  code: string;
  severity: string;
  topic: string | null;
  message: string;
  remedy: string;
  /** Operations, posted back as they came. */
  fix: unknown[] | null;
}

export interface TopicSummary {
  name: string;
  kind: string;
  special: boolean;
  application: string | null;
  team?: string | null;
  partitions: number;
  replication_factor: number;
  size_bytes: number | null;
  disk_bytes: number | null;
  under_replicated: number;
  offline: number;
}

export interface Partition {
  id: number;
  leader: number | null;
  replicas: number[];
  isr: number[];
  size_bytes: number | null;
}

export interface Topic extends TopicSummary {
  sizes_as_of: string;
  effective_configs: Record<string, { value: string | null; source: string }> | null;
  partition_details: Partition[];
  findings: Finding[];
  unknown: Unknown[];
}

export interface Usage {
  consumer_groups: { name: string; state: string; live: boolean; lag: number | null }[];
  connectors: { name: string; state: string }[];
  applications: string[];
  unknown: Unknown[];
}

export interface Diff {
  field: string;
  before: string | null;
  after: string | null;
  /** The value that a config had without an override, or has once its override is removed. */
  inherited?: string;
}

export interface Stake {
  replayed?: number;
  skipped?: number;
  bytes?: number;
  records?: number;
  last_write?: string;
  consumer_groups?: string[];
  connectors?: string[];
  applications?: string[];
  freed_bytes?: number;
  freed_precision?: 'exact' | 'at_least' | 'estimate';
}

export interface Resource {
  type: string;
  name: string;
  parent: string | null;
}

export interface Step {
  action: string;
  summary: string;
  resource: Resource;
  state: string;
  risk: string;
  progress: { done: number; total: number } | null;
  error: string | null;
  diff: Diff[];
  stake?: Stake;
}

/** Approvals that are missing. With no team, they come from the platform: the approvers by auth.grants. */
export interface Awaited {
  team: string | null;
  count: number;
  /** The platform can give them in the team's place. */
  or_platform?: boolean;
}

export interface ChangeSummary {
  id: string;
  cluster: string;
  state: string;
  summary: string;
  requested_by: string;
  via: string | null;
  minted_by: string | null;
  reason: string;
  source: string | null;
  override: string[];
  break_glass: boolean;
  digest: string;
  risk: string;
  approvals_required: number;
  approvals: { by: string; at: string; comment: string }[];
  /** Read it with awaitedBy. */
  awaiting?: Awaited[];
  /** What the user may do with it now. */
  allowed: string[];
  findings: Finding[];
  detail: string | null;
  created_at: string;
  expires_at: string | null;
  not_before: string | null;
}

export interface Change extends ChangeSummary {
  steps: Step[];
}

/** The answer to a request. A dry run, or one that changes nothing, is not stored and has no id. */
export type Plan = Omit<Change, 'id'> & { id: string | null };

export interface HistoryEvent {
  position: number;
  at: string;
  type: string;
  actor: string | null;
  change_id: string | null;
  origin: string;
  summary: string;
  detail: string | null;
  diff: Diff[];
  finding?: Finding;
  window?: { from: string | null; to: string };
  requested_by?: string;
  via?: string | null;
  approved_by?: string[];
  reason?: string;
  break_glass?: boolean;
}

export interface Problem {
  code: string;
  detail: string;
  request_id: string;
  findings?: Finding[];
  change?: Change;
}
