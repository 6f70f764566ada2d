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
func approvalsNeeded(requester access.Caller, c change.Change, written []change.Ref, settings config.Cluster) (count int, needs []change.Need) {
	count = approvalsFor(c.Risk, settings.Approvals)
	if c.BreakGlass {
		count = 0
	}
	teams, unowned := ownersOf(written, settings.Owners)
	if len(teams) == 0 {
		return count, nil
	}
	// An override takes admins, so no team's approver can give one of those approvals.
	fromPlatform, fromTeam := 0, count
	if len(c.Overrides) > 0 {
		fromTeam = 0
	}
	if unowned || len(c.Overrides) > 0 {
		fromPlatform = count
	}
	if unowned && !c.BreakGlass && !mayAskWithoutTeams(requester, c, written) {
		fromPlatform = max(fromPlatform, 1) // a team's rights never reach beyond it unseen
	}
	for _, team := range teams {
		hasApprovers := len(team.Approvers) > 0
		if !hasApprovers {
			fromPlatform = max(fromPlatform, count)
		}
		if !c.BreakGlass && !team.MaySelfApprove(c.Risk) {
			fromPlatform = max(fromPlatform, 1) // also where the cluster asks for none, or a member's word alone would do
		}
		if !c.BreakGlass && c.Risk == change.High && hasApprovers && !requester.IsInsider(team.Name, c.Cluster) {
			needs = append(needs, change.Need{Team: team.Name, Count: 1})
		}
		// Even with a count of 0, this lets the team's approvers reject and cancel the change.
		needs = append(needs, change.Need{Team: team.Name, Count: fromTeam, OrPlatform: true})
	}
	if fromPlatform > 0 {
		needs = append(needs, change.Need{Team: change.Platform, Count: fromPlatform})
	}
	return max(count, fromPlatform), needs
}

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
