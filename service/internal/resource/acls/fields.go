package acls

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Each field is a statement, which is "yes" or absent. All but fieldGrant go on with an entry.
const (
	fieldGrant    = "grant"    // the grant is in the ledger
	existsPrefix  = "exists."  // the entry is in Kafka
	foreignPrefix = "foreign." // it is, and no grant has made it
	sharedPrefix  = "shared."  // another grant needs it
	allowedPrefix = "allowed." // once the step has run, its principal may do what it is about
)

// statements words each field, when it is absent and when it holds.
var statements = map[string]struct{ absent, holds string }{
	existsPrefix:  {`the entry "%s" is not there`, `the entry "%s" is there`},
	foreignPrefix: {`the foreign entry "%s" is gone`, `the entry "%s" was made by someone else`},
	sharedPrefix:  {`no other grant needs the entry "%s" any more`, `another grant now needs the entry "%s"`},
	allowedPrefix: {`other entries now take away what "%s" is about`, `other entries now give what "%s" is about`},
}

func yes(holds bool) *string {
	if holds {
		return new("yes")
	}
	return nil
}

// fieldsOn names each of the fields for each of the entries.
func fieldsOn(entries []acl.Entry, prefixes ...string) (names []string) {
	for _, entry := range entries {
		for _, prefix := range prefixes {
			names = append(names, prefix+entry.String())
		}
	}
	return names
}

// setExists puts in the action's target that the entries exist, or that they do not.
func setExists(action change.Action, entries []acl.Entry, exists bool) {
	for _, name := range fieldsOn(entries, existsPrefix) {
		action.Target[name] = yes(exists)
	}
}

// withoutGrant returns the part of the target that goes to Kafka. The ledger is written with the outcome.
func withoutGrant(action change.Action) change.Fields {
	sent := maps.Clone(action.Target)
	delete(sent, fieldGrant)
	return sent
}

func field(s *resource.State, action change.Action, name string) (*string, error) {
	if s.ACLs.Entries == nil {
		return nil, fmt.Errorf("the ACLs cannot be read: %w", cmp.Or(s.ACLs.Unknown, errors.New("they were not asked for")))
	}
	state, update := s.Access(), *action.ACLs
	own, recorded := state.Grants[update.Key()]
	if name == fieldGrant {
		return yes(recorded), nil
	}
	prefix, text := fields.Split(name)
	i := slices.IndexFunc(update.Entries(), func(entry acl.Entry) bool { return entry.String() == text })
	if i < 0 {
		return nil, resource.UnknownField(action, name)
	}
	switch entry := update.Entries()[i]; prefix {
	case existsPrefix:
		return yes(state.Entries.Has(entry)), nil
	case foreignPrefix:
		return yes(isForeign(state, entry)), nil
	case sharedPrefix:
		return yes(isShared(state, own, entry)), nil
	case allowedPrefix:
		return yes(allows(s.ACLs.Settings, entry, state.Entries.CoveringAfter(update, entry.Resource))), nil
	}
	return nil, resource.UnknownField(action, name)
}

func isForeign(state *resource.ACLState, entry acl.Entry) bool {
	return state.Entries.Has(entry) && !state.Made[entry]
}

// isShared reports whether a grant besides this one needs the entry.
func isShared(state *resource.ACLState, granted acl.Granted, entry acl.Entry) bool {
	others := state.Needed[entry]
	if slices.Contains(granted.Entries, entry) {
		others--
	}
	return others > 0
}

// allows reports whether the entry's client may do any of what the entry is about, or is not known not to.
func allows(settings acl.Settings, entry acl.Entry, covering []acl.Entry) bool {
	operations, _ := settings.Allowed(entry.Client(), entry.Type, covering)
	return slices.Contains(operations, entry.Operation) || entry.Operation == acl.All && len(operations) > 0
}

// replaced words every difference itself, since these fields are statements and not values.
func replaced(s *resource.State, action change.Action, want change.Fields) (string, error) {
	var reasons []string
	for _, name := range want.Names() {
		have, err := field(s, action, name)
		if err != nil {
			return "", err
		}
		if holds := have != nil; holds != (want[name] != nil) {
			reasons = append(reasons, statement(action, name, holds))
		}
	}
	return fields.JoinSome(reasons), nil
}

func statement(action change.Action, name string, holds bool) string {
	switch {
	case name == fieldGrant && holds:
		return fmt.Sprintf("%s has been granted access as %s", action.Ref(), action.ACLs.Grant())
	case name == fieldGrant:
		return fmt.Sprintf("the access of %s as %s has been revoked", action.Ref(), action.ACLs.Grant())
	}
	prefix, entry := fields.Split(name)
	if holds {
		return fmt.Sprintf(statements[prefix].holds, entry)
	}
	return fmt.Sprintf(statements[prefix].absent, entry)
}
