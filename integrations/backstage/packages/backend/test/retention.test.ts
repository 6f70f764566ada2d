import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { parseDocument } from 'yaml';

// The package does not export it, and its source is CommonJS.
const { retentionMillis } = createRequire(import.meta.url)('../dist/retention.js') as typeof import('../src/retention.ts');

const template = parseDocument(readFileSync(new URL('../templates/request-kafka-topic.yaml', import.meta.url), 'utf8'));
const rule = (...path: string[]) =>
  new RegExp(template.getIn(['spec', 'parameters', 1, 'properties', 'retention', ...path]) as string, 'u');
const formTakes = (text: string) => rule('pattern').test(text) && !rule('not', 'pattern').test(text);

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];

test('the form and the action take a retention as people write it', () => {
  for (const [text, millis] of [
    ['30 days', 30 * day],
    [' 1 Day ', day],
    ['7d', 7 * day],
    ['2w', 14 * day],
    ['1d12h', 36 * hour],
    ['0d12h', 12 * hour],
    ['1h30m', 90 * minute],
    ['0.5 days', 12 * hour],
    ['6 minutes', 6 * minute],
    ['6min', 6 * minute],
    ['6 months', 180 * day],
    ['1 year 2 weeks', 379 * day],
    ['forever', -1],
    ['-1', -1],
  ] as const) {
    assert.equal(retentionMillis(text), String(millis), text);
    assert.ok(formTakes(text), text);
  }
});

test('both refuse one that is unclear, zero or unreadable', () => {
  for (const [texts, reason] of [
    [['6m', '6 M', '1y6m'], /minutes or months/],
    [['0d', '0 days', '0h0m', '0.0 weeks'], /cannot be zero/],
    [['7', '0', '-7d', '1,5 days', '1.095 days', 'a week', '7 days!', '3 fortnights'], /takes a number and a unit/],
  ] as const) {
    for (const text of texts) {
      assert.throws(() => retentionMillis(text), reason, text);
      assert.ok(!formTakes(text), text);
    }
  }
  assert.throws(() => retentionMillis('999999999 years'), /too long/);
});
