// Package executor applies approved changes. It runs in every replica, and is the only holder of the write methods.
//
// It is an engine: how a kind of step is written is in the table of resources.
// For each batch of steps it rechecks the plan, commits an intent, calls Kafka, waits until every live broker
// shows the result, and commits the outcome with its events. A step with stages of its own, such as a move,
// does the same through resource.Run.
//
// # Invariants
//
//   - Each write of a step has an intent in PostgreSQL before it is sent, and an outcome after. The one write
//     outside a step is the sweep, which puts back throttle rates that an ended move has stored for it.
//   - Every commit checks the attempt's number, so a replica that has lost its lease records nothing.
//   - Kafka cannot check that number. So each call ends well inside the lease, and a change is not
//     handed on while a write that got no answer can still land.
//   - Whoever finds an intent without an outcome looks at the cluster before sending anything.
//   - A write is sent again only if the cluster shows the state before it, and the plan still holds.
//     A write that clients can build on at any moment is never sent again.
//   - Every step is checked before the first write, so a change that cannot finish does not begin.
//     A skippable step is checked only when its turn comes.
//   - A step's outcome and its events are committed together. The last step's commit can end the change too.
//   - A change keeps its locks from its first intent to its end. A rolling step, such as one topic's move in a
//     drain, holds its own lock only from its recheck to its outcome.
//
// # States of a step
//
//	From      To         When
//	pending   applying   its intent is committed
//	applying  applied    the brokers show its target, or Kafka has accepted a write that is sent only once
//	applying  failed     Kafka has refused it, the cluster shows neither state, or it is abandoned
//	applying  pending    it has had no effect, and may be sent again
//	applying  cancelled  it was stopped while it ran
//	applying  skipped    it is skippable, and someone else has changed its topic while it ran
//	pending   applied    a write that seemed lost has landed after all
//	pending   failed     such a write has not landed, and the change ends; or it is rolling and no longer holds
//	pending   skipped    the change has ended before it, or it is skippable and no longer holds
//
// # Stopping and waiting
//
// A reason to stop is a text. It ends the change: as stale before its first intent, and as failed after it.
// A reason to wait is an error. The change is handed back, and any replica tries it again.
package executor
