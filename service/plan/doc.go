// Package plan turns operations and facts into a plan, and later says whether that plan still holds.
//
// It is an engine: what an operation or a step means is in the table of resources, and no kind is named here.
// A request goes through [Prepare], [NeedsOf] and [Build]. A stored plan goes through [Recheck] before
// each write, and [Observe] after it. While it waits for approvals, [Lasting] says whether it can still come to hold.
//
// # Invariants
//
//   - It is pure. It has no context, clock or I/O, so the same request and facts give the same digest.
//   - A plan never changes once it is made. Its digest covers what will be done, where, and on which facts.
//     The wording of the request and the estimates of what is at stake are not in it.
//   - Each action records in Expect the facts that it was planned on. If any of them changes, the plan is stale,
//     unless the action is skippable.
//   - Each action is planned and rechecked against the state that the actions before it leave.
//   - Unknown is not "no". A fact that could not be read is a fault when planning and an error when rechecking.
//     It never counts as absent, and never makes a plan stale.
//   - The rights to change something come from the steps alone. An action whose step names none is refused.
//   - A plan has the lowest version that can hold it, so a new kind of step changes no other plan's digest.
//   - A message names only topics that the caller may see.
package plan
