import type { AuthService, LoggerService, SchedulerService } from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import type { EntityProvider, EntityProviderConnection } from '@backstage/plugin-catalog-node';
import type { Client } from './client';
import { replaceEntities } from './entities';
import { entityPage } from './replies';
import type { Settings } from './settings';

const largestPage = 1000;

interface Services {
  auth: AuthService;
  client: Client;
  logger: LoggerService;
  scheduler: SchedulerService;
}

/** Keeps one cluster's topics in the catalog, so that one cluster's outage holds up no other. */
export function topicProvider(
  cluster: string,
  settings: Settings,
  { auth, client, logger, scheduler }: Services,
): EntityProvider {
  // Not a url: location, for which the catalog would offer links that no browser can open.
  const name = `topicgate:${cluster}`;

  async function readAll(signal: AbortSignal): Promise<Entity[]> {
    const credentials = await auth.getOwnServiceCredentials();
    const query = new URLSearchParams({
      cluster,
      limit: String(largestPage),
      ...(settings.special && { special: 'true' }),
    });
    const entities: Entity[] = [];
    for (;;) {
      const path = `/backstage/entities?${query.toString()}`;
      const page = await client.call({ path, credentials, reply: entityPage, signal });
      if (page.stale) throw new Error("Topicgate's list is stale, as it cannot read Kafka or its database");
      entities.push(...(page.items as Entity[]));
      if (page.next_cursor === null) return entities;
      query.set('cursor', page.next_cursor);
    }
  }

  async function sync(connection: EntityProviderConnection, signal: AbortSignal): Promise<void> {
    // Whatever a mutation leaves out is removed, so there is none until every page is here.
    const entities = await readAll(signal).catch((error: Error) => {
      throw new Error(`The catalog keeps the topics that it has of the cluster ${cluster}: ${error.message}`);
    });
    await replaceEntities(connection, name, entities);
    logger.info(`Synced ${entities.length} topics of the cluster ${cluster}`);
  }

  return {
    getProviderName: () => name,
    // The scheduler logs a failed run, reports it as the task's last error, and goes on.
    connect: connection =>
      scheduler.scheduleTask({ id: name, ...settings.schedule, fn: signal => sync(connection, signal) }),
  };
}
