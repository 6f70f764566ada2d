// Names for the service's JSON, whose types are generated from its OpenAPI document.
// A null figure is unknown, never zero. States, actions, kinds and event types are open: the service may add to them.
import type { components } from '../generated/openapi.ts';

type Schemas = components['schemas'];

export type Awaited = Schemas['Awaited'];
export type BrokerLoad = Schemas['BrokerLoad'];
export type Cluster = Schemas['Cluster'];
export type Diff = Schemas['Diff'];
export type Finding = Schemas['Finding'];
export type FindingList = Schemas['FindingList'];
export type Forecast = Schemas['Forecast'];
export type HistoryEvent = Schemas['Event'];
export type Me = Schemas['Me'];
export type Partition = Schemas['Partition'];
export type Progress = Schemas['Progress'];
export type Resource = Schemas['Resource'];
export type Stake = Schemas['Stake'];
export type Step = Schemas['Step'];
export type Topic = Schemas['Topic'];
export type TopicList = Schemas['TopicSummaryList'];
export type TopicSummary = Schemas['TopicSummary'];
export type Unknown = Schemas['Unknown'];
export type Usage = Schemas['Usage'];

/** The answer to a request. A dry run, or one that changes nothing, is not stored and has no id. */
export type Plan = Schemas['Change'];

export type Change = Plan & { id: string };
export type ChangeSummary = Schemas['ChangeSummary'] & { id: string };
export type Problem = Schemas['Problem'] & { change?: Change | null };

/** What every list has. */
export type Page<T> = Pick<Schemas['EventPage'], 'next_cursor'> & { items: T[] };
