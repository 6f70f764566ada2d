import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Change, Me } from '../src/api/types.ts';
import { standingOf, type Verb } from '../src/changes/standing.ts';

const bob: Me = { subject: 'bob', personal: true, can_approve: true, grants: [], groups: [], via: null, minted_by: null };
const pending = { state: 'pending', requested_by: 'alice', approvals_required: 1, approvals: [], override: [], allowed: [] };

const payments = { team: 'payments', count: 1 };
const platform = { team: null, count: 1 };

const cases: [name: string, change: Partial<Change>, me: Partial<Me>, verbs?: Verb[], note?: RegExp][] = [
  ['an admin', { allowed: ['approve', 'reject', 'cancel', 'abandon'] }, {}, ['approve', 'reject'], /last approval/],
  ['an approver of other topics', {}, {}, [], /not an approver.*1 approval from the platform/],
  ["the minter of the requester's token", { minted_by: 'bob', allowed: ['reject', 'cancel'] }, {}, ['cancel'], /You asked/],
  ['a requester who has lost the role', { requested_by: 'bob' }, {}, [], /You asked/],
  ['a guest', {}, { personal: false, can_approve: false }, [], /guest/],
  ['an override, for one who is no admin', { override: ['topic-in-use:a'], allowed: ['reject', 'cancel'] }, {}, ['reject'], /admin/],
  ['one of a team and the platform', { awaiting: [payments, platform], allowed: ['approve'] }, {}, ['approve'], /counts for each/],
  ['the last, whatever the count says', { approvals_required: 2, awaiting: [payments], allowed: ['approve'] }, {}, ['approve'], /last/],
  ['an override that awaits only a team', { override: ['a'], awaiting: [payments], allowed: ['reject'] }, {}, ['reject'], /team payments/],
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
