package plan

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ofWholeChange keeps the findings on a change's remaining actions that also hold against the topics as they
// were before its applied steps. Otherwise its first step could raise the bar for its last.
func ofWholeChange(findings []change.Finding, c change.Change, s *state, remaining []change.Action) []change.Finding {
	if len(findings) == 0 {
		return nil
	}
	applied := c.ActionsIn(change.StepApplied)
	if len(applied) == 0 {
		return findings
	}
	whole := map[string]bool{}
	for _, finding := range judge(rewound(s.View, applied), s, remaining) {
		whole[finding.Key()] = whole[finding.Key()] || finding.Severity.Blocks()
	}
	return slices.DeleteFunc(findings, func(f change.Finding) bool { return !whole[f.Key()] })
}

func rewound(view cluster.View, applied []change.Action) cluster.View {
	view.Topics = slices.Clone(view.Topics)
	for _, action := range slices.Backward(applied) {
		i, exists := slices.BinarySearchFunc(view.Topics, action.Topic, cluster.CompareName)
		if exists && view.Topics[i].ID == action.Expect.Text(change.FieldID) {
			view.Topics[i] = without(action, view.Topics[i])
		}
	}
	return view
}

func without(action change.Action, topic cluster.Topic) cluster.Topic {
	before := only(action.Expect, action.Target)
	switch action.Kind {
	case change.SetConfigs:
		set, remove := before.Under(change.ConfigPrefix)
		inherited := map[string]cluster.Setting{}
		for _, key := range remove {
			if value := action.Expect[change.EffectivePrefix+key]; value != nil {
				inherited[key] = cluster.Setting{Value: *value, Source: cluster.SourceDefault}
			}
		}
		topic.Configs = topic.Configs.With(set, remove, inherited)
	case change.Reassign:
		topic.Partitions = reassigned(topic.Partitions, before.Replicas())
	case change.AddPartitions:
		topic.Partitions = topic.Partitions[:min(len(topic.Partitions), int(before.Int32(change.FieldPartitions)))]
	case change.SetMetadata:
		topic.Metadata = before.Patch(topic.Metadata)
	}
	return topic
}
