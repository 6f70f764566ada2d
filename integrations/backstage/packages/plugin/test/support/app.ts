import { build } from 'esbuild';
import type { RequestListener } from 'node:http';
import { extname, join } from 'node:path';

const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Backstage</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<link rel="stylesheet" href="/main.css"><style>:root, [data-theme-mode] { --bui-font-regular: Helvetica, Arial, sans-serif }</style>
<div id="root"></div><script type="module" src="/main.js"></script>`;

const types: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css' };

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

/** Bundles the app, and serves its files. Any other path is one of its pages. */
export async function appListener(): Promise<RequestListener> {
  const files = await bundle();
  return (request, response) => {
    const path = new URL(request.url!, 'http://site').pathname;
    const file = files.get(path);
    response.writeHead(200, { 'Content-Type': file ? types[extname(path)] : 'text/html' }).end(file ?? html);
  };
}
