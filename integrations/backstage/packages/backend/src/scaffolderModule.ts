import { coreServices, createBackendModule } from '@backstage/backend-plugin-api';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { changeTopicAction, requestTopicAction } from './actions';
import { Client } from './client';

/**
 * Adds the actions kafka:topic:request and kafka:topic:change. There is none that approves:
 * running a template is no proof that someone read a plan.
 */
export const scaffolderModule = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'topicgate',
  register(environment) {
    environment.registerInit({
      deps: {
        auth: coreServices.auth,
        config: coreServices.rootConfig,
        discovery: coreServices.discovery,
        scaffolder: scaffolderActionsExtensionPoint,
      },
      init({ auth, config, discovery, scaffolder }) {
        const services = {
          client: new Client({ auth, discovery }),
          appUrl: config.getOptionalString('app.baseUrl') ?? '',
        };
        scaffolder.addActions(requestTopicAction(services), changeTopicAction(services));
        return Promise.resolve();
      },
    });
  },
});
