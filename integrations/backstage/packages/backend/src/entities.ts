import { ANNOTATION_LOCATION, ANNOTATION_ORIGIN_LOCATION, type Entity } from '@backstage/catalog-model';
import type { EntityProviderConnection } from '@backstage/plugin-catalog-node';

/** Makes these all the entities of the provider at `location`: the catalog removes any others that it had. */
export function replaceEntities(
  connection: EntityProviderConnection,
  location: string,
  entities: Entity[],
): Promise<void> {
  const managedBy = { [ANNOTATION_LOCATION]: location, [ANNOTATION_ORIGIN_LOCATION]: location };
  return connection.applyMutation({
    type: 'full',
    entities: entities.map(({ metadata, ...entity }) => ({
      locationKey: location,
      entity: { ...entity, metadata: { ...metadata, annotations: { ...metadata.annotations, ...managedBy } } },
    })),
  });
}
