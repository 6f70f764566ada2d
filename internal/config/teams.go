package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var (
	teamName    = matching(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`, "up to 63 ASCII letters, digits, '.', '_' and '-', starting with a letter or digit, such as payments")
	selfApprove = scalar[change.Risk]{"none, low, medium or high", func(text string) (change.Risk, error) {
		risk := change.Risk(strings.ToLower(text))
		if risk == "none" {
			return "", nil
		}
		return accept(risk, slices.Contains(change.Risks, risk))
	}}
	nameGlob = scalar[string]{`a name or a pattern, such as "payments-*"`, func(text string) (string, error) {
		if _, err := access.ParseOwnedNames(text); err != nil {
			return "", err
		}
		if slip := globSlip.FindString(text); slip != "" {
			return "", fmt.Errorf("%q would match %q as it stands; a pattern knows only '*', '?' and [a-z], so list several as [a, b], or write '?' for such a character", text, slip)
		}
		return accept(text, isName(text))
	}}
	// globSlip finds what is meant as a regular expression, a shell's braces or two patterns.
	globSlip   = regexp.MustCompile(`^\^|\$$|\||\{.*,.*\}|\*,? `)
	teamPerson = scalar[string]{grantee.want, func(text string) (string, error) {
		if strings.Contains(text, "*") {
			return "", fmt.Errorf("%q is no pattern here, and would match nobody; list subjects, and groups as group:NAME", text)
		}
		return grantee.parse(text)
	}}
	principalGlob = scalar[string]{`a principal with its type, or a pattern of them, such as "User:payments-*"`, func(text string) (string, error) {
		if kind, name, _ := strings.Cut(text, ":"); kind == "" || name == "" || strings.ContainsAny(kind, "*?[") {
			return "", errUnwanted
		}
		return nameGlob.parse(text)
	}}
)

// claim is one pattern of a team, with its place in the file.
type claim struct {
	team     *access.Team
	key      string // such as topics
	glob     string
	line     int
	clusters []string // those of the team
}

func readTeams(list value, clusters []Cluster) []*access.Team {
	if list.isEmpty() {
		return nil
	}
	var teams []*access.Team
	var claims []claim
	lines := map[string]int{}
	for _, entry := range list.entries("team") {
		team, own := readTeam(entry, clusters)
		if first, taken := lines[access.Fold(team.Name)]; !taken {
			lines[access.Fold(team.Name)] = entry.line
		} else if team.Name != "" {
			entry.fail("has the same name as the one at line %d; give each its own", first)
		}
		refused := map[int]bool{} // one fault for a line is enough
		for _, c := range own {
			refused[c.line] = refused[c.line] || refuseOverlap(list.reader, c, claims)
		}
		teams = append(teams, team)
		claims = append(claims, own...)
	}
	return teams
}

func readTeam(entry value, clusters []Cluster) (*access.Team, []claim) {
	team := access.NewTeam("")
	var claims []claim
	owns := func(into *access.Patterns, one scalar[string], parse func(...string) (access.Patterns, error)) func(value) {
		return func(v value) {
			var globs []string
			for _, item := range v.listed() {
				if text, ok := one.read(item); ok {
					globs = append(globs, text)
					claims = append(claims, claim{team: team, key: v.key, glob: text, line: item.line})
					if v.key == "connectors" { // a sink's group goes with it
						claims = append(claims, claim{team: team, key: "consumer_groups", glob: cluster.SinkGroupPrefix + text, line: item.line})
					}
				}
			}
			refuseBareComma(v, globs)
			*into, _ = parse(globs...) // each has been parsed
		}
	}
	limit := func(into **int) func(value) {
		return func(v value) {
			if n, ok := integer(0, math.MaxInt32).read(v); ok {
				*into = &n
			}
		}
	}
	entry.mapping(keys{
		"name":            teamName.into(&team.Name),
		"members":         func(v value) { team.Members = readNames(v, teamPerson) },
		"approvers":       func(v value) { team.Approvers = readNames(v, teamPerson) },
		"self_approve":    selfApprove.into(&team.SelfApprove),
		"clusters":        func(v value) { team.Clusters = readTeamClusters(v, clusters) },
		"topics":          owns(&team.Topics, glob, access.ParseOwnedTopics),
		"consumer_groups": owns(&team.Groups, nameGlob, access.ParseOwnedNames),
		"connectors":      owns(&team.Connectors, nameGlob, access.ParseOwnedNames),
		"principals":      owns(&team.Principals, principalGlob, access.ParseOwnedNames),
		"limits": func(v value) {
			v.mapping(keys{"topics": limit(&team.Limits.Topics), "partitions": limit(&team.Limits.Partitions)})
		},
	}, "name")
	if len(team.Approvers) > 0 && !slices.ContainsFunc(team.Approvers, mayBePerson) {
		entry.fail("has only services as approvers, and a service cannot approve; list a person or a group")
	}
	var names []string
	for _, each := range clusters {
		if team.Clusters.Match(each.Name) {
			names = append(names, each.Name)
		}
	}
	for i := range claims {
		claims[i].clusters = names
	}
	return team, claims
}

func mayBePerson(name string) bool { return !access.Identity{Subject: name}.IsService() }

func readTeamClusters(v value, clusters []Cluster) access.Patterns {
	if v.isEmpty() {
		v.fail("is empty, so the team would own nothing; list clusters, or remove the key for all of them")
		return access.Patterns{}
	}
	return readPatterns(v, clusterGlob(clusters))
}

// refuseOverlap reports the first of the earlier teams' patterns that shares a name with this one, on a cluster of both.
func refuseOverlap(r *reader, c claim, earlier []claim) (refused bool) {
	for _, other := range earlier {
		if other.key != c.key {
			continue
		}
		name, overlaps := access.SharedName(c.glob, other.glob)
		if !overlaps {
			continue
		}
		if i := slices.IndexFunc(c.clusters, func(own string) bool { return slices.Contains(other.clusters, own) }); i >= 0 {
			r.fault(c.line, "%s: %q of the team %s overlaps %q of the team %s at line %d, since both match %q on the cluster %s; "+
				"a name has one team, and a sink's group goes with its connector, so narrow one of the two",
				c.key, c.glob, c.team.Name, other.glob, other.team.Name, other.line, name, c.clusters[i])
			return true
		}
	}
	return false
}
