package entity

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkMapping holds a mapping to the catalog's rules on names that differ little, or that imitate its own results.
func checkMapping(t *testing.T, mapping func(string) string, pattern, valid string) {
	isValid := regexp.MustCompile(valid)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(pattern).Draw(t, "name")
		mapped := mapping(name)
		seen := map[string]string{}
		for _, near := range []string{
			name, strings.ToLower(name), strings.ToUpper(name), name + "-", "_" + name, name + "a", name + "b",
			strings.ReplaceAll(name, ".", "-"), mapped, strings.TrimPrefix(mapped, "kafka-"),
		} {
			got := mapping(near)
			if len(got) > 63 || !isValid.MatchString(got) {
				t.Fatalf("%q gives the invalid %q", near, got)
			}
			if other, taken := seen[strings.ToLower(got)]; taken && other != near {
				t.Fatalf("%q and %q both give %q", near, other, got)
			}
			seen[strings.ToLower(got)] = near
		}
	})
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	checkMapping(t, Name, `[aB1._-]{1,6}|[a-z._-]{48,66}|[A-Za-z0-9._-]{1,249}`, `^([A-Za-z0-9][A-Za-z0-9._-]*)?[A-Za-z0-9]$`)
}

func TestNamespacesAreValidAndDistinct(t *testing.T) {
	checkMapping(t, Namespace, `[aB1][aB1._-]{0,5}|[a-z][a-z-]{42,62}|[A-Za-z0-9][A-Za-z0-9._-]{0,62}`, `^[a-z0-9]+(-[a-z0-9]+)*$`)
}

// The hashes are the start of what sha256sum prints for each name.
func TestNamesAreStable(t *testing.T) {
	for got, want := range map[string]string{
		Name("orders.v1"): "orders.v1", Name("Orders"): "orders-b7e8acdd522e", Name("_private"): "private-3ce6c2497083",
		Name("a-"): "a-9baf4407202e", Name("___"): "topic-bda251550bf0", Namespace("prod"): "kafka-prod", Namespace("EU.prod"): "kafka-eu-prod-272ed776856c",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOwnersBecomeFullReferences(t *testing.T) {
	for owner, want := range map[string]string{
		"payments": "group:default/payments", "Group:Payments": "group:default/payments", "acme/sre": "group:acme/sre", "user:alice": "user:default/alice",
		"user:acme/a.b": "user:acme/a.b", "": "", "Payments Team": "", "a@example.com": "", "component:default/x": "", "a/b/c": "", "a_b/c": "",
	} {
		if got, ok := Owner(owner); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %t", owner, got, ok)
		}
	}
}

func TestAnOwnerThatIsNoReferenceKeepsItsName(t *testing.T) {
	for owner, want := range map[string]string{
		"":                 "",
		"acme/sre":         "group:acme/sre",
		"Payments Team":    "group:default/payments-team",
		"Jane@example.com": "user:default/jane-at-example.com",
		"#payments (EU)":   "group:default/payments-eu",
		"Équipe A":         unspellable,
		"???":              unspellable,
	} {
		if got := OwnerAsNamed(owner); got != want {
			t.Errorf("%q: got %q, want %q", owner, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		owner := rapid.StringMatching(`[ -~]{1,8}|[a-z @]{60,256}|.{1,8}`).Draw(t, "owner")
		got := OwnerAsNamed(owner)
		if valid, _ := Owner(got); valid != got || got == "" {
			t.Fatalf("%q gives the invalid %q", owner, got)
		}
	})
}

func TestWhatTheCatalogWouldRefuseIsLeftOut(t *testing.T) {
	want := map[string]string{"tier": "Gold", "example.com/pii": ""}
	labels := map[string]string{"note": "free text", "_a": "b", "Example.com/a": "b", "a/b/c": "d", "backstage.io/x": "y", "long": strings.Repeat("a", 64)}
	maps.Copy(labels, want)
	if got := Labels(labels); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := ConsumerGroups("prod", []string{"billing", "a,b", "a/b", "50%", "a?", "..", " a", "a\n", "two words"}); got != "prod/billing,prod/two words" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatMarkdownWouldActOnIsParted(t *testing.T) {
	for _, plain := range []string{
		"", "Keyed by order_id and line_no (v2).", "~5 MB a day; lag < 1 s & rising [beta]", "Mirrors orders.* and refunds.* - see #ops",
		`__consumer_offsets and _schemas, in C:\new`, "a | b | c",
	} {
		if got := Description(plain); got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
	shown := strings.NewReplacer(wordJoiner, "°", hairSpace, "·")
	for text, want := range map[string]string{
		"__key__ is a*b*c": "°__key__ is a*·b*c",
		"![x](/p.png) <b>": "![x]°(/p.png) <°b>",
		"# a\n1. b\r  * c": "°# a\n°1. b\r  °* c",
		`\\* &amp; ~é~`:    `\°\°* &°amp; ~·é~`,
	} {
		if got := shown.Replace(Description(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestADescriptionGainsNothingThatShows(t *testing.T) {
	seen := strings.NewReplacer(wordJoiner, "", hairSpace, "")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[[:punct:]aé1 \n]{0,20}`).Draw(t, "text")
		if got := seen.Replace(Description(text)); got != text {
			t.Fatalf("%q shows as %q", text, got)
		}
	})
}
