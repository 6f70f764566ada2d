package plan

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// judge returns the findings that the actions introduce or worsen.
func judge(before resource.Facts, after *resource.State, actions []change.Action) []change.Finding {
	var findings []change.Finding
	actions = table.All.Guarded(actions)
	for _, each := range table.All.Types {
		if each.Judge != nil {
			findings = append(findings, each.Judge(before, after, actions)...)
		}
	}
	return findings
}

// blocks returns the findings that stop a plan with these overrides, and the overrides that lifted one.
func blocks(findings []change.Finding, overrides []string) (standing []change.Finding, used []string) {
	given := make(map[string]bool, len(overrides))
	for _, override := range overrides {
		given[override] = true
	}
	for _, finding := range findings {
		switch {
		case !finding.Severity.Blocks():
		case !finding.Final && given[finding.Key()]:
			used = append(used, finding.Key())
		default:
			standing = append(standing, finding)
		}
	}
	slices.Sort(used)
	return standing, slices.Compact(used)
}

// WayOut tells a caller what can be done about the findings that block a plan.
func WayOut(standing []change.Finding) string {
	if i := slices.IndexFunc(standing, func(f change.Finding) bool { return f.Final }); i >= 0 {
		return fmt.Sprintf("No override lifts %s.", standing[i].Key())
	}
	overrides := make([]string, len(standing))
	for i, finding := range standing {
		overrides[i] = "override=" + finding.Key()
	}
	return fmt.Sprintf("If it is meant all the same, repeat the request with a reason and %s; another admin must then approve it.", fields.JoinSome(overrides))
}

// ofWholeChange keeps the findings on a change's remaining actions that also hold against the cluster as it
// was before its applied steps. Otherwise its first step could raise the bar for its last.
func ofWholeChange(findings []change.Finding, c change.Change, s *resource.State, remaining []change.Action) []change.Finding {
	if len(findings) == 0 {
		return nil
	}
	applied := c.ActionsIn(change.StepApplied)
	if len(applied) == 0 {
		return findings
	}
	origin := s.Facts
	for _, each := range table.All.Types {
		if each.Rewind != nil {
			origin = each.Rewind(origin, applied)
		}
	}
	blocking := map[string]bool{}
	for _, finding := range judge(origin, s, remaining) {
		blocking[finding.Key()] = blocking[finding.Key()] || finding.Severity.Blocks()
	}
	return slices.DeleteFunc(findings, func(f change.Finding) bool { return !blocking[f.Key()] })
}
