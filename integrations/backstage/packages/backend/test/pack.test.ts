import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { documented } from './support/manual.ts';

const workspace = join(import.meta.dirname, '../../..');
const appsOwn = [
  '@backstage/backend-defaults',
  '@backstage/frontend-defaults',
  '@backstage/plugin-catalog',
  '@types/react',
  '@types/node',
];
const app = await mkdtemp(join(tmpdir(), 'topicgate-app-'));
after(() => rm(app, { recursive: true }));

// npm tells its scripts about the workspace, which the other app must not know.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
const exec = (command: string, args: string[], cwd = app) =>
  promisify(execFile)(command, args, { cwd, env }).then(
    result => result.stdout,
    (error: Error & { stdout: string }) => assert.fail(error.message + error.stdout),
  );
const appFile = (name: string, text: string) => writeFile(join(app, name), text);

/** Installs the archives. What they declare is linked from the workspace, so nothing is fetched, and nothing else can be found. */
before(async () => {
  const archives = JSON.parse(
    await exec('npm', ['pack', '--workspaces', '--json', '--pack-destination', app], workspace),
  ) as { name: string; filename: string }[];
  const dependencies = Object.fromEntries(archives.map(({ name, filename }) => [name, `file:${filename}`]));
  const link = (name: string, folder: string) => {
    const places = [folder, workspace].map(place => join(place, 'node_modules', name));
    dependencies[name] = `file:${places.find(place => existsSync(place))}`;
  };
  for (const name of appsOwn) link(name, workspace);
  for (const folder of ['backend', 'plugin'].map(name => join(workspace, 'packages', name))) {
    const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Record<string, object>;
    for (const name of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) link(name, folder);
  }
  await appFile('package.json', JSON.stringify({ name: 'another-app', dependencies }));
  await exec('npm', ['install', '--offline', '--ignore-scripts', '--no-audit', '--no-bin-links', '--legacy-peer-deps']);

  const backend = `import { createBackend } from '@backstage/backend-defaults';\nconst backend = createBackend();\n`;
  await appFile('backend.ts', backend + documented('packages/backend/src/index.ts'));
  await appFile('App.tsx', documented('packages/app/src/App.tsx'));
  await appFile(
    'cards.tsx',
    `import { TopicCard } from '@topicgate/backstage-plugin';
     export const card = <TopicCard cluster="prod" topic="orders" />;
     // @ts-expect-error The types are real ones, not any.
     export const wrong = <TopicCard cluster="prod" topic={1} />;`,
  );
});

test("the manual's code type-checks in another app", async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: 'ES2022',
    module: 'Preserve',
    jsx: 'react-jsx',
  };
  await appFile('tsconfig.json', JSON.stringify({ compilerOptions }));
  assert.equal(await exec(join(workspace, 'node_modules/.bin/tsc'), []), '');
});

test('the backend package loads there, with its template and its config schema', async () => {
  const script = `
    const { default: loader, catalogModule, scaffolderModule } = require('@topicgate/backstage-backend');
    const { configSchema } = require('@topicgate/backstage-backend/package.json');
    require('@topicgate/backstage-backend/' + configSchema);
    require('@topicgate/backstage-backend/dist/templateProvider').templateProvider({ clusters: ['prod'], templateOwner: 'platform' }).connect({
      applyMutation: ({ entities }) => console.log(loader.$$type, catalogModule.$$type, scaffolderModule.$$type, entities[0].entity.metadata.name),
    });`;
  assert.equal(
    await exec(process.execPath, ['-e', script]),
    `${'@backstage/BackendFeature '.repeat(3)}request-kafka-topic\n`,
  );
});

test('the frontend package bundles and loads there', async () => {
  await build({
    stdin: {
      contents:
        "import plugin from '@topicgate/backstage-plugin'; console.log(plugin.$$type, plugin.id); process.exit();",
      resolveDir: app,
    },
    outfile: join(app, 'bundle.cjs'),
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    loader: { '.svg': 'empty' },
    logLevel: 'silent',
  });
  assert.equal(await exec(process.execPath, ['bundle.cjs']), '@backstage/FrontendPlugin kafka-topics\n');
});
