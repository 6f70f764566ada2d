package resource

import "github.com/topicgate/topicgate/internal/core/change"

// Lasting says which reasons for going stale will not pass by themselves. For those, a pending change is ended
// without waiting for an approver. Every function is optional: what none of them claims is left to the approval.
//
// They are asked first about a snapshot, which holds topics and groups and little else, and then about live facts.
type Lasting struct {
	// Field reports whether a field of the action's resource will keep its value until somebody edits it.
	Field func(s *State, action change.Action, name string) bool
	// Reasons gives those reasons of the steps' Recheck and RecheckTarget, and of Outgrown, that last.
	// It gets the state before any action, and the actions of every type.
	Reasons func(c change.Change, s *State, actions []change.Action) []string
	// Risk reports whether the risk that the action's Apply has just returned will stay so.
	Risk func(*State, change.Action) bool
	// Block reports whether a block from the type's Judge will stand.
	Block func(*State, change.Finding) bool
}
