// Command rulespage writes the rule reference from the catalogue in service/rules.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

const introduction = `<!-- Generated from service/rules by "go generate ./docs/...". Do not edit. -->

# Rules

Every code that a finding can have. ` + "`GET /rules`" + ` returns the same list, and
[Special topics](special-topics.md) explains kinds, fixes and overrides.

The severity is the worst that a finding of that code can have. A plan is refused when it introduces or
worsens an ` + "`error` or `critical`" + ` finding. An audit rule checks the live cluster, and what a plan would make of it.
A guard checks only plans.

| Code | Severity | Type | Meaning |
|---|---|---|---|
`

func main() {
	out := flag.String("out", "rules.md", "the file to write")
	flag.Parse()
	if err := os.WriteFile(*out, []byte(render(rules.Catalogue())), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, "rulespage:", err)
		os.Exit(1)
	}
}

func render(catalogue []rules.Rule) string {
	var page strings.Builder
	page.WriteString(introduction)
	for _, r := range catalogue {
		role := "audit"
		if r.Guard {
			role = "guard"
		}
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s | %s |\n", r.Code, r.Severity, role, r.Summary)
	}
	for _, r := range catalogue {
		fmt.Fprintf(&page, "\n## %s\n\n%s %s\n", r.Code, r.Summary, r.Why)
		if len(r.Kinds) > 0 {
			fmt.Fprintf(&page, "\nApplies to %s.\n", scope(r.Kinds))
		}
	}
	return page.String()
}

// scope names the kinds, or those left out if they are fewer.
func scope(kinds []cluster.Kind) string {
	others := slices.DeleteFunc(slices.Clone(cluster.Kinds), func(kind cluster.Kind) bool { return slices.Contains(kinds, kind) })
	switch {
	case len(others) == 0:
		return "every topic"
	case len(others) < len(kinds)/2:
		return "every kind but " + list(others)
	default:
		return list(kinds)
	}
}

func list(kinds []cluster.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = "`" + string(kind) + "`"
	}
	return strings.Join(names, ", ")
}
