import {
  readSchedulerServiceTaskScheduleDefinitionFromConfig,
  type RootConfigService,
  type SchedulerServiceTaskScheduleDefinition,
} from '@backstage/backend-plugin-api';

export const section = 'catalog.providers.topicgate';
const keys = ['clusters', 'special', 'templateOwner', 'schedule'];

// The delay lets the backend start: Topicgate asks it for the key that signed the first request.
const defaultSchedule = { frequency: { minutes: 2 }, timeout: { minutes: 10 }, initialDelay: { seconds: 10 } };

export const clusterName = /^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$/;

export interface Settings {
  clusters: string[];
  special: boolean;
  templateOwner?: string;
  schedule: SchedulerServiceTaskScheduleDefinition;
}

/** Undefined when the section is absent. A fault in it stops the start, as a missed cluster would lose its entities. */
export function readSettings(root: RootConfigService): Settings | undefined {
  const config = root.getOptionalConfig(section);
  if (!config) return undefined;

  const unknown = config.keys().find(key => !keys.includes(key));
  if (unknown) throw new Error(`${section} has no key "${unknown}"; it takes ${keys.join(', ')}`);
  const clusters = [...new Set(config.getStringArray('clusters'))];
  if (clusters.length === 0 || !clusters.every(name => clusterName.test(name))) {
    throw new Error(
      `${section}.clusters cannot be ${JSON.stringify(clusters)}; list one or more of the names in Topicgate's config`,
    );
  }
  const schedule = config.getOptionalConfig('schedule');
  return {
    clusters,
    special: config.getOptionalBoolean('special') ?? false,
    templateOwner: config.getOptionalString('templateOwner'),
    schedule: schedule ? readSchedulerServiceTaskScheduleDefinitionFromConfig(schedule) : defaultSchedule,
  };
}
