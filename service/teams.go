package service

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

// TeamQuery says how to measure teams.
type TeamQuery struct {
	Idle  time.Duration // a topic with no write for this long is idle
	Fresh bool
}

// TeamState is a team as one caller may see it.
type TeamState struct {
	Team *access.Team
	// ShowsPatterns is false for a caller who sees only some of its topics, since a pattern can be the name of another.
	ShowsPatterns bool
	// ShowsPeople is true for the team itself and for admins.
	ShowsPeople bool
	Total       TeamFigures
	Clusters    []TeamOnCluster // by name
}

// TeamOnCluster is what a team has on one cluster.
type TeamOnCluster struct {
	Cluster string
	TeamFigures
}

// Teams lists by name the teams that the caller is in, or of whose topics they may see any.
func (s *Service) Teams(ctx context.Context, caller access.Caller, q TeamQuery, after string, limit int) (Page[TeamState, string], Freshness) {
	views := s.teamViews(ctx, caller, q, "")
	teams := teamsIn(views)
	names := slices.Sorted(maps.Keys(teams))
	start := sort.Search(len(names), func(i int) bool { return names[i] > after })
	listed := pageOf(names[start:], limit, func(name string) string { return name })
	page := Page[TeamState, string]{Next: listed.Next}
	for _, name := range listed.Items {
		page.Items = append(page.Items, s.teamState(caller, teams[name], views))
	}
	freshness := Freshness{Total: len(names), AsOf: time.Now()}
	for _, view := range views {
		if view.outage != "" {
			freshness.Stale = true
			freshness.Unknown = append(freshness.Unknown, view.gap("items", view.outage))
		}
		if !view.snapshot.Empty() && view.snapshot.AsOf.Before(freshness.AsOf) {
			freshness.AsOf = view.snapshot.AsOf
		}
	}
	return page, freshness
}

// Team describes one of the teams that Teams lists.
func (s *Service) Team(ctx context.Context, caller access.Caller, name string, q TeamQuery) (TeamState, error) {
	views := s.teamViews(ctx, caller, q, name)
	if team := teamsIn(views)[name]; team != nil {
		return s.teamState(caller, team, views), nil
	}
	hint := "see the list of teams"
	if known := s.wholeTeams(caller); len(known) > 0 {
		hint = suggest.Hint(name, known)
	}
	return TeamState{}, problem.TeamNotFound.New("there is no team %s that you may see; %s", problem.Quote(name), hint)
}

// wholeTeams names the teams that the caller sees whatever topics they have, which takes no read of Kafka.
func (s *Service) wholeTeams(caller access.Caller) (names []string) {
	for _, inv := range s.clusters {
		scope := caller.Scope(access.Viewer, inv.Config.Name)
		for _, team := range inv.Config.Owners.Teams() {
			if seesAllOf(scope, team.Name) {
				names = append(names, team.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func teamsIn(views []*teamView) map[string]*access.Team {
	teams := map[string]*access.Team{}
	for _, view := range views {
		for name, share := range view.shares {
			teams[name] = share.team
		}
	}
	return teams
}

func (s *Service) teamState(caller access.Caller, team *access.Team, views []*teamView) TeamState {
	state := TeamState{Team: team}
	total := newTeamTally()
	var whole []string
	for _, view := range views {
		share := view.shares[team.Name]
		if share == nil {
			continue
		}
		one := newTeamTally()
		one.add(view, share)
		state.Clusters = append(state.Clusters, TeamOnCluster{Cluster: view.name, TeamFigures: one.TeamFigures})
		total.add(view, share)
		if share.whole {
			whole = append(whole, view.name)
			state.ShowsPatterns = true
			state.ShowsPeople = state.ShowsPeople || share.own || caller.Scope(access.Admin, view.name).Everything()
		}
	}
	for _, inv := range s.clusters {
		if name := inv.Config.Name; team.Clusters.Match(name) && !slices.Contains(whole, name) {
			total.setPartial()
		}
	}
	state.Total = total.TeamFigures
	return state
}
