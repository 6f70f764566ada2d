package plan

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	maxRecordsAtOnce     = 10_000 // KRaft's cap on the metadata records of one request; each new partition takes one
	maxPartitionsPerPlan = 200_000
)

// readable refuses to plan on a topic of which Kafka holds something back.
func (b *builder) readable(op change.Operation) bool {
	_, err := b.state.field(change.Action{Topic: op.Topic}, change.ConfigPrefix)
	if err == nil {
		return true
	}
	if cluster.IsDenied(err) {
		b.add(problem.KafkaDenied, op, nameField(op), "%s; give the service's Kafka user Describe and DescribeConfigs on it", err)
	} else {
		b.add(problem.KafkaUnavailable, op, nameField(op), "Kafka answered only in part: %s; try again shortly", err)
	}
	return false
}

// create pins the defaults of today, so that what is approved is what is made.
func (b *builder) create(op change.Operation) {
	defaults := b.state.Defaults
	op = b.checkKeys(op, func(key string) bool { _, ok := defaults.Configs[key]; return ok })
	if other, taken := b.state.byKey[cluster.CollisionKey(op.Topic)]; taken {
		b.invalid(op, nameField(op), "%s", collision(op.Topic, other, b.request.Visible(other)))
		return
	}
	partitions := b.countOrDefault(op, change.FieldPartitions, op.Partitions, defaults.Partitions)
	replicas := b.countOrDefault(op, change.FieldReplicationFactor, op.ReplicationFactor, defaults.ReplicationFactor)
	// A stand-in for a count at fault lets the broker still judge the configs.
	if !b.roomFor(op, partitions, maxRecordsAtOnce-recordsBesidePartitions(op.Configs)) {
		partitions = 1
	}
	if !b.enoughBrokers(op, replicas) {
		replicas = 1
	}
	action := change.Action{Kind: change.Create, Topic: op.Topic, Target: metadataTarget(op, cluster.Metadata{})}
	b.checkKind(op, action.Target, b.state.NewClasses[op.Topic], false)
	action.Target[change.FieldPartitions] = change.Number(partitions)
	action.Target[change.FieldReplicationFactor] = change.Number(replicas)
	for key, value := range op.Configs {
		action.Target[change.ConfigPrefix+key] = &value
	}
	action.Diff = Compare(nil, action.Target)
	b.checkTogether(op, cluster.Configs{Overrides: op.Configs, Inherited: defaults.Configs})
	b.emit(action)
}

func (b *builder) countOrDefault(op change.Operation, field string, given *int32, fallback int32) int32 {
	switch {
	case given != nil:
		return *given
	case fallback < 1:
		b.invalid(op, "/"+field, "the cluster's default for %s cannot be read; give %s for %s", field, field, op.Topic)
		return 1
	}
	return fallback
}

// recordsBesidePartitions counts the metadata records of a new topic itself and of its configs.
func recordsBesidePartitions(configs map[string]string) int {
	records := 1 + len(configs)
	if _, set := configs[minISR]; set {
		records++ // Kafka 4 also writes one that clears the eligible leaders
	}
	return records
}

// roomFor counts new partitions against the plan's limit, and against the most that fit in the topic's request.
func (b *builder) roomFor(op change.Operation, added int32, most int) bool {
	switch {
	case int(added) > most:
		b.invalid(op, "/partitions", "%s would get %d new partitions, but at most %d fit in one request: Kafka writes up to %d records at once, "+
			"and each partition, new topic and config takes one; ask for fewer, and add the rest in another change", op.Topic, added, max(most, 0), maxRecordsAtOnce)
	case b.newPartitions+int(added) > maxPartitionsPerPlan:
		b.invalid(op, "/partitions", "with %s the change would make over %d partitions; split it", op.Topic, maxPartitionsPerPlan)
	default:
		b.newPartitions += int(added)
		return true
	}
	return false
}

func (b *builder) enoughBrokers(op change.Operation, replicas int32) bool {
	live := len(b.state.View.Brokers)
	if int(replicas) > live {
		b.invalid(op, "/replication_factor", "%s would have %d replicas, but the cluster has %s alive; set replication_factor to %d or less, or bring more brokers up",
			op.Topic, replicas, count(live, "broker"), live)
	}
	return int(replicas) <= live
}

// requireIdentical lets a create be repeated. Counts and metadata that it leaves out may be anything,
// but overrides must match: a compacted topic is not the plain one that was asked for.
func (b *builder) requireIdentical(op change.Operation, topic cluster.Topic) {
	op = b.checkKeys(op, func(key string) bool { _, ok := topic.Configs.Get(key); return ok })
	have, want := change.Flatten(topic), metadataTarget(op, topic.Metadata)
	for key := range topic.Configs.Overrides {
		want[change.ConfigPrefix+key] = nil
	}
	for key, value := range op.Configs {
		want[change.ConfigPrefix+key] = &value
	}
	if op.Partitions != nil {
		want[change.FieldPartitions] = change.Number(*op.Partitions)
	}
	if op.ReplicationFactor != nil {
		want[change.FieldReplicationFactor] = change.Number(*op.ReplicationFactor)
	}
	var differences []string
	for _, name := range want.Names() {
		if !equal(name, have[name], want[name]) {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s", name, show(name, have[name]), show(name, want[name])))
		}
	}
	if len(differences) > 0 {
		b.add(problem.TopicExists, op, nameField(op), "%s exists with other settings (%s); use update or ensure to change it, or choose another name",
			op.Topic, strings.Join(differences, "; "))
	}
}
