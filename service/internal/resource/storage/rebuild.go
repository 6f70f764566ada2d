package storage

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
)

var rebuildOp = resource.Op{
	Fields: []string{"topic", "to", "connect_group"},
	Subject: func(op change.Operation) resource.Subject {
		return resource.Subject{Ref: refOf(op.Topic), Topic: op.Topic}
	},
	Check: check,
	Needs: needs,
	Lower: lower,
}

func check(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	before := len(*f)
	f.CheckTopicName(op)
	if err := cluster.CheckName(op.To); op.To != "" && err != nil {
		f.Invalid(op, "/to", "%s", err)
	}
	if op.ConnectGroup != nil {
		op.ConnectGroup = change.Optional(strings.TrimSpace(*op.ConnectGroup))
	}
	if op.ConnectGroup != nil {
		f.CheckLength(op, "/connect_group", "the Connect cluster's group", *op.ConnectGroup, resource.MaxGroupName)
	}
	return op, len(*f) == before
}

func needs(op change.Operation, n *resource.Needs) {
	need := resource.StorageNeed{Topic: op.Topic, To: op.To}
	if op.ConnectGroup != nil {
		need.Groups = []string{*op.ConnectGroup}
	}
	n.Storage = append(n.Storage, need)
	if op.To != "" {
		n.Topics = append(n.Topics, op.To)
		n.Creating = append(n.Creating, op.To)
	}
}

func lower(p *resource.Planner, op change.Operation) {
	if !p.Readable(op) {
		return
	}
	stored, exists := p.View.Topic(op.Topic)
	if !exists {
		p.Add(problem.TopicNotFound, op, "/topic", "%s", resource.NoSuchTopic(p.Cluster, op.Topic))
		return
	}
	facts := p.Storage[op.Topic]
	if !fitsKind(p, op, facts.Class) || !standsAlone(p, op) || !knowsWorkers(p, op, facts.Workers) || !hasRights(p, op, facts) || !isAtRest(p, op, stored, facts) {
		return
	}
	rebuild := facts.Survey.Rebuild
	for _, group := range facts.Workers.Groups {
		rebuild.Groups = append(rebuild.Groups, group.Name)
	}
	action := change.Action{Topic: op.Topic, Resource: new(refOf(op.Topic)), Target: change.Fields{}, Diff: facts.Survey.Diff, Rebuild: &rebuild}
	reliesOn := []string{change.FieldPartitions}
	for _, partition := range stored.Partitions {
		reliesOn = append(reliesOn, change.PartitionField(change.EndOffsetPrefix, partition.ID))
	}
	if facts.Class.Kind == cluster.ConnectConfigs {
		lowerCopy(p, op, stored, action, reliesOn)
		return
	}

	// The step borrows the policy and puts it back, so the policy must be right before it.
	topic.Compact(p, op, op.Topic)
	if rebuild.Split+rebuild.Away == 0 {
		return
	}
	action.Kind = change.RebuildOffsets
	if facts.Class.Kind == cluster.ConnectStatus {
		action.Kind = change.EmptyStatuses
	} else {
		rebuild.Trimmed = trimmedAfter(stored, p.Logs)
	}
	for key := range trimmable {
		reliesOn = append(reliesOn, change.ConfigPrefix+key)
	}
	p.Emit(action, reliesOn...)
}

func fitsKind(p *resource.Planner, op change.Operation, class cluster.Class) bool {
	switch {
	case !class.Kind.IsConnect() && class.Doubt != "":
		p.Add(problem.KafkaUnavailable, op, "/topic", "it is unknown whether %s is one of Connect's storage topics: %s", op.Topic, class.Doubt)
	case !class.Kind.IsConnect():
		p.Invalid(op, "/topic", "%s is of the kind %s, and only Connect's config, offsets and status topics can be rebuilt; if it is one, state that under `kinds` in the cluster's config",
			op.Topic, class.Kind)
	case class.Tentative:
		p.Invalid(op, "/topic", "that %s is a %s topic is only a guess; state it under `kinds` in the cluster's config, or list its Connect cluster there", op.Topic, class.Kind)
	case class.Kind == cluster.ConnectConfigs && op.To == "":
		p.Invalid(op, "/to", "Kafka cannot remove partitions, so a config topic is copied into a new one; name that in to")
	case class.Kind != cluster.ConnectConfigs && op.To != "":
		p.Invalid(op, "/to", "%s is a %s topic, which is rebuilt in place; leave out to", op.Topic, class.Kind)
	default:
		return true
	}
	return false
}

