package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/topicgate/topicgate/api/text"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

const defaultIdle = 30 * 24 * time.Hour

// TeamQuery measures a team.
type TeamQuery struct {
	FreshQuery
	// A topic with no write for this long counts as idle. It is 30d unless given.
	Idle string `json:"idle,omitempty"`
}

// TeamsQuery pages teams.
type TeamsQuery struct {
	TeamQuery
	PageQuery
}

// @Summary		List teams
// @Description	Those that you are in, or of whose topics you may see any, with what they have. A cluster that is away is marked stale.
// @ID				listTeams
// @Tags			teams
// @Produce		json,plain
// @Param			options	query		api.TeamsQuery	false	"-"
// @Success		200		{object}	wire.List[wire.Team]
// @Router			/api/v1/teams [get]
func (s *Server) listTeams(c *call) error {
	query := readTeamQuery(c.query)
	after := readCursorOrZero[string](c.query, "teams")
	limit := c.query.limit()
	if err := c.query.err(); err != nil {
		return err
	}
	page, freshness := s.Service.Teams(c.ctx, c.caller, query, after, limit)
	list := wire.List[wire.Team]{
		Items:      wire.Each(page.Items, func(state service.TeamState) wire.Team { return wireTeam(state, query.Idle) }),
		NextCursor: encodeCursor("teams", page.Next),
		Freshness:  wireFreshness(freshness),
	}
	return reply(c, http.StatusOK, list, text.Teams)
}

// @Summary		Describe a team
// @Description	What it has on each cluster and in total, beside its limits.
// @ID				getTeam
// @Tags			teams
// @Produce		json,plain
// @Param			team	path		string			true	"The team's name"
// @Param			options	query		api.TeamQuery	false	"-"
// @Success		200		{object}	wire.Team
// @Router			/api/v1/teams/{team} [get]
func (s *Server) getTeam(c *call) error {
	query := readTeamQuery(c.query)
	if err := c.query.err(); err != nil {
		return err
	}
	state, err := s.Service.Team(c.ctx, c.caller, c.path("team"), query)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wireTeam(state, query.Idle), text.Team)
}

func readTeamQuery(q *query) service.TeamQuery {
	return service.TeamQuery{Idle: cmp.Or(q.duration("idle"), defaultIdle), Fresh: q.flag("fresh")}
}

func wireTeam(state service.TeamState, idle time.Duration) wire.Team {
	team := state.Team
	out := wire.Team{
		Name:        team.Name,
		TeamFigures: wireTeamFigures(state.Total),
		Limits:      wire.TeamLimits(team.Limits),
		SelfApprove: selfApproveOf(team),
		IdleSeconds: int64(idle.Seconds()),
		Clusters: wire.Each(state.Clusters, func(on service.TeamOnCluster) wire.TeamCluster {
			return wire.TeamCluster{Name: on.Cluster, TeamFigures: wireTeamFigures(on.TeamFigures)}
		}),
	}
	if state.ShowsPatterns {
		out.Patterns = &wire.TeamPatterns{
			Topics:         wire.Array(team.Topics.Globs()),
			ConsumerGroups: wire.Array(team.Groups.Globs()),
			Connectors:     wire.Array(team.Connectors.Globs()),
			Principals:     wire.Array(team.Principals.Globs()),
		}
	}
	if state.ShowsPeople {
		out.People = &wire.TeamPeople{Members: wire.Array(team.Members), Approvers: wire.Array(team.Approvers)}
	}
	return out
}

func selfApproveOf(team *access.Team) string { return cmp.Or(string(team.SelfApprove), "none") }

func wireTeamFigures(f service.TeamFigures) wire.TeamFigures {
	out := wire.TeamFigures{
		Topics:     f.Topics.Ptr(),
		Partitions: f.Partitions.Ptr(),
		DiskBytes:  f.DiskBytes.Ptr(),
		IdleTopics: f.IdleTopics.Ptr(),
		OverLimit:  f.OverLimit,
		Partial:    f.Partial,
		Stale:      f.Stale,
		AsOf:       wire.OptionalTime(f.AsOf),
		Unknown:    wire.FromUnknown(f.Unknown),
	}
	if f.Findings != nil {
		out.Findings = &wire.FindingCounts{
			Critical: f.Findings[change.Critical],
			Error:    f.Findings[change.Error],
			Warning:  f.Findings[change.Warning],
			Info:     f.Findings[change.Info],
		}
	}
	return out
}
