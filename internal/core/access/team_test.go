package access

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/change"
)

func drawGlob(t *rapid.T, label string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", ".", "*", "?", "[ab]", "[!a]", "[a-b-]"}), 1, 3).Draw(t, label), "")
}

// shortNames holds every name that is long enough to tell two of those globs apart.
func shortNames() (names []string) {
	level := []string{""}
	for range 5 {
		var next []string
		for _, name := range level {
			next = append(next, name+"a", name+"b", name+".")
		}
		names, level = append(names, next...), next
	}
	return names
}

func TestTwoGlobsOverlapExactlyIfANameMatchesBoth(t *testing.T) {
	names := shortNames()
	rapid.Check(t, func(t *rapid.T) {
		x, y := drawGlob(t, "x"), drawGlob(t, "y")
		a, _ := ParseOwnedTopics(x)
		b, _ := ParseOwnedTopics(y)
		if name, found := SharedName(x, y); found {
			if !a.Match(name) || !b.Match(name) {
				t.Fatalf("%q does not match both", name)
			}
			return
		}
		for _, name := range names {
			if a.Match(name) && b.Match(name) {
				t.Fatalf("both match %q", name)
			}
		}
	})
}

func TestTheIndexFindsATopicsTeamAsItsPatternsDo(t *testing.T) {
	names := shortNames()
	rapid.Check(t, func(t *rapid.T) {
		team := NewTeam("pay")
		team.Topics, _ = ParseOwnedTopics(drawGlob(t, "x"), drawGlob(t, "y"))
		owners := OwnersOn("main", []*Team{team})
		for _, name := range append(names, WholeCluster) {
			if found := owners.Of(change.TopicRef(name)) == team; found != team.Topics.Match(name) {
				t.Fatalf("%q is found: %v", name, found)
			}
		}
	})
}

func TestANamesPatternTakesOtherCharactersAsTheyAre(t *testing.T) {
	patterns, err := ParseOwnedNames(`User:CN=pay (é)+|\d?,*`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{`User:CN=pay (é)+|\d1,OU=x`: true, "User:CN=pay (é)+|\\d1,\n": true, "User:CN=pay é": false, "11,": false} {
		if patterns.Match(name) != want {
			t.Errorf("%q matches: %v", name, !want)
		}
	}
}
