package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

const (
	cleanupPolicy  = "cleanup.policy"
	retentionMs    = "retention.ms"
	retentionBytes = "retention.bytes"
	minISR         = "min.insync.replicas"
)

// meaningDependsOn names what decides the effect of a config besides its own value.
var meaningDependsOn = map[string][]string{
	cleanupPolicy:  {change.EffectivePrefix + retentionMs, change.EffectivePrefix + retentionBytes},
	retentionMs:    {change.EffectivePrefix + cleanupPolicy},
	retentionBytes: {change.EffectivePrefix + cleanupPolicy},
	minISR:         {change.FieldReplicationFactor},
}

// update emits its actions in the order in which they will run.
func (b *builder) update(op change.Operation, topic cluster.Topic) {
	op = b.checkKeys(op, func(key string) bool { _, ok := topic.Configs.Get(key); return ok })
	// Repeating what is there must pass, even if it clashes with a default.
	if len(configTarget(op, topic)) > 0 {
		b.checkTogether(op, topic.Configs.With(op.Configs, op.RemoveConfigs, b.state.Defaults.Fallbacks()))
	}
	op, late := b.holdBackMinISR(op, topic)
	b.setConfigs(op, topic, false)
	b.reassign(op, topic)
	b.setConfigs(late, topic, true)
	b.addPartitions(op, topic)
	b.setMetadata(op, topic)
}

// holdBackMinISR splits off a rise of min ISR that comes with more replicas. Until they are in sync, it would stop every acks=all write.
func (b *builder) holdBackMinISR(op change.Operation, topic cluster.Topic) (first, late change.Operation) {
	late = change.Operation{Topic: op.Topic}
	after := topic.Configs.With(op.Configs, op.RemoveConfigs, b.state.Defaults.Fallbacks())
	_, known := after.Value(minISR)
	if op.ReplicationFactor == nil || *op.ReplicationFactor <= topic.ReplicationFactor() || known && limit(minISR, after) <= limit(minISR, topic.Configs) {
		return op, late
	}
	if value, given := op.Configs[minISR]; given {
		late.Configs, op.Configs = map[string]string{minISR: value}, maps.Clone(op.Configs)
		delete(op.Configs, minISR)
	} else if i := slices.Index(op.RemoveConfigs, minISR); i >= 0 {
		late.RemoveConfigs, op.RemoveConfigs = []string{minISR}, slices.Delete(slices.Clone(op.RemoveConfigs), i, i+1)
	}
	return op, late
}

// configTarget returns the overrides that the operation would change.
func configTarget(op change.Operation, topic cluster.Topic) change.Fields {
	target := change.Fields{}
	for key, value := range op.Configs {
		if have, overridden := topic.Configs.Overrides[key]; !overridden || !topicconfig.Equal(key, have, value) {
			target[change.ConfigPrefix+key] = &value
		}
	}
	for _, key := range op.RemoveConfigs {
		if _, overridden := topic.Configs.Overrides[key]; overridden {
			target[change.ConfigPrefix+key] = nil
		}
	}
	return target
}

func (b *builder) setConfigs(op change.Operation, topic cluster.Topic, afterMove bool) {
	action := change.Action{Kind: change.SetConfigs, Topic: op.Topic, AfterMove: afterMove, Target: configTarget(op, topic)}
	if len(action.Target) == 0 {
		return
	}
	edit := action.ConfigEdit()
	after := topic.Configs.With(edit.Set, edit.Remove, b.state.Defaults.Fallbacks())

	var reliesOn []string
	for _, name := range action.Target.Names() {
		_, key := splitField(name)
		action.Diff = append(action.Diff, configDiff(key, topic.Configs, after))
		reliesOn = append(append(reliesOn, change.EffectivePrefix+key), meaningDependsOn[key]...)
		if action.Target[name] == nil {
			reliesOn = append(reliesOn, change.DefaultPrefix+key)
		}
	}
	b.emit(action, reliesOn...)
}

func configDiff(key string, before, after cluster.Configs) change.Diff {
	diff := change.Diff{Field: change.ConfigPrefix + key, Before: effective(before, key), After: lookup(after.Overrides, key)}
	if _, overridden := before.Overrides[key]; !overridden {
		diff.Inherited = diff.Before
	} else if diff.After == nil {
		diff.Inherited = effective(after, key)
	}
	return diff
}

func (b *builder) checkTogether(op change.Operation, configs cluster.Configs) {
	if len(op.Configs)+len(op.RemoveConfigs) == 0 {
		return
	}
	for _, err := range topicconfig.CheckTogether(configs.Value) {
		b.invalid(op, "/configs", "%s: %s", op.Topic, err)
	}
}

func (b *builder) addPartitions(op change.Operation, topic cluster.Topic) {
	have := int32(len(topic.Partitions))
	switch {
	case op.Partitions == nil || *op.Partitions == have:
	case *op.Partitions < have:
		b.invalid(op, "/partitions", "%s has %d partitions and Kafka cannot make them fewer; keep %d or more, or create a new topic with %d and move its clients over",
			op.Topic, have, have, *op.Partitions)
	case b.state.Reassigning[op.Topic]:
		b.invalid(op, "/partitions", "%s", movingReplicas(op.Topic))
	case b.roomFor(op, *op.Partitions-have, maxRecordsAtOnce):
		target := change.Fields{change.FieldPartitions: change.Number(*op.Partitions)}
		diff := Compare(change.Fields{change.FieldPartitions: change.Number(have)}, target)
		b.emit(change.Action{Kind: change.AddPartitions, Topic: op.Topic, Target: target, Diff: diff},
			change.FieldReplicationFactor, change.EffectivePrefix+cleanupPolicy)
	}
}

func movingReplicas(topic string) string {
	return "replicas of " + topic + " are being moved, which inflates their count; wait until the move has ended"
}

func (b *builder) setMetadata(op change.Operation, topic cluster.Topic) {
	target := metadataTarget(op, topic.Metadata)
	if len(target) == 0 {
		return
	}
	b.checkKind(op, target, topic.Class, op.Partitions != nil && int(*op.Partitions) > len(topic.Partitions))
	if n := len(target.Patch(topic.Metadata).Labels); n > maxLabels {
		b.invalid(op, "/labels", "%s would have %d labels; remove some to stay within %d", op.Topic, n, maxLabels)
	}
	b.emit(change.Action{Kind: change.SetMetadata, Topic: op.Topic, Target: target, Diff: Compare(only(change.Flatten(topic), target), target)})
}

// metadataTarget returns the metadata fields that the operation would change.
func metadataTarget(op change.Operation, have cluster.Metadata) change.Fields {
	target := change.Fields{}
	for _, field := range change.TextFields {
		if want := *op.TextOf(field); want != nil && strings.TrimSpace(*want) != *change.TextOf(&have, field) {
			target[field] = change.Optional(strings.TrimSpace(*want))
		}
	}
	for key, value := range op.Labels {
		if old, ok := have.Labels[key]; !ok || old != value {
			target[change.LabelPrefix+key] = &value
		}
	}
	for _, key := range op.RemoveLabels {
		if _, ok := have.Labels[key]; ok {
			target[change.LabelPrefix+key] = nil
		}
	}
	return target
}
