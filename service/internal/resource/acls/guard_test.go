package acls_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

const own, broker = "User:topicgate", "User:kafka"

func allow(principal string, operation acl.Operation, kind acl.ResourceType, name string) acl.Entry {
	return acl.Entry{Resource: acl.Written(kind, name), Principal: principal, Host: acl.Any, Operation: operation, Permission: acl.Allow}
}

func closed() resource.ACLFacts {
	return resource.ACLFacts{Settings: acl.Settings{AllowEveryone: new(false), Principal: own, Brokers: []string{broker}}}
}

func build(t *testing.T, facts resource.ACLFacts, entries []acl.Entry, operations ...change.Operation) plan.Result {
	t.Helper()
	facts.Entries = acl.NewSet(entries)
	prepared, faults := plan.Prepare(operations)
	result := plan.Build(plan.Request{Operations: prepared, Visible: func(string) bool { return true }}, resource.Facts{ACLs: facts})
	if len(faults)+len(result.Faults) > 0 {
		t.Fatal(faults, result.Faults)
	}
	return result
}

func blocks(result plan.Result) (keys []string) {
	for _, finding := range result.Blocks {
		keys = append(keys, finding.Key())
	}
	return keys
}

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func randomEntry(r *rand.Rand) acl.Entry {
	entry := allow(pick(r, own, broker, "User:shop", acl.Everyone), pick(r, acl.All, acl.Read, acl.Write, acl.Describe), acl.Topic, pick(r, "*", "a*", "ab*", "a", "ab", "b"))
	if r.IntN(3) == 0 {
		entry = allow(entry.Principal, pick(r, acl.All, acl.Alter, acl.ClusterAction), acl.Cluster, acl.ClusterName)
	}
	entry.Host = pick(r, acl.Any, acl.Any, "10.0.0.1")
	entry.Permission = pick(r, acl.Allow, acl.Allow, acl.Allow, acl.Deny)
	return entry
}

// The guard looks at a few telling names. This tries them all, after each step, with the truth that the config may leave out.
func TestNoPlanThatPassesTakesARightFromTopicgateOrTheBrokers(t *testing.T) {
	r := rand.New(rand.NewPCG(18, 1))
	resources := []acl.Resource{acl.Named(acl.Cluster, acl.ClusterName)}
	for _, name := range []string{"a", "ab", "abc", "ac", "b", "c"} {
		resources = append(resources, acl.Named(acl.Topic, name))
	}
	var passed, refused int
	for range 3000 {
		truth := acl.Settings{AllowEveryone: new(r.IntN(2) == 0)}
		facts := resource.ACLFacts{Settings: acl.Settings{
			AllowEveryone: pick(r, truth.AllowEveryone, nil),
			Principal:     pick(r, own, own, ""),
			Brokers:       pick(r, []string{broker}, []string{broker}, nil),
		}}
		var entries []acl.Entry
		for range 1 + r.IntN(6) {
			entries = append(entries, randomEntry(r))
		}
		operations := []change.Operation{change.EntryOperation(change.OpDeleteACL, pick(r, entries...))}[:r.IntN(2)]
		for range r.IntN(3) {
			if entry := randomEntry(r); !slices.Contains(entries, entry) {
				operations = append(operations, change.EntryOperation(change.OpCreateACL, entry))
			}
		}
		result := build(t, facts, entries, operations...)
		if slices.ContainsFunc(result.Blocks, func(f change.Finding) bool { return f.Final }) {
			refused++
			continue
		}
		passed++
		before, after := acl.NewSet(entries), acl.NewSet(entries)
		for _, action := range result.Plan.Actions {
			after.Apply(*action.ACLs)
		}
		for _, on := range resources {
			for _, client := range []acl.Client{{Principal: own, Host: "10.0.0.1"}, {Principal: own, Host: "10.0.0.2"}, {Principal: broker, Host: "10.0.0.1"}} {
				had, _ := truth.Allowed(client, on.Type, before.Covering(on))
				has, _ := truth.Allowed(client, on.Type, after.Covering(on))
				inOwnName := slices.DeleteFunc(before.Covering(on), func(e acl.Entry) bool { return e.Principal != client.Principal })
				given, _ := closed().Settings.Allowed(client, on.Type, inOwnName)
				isMissed := func(operation acl.Operation) bool {
					needed := on.Type == acl.Cluster || client.Principal == own && operation != acl.Write
					return !slices.Contains(has, operation) && (needed || slices.Contains(given, operation))
				}
				if slices.ContainsFunc(had, isMissed) {
					t.Fatalf("%v had %v on %s, and has %v: %+v, from %v by %s", client, had, on, has, facts.Settings, entries, result.Summary)
				}
			}
		}
		if reason, err := plan.Recheck(change.Change{Plan: result.Plan, Risk: change.High, Overrides: blocks(result)}, result.Plan.Actions,
			resource.Facts{ACLs: resource.ACLFacts{Entries: before, Settings: facts.Settings}}); reason != "" || err != nil {
			t.Fatalf("%s is stale at once: %s, %v", result.Summary, reason, err)
		}
	}
	if passed < 500 || refused < 500 {
		t.Errorf("%d passed and %d were refused, which shows too little", passed, refused)
	}
}

