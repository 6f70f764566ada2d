package access

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// WholeCluster stands in a list of topics for something that belongs to no topic. Only a grant
// on every topic matches it, and never a team's.
const WholeCluster = ""

// Scope is the topics, groups and connectors of one cluster on which a caller has a role. The zero value is empty.
type Scope struct {
	all []layer // each must give the right
	// views says that the role only reads. A team then has the groups that read its topics, which it may not change.
	views bool
}

// layer is what one party's grants give: the caller's own, their minter's, their token's or their portal's.
type layer struct {
	topics  []Patterns // of all the grants
	granted []Patterns // of those that are no team's
	teams   []*Team
}

// WholeScope returns the scope of a grant on everything.
func WholeScope() Scope {
	var all layer
	all.add(Grant{})
	return Scope{all: []layer{all}}
}

func (l *layer) add(grant Grant) {
	l.topics = append(l.topics, grant.Topics)
	if grant.Team == nil {
		l.granted = append(l.granted, grant.Topics)
	} else {
		l.teams = append(l.teams, grant.Team)
	}
}

func anyMatches(patterns []Patterns, name string) bool {
	return slices.ContainsFunc(patterns, func(p Patterns) bool { return p.Match(name) })
}

func allMatch(patterns []Patterns, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !anyMatches(patterns, name) })
}

// Empty reports whether no grant reaches the cluster.
func (s Scope) Empty() bool {
	return len(s.all) == 0 || slices.ContainsFunc(s.all, func(l layer) bool { return len(l.topics) == 0 })
}

// Everything reports whether the scope is the whole cluster.
func (s Scope) Everything() bool { return s.Has(WholeCluster) }

// Has reports whether the topic is in the scope.
func (s Scope) Has(topic string) bool {
	for _, l := range s.all {
		if !anyMatches(l.topics, topic) {
			return false
		}
	}
	return len(s.all) > 0
}

// HasAll reports whether the scope reaches the cluster and holds every one of the topics.
func (s Scope) HasAll(topics []string) bool { return s.Covers(topics, nil) }

// Covers reports whether the scope holds something that involves groups, connectors or principals. There are two ways:
// by all its topics, or by owning all its resources, which are as [change.Ref.Right] writes them.
func (s Scope) Covers(topics, resources []string) bool {
	for _, l := range s.all {
		patterns := l.topics
		if !s.views && slices.ContainsFunc(resources, isReader) {
			patterns = l.granted
		}
		if !allMatch(patterns, topics) && !l.ownsAll(resources) {
			return false
		}
	}
	return !s.Empty()
}

// isReader reports whether a stored resource is a group or a connector. A team may not change one just because it uses the team's topics.
// Who may use those topics is the team's business, whoever's principal it is.
func isReader(right string) bool {
	ref := change.ParseRight(right)
	return ref.OwnedByName() && ref.Type != change.ACLResource
}

// HasResource is Covers for one resource, with the topics that a grant would need.
func (s Scope) HasResource(ref change.Ref, topics ...string) bool {
	if !ref.OwnedByName() {
		return s.HasAll(topics)
	}
	return s.Covers(topics, []string{ref.Right()})
}

func (l layer) ownsAll(resources []string) bool {
	for _, right := range resources {
		ref := change.ParseRight(right)
		owned := slices.ContainsFunc(l.teams, func(team *Team) bool { return team.Owns(ref) })
		if !owned && (!ref.IsTopic() || !anyMatches(l.topics, ref.Name)) {
			return false
		}
	}
	return len(resources) > 0
}

// HasSome reports whether the scope can hold groups or connectors, as the type says, by their names.
func (s Scope) HasSome(kind change.ResourceType) bool {
	for _, l := range s.all {
		owns := slices.ContainsFunc(l.teams, func(team *Team) bool { return len(team.Patterns(kind).Globs()) > 0 })
		if !owns && !anyMatches(l.topics, WholeCluster) {
			return false
		}
	}
	return len(s.all) > 0
}

