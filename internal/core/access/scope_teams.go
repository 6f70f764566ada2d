package access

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
