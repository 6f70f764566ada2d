package acls_test

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

func TestWhatKafkaWouldStoreAndNeverMatchIsRefusedWithTheWayOut(t *testing.T) {
	grant := func(edit func(*acl.Grant)) change.Operation {
		g := acl.Grant{Principal: "User:billing", As: acl.Consumer, Topic: "orders", Group: "billing"}
		edit(&g)
		return change.GrantOperation(change.OpGrant, g)
	}
	entry := func(edit func(*acl.Entry)) change.Operation {
		e := allow("User:billing", acl.Read, acl.Topic, "orders")
		edit(&e)
		return change.EntryOperation(change.OpCreateACL, e)
	}
	streams := func(application string, reads ...string) change.Operation {
		return change.GrantOperation(change.OpGrant, acl.Grant{Principal: "User:a", As: acl.Streams, Application: application, Reads: reads})
	}
	for _, c := range []struct {
		op            change.Operation
		pointer, says string
	}{
		{grant(func(g *acl.Grant) { g.Principal = "billing" }), "/principal", `write "User:billing"`},
		{grant(func(g *acl.Grant) { g.Principal = "user:billing" }), "/principal", `write "User:billing"`},
		{grant(func(g *acl.Grant) { g.Principal = "CN=a:b" }), "/principal", `write "User:CN=a:b"`},
		{grant(func(g *acl.Grant) { g.Principal = "User:a,User:b" }), "/principal", "several principals"},
		{grant(func(g *acl.Grant) { g.Principal = "User: billing" }), "/principal", "a space at one end"},
		{grant(func(g *acl.Grant) { g.Principal = "User:bil\u200bling" }), "/principal", "cannot be seen"},
		{grant(func(g *acl.Grant) { g.Principal = "User:bill*" }), "/principal", "plain text"},
		{grant(func(g *acl.Grant) { g.Principal = "*" }), "/principal", "write User:*"},
		{grant(func(g *acl.Grant) { g.Principal = "" }), "/principal", "needs principal"},
		{grant(func(g *acl.Grant) { g.Host = "app.example" }), "/host", "not an IP address"},
		{grant(func(g *acl.Grant) { g.Host = "10.0.0.0/8" }), "/host", "CIDR"},
		{grant(func(g *acl.Grant) { g.Host = "0.0.0.0" }), "/host", "leave host out"},
		{grant(func(g *acl.Grant) { g.Topic = "*.orders" }), "/topic", "inside its name"},
		{grant(func(g *acl.Grant) { g.Topic = "a*b*" }), "/topic", "inside its name"},
		{grant(func(g *acl.Grant) { g.Topic = "a b*" }), "/topic", "no topic's name begins"},
		{grant(func(g *acl.Grant) { g.Group = "bill*ing" }), "/group", "inside its name"},
		{grant(func(g *acl.Grant) { g.Group = "" }), "/group", "needs group"},
		{grant(func(g *acl.Grant) { g.As = "consumers" }), "/as", "consumer"},
		{grant(func(g *acl.Grant) { g.As = "" }), "/as", "producer, consumer, streams, connect-worker"},
		{grant(func(g *acl.Grant) { g.As = acl.Producer }), "/group", "a producer does not take group"},
		{streams("app*", "in"), "/application", "whole id"},
		{streams("app", "in", ""), "/reads/1", "name"},
		{streams("app"), "/reads", "needs reads"},
		{change.Operation{Op: change.OpCreateACL}, "/acl", "needs acl"},
		{change.Operation{Op: change.OpDelete, Topic: "a", Access: &change.Access{Principal: "User:a"}}, "/principal", "does not take principal"},
		{entry(func(e *acl.Entry) { e.Name = "ord*" }), "/acl/name", `"pattern": "prefixed"`},
		{entry(func(e *acl.Entry) { e.Pattern = "match" }), "/acl/pattern", "prefixed"},
		{entry(func(e *acl.Entry) { e.Operation = "READ" }), "/acl/operation", "read"},
		{entry(func(e *acl.Entry) { e.Operation = acl.ClusterAction }), "/acl/operation", "no effect on a topic"},
		{entry(func(e *acl.Entry) { e.Host = "localhost" }), "/acl/host", "not an IP address"},
		{entry(func(e *acl.Entry) { e.Type, e.Operation = acl.Cluster, acl.Alter }), "/acl/name", "kafka-cluster"},
	} {
		prepared, faults := plan.Prepare([]change.Operation{c.op})
		if len(prepared) > 0 || len(faults) != 1 || faults[0].Pointer != c.pointer || !strings.Contains(faults[0].Detail, c.says) {
			t.Errorf("want one fault at %s that says %q, got %+v", c.pointer, c.says, faults)
		}
	}
}

func TestAnEntryThatMatchesNobodyCanBeDeleted(t *testing.T) {
	odd := acl.Entry{Resource: acl.Named(acl.Topic, "a*b"), Principal: "user:bob", Host: "10.0.0.0/8", Operation: acl.ClusterAction, Permission: acl.Allow}
	result := build(t, closed(), []acl.Entry{odd}, change.EntryOperation(change.OpDeleteACL, odd))
	if actions := result.Plan.Actions; len(actions) != 1 || actions[0].ACLs.Delete[0] != odd || len(result.Blocks) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAPrincipalOfAnotherTypeIsPlannedWithAWarning(t *testing.T) {
	for principal, want := range map[string]int{"Usr:billing": 1, "Group:billing": 1, "User:billing": 0} {
		result := build(t, closed(), nil, change.EntryOperation(change.OpCreateACL, allow(principal, acl.Read, acl.Group, "billing")))
		findings := result.Findings
		if len(result.Plan.Actions) != 1 || len(findings) != want || want > 0 && findings[0].Code != "principal-not-user" {
			t.Errorf("%s: got %+v", principal, result)
		}
	}
}

func TestARequestThatContradictsItselfIsRefused(t *testing.T) {
	grant := acl.Grant{Principal: "User:shop", Host: acl.Any, As: acl.Producer, Topic: "orders"}
	entries := grant.Entries(acl.Worker{})
	facts := closed()
	facts.Entries = acl.NewSet(entries)
	facts.Ledger = acl.Ledger{Grants: map[string]acl.Granted{grant.Key(): {Grant: grant, Entries: entries}}, Made: map[acl.Entry]bool{entries[0]: true}}
	for says, other := range map[string]change.Operation{
		"this grant undoes the revoke":        change.GrantOperation(change.OpGrant, grant),
		"a revoke in this request removes it": change.EntryOperation(change.OpCreateACL, entries[0]),
	} {
		prepared, faults := plan.Prepare([]change.Operation{change.GrantOperation(change.OpRevoke, grant), other})
		faults = append(faults, plan.Build(plan.Request{Operations: prepared}, resource.Facts{ACLs: facts}).Faults...)
		if len(faults) != 1 || !strings.Contains(faults[0].Detail, says) {
			t.Errorf("want one fault that says %q, got %+v", says, faults)
		}
	}
}
