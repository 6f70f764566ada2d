package access

import "slices"

// HasOfTeam is Has for a topic whose team is known, or is "" for none. It spares matching the teams' patterns.
func (s Scope) HasOfTeam(topic, team string) bool {
	for _, l := range s.all {
		if !slices.ContainsFunc(l.teams, func(own *Team) bool { return own.Name == team }) && !anyMatches(l.granted, topic) {
			return false
		}
	}
	return len(s.all) > 0
}

// WithinTeams names teams, one of which owns every topic in the scope. It is false if the scope may hold other topics too.
func (s Scope) WithinTeams() (names []string, within bool) {
	for _, l := range s.all {
		if len(l.granted) > 0 {
			continue
		}
		seen := map[*Team]bool{} // a member who is also an approver has the team twice
		for _, team := range l.teams {
			if !seen[team] {
				seen[team] = true
				names = append(names, team.Name)
			}
		}
		return names, true
	}
	return nil, false
}
