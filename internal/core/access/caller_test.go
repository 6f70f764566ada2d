package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	allRoles     = []Role{Viewer, Requester, Approver, Admin, Delegate, BreakGlass}
	someClusters = []string{"prod", "dev"}
	someTopics   = []string{"a.x", "a.b.x", "b.x", WholeCluster}
)

func anyGrants(t *rapid.T, label string) []Grant {
	from := func(globs ...string) *rapid.Generator[Patterns] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(globs), 0, 2), func(globs []string) Patterns {
			p, _ := ParsePatterns(globs...)
			return p
		})
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Grant {
		return Grant{
			To:   rapid.SliceOfN(rapid.SampledFrom([]string{"alice", "group:ops", "service:ci"}), 1, 3).Draw(t, "to"),
			Role: rapid.SampledFrom(allRoles).Draw(t, "role"), Clusters: from("prod", "dev", "*").Draw(t, "clusters"), Topics: from("a.*", "a.b.*", "b.x", "*").Draw(t, "topics"),
		}
	}), 0, 8).Draw(t, label)
}

// everywhere holds the caller's every right, and the rights that they are shown, to what is wanted.
func everywhere(t *rapid.T, caller Caller, holds func(has bool, role Role, cluster, topic string) bool) {
	shown := Caller{Grants: caller.Rights()}
	for _, role := range allRoles {
		for _, cluster := range someClusters {
			for _, topic := range someTopics {
				if has := caller.Scope(role, cluster).Has(topic); !holds(has, role, cluster, topic) || has != shown.Scope(role, cluster).Has(topic) {
					t.Fatalf("%s on %s %q: has it %t, and is shown %+v", role, cluster, topic, has, shown.Grants)
				}
			}
		}
	}
	if caller.IsPerson() || caller.CanApprove() {
		t.Fatal("it could approve")
	}
}

func TestAMintedTokenNeverOutranksItsMinterOrWhatWasAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grants, asked := anyGrants(t, "config"), anyGrants(t, "asked")
		alice := Identity{Subject: "alice", Groups: []string{"ops"}}
		who := rapid.SampledFrom([]Identity{alice, {Subject: "service:ci"}}).Draw(t, "for")
		who.Minted = &Minted{By: alice, Grants: asked}
		everywhere(t, Resolve(who, grants), func(has bool, role Role, cluster, topic string) bool {
			minters := Resolve(alice, grants).Scope(role, cluster).Has(topic)
			if len(asked) == 0 {
				return has == (minters && Resolve(Identity{Subject: who.Subject, Groups: who.Groups}, grants).Scope(role, cluster).Has(topic))
			}
			return has == (minters && Caller{Grants: asked}.Scope(role, cluster).Has(topic))
		})
	})
}

func TestADelegatedCallHasTheRightsThatBothHave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grants := anyGrants(t, "config")
		portal, alice := Resolve(Identity{Subject: "service:ci"}, grants), Resolve(Identity{Subject: "alice"}, grants)
		everywhere(t, portal.OnBehalfOf(alice), func(has bool, role Role, cluster, topic string) bool {
			return has == (alice.Scope(role, cluster).Has(topic) && portal.Scope(role, cluster).Has(topic) && portal.Scope(Delegate, cluster).Has(topic))
		})
	})
}

func TestPeopleHaveOneSubject(t *testing.T) {
	var people People
	for subject, names := range map[string][]string{"kim": {"kim@example.com", "user:default/ksmith"}, "service:ci": {"0oa1"}, "robert": {"bob"}} {
		if err := people.Add(subject, names); err != nil {
			t.Fatal(err)
		}
	}
	for given, want := range map[string]string{
		"Kim@Example.com": "kim", "User:default/KSmith": "kim", "user:default/kim": "kim", "user:default/bob": "robert", "0oa1": "service:ci",
		"user:default/0oa1":  "user:default/0oa1",
		"user:default/carol": "carol", "user:acme/kim": "user:acme/kim", "user:default/service:ci": "user:default/service:ci", "\u212aim": "\u212aim",
	} {
		if who := people.Name(Identity{Subject: given}); who.Subject != want {
			t.Errorf("%q is %q, want %q", given, who.Subject, want)
		}
	}
	if ksmith := people.Name(Identity{Subject: "ksmith"}); ksmith.Is("user:default/ksmith") || !ksmith.Is("KSmith") {
		t.Errorf("got %+v", ksmith)
	}
	for says, name := range map[string]string{"both kim and eve": "KIM@example.com", "could approve": "service:deploy"} {
		if err := people.Add("eve", []string{name}); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGrantsTakeBackstagesFullReferences(t *testing.T) {
	who := People{}.Name(Identity{Subject: "bob", Groups: []string{"payments"}})
	names := slices.DeleteFunc([]string{"user:default/bob", "user:acme/bob", "group:default/payments", "group:acme/payments"}, func(name string) bool { return !who.isNamed(name) })
	if !slices.Equal(names, []string{"user:default/bob", "group:default/payments"}) {
		t.Errorf("got %q", names)
	}
}
