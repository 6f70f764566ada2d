package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

var partitionsStep = resource.Step{
	Since:          1,
	Order:          resource.OrderPartitions,
	Event:          change.TopicUpdated,
	Verb:           "add partitions to",
	Ability:        cluster.AddPartitions,
	Rights:         ownTopic,
	Describe:       describeDiff,
	Apply:          withinReach(applyPartitions),
	MovesKeys:      true,
	NeedsToRecheck: needsMoves,
	Recheck:        recheckNotMoving,
	Baseline:       partitionsBaseline,
	Write: resource.Write{
		Send:         sendGrowths,
		Validate:     validateGrowths,
		ByController: true,
		IfDone:       []string{"INVALID_PARTITIONS"},
	},
}

func addPartitions(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	have := int32(len(topic.Partitions))
	switch {
	case op.Partitions == nil || *op.Partitions == have:
	case *op.Partitions < have:
		p.Invalid(op, "/partitions", "%s has %d partitions and Kafka cannot make them fewer; keep %d or more, or create a new topic with %d and move its clients over",
			op.Topic, have, have, *op.Partitions)
	case p.Reassigning[op.Topic]:
		p.Invalid(op, "/partitions", "%s", movingReplicas(op.Topic))
	case roomFor(p, op, *op.Partitions-have, maxRecordsAtOnce):
		target := change.Fields{change.FieldPartitions: change.Number(*op.Partitions)}
		diff := fields.Compare(change.Fields{change.FieldPartitions: change.Number(have)}, target)
		p.Emit(change.Action{Kind: change.AddPartitions, Topic: op.Topic, Target: target, Diff: diff},
			change.FieldReplicationFactor, change.EffectivePrefix+cleanupPolicy)
	}
}

// applyPartitions is high on a compacted topic: keys move to other partitions, where compaction can never remove their old values.
func applyPartitions(s *resource.State, action change.Action) change.Risk {
	_, after := edit(s, action, func(t *cluster.Topic) {
		t.Partitions = grown(t.Partitions, action.Growth().Partitions, t.ReplicationFactor())
	})
	if policy, known := after.Configs.Value(cleanupPolicy); known && !slices.Contains(topicconfig.List(policy), "compact") {
		return change.Medium
	}
	return change.High
}
