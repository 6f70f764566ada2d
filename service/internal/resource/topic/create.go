package topic

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

const (
	maxRecordsAtOnce     = 10_000 // KRaft's cap on the metadata records of one request; each new partition takes one
	maxPartitionsPerPlan = 200_000
)

var createOp = resource.Op{
	Fields:  []string{"topic", "partitions", "replication_factor", "configs", "owner", "description", "labels", "kind", "connect_group"},
	Subject: subject,
	Check:   check,
	Needs:   func(op change.Operation, n *resource.Needs) { n.Creating = append(n.Creating, op.Topic) },
	Lower:   lower(requireIdentical, create),
	Creates: true,
}

// create pins the defaults of today, so that what is approved is what is made.
func create(p *resource.Planner, op change.Operation) {
	defaults := p.Defaults
	op = checkKeys(&p.Faults, op, func(key string) bool { _, ok := defaults.Configs[key]; return ok })
	if other, taken := p.Taken(op.Topic); taken {
		p.Invalid(op, resource.NameField(op), "%s", resource.Collision(op.Topic, other, p.Visible(other)))
		return
	}
	partitions := countOrDefault(p, op, change.FieldPartitions, op.Partitions, defaults.Partitions)
	replicas := countOrDefault(p, op, change.FieldReplicationFactor, op.ReplicationFactor, defaults.ReplicationFactor)
	// A stand-in for a count at fault lets the broker still judge the configs.
	if !roomFor(p, op, partitions, maxRecordsAtOnce-recordsBesidePartitions(op.Configs)) {
		partitions = 1
	}
	if !enoughBrokers(p, op, replicas) {
		replicas = 1
	}
	action := change.Action{Kind: change.Create, Topic: op.Topic, Target: metadataTarget(op, cluster.Metadata{})}
	checkKind(p, op, action.Target, p.NewClasses[op.Topic], false)
	action.Target[change.FieldPartitions] = change.Number(partitions)
	action.Target[change.FieldReplicationFactor] = change.Number(replicas)
	for key, value := range op.Configs {
		action.Target[change.ConfigPrefix+key] = &value
	}
	action.Diff = fields.Compare(nil, action.Target)
	checkTogether(p, op, cluster.Configs{Overrides: op.Configs, Inherited: defaults.Configs})
	p.Emit(action)
}

func countOrDefault(p *resource.Planner, op change.Operation, field string, given *int32, fallback int32) int32 {
	switch {
	case given != nil:
		return *given
	case fallback < 1:
		p.Invalid(op, "/"+field, "the cluster's default for %s cannot be read; give %s for %s", field, field, op.Topic)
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
func roomFor(p *resource.Planner, op change.Operation, added int32, most int) bool {
	switch {
	case int(added) > most:
		p.Invalid(op, "/partitions", "%s would get %d new partitions, but at most %d fit in one request: Kafka writes up to %d records at once, "+
			"and each partition, new topic and config takes one; ask for fewer, and add the rest in another change", op.Topic, added, max(most, 0), maxRecordsAtOnce)
	case p.NewPartitions+int(added) > maxPartitionsPerPlan:
		p.Invalid(op, "/partitions", "with %s the change would make over %d partitions; split it", op.Topic, maxPartitionsPerPlan)
	default:
		p.NewPartitions += int(added)
		return true
	}
	return false
}

func enoughBrokers(p *resource.Planner, op change.Operation, replicas int32) bool {
	live := len(p.View.Brokers)
	if int(replicas) > live {
		p.Invalid(op, "/replication_factor", "%s would have %d replicas, but the cluster has %s alive; set replication_factor to %d or less, or bring more brokers up",
			op.Topic, replicas, words.Count(live, "broker"), live)
	}
	return int(replicas) <= live
}

// requireIdentical lets a create be repeated. Counts and metadata that it leaves out may be anything,
// but overrides must match: a compacted topic is not the plain one that was asked for.
func requireIdentical(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	op = checkKeys(&p.Faults, op, func(key string) bool { _, ok := topic.Configs.Get(key); return ok })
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
		if !fields.Equal(name, have[name], want[name]) {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s", name, fields.Show(name, have[name]), fields.Show(name, want[name])))
		}
	}
	if len(differences) > 0 {
		p.Add(problem.TopicExists, op, resource.NameField(op), "%s exists with other settings (%s); use update or ensure to change it, or choose another name",
			op.Topic, strings.Join(differences, "; "))
	}
}
