// Writes each package's src/generated. Git ignores those folders and every build writes them, so they are never out of date.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { URL } from 'node:url';
import openapiTypes, { astToString } from 'openapi-typescript';

const at = path => new URL(path, import.meta.url);

// The packages are installed apart, so each takes a copy of what they share.
for (const name of ['backend', 'plugin']) {
  await mkdir(at(`packages/${name}/src/generated`), { recursive: true });
  await copyFile(at('shared/awaiting.ts'), at(`packages/${name}/src/generated/awaiting.ts`));
}

const types = await openapiTypes(at('../../docs/openapi.json'));
await writeFile(at('packages/plugin/src/generated/openapi.ts'), astToString(types));
