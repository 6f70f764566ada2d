package acl_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/core/acl"
)

var names = []string{"*", "p", "pay", "pay*", "pay.in", "payroll", "Pay", "other"}

func randomEntry(random *rand.Rand) acl.Entry {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return acl.Entry{
		Resource: acl.Resource{
			Type:    acl.ResourceType(pick("topic", "group")),
			Name:    pick(names...),
			Pattern: acl.Pattern(pick("literal", "prefixed")),
		},
		Principal:  pick("User:a", "User:b"),
		Host:       acl.Any,
		Operation:  acl.Operation(pick("read", "write")),
		Permission: acl.Allow,
	}
}

func sorted(entries []acl.Entry) []acl.Entry {
	return slices.Compact(slices.SortedFunc(slices.Values(entries), acl.Compare))
}

func where(entries []acl.Entry, wanted func(acl.Entry) bool) []acl.Entry {
	return sorted(slices.DeleteFunc(slices.Clone(entries), func(entry acl.Entry) bool { return !wanted(entry) }))
}

func TestASetAnswersAsAScanOfItsEntriesWould(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		same := func(what string, got, want []acl.Entry) {
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("seed %d, %s (-want +got):\n%s", seed, what, diff)
			}
		}
		var first []acl.Entry
		for range random.IntN(60) {
			first = append(first, randomEntry(random))
		}
		original := acl.NewSet(first)
		edited, plain := original.Clone(), slices.Clone(first)
		for range random.IntN(40) {
			if entry := randomEntry(random); random.IntN(2) == 0 {
				edited.Add(entry)
				plain = append(plain, entry)
			} else {
				edited.Remove(entry)
				plain = where(plain, func(other acl.Entry) bool { return other != entry })
			}
		}
		same("the original after its clone was edited", original.Entries(), sorted(first))
		same("the clone", edited.Entries(), sorted(plain))
		same("what is new", edited.NotIn(original), where(plain, func(entry acl.Entry) bool { return !slices.Contains(first, entry) }))
		if edited.Equal(original) != slices.Equal(sorted(plain), sorted(first)) {
			t.Fatalf("seed %d: Equal is %t", seed, edited.Equal(original))
		}
		for _, name := range []string{"p", "pay", "pay.in.eu", "payroll", "Pay", "none"} {
			same("what covers "+name, sorted(edited.Covering(acl.Named(acl.Topic, name))), where(plain, func(entry acl.Entry) bool {
				if entry.Pattern == acl.Prefixed {
					return entry.Type == acl.Topic && strings.HasPrefix(name, entry.Name)
				}
				return entry.Type == acl.Topic && (entry.Name == name || entry.Name == acl.Any)
			}))
		}
	}
}
