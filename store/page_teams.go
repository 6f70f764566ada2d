package store

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/internal/core/change"
)

// This file finds the changes and events that a team sees whatever their topics.

// Teams is a caller's teams, by cluster.
type Teams map[string][]string

// namesTeam returns a condition for each cluster, which is true of rows whose column lists one of its teams.
func (c *conditions) namesTeam(column string, teams Teams) (alternatives []string) {
	for cluster, names := range teams {
		alternatives = append(alternatives, column+" IS NOT NULL AND cluster = "+c.param(cluster)+" AND "+column+" && "+c.param(names)+"::text[]")
	}
	return alternatives
}

// longestTerm keeps a long name within what an index takes. A term only narrows the search.
const longestTerm = 300

func resourceTerm(resource string) string {
	runes := []rune(resource)
	return "resource:" + string(runes[:min(len(runes), longestTerm)])
}

// resourceTerms lists what a row is found by among its resources: the groups and connectors.
func resourceTerms(resources []string) (terms []string) {
	for _, resource := range resources {
		if change.ParseRight(resource).OwnedByName() {
			terms = append(terms, resourceTerm(resource))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// withNames keeps the scopes that have groups or connectors by name, and need that to see them.
func withNames(all Scopes) Scopes {
	named := Scopes{}
	for cluster, scope := range all {
		if len(scope.ResourcePrefixes()) > 0 && !scope.Empty() && !scope.Everything() {
			named[cluster] = scope
		}
	}
	return named
}

// covered returns a condition for each of those scopes. It is Scope.Covers, for rows that have resources.
func (c *conditions) covered(scopes Scopes) (alternatives []string) {
	for cluster, scope := range withNames(scopes) {
		all := []string{"resources IS NOT NULL", "cluster = " + c.param(cluster)}
		for _, way := range scope.Ways() {
			all = append(all, "("+c.allMatch("topics", way.Topics)+" OR "+c.allMatch("resources", way.Resources)+")")
		}
		alternatives = append(alternatives, strings.Join(all, " AND "))
	}
	return alternatives
}

// teamsWays returns the ways to the rows that the caller's topics do not reach. No two share a row.
func (p page) teamsWays(c *conditions) (ways []string) {
	covered, consulted := c.covered(p.visible), c.namesTeam("consulted", p.consulted)
	if len(covered)+len(consulted) == 0 {
		return nil
	}
	reached := c.inScope(p.visible)
	if len(covered) > 0 {
		owned := "(" + strings.Join(covered, " OR ") + ")"
		ways = append(ways, fmt.Sprintf("%s AND NOT %s AND %s IN (SELECT %s FROM %s WHERE %s)", owned, reached, p.key, p.index.key, p.terms, p.termRanges(c)))
		reached = "(" + reached + " OR " + owned + ")"
	}
	if len(consulted) > 0 {
		ways = append(ways, "("+strings.Join(consulted, " OR ")+") AND NOT "+reached)
	}
	return ways
}

func (p page) termRanges(c *conditions) string {
	var starts, ranges []string
	for _, scope := range withNames(p.visible) {
		starts = append(starts, scope.ResourcePrefixes()...)
	}
	for _, term := range resourceTerms(starts) {
		ranges = append(ranges, "term >= "+c.param(term)+" AND term < "+c.param(term+string(unicode.MaxRune)))
	}
	return strings.Join(ranges, " OR ")
}
