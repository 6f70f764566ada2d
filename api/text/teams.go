package text

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

// Teams shows a list of teams.
func Teams(teams wire.List[wire.Team]) string {
	var p page
	p.teamRows(teams.Items)
	for _, team := range teams.Items {
		for _, gap := range team.Unknown {
			if gap.Field != "as_of" && !slices.Contains(teams.Unknown, gap) { // the list has that reason already
				teams.Unknown = append(teams.Unknown, gap)
			}
		}
	}
	p.footer(len(teams.Items), "teams", teams.Freshness, teams.NextCursor)
	return p.String()
}

// Team shows one team.
func Team(team wire.Team) string {
	var p page
	p.field("Team", team.Name)
	if people := team.People; people != nil {
		p.field("Members", list(people.Members))
		p.field("Approvers", list(people.Approvers))
	}
	p.field("Self-approve", team.SelfApprove)
	if patterns := team.Patterns; patterns != nil {
		p.field("Topics", list(patterns.Topics))
		p.field("Consumer groups", list(patterns.ConsumerGroups))
		p.field("Connectors", list(patterns.Connectors))
		p.field("Principals", list(patterns.Principals))
	}
	p.gap()
	p.teamRows([]wire.Team{team})
	p.unknown(team.Unknown)
	return p.String()
}

// teamRows gives each team a row for each cluster, and one for the total if it has several.
func (p *page) teamRows(teams []wire.Team) {
	idle := "IDLE"
	if len(teams) > 0 {
		idle += " " + units.FormatDuration(time.Duration(teams[0].IdleSeconds)*time.Second)
	}
	p.row("TEAM", "CLUSTER", "TOPICS", "PARTITIONS", "DISK", idle, "FINDINGS", "NOTES")
	row := func(team, cluster string, f wire.TeamFigures, limits wire.TeamLimits) {
		p.row(team, cluster, ofLimit(f.Topics, limits.Topics), ofLimit(f.Partitions, limits.Partitions),
			size(f.DiskBytes), or(f.IdleTopics, unknown), findingCounts(f.Findings), teamNotes(f))
	}
	for _, team := range teams {
		for _, cluster := range team.Clusters {
			row(team.Name, cluster.Name, cluster.TeamFigures, team.Limits)
		}
		if len(team.Clusters) > 1 {
			row(team.Name, "(total)", team.TeamFigures, wire.TeamLimits{})
		}
	}
}

func ofLimit(figure *int64, limit *int) string {
	if limit == nil {
		return or(figure, unknown)
	}
	return fmt.Sprintf("%s of %d", or(figure, unknown), *limit)
}

func findingCounts(counts *wire.FindingCounts) string {
	if counts == nil {
		return unknown
	}
	var parts []string
	add := func(n int, severity string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	add(counts.Critical, "critical")
	add(counts.Error, "error")
	add(counts.Warning, "warning")
	add(counts.Info, "info")
	return inWords(parts)
}

func teamNotes(f wire.TeamFigures) string {
	var notes []string
	if f.OverLimit != nil && *f.OverLimit {
		notes = append(notes, "OVER LIMIT")
	}
	if f.Stale {
		notes = append(notes, "STALE")
	}
	if f.Partial {
		notes = append(notes, "only what you may see")
	}
	return inWords(notes)
}

func inWords(parts []string) string {
	if len(parts) == 0 {
		return none
	}
	return strings.Join(parts, ", ")
}

// Grants shows who may do what.
func Grants(grants wire.Page[wire.HeldGrant]) string {
	var p page
	p.row("TO", "ROLE", "CLUSTERS", "TOPICS", "FROM")
	for _, g := range grants.Items {
		p.row(g.To, g.Role, list(g.Clusters), list(g.Topics), grantOrigin(g))
	}
	p.more(grants.NextCursor)
	return p.String()
}

func grantOrigin(g wire.HeldGrant) string {
	if team := g.Team; team != nil {
		return fmt.Sprintf("team %s: groups %s, connectors %s, principals %s, self-approve %s",
			team.Name, list(team.ConsumerGroups), list(team.Connectors), list(team.Principals), team.SelfApprove)
	}
	if token := g.Token; token != nil {
		return fmt.Sprintf("token %s, within the rights of %s, until %s", token.ID, token.MintedBy, stamp(token.ExpiresAt))
	}
	return "auth.grants"
}
