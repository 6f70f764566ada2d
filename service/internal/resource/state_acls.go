package resource

import (
	"maps"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// ACLState is the entries and the grants, with the effect that the actions so far have on them.
type ACLState struct {
	Entries *acl.Set
	acl.Ledger
	// Needed counts, for each entry, the grants that need it.
	Needed map[acl.Entry]int
}

// Access returns the state of the entries, which must have been read. It is a copy, so the facts stay as they were.
func (s *State) Access() *ACLState {
	if s.access == nil {
		s.access = &ACLState{
			Entries: s.ACLs.Entries.Clone(),
			Ledger:  acl.Ledger{Grants: map[string]acl.Granted{}, Made: map[acl.Entry]bool{}},
			Needed:  map[acl.Entry]int{},
		}
		maps.Copy(s.access.Made, s.ACLs.Ledger.Made)
		for _, granted := range s.ACLs.Ledger.Grants {
			s.access.record(granted)
		}
	}
	return s.access
}

// Apply moves the state past an update, as Kafka and the store will.
func (a *ACLState) Apply(update acl.Update) {
	a.Entries.Apply(update)
	for _, entry := range update.Create {
		a.Made[entry] = update.Record != nil
	}
	for _, entry := range update.Delete {
		delete(a.Made, entry)
	}
	if update.Forget != nil {
		a.forget(update.Forget.Key())
	}
	if update.Record != nil {
		a.record(*update.Record)
	}
}

func (a *ACLState) record(granted acl.Granted) {
	a.forget(granted.Key())
	a.Grants[granted.Key()] = granted
	for _, entry := range granted.Entries {
		a.Needed[entry]++
	}
}

func (a *ACLState) forget(key string) {
	for _, entry := range a.Grants[key].Entries {
		a.Needed[entry]--
	}
	delete(a.Grants, key)
}
