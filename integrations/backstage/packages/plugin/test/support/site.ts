import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { appListener } from './app.ts';

const owner = { apiVersion: 'backstage.io/v1alpha1', kind: 'Group', metadata: { namespace: 'default', name: 'checkout' } };

/** Serves the app, and stands in for Backstage's backend with the entities that a test has put in. */
export async function startSite() {
  const app = await appListener();
  const entities = new Map<string, object>();
  const server = createServer((request, response) => {
    const path = new URL(request.url!, 'http://site').pathname;
    const json = (body: object, status = 200) =>
      response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
    const entity = entities.get(path.replace('/api/catalog/entities/by-name/', ''));
    if (entity) json(entity);
    else if (path.endsWith('/ancestry')) json({ rootEntityRef: '', items: [] });
    else if (path === '/api/catalog/entities/by-refs') json({ items: [owner] });
    else if (path.startsWith('/api/')) json({ error: { name: 'NotFoundError' } }, 404);
    else app(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** By KIND/NAMESPACE/NAME. */
    entities,
    stop: () => server.close().closeAllConnections(),
  };
}
