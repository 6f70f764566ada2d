package topic

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

var updateFields = append(slices.Clone(createOp.Fields), "remove_configs", "remove_labels", "throttle")

var updateOp = resource.Op{
	Fields:  updateFields,
	Subject: subject,
	Check:   check,
	Merge:   merge,
	Needs:   needsToUpdate,
	Lower:   lower(update, notFound),
}

var ensureOp = resource.Op{
	Fields:  updateFields,
	Subject: subject,
	Check:   check,
	Needs: func(op change.Operation, n *resource.Needs) {
		createOp.Needs(op, n)
		needsToUpdate(op, n)
	},
	Lower:   lower(update, create),
	Creates: true,
}

func needsToUpdate(op change.Operation, n *resource.Needs) {
	if len(op.RemoveConfigs) > 0 {
		n.Reverts = append(n.Reverts, op.Topic)
	}
	if op.Partitions != nil || op.ReplicationFactor != nil {
		n.Growing = append(n.Growing, op.Topic)
	}
	if op.ReplicationFactor != nil {
		if n.Brokers.Factors == nil {
			n.Brokers.Factors = map[string]int32{}
		}
		n.Brokers.Factors[op.Topic] = *op.ReplicationFactor
	}
}

// update emits its actions in the order in which they will run.
func update(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	op = checkKeys(&p.Faults, op, func(key string) bool { _, ok := topic.Configs.Get(key); return ok })
	// Repeating what is there must pass, even if it clashes with a default.
	if len(configTarget(op, topic)) > 0 {
		checkTogether(p, op, topic.Configs.With(op.Configs, op.RemoveConfigs, p.Defaults.Fallbacks()))
	}
	op, late := holdBackMinISR(p, op, topic)
	setConfigs(p, op, topic, false)
	reassign(p, op, topic)
	setConfigs(p, late, topic, true)
	addPartitions(p, op, topic)
	setMetadata(p, op, topic)
}

// holdBackMinISR splits off a rise of min ISR that comes with more replicas. Until they are in sync, it would stop every acks=all write.
func holdBackMinISR(p *resource.Planner, op change.Operation, topic cluster.Topic) (first, late change.Operation) {
	late = change.Operation{Topic: op.Topic}
	after := topic.Configs.With(op.Configs, op.RemoveConfigs, p.Defaults.Fallbacks())
	_, known := after.Value(minISR)
	addsReplicas := op.ReplicationFactor != nil && *op.ReplicationFactor > topic.ReplicationFactor()
	mayRise := !known || fields.Limit(minISR, after) > fields.Limit(minISR, topic.Configs)
	if !addsReplicas || !mayRise {
		return op, late
	}
	if value, given := op.Configs[minISR]; given {
		late.Configs = map[string]string{minISR: value}
		op.Configs = maps.Clone(op.Configs)
		delete(op.Configs, minISR)
	} else if i := slices.Index(op.RemoveConfigs, minISR); i >= 0 {
		late.RemoveConfigs = []string{minISR}
		op.RemoveConfigs = slices.Delete(slices.Clone(op.RemoveConfigs), i, i+1)
	}
	return op, late
}