// standsAlone refuses any other operation on the topics, since the rebuild is planned on them as they are.
func standsAlone(p *resource.Planner, op change.Operation) bool {
	for _, other := range p.Operations {
		itself := other.Op == op.Op && other.Topic == op.Topic
		if !itself && other.Topic != "" && (other.Topic == op.Topic || other.Topic == op.To) {
			p.Invalid(op, "/topic", "the request also has a %s of %s; a rebuild takes the topic as it is, so send the two apart", other.Op, other.Topic)
			return false
		}
	}
	return true
}

func knowsWorkers(p *resource.Planner, op change.Operation, workers resource.Workers) bool {
	groupless := slices.ContainsFunc(workers.Owners, func(c cluster.ConnectCluster) bool { return c.GroupID == "" })
	if op.ConnectGroup == nil && (len(workers.Groups) == 0 || groupless) {
		p.Invalid(op, "/connect_group", "it is not known which workers use %s, and they must be down; give their group.id as connect_group", op.Topic)
		return false
	}
	if op.ConnectGroup != nil && len(workers.Groups) > 1 && !groupless &&
		!slices.ContainsFunc(workers.Owners, func(c cluster.ConnectCluster) bool { return c.GroupID == *op.ConnectGroup }) {
		p.Invalid(op, "/connect_group", "%s is used by the workers of another group than %s; correct connect_group, or leave it out", op.Topic, problem.Quote(*op.ConnectGroup))
		return false
	}
	for _, group := range workers.Groups {
		if group.ProtocolType != "" && group.ProtocolType != workerProtocol {
			p.Invalid(op, "/connect_group", "%s is a group of the type %s, and not one of Connect's workers; give the group.id in their config",
				problem.Quote(group.Name), problem.Quote(group.ProtocolType))
			return false
		}
	}
	return true
}

func hasRights(p *resource.Planner, op change.Operation, facts resource.StorageFacts) bool {
	for _, name := range slices.Sorted(maps.Keys(facts.Denied)) {
		p.Add(problem.KafkaDenied, op, "/topic", "Topicgate's principal lacks the ACL %s on the topic %s, which this rebuild takes; grant it, and ask again",
			strings.Join(facts.Denied[name], " and "), name)
	}
	return len(facts.Denied) == 0
}

func isAtRest(p *resource.Planner, op change.Operation, stored cluster.Topic, facts resource.StorageFacts) bool {
	why, err := whyUp(facts.Workers)
	if why == "" && err == nil && facts.Survey == nil { // it was replaced between two reads
		err = errors.New("its records were not read")
	}
	if why == "" && err == nil {
		why, err = whyWritten(stored, p.Logs, facts.Survey.Ends)
	}
	switch {
	case err != nil && cluster.IsDenied(err):
		p.Add(problem.KafkaDenied, op, "/topic", "it cannot be told whether the workers are down: %s", err)
	case err != nil:
		p.Add(problem.KafkaUnavailable, op, "/topic", "it cannot be told whether %s is at rest: %s; try again shortly", op.Topic, err)
	case why != "":
		p.Add(problem.WorkersRunning, op, "/topic", "%s cannot be rebuilt while %s; stop every worker, and ask again. One that was killed stays in its group until its session.timeout.ms",
			op.Topic, why)
	}
	return why == "" && err == nil
}

// trimmedAfter adds what this rebuild will remove to what earlier ones have. What had expired before does not count.
func trimmedAfter(stored cluster.Topic, logs map[cluster.TopicPartition]cluster.Range) int64 {
	trimmed := stored.Metadata.Trimmed
	for _, partition := range stored.Partitions {
		trimmed += logs[cluster.TopicPartition{Topic: stored.Name, Partition: partition.ID}].Length().Value
	}
	return trimmed
}
