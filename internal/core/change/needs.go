package change

import (
	"slices"
	"strconv"
	"strings"
)

// Platform stands, among the names of teams, for the approvers by auth.grants.
const Platform = ""

// Need is a number of approvals from one team's approvers, or from the Platform.
// An approval counts for every need that its giver meets.
type Need struct {
	Team  string `json:"team"`
	Count int    `json:"count"`
	// OrPlatform says that an approver by auth.grants can give them in the team's place.
	OrPlatform bool `json:"or_platform,omitempty"`
}

// MetBy reports whether someone who speaks for these can give one of the approvals.
func (n Need) MetBy(speaksFor []string) bool {
	return slices.Contains(speaksFor, n.Team) || n.OrPlatform && slices.Contains(speaksFor, Platform)
}

// Implies reports whether the other need is met whenever this one is.
func (n Need) Implies(other Need) bool {
	narrower := n.Team == other.Team && (other.OrPlatform || !n.OrPlatform) || n.Team == Platform && other.OrPlatform
	return other.Count == 0 || narrower && n.Count >= other.Count
}

// String words the need, such as "1 from team payments or the platform".
func (n Need) String() string { return strconv.Itoa(n.Count) + " from " + n.From() }

// From words whose approvals meet the need.
func (n Need) From() string {
	switch {
	case n.Team == Platform:
		return "the platform"
	case n.OrPlatform:
		return "team " + n.Team + " or the platform"
	}
	return "team " + n.Team
}

// JoinNeeds words several.
func JoinNeeds(needs []Need) string {
	words := make([]string, len(needs))
	for i, need := range needs {
		words[i] = need.String()
	}
	return strings.Join(words, ", and ")
}

// Needed returns whose approvals the change takes. One that writes nothing of a team's takes them all from the Platform,
// and so does one that was filed before the config had teams.
func (c Change) Needed() []Need {
	if len(c.Needs) == 0 {
		return []Need{{Team: Platform, Count: c.ApprovalsRequired}}
	}
	return c.Needs
}

// Awaiting returns the approvals that are missing, the teams' first. Only a pending change and a dry run have any.
// What a narrower need will bring anyway is left out of a wider one, so an approval that meets an entry brings the change nearer.
func (c Change) Awaiting() []Need {
	if c.State != Pending && c.State != Planned {
		return nil
	}
	needs := slices.Clone(c.Needed())
	coming := map[string]int{}
	for i, need := range needs {
		needs[i].Count = max(need.Count-c.approvalsFor(need), 0)
		if !need.OrPlatform {
			coming[need.Team] = needs[i].Count
		}
	}
	for i, need := range needs {
		if need.OrPlatform {
			needs[i].Count -= coming[need.Team] + coming[Platform]
		}
	}
	return slices.DeleteFunc(needs, func(need Need) bool { return need.Count <= 0 })
}

func (c Change) approvalsFor(need Need) (given int) {
	for _, approval := range c.Approvals {
		// A release without teams takes approvals from the Platform alone, and does not say so.
		if need.MetBy(approval.For) || len(approval.For) == 0 && need.MetBy([]string{Platform}) {
			given++
		}
	}
	return given
}

// HasApprovals reports whether every need of the change is met.
func (c Change) HasApprovals() bool {
	return !slices.ContainsFunc(c.Needed(), func(need Need) bool {
		return c.approvalsFor(need) < need.Count
	})
}

// Awaited names the teams, and the Platform, whose approval would bring the change nearer.
func (c Change) Awaited() []string {
	names := []string{}
	for _, need := range c.Awaiting() {
		names = append(names, need.Team)
		if need.OrPlatform {
			names = append(names, Platform)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Consulted names the teams without whose own approval the change does not go ahead.
func (c Change) Consulted() []string {
	var names []string
	for _, need := range c.Needs {
		if need.Team != Platform && !need.OrPlatform {
			names = append(names, need.Team)
		}
	}
	return names
}

// Missing counts the approvals that are awaited, if nobody counts twice. One from the Platform stands in for every team that allows it.
func Missing(awaiting []Need) int {
	var certain, either int
	for _, need := range awaiting {
		if need.OrPlatform {
			either = max(either, need.Count)
		} else {
			certain += need.Count
		}
	}
	return certain + either
}
