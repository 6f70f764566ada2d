import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change, Me, Step } from '../src/api/types.ts';
import { standingOf, type Verb } from '../src/changes/standing.ts';

const bob: Me = { subject: 'bob', personal: true, can_approve: true, grants: [{ role: 'approver' }] };
const pending = { state: 'pending', requested_by: 'alice', approvals_required: 1, approvals: [], override: [], steps: [] };
const move = (state: string) => [{ action: 'reassign', state } as Step];

const cases: [name: string, change: Partial<Change>, me: Partial<Me>, awaitsMe: boolean | undefined, verbs?: Verb[]][] = [
  ['a doubt is left to the service', {}, {}, undefined, ['approve', 'reject']],
  ['an approver of other topics', {}, {}, false, []],
  ["the minter of the requester's token", { minted_by: 'bob' }, {}, false, ['cancel']],
  ['a guest', {}, { personal: false, can_approve: false }, undefined, []],
  ['an override, for one who is no admin', { override: ['topic-in-use:a'] }, {}, false, ['reject']],
  ['approved, and behind another change', { state: 'approved' }, {}, undefined, ['cancel']],
  ['approved, and waiting for Kafka', { state: 'approved', detail: 'Kafka is away' }, {}, undefined, ['cancel']],
  ['a move under way', { state: 'applying', steps: move('applying') }, {}, undefined, ['cancel']],
  ['a move under way, for a viewer', { state: 'applying', steps: move('applying') }, { can_approve: false }, undefined],
  ['past its move', { state: 'applying', steps: move('applied') }, {}, undefined],
];

for (const [name, change, me, awaitsMe, verbs] of cases) {
  test(`what is offered: ${name}`, () => {
    assert.deepEqual(standingOf({ ...pending, ...change } as Change, { ...bob, ...me }, awaitsMe)?.verbs, verbs);
  });
}
