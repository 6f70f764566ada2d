package text

import (
	"cmp"
	"fmt"

	"github.com/topicgate/topicgate/internal/wire"
)

// Health shows a probe's answer.
func Health(h wire.Health) string { return h.Status + "\n" }

// Me shows the caller.
func Me(me wire.Me) string {
	var p page
	p.field("Subject", me.Subject)
	p.field("Groups", list(me.Groups))
	p.gap()
	p.row("ROLE", "CLUSTERS", "TOPICS")
	for _, grant := range me.Grants {
		if grant.Team == "" {
			p.row(grant.Role, list(grant.Clusters), list(grant.Topics))
			continue
		}
		team := fmt.Sprintf("team %s, with groups %s and connectors %s", grant.Team, list(grant.ConsumerGroups), list(grant.Connectors))
		p.row(grant.Role, list(grant.Clusters), list(grant.Topics), team)
	}
	return p.String()
}

// Problem shows an error.
func Problem(problem wire.Problem) string {
	var p page
	p.line("Error %d (%s), request %s", problem.Status, problem.Code, problem.RequestID)
	if len(problem.Errors) <= 1 {
		p.line("%s", problem.Detail)
	} else {
		for _, fault := range problem.Errors {
			switch where := cmp.Or(fault.Pointer, fault.Parameter); {
			case fault.Line > 0:
				p.line("- line %d: %s", fault.Line, fault.Detail)
			case where != "":
				p.line("- %s: %s", where, fault.Detail)
			default:
				p.line("- %s", fault.Detail)
			}
		}
	}
	p.findings(problem.Findings, "")
	if problem.Change != nil {
		p.gap()
		p.change(*problem.Change)
	}
	return p.String()
}
