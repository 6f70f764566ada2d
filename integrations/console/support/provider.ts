import { generateKeyPairSync } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { randomId } from './shared.ts';
import { startSite } from './site.ts';

// The package's own pages for development load a font from the internet.
const signInPage = `<!doctype html>
<title>Example Corp</title>
<link rel="icon" href="data:,">
<form method="post">
  <label>Account <input name="account"></label>
  <button>Continue</button>
  <button name="deny" value="yes">Deny</button>
</form>`;

/** Runs oidc-provider, a certified OpenID provider. It demands PKCE, and gives groups only through userinfo. */
export async function startProvider(callback: string, groupsOf: Record<string, string[]>) {
  const client = { client_id: 'topicgate-console', client_secret: randomId() + randomId() };
  const site = await startSite((request, response) => {
    const handle = request.url?.startsWith('/interaction/') ? interact : serve;
    handle(request, response).catch((error: unknown) => response.writeHead(500).end(String(error)));
  });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(site.url, {
    clients: [{ ...client, redirect_uris: [callback] }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomId()] },
    claims: { openid: ['sub'], profile: ['groups'], email: ['email'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: groupsOf[sub] ?? [] }) }),
    renderError(context, out) {
      context.body = JSON.stringify(out);
    },
  });
  const serve = provider.callback();

  async function interact(request: IncomingMessage, response: ServerResponse) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method !== 'POST') {
      response.writeHead(200, { 'Content-Type': 'text/html' }).end(signInPage);
      return;
    }
    const form = new URLSearchParams(await text(request));
    if (form.has('deny')) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = form.get('account') ?? '';
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope(String(params.scope));
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  return { ...site, entry: { issuer: site.url, audience: client.client_id, ...client } };
}
