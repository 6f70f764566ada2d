package access

import "slices"

// Rights returns the caller's grants as their minter, their token or their portal cuts them down. It is for showing:
// of two patterns that overlap only in part, such as "a*" and "*b", no one glob is the overlap. Scope decides.
func (c Caller) Rights() []Grant {
	rights := c.Grants
	for _, bounds := range c.Within {
		rights = meet(rights, bounds, func(a, b Role) (Role, bool) {
			if a.Includes(b) {
				return b, true
			}
			return a, b.Includes(a)
		})
	}
	if c.delegation != nil {
		rights = meet(rights, c.delegation.Rights(), func(a, b Role) (Role, bool) { return a, b == Delegate })
	}
	return rights
}

func meet(grants, bounds []Grant, roleOf func(a, b Role) (Role, bool)) (met []Grant) {
	for _, grant := range grants {
		for _, bound := range bounds {
			role, shared := roleOf(grant.Role, bound.Role)
			clusters := overlap(grant.Clusters, bound.Clusters)
			topics := overlap(grant.Topics, bound.Topics)
			team := sharedTeam(grant, bound)
			if team != nil {
				topics = &team.Topics
			}
			if !shared || clusters == nil || topics == nil {
				continue
			}
			if next := (Grant{Role: role, Clusters: *clusters, Topics: *topics, Team: team}); !slices.ContainsFunc(met, next.sameRights) {
				met = append(met, next)
			}
		}
	}
	return met
}

// sharedTeam returns the team of which both grants give everything, or nil.
func sharedTeam(a, b Grant) *Team {
	switch {
	case a.Team == b.Team || b.Topics.Match(WholeCluster):
		return a.Team
	case a.Topics.Match(WholeCluster):
		return b.Team
	}
	return nil
}

func (g Grant) sameRights(other Grant) bool {
	return g.Role == other.Role && g.Team == other.Team &&
		slices.Equal(g.Clusters.Globs(), other.Clusters.Globs()) && slices.Equal(g.Topics.Globs(), other.Topics.Globs())
}

// overlap keeps each side's globs that lie within the other's, or is nil if none does.
func overlap(a, b Patterns) *Patterns {
	within := func(inner, outer Patterns) []string {
		return slices.DeleteFunc(slices.Clone(inner.Globs()), func(glob string) bool { return !outer.Match(glob) })
	}
	globs := slices.Compact(slices.Sorted(slices.Values(append(within(a, b), within(b, a)...))))
	if len(globs) == 0 {
		return nil
	}
	both, _ := ParsePatterns(globs...) // each has been parsed before
	return &both
}
