import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change, Me } from '../src/api/types.ts';
import { standingOf, type Verb } from '../src/changes/standing.ts';

const bob: Me = { subject: 'bob', personal: true, can_approve: true, grants: [{ role: 'approver' }] };
const pending = { state: 'pending', requested_by: 'alice', approvals_required: 1, approvals: [], override: [], allowed: [] };

const cases: [name: string, change: Partial<Change>, me: Partial<Me>, verbs?: Verb[], note?: RegExp][] = [
  ['an admin', { allowed: ['approve', 'reject', 'cancel', 'abandon'] }, {}, ['approve', 'reject'], /last approval/],
  ['an approver of other topics', {}, {}, [], /approver role/],
  ["the minter of the requester's token", { minted_by: 'bob', allowed: ['reject', 'cancel'] }, {}, ['cancel'], /You asked/],
  ['a requester who has lost the role', { requested_by: 'bob' }, {}, [], /You asked/],
  ['a guest', {}, { personal: false, can_approve: false }, [], /guest/],
  ['an override, for one who is no admin', { override: ['topic-in-use:a'], allowed: ['reject', 'cancel'] }, {}, ['reject'], /admin/],
  ['approved, and behind another change', { state: 'approved', allowed: ['cancel'] }, {}, ['cancel'], /Nothing has been written/],
  ['a move under way', { state: 'applying', allowed: ['cancel'] }, {}, ['cancel'], /stops the move/],
  ['past its move, for an admin', { state: 'applying', allowed: ['abandon'] }, {}],
];

for (const [name, change, me, verbs, note] of cases) {
  test(`what is offered: ${name}`, () => {
    const standing = standingOf({ ...pending, ...change } as Change, { ...bob, ...me });
    assert.deepEqual(standing?.verbs, verbs);
    assert.match(standing?.note ?? '', note ?? /^$/);
  });
}
