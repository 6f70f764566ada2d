package access

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Team is people, and the resources that they own by name.
type Team struct {
	Name      string
	Members   []string // subjects, and groups as "group:NAME"
	Approvers []string
	// SelfApprove is the highest risk for which the team's approvers are enough; empty for none.
	SelfApprove change.Risk
	Clusters    Patterns
	Topics      Patterns
	Groups      Patterns
	Connectors  Patterns
	Principals  Patterns
	Limits      Limits
}

// Limits is the most that a team may have. nil is no limit.
type Limits struct{ Topics, Partitions *int }

// NewTeam returns a team that owns nothing yet, on every cluster.
func NewTeam(name string) *Team {
	return &Team{Name: name, Topics: NoNames(), Groups: NoNames(), Connectors: NoNames(), Principals: NoNames()}
}

// Patterns returns those for a type of resource.
func (t *Team) Patterns(kind change.ResourceType) Patterns {
	switch kind {
	case change.TopicResource:
		return t.Topics
	case change.GroupResource:
		return t.Groups
	case change.ConnectorResource:
		return t.Connectors
	case change.ACLResource:
		return t.Principals
	default:
		return NoNames()
	}
}

// Owns reports whether the resource is the team's, on a cluster of the team's.
// A sink's usual group holds its offsets, so it belongs to the same team.
func (t *Team) Owns(ref change.Ref) bool {
	if ref == change.PrincipalRef(acl.Everyone) {
		return false
	}
	if sink, isSinks := strings.CutPrefix(ref.Name, cluster.SinkGroupPrefix); isSinks && ref.Type == change.GroupResource && t.Connectors.Match(sink) {
		return true
	}
	return t.Patterns(ref.Type).Match(ref.Name)
}

// byName returns the patterns of the team's groups, connectors and principals, under the text that goes before them in a stored resource.
func (t *Team) byName() map[string]Patterns {
	return map[string]Patterns{
		change.GroupRef("").Right():                      t.Groups,
		change.GroupRef(cluster.SinkGroupPrefix).Right(): t.Connectors,
		change.ConnectorRef{}.Ref().Right():              t.Connectors,
		change.PrincipalRef("").Right():                  t.Principals,
	}
}

// MaySelfApprove reports whether the team's approvers are enough for a change of this risk.
func (t *Team) MaySelfApprove(risk change.Risk) bool {
	return t.SelfApprove != "" && !risk.Exceeds(t.SelfApprove)
}

// GrantsOf compiles teams to grants: their members may request, and their approvers approve.
func GrantsOf(teams []*Team) []Grant {
	var grants []Grant
	for _, team := range teams {
		add := func(role Role, to []string) {
			if len(to) > 0 {
				grants = append(grants, Grant{To: to, Role: role, Clusters: team.Clusters, Topics: team.Topics, Team: team})
			}
		}
		add(Requester, team.Members)
		add(Approver, team.Approvers)
	}
	return grants
}

// Owners finds the team of a resource on one cluster. The zero value knows no teams.
type Owners struct {
	teams []*Team
	// byPrefix holds the teams under the starts of their topics' patterns, since every refresh asks about every topic.
	byPrefix map[string][]candidate
}

// candidate is a team whose pattern may match a topic, if the topic's name holds text.
type candidate struct {
	team *Team
	text string
}

// OwnersOn picks the teams of a cluster. Their patterns must not overlap.
func OwnersOn(clusterName string, teams []*Team) Owners {
	var o Owners
	for _, team := range teams {
		if !team.Clusters.Match(clusterName) {
			continue
		}
		if o.byPrefix == nil {
			o.byPrefix = map[string][]candidate{}
		}
		o.teams = append(o.teams, team)
		for _, glob := range team.Topics.Globs() {
			o.byPrefix[prefixOf(glob)] = append(o.byPrefix[prefixOf(glob)], candidate{team, longestText(glob)})
		}
	}
	return o
}

// longestText returns the longest run of the glob that has no wildcard and no set.
func longestText(glob string) (longest string) {
	var run string
	for _, part := range partsOf(glob) {
		if strings.ContainsAny(part, "*?[") {
			run = ""
			continue
		}
		run += part
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// Teams lists the cluster's teams, in the config's order.
func (o Owners) Teams() []*Team { return o.teams }

// Of returns the team that owns the resource, or nil.
func (o Owners) Of(ref change.Ref) *Team {
	if ref.IsTopic() {
		return o.ofTopic(ref.Name)
	}
	for _, team := range o.teams {
		if team.Owns(ref) {
			return team
		}
	}
	return nil
}

func (o Owners) ofTopic(name string) *Team {
	for end := 0; end <= len(name) && o.byPrefix != nil; end++ {
		for _, c := range o.byPrefix[name[:end]] {
			if strings.Contains(name, c.text) && c.team.Topics.Match(name) {
				return c.team
			}
		}
	}
	return nil
}

// TeamOf names the team that owns the topic, or is empty.
func (o Owners) TeamOf(topic string) string {
	if team := o.ofTopic(topic); team != nil {
		return team.Name
	}
	return ""
}