// Teams names the caller's teams of which the scope has everything. A token or a portal with fewer rights leaves none.
func (s Scope) Teams() (names []string) {
	if len(s.all) == 0 {
		return nil
	}
	for _, team := range s.all[0].teams {
		lacks := func(l layer) bool { return !slices.Contains(l.teams, team) && !anyMatches(l.topics, WholeCluster) }
		if !slices.ContainsFunc(s.all, lacks) && !slices.Contains(names, team.Name) {
			names = append(names, team.Name)
		}
	}
	return names
}

// OwnsTopic reports whether the topic is in the scope, and belongs to one of the caller's teams.
func (s Scope) OwnsTopic(topic string) bool {
	return s.Has(topic) && slices.ContainsFunc(s.all[0].teams, func(team *Team) bool { return team.Topics.Match(topic) })
}

// Prefixes returns starts of names, one of which every topic in the scope has. One is empty if a pattern begins with a wildcard.
func (s Scope) Prefixes() []string { return narrowing(s, prefixOf) }

// Anchor is the text with which a name begins, and that with which it ends. Either may be empty.
type Anchor struct{ Prefix, Suffix string }

// Anchors returns anchors, one of which every topic in the scope has. One is empty if a pattern has wildcards at both ends.
func (s Scope) Anchors() []Anchor {
	return narrowing(s, func(glob string) Anchor {
		return Anchor{prefixOf(glob), glob[strings.LastIndexAny(glob, "*?]")+1:]}
	})
}

// narrowing takes a part of each pattern, from the scope's first layer that has no empty part, or else from its last.
// A topic in the scope is in every layer, so any one of them will do.
func narrowing[T comparable](s Scope, partOf func(glob string) T) (parts []T) {
	var empty T
	for _, l := range s.all {
		parts = nil
		for _, p := range l.topics {
			for _, glob := range p.Globs() {
				parts = append(parts, partOf(glob))
			}
		}
		if !slices.Contains(parts, empty) {
			break
		}
	}
	return parts
}

// Regexp matches what Has does, in PostgreSQL. It is meant for a scope that is not empty.
func (s Scope) Regexp() string {
	var required []string
	for _, l := range s.all {
		required = append(required, anyOf(l.topics, ""))
	}
	if len(required) == 1 {
		return required[0]
	}
	return "^(?=" + strings.Join(required, ")(?=") + ")"
}

// Way is the two regular expressions with which PostgreSQL decides Covers for one party's grants.
// Every topic must match the first, or every resource the second.
type Way struct{ Topics, Resources string }

// ResourcePrefixes returns starts of stored resources. Whatever a team has by name has a resource with one of them.
func (s Scope) ResourcePrefixes() (prefixes []string) {
	for _, l := range s.all {
		for _, team := range l.teams {
			for start, patterns := range team.byName() {
				for _, glob := range patterns.Globs() {
					prefixes = append(prefixes, start+prefixOf(glob))
				}
			}
		}
	}
	return prefixes
}

// Ways returns a Way for each party, all of which must hold. It is meant for a viewer's scope that is not empty.
func (s Scope) Ways() []Way {
	var ways []Way
	for _, l := range s.all {
		resources := []string{anyOf(l.topics, change.TopicRef("").Right())}
		for _, team := range l.teams {
			for start, patterns := range team.byName() {
				resources = append(resources, patterns.after(start))
			}
		}
		slices.Sort(resources) // PostgreSQL keeps compiled expressions by their text
		ways = append(ways, Way{Topics: anyOf(l.topics, ""), Resources: strings.Join(resources, "|")})
	}
	return ways
}

func anyOf(patterns []Patterns, prefix string) string {
	alternatives := make([]string, len(patterns))
	for i, p := range patterns {
		alternatives[i] = p.after(prefix)
	}
	return strings.Join(alternatives, "|")
}
