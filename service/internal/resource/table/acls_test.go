package table_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

func consumerOf(topic string) acl.Grant {
	return acl.Grant{Principal: "User:billing", Host: acl.Any, As: acl.Consumer, Topic: topic, Group: "billing"}
}

var (
	foreignEntry = acl.Entry{Resource: acl.Written(acl.Topic, "leg*"), Principal: "User:audit", Host: "10.0.0.7", Operation: acl.Read, Permission: acl.Allow}
	denial       = acl.Entry{Resource: acl.Named(acl.Topic, "orders"), Principal: "User:audit", Host: acl.Any, Operation: acl.Write, Permission: acl.Deny}

	grantSample     = sample{op: change.GrantOperation(change.OpGrant, consumerOf("refunds"))}
	revokeSample    = sample{op: change.GrantOperation(change.OpRevoke, consumerOf("orders"))}
	createACLSample = sample{op: change.EntryOperation(change.OpCreateACL, denial)}
	deleteACLSample = sample{op: change.EntryOperation(change.OpDeleteACL, foreignEntry)}
)

// worldACLs has two grants that share their group's entry, and one foreign entry.
func worldACLs() resource.ACLFacts {
	facts := resource.ACLFacts{
		Entries:  acl.NewSet([]acl.Entry{foreignEntry}),
		Ledger:   acl.Ledger{Grants: map[string]acl.Granted{}, Made: map[acl.Entry]bool{}},
		Settings: acl.Settings{AllowEveryone: new(false), Principal: "User:topicgate", Brokers: []string{"User:kafka"}},
	}
	for _, grant := range []acl.Grant{consumerOf("orders"), consumerOf("legacy")} {
		granted := acl.Granted{Grant: grant, Entries: grant.Entries(acl.Worker{})}
		facts.Ledger.Grants[grant.Key()] = granted
		for _, entry := range granted.Entries {
			facts.Entries.Add(entry)
			facts.Ledger.Made[entry] = true
		}
	}
	return facts
}

func keepNeededACLs(facts *resource.Facts, needs resource.Needs) {
	if len(needs.ACLs.Principals) == 0 {
		facts.ACLs = resource.ACLFacts{}
	}
}

func hideACLs(facts *resource.Facts) {
	facts.ACLs = resource.ACLFacts{Unknown: errors.New("denied")}
}

func disturbACLs(t *testing.T, facts *resource.ACLFacts, action change.Action, field string) {
	holds, grants := action.Expect[field] != nil, facts.Ledger.Grants
	if field == "grant" {
		grants[action.ACLs.Key()] = *action.ACLs.Grant()
		if holds {
			delete(grants, action.ACLs.Key())
		}
		return
	}
	prefix, text := fields.Split(field)
	entries := action.ACLs.Entries()
	entry := entries[slices.IndexFunc(entries, func(entry acl.Entry) bool { return entry.String() == text })]
	wide := entry
	wide.Resource = acl.Named(entry.Type, acl.Any)
	switch {
	case prefix == "exists." && holds:
		facts.Entries.Remove(entry)
	case prefix == "exists." || prefix == "foreign." && !holds:
		facts.Entries.Add(entry)
		delete(facts.Ledger.Made, entry)
	case prefix == "shared." && holds:
		delete(grants, consumerOf("legacy").Key())
	case prefix == "shared.":
		grants["another"] = acl.Granted{Entries: []acl.Entry{entry}}
	case prefix == "allowed." && holds:
		wide.Permission = acl.Deny
		facts.Entries.Add(wide)
	case prefix == "allowed.":
		facts.Entries.Add(wide)
	default:
		t.Fatalf("say here how to change %s", field)
	}
}
