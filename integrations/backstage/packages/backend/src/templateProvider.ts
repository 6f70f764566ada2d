import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entity } from '@backstage/catalog-model';
import type { EntityProvider } from '@backstage/plugin-catalog-node';
import { parseDocument } from 'yaml';
import { replaceEntities } from './entities';
import type { Settings } from './settings';

const name = 'topicgate-templates:builtin';

/** Offers the package's template for the configured clusters, or withdraws it if it has no owner. */
export function templateProvider({ clusters, templateOwner }: Settings): EntityProvider {
  return {
    getProviderName: () => name,
    async connect(connection) {
      await replaceEntities(connection, name, templateOwner ? [await readTemplate(clusters, templateOwner)] : []);
    },
  };
}

async function readTemplate(clusters: string[], owner: string): Promise<Entity> {
  const template = parseDocument(await readFile(join(__dirname, '../templates/request-kafka-topic.yaml'), 'utf8'));
  const clusterField = ['spec', 'parameters', 0, 'properties', 'cluster'];
  template.setIn(['spec', 'owner'], owner);
  template.setIn([...clusterField, 'enum'], clusters);
  template.setIn([...clusterField, 'default'], clusters[0]);
  return template.toJS() as Entity;
}
