package service

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
)

// approvalsNeeded says how many people must approve a new change at least and, if it writes something of a team's, who.
// Both are stored with the change, so a later config neither eases nor hardens them.
//
// Every team that is involved gets a need, even one of no approvals, since that lets its approvers reject and cancel the change.
func approvalsNeeded(requester access.Caller, c change.Change, written, consulted []change.Ref, settings config.Cluster) (count int, needs []change.Need) {
	teams, unowned := ownersOf(written, settings.Owners)
	if c.BreakGlass {
		for _, team := range teams {
			needs = append(needs, change.Need{Team: team.Name, OrPlatform: true})
		}
		return 0, needs
	}
	count = approvalsFor(c.Risk, settings.Approvals)
	if len(teams) == 0 {
		return count, nil
	}

	var fromPlatform int
	if unowned || len(c.Overrides) > 0 || slices.ContainsFunc(teams, hasNoApprovers) {
		fromPlatform = count
	}
	// Beyond a team's own word it takes one even where the cluster asks for none, or a member could do it alone.
	tooRisky := slices.ContainsFunc(teams, func(team *access.Team) bool { return !team.MaySelfApprove(c.Risk) })
	if tooRisky || unowned && !mayAskWithoutTeams(requester, c, written) {
		fromPlatform = max(fromPlatform, 1)
	}

	mustApprove, _ := ownersOf(consulted, settings.Owners)
	for _, team := range teams {
		fromOutside := c.Risk == change.High && !requester.IsInsider(team.Name, c.Cluster)
		if (fromOutside || slices.Contains(mustApprove, team)) && !hasNoApprovers(team) {
			needs = append(needs, change.Need{Team: team.Name, Count: 1})
		}
		needs = append(needs, change.Need{Team: team.Name, Count: count, OrPlatform: true})
	}
	if fromPlatform > 0 {
		needs = append(needs, change.Need{Team: change.Platform, Count: fromPlatform})
	}
	return max(count, fromPlatform), needs
}

func hasNoApprovers(team *access.Team) bool { return len(team.Approvers) == 0 }

func mayAskWithoutTeams(requester access.Caller, c change.Change, written []change.Ref) bool {
	scope := requester.WithoutTeams().Scope(access.Requester, c.Cluster)
	return scope.Everything() || scope.HasAll(c.Topics) && !slices.Contains(written, change.TopicRef(access.WholeCluster))
}

// ownersOf returns the teams that own what a plan writes, by name, and whether it also writes something that none owns.
func ownersOf(written []change.Ref, owners access.Owners) (teams []*access.Team, unowned bool) {
	if len(owners.Teams()) == 0 {
		return nil, true
	}
	found := map[*access.Team]bool{}
	for _, ref := range written {
		found[owners.Of(ref)] = true
	}
	unowned = found[nil]
	delete(found, nil)
	return slices.SortedFunc(maps.Keys(found), func(a, b *access.Team) int { return cmp.Compare(a.Name, b.Name) }), unowned
}

func approvalsFor(risk change.Risk, required config.Approvals) int {
	switch risk {
	case change.Low:
		return required.Low
	case change.Medium:
		return required.Medium
	}
	return cmp.Or(required.High, 1)
}
