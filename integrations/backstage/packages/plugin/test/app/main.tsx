// A Backstage app as create-app makes it, with the catalog, the scaffolder and this plugin.
// Only the sign-in is the test's own.
import { ConfigReader } from '@backstage/config';
import { createApp } from '@backstage/frontend-defaults';
import { createFrontendModule } from '@backstage/frontend-plugin-api';
import { SignInPageBlueprint, type SignInPageProps } from '@backstage/plugin-app-react';
import catalog from '@backstage/plugin-catalog/alpha';
import scaffolder from '@backstage/plugin-scaffolder/alpha';
import '@backstage/ui/css/styles.css';
import kafkaTopics from '@topicgate/backstage-plugin';
import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import type { Session } from './session.ts';

declare const session: Session;
const { user, token, target } = session;

function SignIn(props: SignInPageProps) {
  useEffect(() => {
    props.onSignInSuccess({
      getCredentials: () => Promise.resolve({ token }),
      getProfileInfo: () => Promise.resolve({ displayName: user }),
      getBackstageIdentity: () =>
        Promise.resolve({ type: 'user', userEntityRef: `user:default/${user}`, ownershipEntityRefs: [] }),
      signOut: () => Promise.resolve(),
    });
  }, [props]);
  return null;
}

const signIn = createFrontendModule({
  pluginId: 'app',
  extensions: [SignInPageBlueprint.make({ params: { loader: () => Promise.resolve(SignIn) } })],
});

const config = new ConfigReader({
  app: { title: 'Backstage', baseUrl: location.origin },
  backend: { baseUrl: location.origin },
  discovery: { endpoints: [{ target, plugins: ['kafka-topics'] }] },
});

const app = createApp({
  features: [catalog, scaffolder, kafkaTopics, signIn],
  advanced: { configLoader: () => Promise.resolve({ config }) },
});

createRoot(document.getElementById('root')!).render(app.createRoot());
