package access

import (
	"path"
	"strings"
	"testing"
)

func patterns(t *testing.T, globs ...string) Patterns {
	t.Helper()
	p, err := ParsePatterns(globs...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPatternsMatchWholeNames(t *testing.T) {
	for glob, c := range map[string]struct{ yes, no []string }{
		"payments.*": {[]string{"payments.", "payments.a.b"}, []string{"payments", "payments_a", "old.payments.a", "Payments.a", WholeCluster}},
		"orders":     {[]string{"orders"}, []string{"orders2", "orders\n"}},
		"v?":         {[]string{"v1", "v."}, []string{"v", "v12"}},
		"[!a-c]x":    {[]string{"dx"}, []string{"bx", "x"}},
		"[a-c-_]":    {[]string{"b", "-", "_"}, []string{"d"}},
		"?*":         {[]string{"a"}, []string{WholeCluster}},
		"**":         {[]string{"a", WholeCluster}, nil},
	} {
		p := patterns(t, glob)
		for _, name := range c.yes {
			if !p.Match(name) {
				t.Errorf("%s misses %q", glob, name)
			}
		}
		for _, name := range c.no {
			if p.Match(name) {
				t.Errorf("%s matches %q", glob, name)
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for glob, says := range map[string]string{"": "empty", "^a.*$": "globs", "a|b": "globs", "[a": "globs", "[z-a]": "backwards"} {
		if _, err := ParsePatterns("ok", glob); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v", glob, err)
		}
	}
}

func TestGrantsDoNotLendEachOtherTheirReach(t *testing.T) {
	caller := Resolve(Identity{Subject: "bob", Groups: []string{"payments"}}, []Grant{
		{To: []string{"bob"}, Role: Viewer, Clusters: patterns(t, "prod")},
		{To: []string{"group:payments"}, Role: Approver, Clusters: patterns(t, "prod", "dev-*"), Topics: patterns(t, "payments.*")},
		{To: []string{"payments", "group:bob", "Bob"}, Role: Admin},
	})
	for _, c := range []struct {
		role    Role
		cluster string
		topics  []string
		want    bool
	}{
		{Viewer, "prod", []string{"orders", WholeCluster}, true},
		{Requester, "dev-1", []string{"payments.a"}, true},
		{Approver, "prod", []string{"payments.a", "orders"}, false},
		{Approver, "prod", []string{WholeCluster}, false},
		{Viewer, "dev-1", []string{"orders"}, false},
		{Admin, "prod", []string{"payments.a"}, false},
		{Viewer, "staging", nil, false},
	} {
		if got := caller.Scope(c.role, c.cluster).HasAll(c.topics); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestPrefixesHoldEveryTopicOfAScope(t *testing.T) {
	for globs, want := range map[string]string{"a.* b?c d[ef] g": "a.,b,d,g", "a* *b": "a,", "": ""} {
		patterns, err := ParsePatterns(strings.Fields(globs)...)
		// As for a minted token, which may ask for more than its minter has.
		scope := Scope{all: []layer{{topics: []Patterns{{}}}, {topics: []Patterns{patterns}}}}
		if got := strings.Join(scope.Prefixes(), ","); err != nil || got != want {
			t.Errorf("%q: got %q (%v), want %q", globs, got, err, want)
		}
	}
}

func TestASubjectCannotPoseAsAGroup(t *testing.T) {
	if caller := Resolve(Identity{Subject: "group:ops"}, []Grant{{To: []string{"group:ops"}, Role: Admin}}); len(caller.Grants) > 0 {
		t.Errorf("got %+v", caller.Grants)
	}
}

func TestParseRoleSuggests(t *testing.T) {
	if _, err := ParseRole("aprover"); err == nil || !strings.Contains(err.Error(), `"approver"`) {
		t.Errorf("got %v", err)
	}
}

func FuzzPatternsAgreeWithPathMatch(f *testing.F) {
	f.Add("payments.*", "payments.a")
	f.Add("[!a-c]?*x", "d.x")
	f.Fuzz(func(t *testing.T, glob, name string) {
		p, err := ParsePatterns(glob)
		if err != nil || strings.ContainsFunc(name, func(r rune) bool { return r == '/' || r < ' ' || r > '~' }) {
			return
		}
		if want, err := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name); err == nil && p.Match(name) != want {
			t.Errorf("%q on %q: want %t", glob, name, want)
		}
	})
}

func TestOnlyAListedNameTakesAGrantInAnyCase(t *testing.T) {
	var people People
	if err := people.Add("alice", []string{"Alice.Smith@example.com"}); err != nil {
		t.Fatal(err)
	}
	grants := []Grant{{To: []string{"alice.smith@example.com", "bob"}, Role: Viewer}}
	for subject, want := range map[string]bool{"alice": true, "bob": true, "Bob": false} {
		if got := Resolve(people.Name(Identity{Subject: subject}), grants).Holds(Viewer); got != want {
			t.Errorf("%s: got %t", subject, got)
		}
	}
}
