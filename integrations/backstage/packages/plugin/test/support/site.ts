import { build } from 'esbuild';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';

const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Backstage</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<link rel="stylesheet" href="/main.css"><style>:root, [data-theme-mode] { --bui-font-regular: Helvetica, Arial, sans-serif }</style>
<div id="root"></div><script type="module" src="/main.js"></script>`;

const types: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css' };

const owner = { apiVersion: 'backstage.io/v1alpha1', kind: 'Group', metadata: { namespace: 'default', name: 'checkout' } };

async function bundle(): Promise<Map<string, Uint8Array>> {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, '../app/main.tsx')],
    // Without the tsconfig's paths, the plugin's name resolves to the built package, as in a user's app.
    tsconfigRaw: { compilerOptions: { jsx: 'react-jsx' } },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    mainFields: ['browser', 'module', 'main'],
    define: { 'process.env.NODE_ENV': '"production"', 'process.env': '{}', global: 'globalThis' },
    // The catalog's CSV export relies on the shims for Node that Backstage's own bundler adds.
    alias: { 'csv-stringify/lib/sync': 'csv-stringify/lib/browser/sync.js' },
    loader: { '.svg': 'dataurl', '.png': 'dataurl' },
    outdir: '/',
    write: false,
    logLevel: 'error',
  });
  return new Map(outputFiles.map(file => [file.path, file.contents]));
}

/** Serves the app, and stands in for Backstage's backend with the entities that a test has put in. */
export async function startSite() {
  const files = await bundle();
  const entities = new Map<string, object>();
  const server = createServer((request, response) => {
    const path = new URL(request.url!, 'http://site').pathname;
    const reply = (status: number, type: string, body: string | Uint8Array) =>
      response.writeHead(status, { 'Content-Type': type }).end(body);
    const json = (body: object, status = 200) => reply(status, 'application/json', JSON.stringify(body));
    const entity = entities.get(path.replace('/api/catalog/entities/by-name/', ''));
    const file = files.get(path);
    if (file) reply(200, types[extname(path)]!, file);
    else if (entity) json(entity);
    else if (path.endsWith('/ancestry')) json({ rootEntityRef: '', items: [] });
    else if (path === '/api/catalog/entities/by-refs') json({ items: [owner] });
    else if (path.startsWith('/api/')) json({ error: { name: 'NotFoundError' } }, 404);
    else reply(200, 'text/html', html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** By KIND/NAMESPACE/NAME. */
    entities,
    stop: () => server.close().closeAllConnections(),
  };
}
