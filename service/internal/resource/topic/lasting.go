package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/rules"
)

var lasting = resource.Lasting{
	Field:   fieldLasts,
	Reasons: lastingReasons,
	Risk:    func(s *resource.State, action change.Action) bool { return isSettled(s, action.Topic) },
	Block:   func(s *resource.State, f change.Finding) bool { return rules.Lasts(f.Code) && isSettled(s, f.Topic) },
}

// fieldLasts leaves out leaders and offsets, which move by themselves, and the brokers' defaults, which no snapshot holds.
func fieldLasts(s *resource.State, action change.Action, name string) bool {
	switch prefix, key := fields.Split(name); {
	case name == change.FieldID, name == change.FieldPartitions, change.IsMetadata(name):
		return true
	case prefix == change.ConfigPrefix, prefix == change.EffectivePrefix:
		return !topicconfig.IsThrottle(key) // a move sets those, and takes them off again when it ends
	case name == change.FieldReplicationFactor, prefix == change.ReplicasPrefix:
		return replicasStand(s, action.Topic)
	}
	return false
}

// replicasStand reports whether the topic's replicas are surely not being moved. During a move Kafka lists the old and the
// new ones together, and a cancel brings the old lists back. A snapshot has no moves, and shows one by replicas that lag.
func replicasStand(s *resource.State, name string) bool {
	topic, _ := s.View.Topic(name)
	return !s.Reassigning[name] && s.MovesUnknown == "" && !slices.ContainsFunc(topic.Partitions, cluster.Partition.UnderReplicated)
}

// isSettled reports whether all that the risks, the lasting rules and the policies read of a topic is known and at rest.
func isSettled(s *resource.State, name string) bool {
	topic, exists := s.View.Topic(name)
	if !exists {
		topic, _ = s.Topic(name) // the plan creates it
	}
	configsKnown := topic.Configs.Unknown == "" && len(topic.Configs.Inherited) > 0
	kindKnown := topic.Class.Doubt == "" && !topic.Class.Tentative
	return configsKnown && kindKnown && replicasStand(s, name)
}

// lastingReasons finds names that have been taken, and writes to topics that were to be deleted.
// It leaves out a topic's size, which retention brings down again, and its readers, which come and go.
func lastingReasons(c change.Change, s *resource.State, actions []change.Action) (reasons []string) {
	warned := recentlyWritten(c.Findings)
	for _, action := range actions {
		topic, _ := s.Topic(action.Topic)
		switch {
		case action.Kind == change.Create:
			taken, _ := recheckName(s, action) // it never fails
			reasons = append(reasons, taken...)
		case action.Kind == change.Delete && action.Stake != nil && action.Written != nil && topic.ID == action.Removal().ID:
			counted := deletion(action.Topic, cluster.Usage{Written: s.Usage[action.Topic].Written})
			// It fails where the count of records alone does not decide.
			if reason, err := writesSince(action, counted, warned[action.Topic]); err == nil && reason != "" {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}
