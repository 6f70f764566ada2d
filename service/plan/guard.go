package plan

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// judge returns the findings that the actions introduce or worsen, as they take the topics from origin to the state.
func judge(origin cluster.View, s *state, actions []change.Action) []change.Finding {
	var findings []change.Finding
	purged := map[string]bool{}
	for _, action := range actions {
		purged[action.Topic] = purged[action.Topic] || action.Kind == change.DeleteRecords
	}
	for _, name := range TopicsWritten(actions) {
		transition := rules.Transition{Purged: purged[name], Drops: s.Stakes[StakeKey{Kind: change.SetConfigs, Topic: name}]}
		if usage, read := s.Usage[name]; read {
			transition.Usage = &usage
		}
		if before, existed := origin.Topic(name); existed {
			transition.Before = &rules.Subject{Topic: before}
		}
		if after, exists := s.topic(name); exists {
			transition.After = &rules.Subject{Topic: after}
		}
		findings = append(findings, rules.Judge(transition, s.Env)...)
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
	return fmt.Sprintf("If it is meant all the same, repeat the request with a reason and %s; another admin must then approve it.", joinSome(overrides, reasonsShown))
}

// checkKind refuses to record a kind on a topic that has another, since the new kind's guards would replace its own.
// A guess gives way. So does one of Connect's usual names, to a worker that uses it in another role, as long as the topic does not grow.
func (b *builder) checkKind(op change.Operation, target change.Fields, class cluster.Class, grows bool) {
	kind := cluster.Kind(target.Text(change.FieldKind))
	givesWay := class.Tentative || class.Evidence == cluster.ByName && class.Kind.IsConnect() && !grows
	if kind != "" && kind != class.Kind && class.Kind.Special() && !givesWay {
		b.invalid(op, "/kind", "%s is a %s topic (evidence: %s), so it cannot be recorded as %s; give each role a topic of its own", op.Topic, class.Kind, class.Evidence, kind)
	}
}