func TestOwnRightsCanMoveToAWiderEntry(t *testing.T) {
	narrow, wide := allow(own, acl.Write, acl.Topic, "etl-offsets"), allow(own, acl.Write, acl.Topic, "etl-*")
	removal := change.EntryOperation(change.OpDeleteACL, narrow)
	if got := blocks(build(t, closed(), []acl.Entry{narrow}, removal)); !slices.Equal(got, []string{"own-rights-lost:etl-offsets"}) {
		t.Errorf("alone: %v", got)
	}
	if got := blocks(build(t, closed(), []acl.Entry{narrow}, removal, change.EntryOperation(change.OpCreateACL, wide))); len(got) > 0 {
		t.Errorf("with the wider one: %v", got)
	}
}

func TestEveryonesRightToWriteCanBeRemovedButNotOneThatTopicgateReliesOn(t *testing.T) {
	describes := allow(own, acl.Describe, acl.Topic, "*")
	for operation, want := range map[acl.Operation][]string{acl.Write: nil, acl.Read: {"own-rights-lost:orders"}} {
		entry := allow(acl.Everyone, operation, acl.Topic, "orders")
		got := blocks(build(t, closed(), []acl.Entry{describes, entry}, change.EntryOperation(change.OpDeleteACL, entry)))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v", operation, got)
		}
	}
}

func TestAStreamsApplicationsPrefixExemptsOnlyItsOwnTopics(t *testing.T) {
	facts := closed()
	facts.Classes = map[string]cluster.Class{
		"pay-sums-changelog":    {Kind: cluster.StreamsChangelog, Application: "pay"},
		"pay-keys-repartition":  {Kind: cluster.StreamsRepartition, Application: "pay"},
		"pay-eu-sums-changelog": {Kind: cluster.StreamsChangelog, Application: "pay-eu"},
		"pay-offsets":           {Kind: cluster.ConnectOffsets},
		"pay-unread":            {Kind: cluster.Application, Doubt: "it cannot be sampled"},
		"pay-guessed":           {Kind: cluster.Schemas, Tentative: true},
	}
	grant := acl.Grant{Principal: "User:pay", As: acl.Streams, Application: "pay", Reads: []string{"orders"}}
	got := blocks(build(t, facts, nil, change.GrantOperation(change.OpGrant, grant)))
	want := []string{"special-topic-writable:pay-eu-sums-changelog", "special-topic-writable:pay-offsets", "kind-uncertain:pay-unread"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestARevokeIsBlockedOnlyByAGroupThatItCutsOff(t *testing.T) {
	consumer := func(topic string) acl.Grant {
		return acl.Grant{Principal: "User:billing", Host: acl.Any, As: acl.Consumer, Topic: topic, Group: "billing-*"}
	}
	facts := closed()
	facts.Ledger = acl.Ledger{Grants: map[string]acl.Granted{}, Made: map[acl.Entry]bool{}}
	var entries []acl.Entry
	for _, grant := range []acl.Grant{consumer("orders"), consumer("refunds")} {
		facts.Ledger.Grants[grant.Key()] = acl.Granted{Grant: grant, Entries: grant.Entries(acl.Worker{})}
		entries = append(entries, grant.Entries(acl.Worker{})...)
	}
	for _, entry := range entries {
		facts.Ledger.Made[entry] = true
	}
	facts.Groups = []cluster.Group{{
		Name:    "billing-eu",
		State:   "Stable",
		Topics:  []string{"orders", "refunds"},
		Members: []cluster.Member{{Assigned: []cluster.TopicPartition{{Topic: "orders"}}}},
	}}
	check := func(topic string, want ...string) {
		t.Helper()
		if got := blocks(build(t, facts, entries, change.GrantOperation(change.OpRevoke, consumer(topic)))); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", topic, got, want)
		}
	}
	check("refunds")
	check("orders", "group-in-use:group//billing-*")
	facts.GroupsUnknown = "a coordinator is away"
	check("refunds", "usage-unknown:group//billing-*")
}

func TestThePlanDoesNotDependOnTheOrderOfTheRequest(t *testing.T) {
	consumer := func(topic string) change.Operation {
		return change.GrantOperation(change.OpGrant, acl.Grant{Principal: "User:billing", As: acl.Consumer, Topic: topic, Group: "billing"})
	}
	entry := change.EntryOperation(change.OpCreateACL, allow("User:billing", acl.Read, acl.Topic, "refunds"))
	one, other := build(t, closed(), nil, consumer("orders"), consumer("refunds"), entry), build(t, closed(), nil, entry, consumer("refunds"), consumer("orders"))
	if one.Digest != other.Digest {
		t.Errorf("%s differs from %s", one.Summary, other.Summary)
	}
}

func TestNoTeamIsEnoughForAPrefixOverTheBrokersTopics(t *testing.T) {
	for topic, want := range map[string]bool{"__consumer_offsets": true, "_*": true, "_app*": false} {
		grant := acl.Grant{Principal: "User:lag", As: acl.Consumer, Topic: topic, Group: "lag"}
		written := build(t, closed(), nil, change.GrantOperation(change.OpGrant, grant)).Written
		if got := slices.Contains(written, change.TopicRef(access.WholeCluster)); got != want {
			t.Errorf("%s takes the platform: %v", topic, got)
		}
	}
}

func TestTheWayOutOfADenyOnOwnRightsIsNoAllow(t *testing.T) {
	entries := []acl.Entry{allow(own, acl.Read, acl.Topic, "*")}
	result := build(t, closed(), entries, change.EntryOperation(change.OpCreateACL, deny(acl.Everyone, acl.Read, acl.Topic, "orders")))
	if len(result.Blocks) != 1 || !strings.Contains(result.Blocks[0].Remedy, "deny other principals by name") {
		t.Errorf("got %+v", result.Blocks)
	}
}
