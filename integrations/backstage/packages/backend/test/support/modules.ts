import type { RequestListener } from 'node:http';
import { coreServices, createBackendModule, createBackendPlugin, type AuthService } from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import {
  authProvidersExtensionPoint,
  createProxyAuthenticator,
  createProxyAuthProviderFactory,
} from '@backstage/plugin-auth-node';
import { catalogProcessingExtensionPoint } from '@backstage/plugin-catalog-node';

const groups = {
  'user:default/alice': ['developers', 'platform'],
  'user:default/bob': ['platform'],
  'user:default/dana': ['developers'],
  'user:default/stranger': [],
  'user:development/guest': ['platform'],
};
export type User = keyof typeof groups;

/** Signs in whoever the header x-user names. The tokens are the auth plugin's own. */
export const signInModule = createBackendModule({
  pluginId: 'auth',
  moduleId: 'header',
  register: environment =>
    environment.registerInit({
      deps: { providers: authProvidersExtensionPoint },
      init({ providers }) {
        const factory = createProxyAuthProviderFactory({
          authenticator: createProxyAuthenticator({
            defaultProfileTransform: () => Promise.resolve({ profile: {} }),
            initialize() {},
            authenticate: ({ req }) => Promise.resolve({ result: req.header('x-user') as User }),
          }),
          signInResolver: ({ result: user }, context) =>
            context.issueToken({
              claims: { sub: user, ent: [user, ...groups[user].map(name => `group:default/${name}`)] },
            }),
        });
        return Promise.resolve(providers.registerProvider({ providerId: 'header', factory }));
      },
    }),
});

/** Hands over a plugin's own auth service, which signs its tokens. */
export const authOf = (pluginId: string, take: (auth: AuthService) => void) =>
  createBackendModule({
    pluginId,
    moduleId: 'test-auth',
    register: environment =>
      environment.registerInit({ deps: { auth: coreServices.auth }, init: ({ auth }) => Promise.resolve(take(auth)) }),
  });

export const fixedEntities = (entities: Entity[]) =>
  createBackendModule({
    pluginId: 'catalog',
    moduleId: 'test-entities',
    register: environment =>
      environment.registerInit({
        deps: { catalog: catalogProcessingExtensionPoint },
        init({ catalog }) {
          const annotations = {
            'backstage.io/managed-by-location': 'test:fixed',
            'backstage.io/managed-by-origin-location': 'test:fixed',
          };
          const deferred = entities.map(entity => ({
            entity: { ...entity, metadata: { ...entity.metadata, annotations } },
          }));
          catalog.addEntityProvider({
            getProviderName: () => 'fixed',
            connect: connection => connection.applyMutation({ type: 'full', entities: deferred }),
          });
          return Promise.resolve();
        },
      }),
  });

/** Serves the frontend from the backend's address, as in production. The plugin named app gets what no other takes. */
export const frontend = (listener: RequestListener) =>
  createBackendPlugin({
    pluginId: 'app',
    register: environment =>
      environment.registerInit({
        deps: { router: coreServices.httpRouter },
        init({ router }) {
          router.addAuthPolicy({ path: '/', allow: 'unauthenticated' });
          return Promise.resolve(router.use(listener));
        },
      }),
  });
