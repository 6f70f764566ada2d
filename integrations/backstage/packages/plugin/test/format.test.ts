import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Stake, Step } from '../src/api/types.ts';
import { configMeaning, formatBytes, formatRelative } from '../src/format/figures.ts';
import { describeStakes } from '../src/format/stakes.ts';
import { actionLabel, partsOfName, visible } from '../src/format/words.ts';

test('a size keeps zero and unknown apart', () => {
  const sizes = [null, 0, 1023, 1536, 1024 ** 2 - 1, 5 * 1024 ** 4];
  assert.deepEqual(sizes.map(formatBytes), ['unknown', '0 B', '1,023 B', '1.5 KiB', '1 MiB', '5 TiB']);
});

test("a config's meaning is exact, or says that it is not", () => {
  for (const [key, value, meaning] of [
    ['retention.ms', '604800000', '7 days'],
    ['retention.ms', '604800001', 'about 7 days'],
    ['retention.ms', '129600000', '36 hours'],
    ['retention.ms', '86400', 'about 86 seconds'],
    ['retention.ms', '0', undefined],
    ['retention.ms', '-1', 'unlimited'],
    ['retention.bytes', '-5', 'unlimited'],
    ['local.retention.ms', '-2', undefined],
    ['local.retention.bytes', '-2', undefined],
    ['remote.copy.lag.ms', '-1', undefined],
    ['flush.ms', '9223372036854775807', 'unlimited'],
    ['segment.bytes', '1610612736', '1.5 GiB'],
    ['max.message.bytes', '1048588', 'about 1 MiB'],
    ['min.insync.replicas', '2000', undefined],
    ['plugin.ms', 'soon', undefined],
  ] as const) {
    assert.equal(configMeaning(key, value), meaning, `${key}=${value}`);
  }
});

test('a moment is worded from now, allowing for a clock that is a little behind', () => {
  const offsets = [3000, 30_000, -30_000, -3 * 3_600_000, 7 * 86_400_000 - 1000];
  assert.deepEqual(
    offsets.map(offset => formatRelative(new Date(offset), 0)),
    ['just now', 'in under a minute', 'just now', '3 hours ago', 'in 7 days'],
  );
});

test('hidden characters are spelt out, and other scripts are left alone', () => {
  assert.equal(visible('a\u202eb\u200b\u001b[2J'), 'a\\u202eb\\u200b\\u001b[2J');
  assert.equal(visible('שלום\n\t👩‍💻'), 'שלום\n\t👩‍💻');
});

test('a name can break between its parts, and a number nowhere', () => {
  assert.deepEqual(partsOfName('__shop-eu.orders_v2:'), ['__shop-', 'eu.', 'orders_', 'v2:']);
  for (const word of ['1,200.5', '-1', 'word,', '']) {
    assert.deepEqual(partsOfName(word), [word]);
  }
});

test('an action that is newer than the plugin is still worded', () => {
  assert.equal(actionLabel('elect_leaders'), 'Elect leaders');
});

test('stakes add up by kind, and a missing figure is never zero', () => {
  const step = (action: string, stake?: Stake): Step => {
    const resource = { type: 'topic', name: 'a', parent: null };
    const standing = { state: 'pending', risk: 'high', progress: null, error: null } as const;
    return { action, stake, resource, topic: 'a', summary: `a: ${action}`, diff: [], ...standing };
  };
  const full = step('delete', { records: 1000, bytes: 2048, consumer_groups: ['billing'] });
  for (const [steps, lines] of [
    [[step('create'), step('set_configs')], []],
    [
      [step('set_configs', { records: 0, bytes: 0 })],
      ['Reached no record when it was planned, but removes any that it reaches by the time it is applied'],
    ],
    [[{ ...step('rebuild_offsets'), loses_data: true }], ['Drops records for good in 1 step, for which there is no figure']],
    [[step('set_configs', {})], ['Removes an unknown number of records (size unknown)']],
    [[step('reassign', { bytes: 1024 }), step('move_replicas', { bytes: 1024 })], ['Copies 2 KiB between brokers']],
    [
      [full, full, step('reassign', { bytes: 1024 })],
      ['Removes up to 2,000 records (4 KiB)', 'Copies 1 KiB between brokers', 'Consumer groups: billing'],
    ],
    [
      [step('delete', { records: 0, bytes: 0 }), step('delete', {})],
      ['Removes an unknown number of records (size unknown)'],
    ],
    [
      [step('delete_records', { records: 5, bytes: 10 }), step('delete', { records: 1 })],
      ['Removes up to 6 records (10 B and an unknown amount more)'],
    ],
    [
      [step('delete_records', { records: 5, bytes: 2048, freed_bytes: 0, freed_precision: 'at_least' })],
      ['Removes up to 5 records (2 KiB)', "Frees possibly nothing on the brokers' disks"],
    ],
    [
      [step('delete', { records: 5, bytes: 1024, freed_bytes: 3072, freed_precision: 'exact' }), step('delete', {})],
      [
        'Removes up to 5 records and an unknown amount more (1 KiB and an unknown amount more)',
        "Frees 3 KiB and an unknown amount more on the brokers' disks",
      ],
    ],
    [[step('commit_offsets', { replayed: 1, skipped: 0 })], ['Replays 1 record, and skips 0 records']],
    [[step('reset_connector_offsets')], ['Replays an unknown number of records, and skips an unknown number of records']],
  ] satisfies [Step[], string[]][]) {
    assert.deepEqual(describeStakes(steps), lines);
  }
});
