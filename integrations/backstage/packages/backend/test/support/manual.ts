import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const manual = readFileSync(new URL('../../../../../../docs/backstage.md', import.meta.url), 'utf8');

/** The manual's block for a file. The tests run on these, so the manual cannot drift. */
export function documented(file: string): string {
  const block = manual.split(`title="${file}"\n`)[1]?.split('```')[0];
  if (!block) throw new Error(`docs/backstage.md has no block with title="${file}"`);
  return block;
}

export function documentedConfig<T>(file: string, urls: { backstage: string; topicgate: string }): T {
  const text = documented(file)
    .replaceAll('https://backstage.example.com', urls.backstage)
    .replaceAll('https://topics.example.com', urls.topicgate);
  if (/https:|example\.com/.test(text))
    throw new Error(`the block ${file} names a server that the tests do not start:\n${text}`);
  return parse(text) as T;
}
