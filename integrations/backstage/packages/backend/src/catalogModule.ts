import { coreServices, createBackendModule } from '@backstage/backend-plugin-api';
import { catalogProcessingExtensionPoint } from '@backstage/plugin-catalog-node';
import { Client } from './client';
import { readSettings, section } from './settings';
import { templateProvider } from './templateProvider';
import { topicProvider } from './topicProvider';

/** Puts each configured cluster's topics, and the template that requests one, in the catalog. */
export const catalogModule = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'topicgate',
  register(environment) {
    environment.registerInit({
      deps: {
        auth: coreServices.auth,
        catalog: catalogProcessingExtensionPoint,
        config: coreServices.rootConfig,
        discovery: coreServices.discovery,
        logger: coreServices.logger,
        scheduler: coreServices.scheduler,
      },
      init({ auth, catalog, config, discovery, logger, scheduler }) {
        const settings = readSettings(config);
        if (settings) {
          const services = { auth, logger, scheduler, client: new Client({ auth, discovery }) };
          catalog.addEntityProvider(settings.clusters.map(cluster => topicProvider(cluster, settings, services)));
          catalog.addEntityProvider(templateProvider(settings));
        } else {
          logger.warn(`No Kafka topics are synced; list Topicgate's clusters in ${section}.clusters`);
        }
        return Promise.resolve();
      },
    });
  },
});
