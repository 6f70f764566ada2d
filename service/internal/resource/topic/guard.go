package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/rules"
)

// judge returns the findings that the actions introduce or worsen, as they take the topics from how they were to how the state has them.
func judge(origin resource.Facts, s *resource.State, actions []change.Action) []change.Finding {
	var findings []change.Finding
	purges := map[string]*change.Stake{}
	for _, action := range actions {
		if action.Kind == change.DeleteRecords {
			purges[action.Topic] = action.Stake
		}
	}
	for _, name := range resource.TopicsWritten(actions) {
		purge, purged := purges[name]
		transition := rules.Transition{Purged: purged, Purges: purge, Drops: s.Stakes[resource.StakeKey{Kind: change.SetConfigs, Topic: name}]}
		if keys, read := s.Keys[name]; read {
			transition.Keys = &keys
		}
		if usage, read := s.Usage[name]; read {
			transition.Usage = &usage
		}
		if before, existed := origin.View.Topic(name); existed {
			transition.Before = &rules.Subject{Topic: before}
		}
		if after, exists := s.Topic(name); exists {
			transition.After = &rules.Subject{Topic: after}
		}
		findings = append(findings, rules.Judge(transition, s.Env)...)
		if codes := s.PoliciesLeft[name]; len(codes) > 0 {
			findings = append(findings, rules.PoliciesLeft(name, resource.Distinct(codes)))
		}
	}
	return findings
}

// rewind takes the applied edits back, newest first. Creates, purges and deletes stay as they are.
func rewind(facts resource.Facts, applied []change.Action) resource.Facts {
	topics := slices.Clone(facts.View.Topics)
	for _, action := range slices.Backward(applied) {
		i, exists := slices.BinarySearchFunc(topics, action.Topic, cluster.CompareName)
		if takeBack := takeBacks[action.Kind]; takeBack != nil && exists && topics[i].ID == action.Expect.Text(change.FieldID) {
			takeBack(&topics[i], action, fields.Only(action.Expect, action.Target))
		}
	}
	facts.View.Topics = topics
	return facts
}

// takeBacks holds how each edit is taken back. before has the values that it has replaced.
var takeBacks = map[change.ActionKind]func(topic *cluster.Topic, action change.Action, before change.Fields){
	change.SetConfigs: func(topic *cluster.Topic, action change.Action, before change.Fields) {
		set, remove := before.Under(change.ConfigPrefix)
		inherited := map[string]cluster.Setting{}
		for _, key := range remove {
			if value := action.Expect[change.EffectivePrefix+key]; value != nil {
				inherited[key] = cluster.Setting{Value: *value, Source: cluster.SourceDefault}
			}
		}
		topic.Configs = topic.Configs.With(set, remove, inherited)
	},
	change.Reassign: func(topic *cluster.Topic, _ change.Action, before change.Fields) {
		topic.Partitions = reassigned(topic.Partitions, before.Replicas())
	},
	change.AddPartitions: func(topic *cluster.Topic, _ change.Action, before change.Fields) {
		topic.Partitions = topic.Partitions[:min(len(topic.Partitions), int(before.Int32(change.FieldPartitions)))]
	},
	change.SetMetadata: func(topic *cluster.Topic, _ change.Action, before change.Fields) {
		topic.Metadata = before.Patch(topic.Metadata)
	},
}
