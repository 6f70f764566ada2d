package plan

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/placement"
)

// reassign pins every partition's new replicas, so that the approver sees where the data goes.
func (b *builder) reassign(op change.Operation, topic cluster.Topic) {
	if op.ReplicationFactor == nil {
		return
	}
	want, have := *op.ReplicationFactor, topic.ReplicationFactor()
	switch {
	case b.state.headsFor(topic, want) || !b.enoughBrokers(op, want):
		return
	case b.state.Reassigning[op.Topic]:
		b.invalid(op, "/replication_factor", "%s", movingReplicas(op.Topic))
		return
	case b.state.Support.Lacks[cluster.MoveReplicas] != "":
		b.lacks(op, "/replication_factor", cluster.MoveReplicas)
		return
	case b.state.MovesUnknown != "":
		b.add(problem.KafkaDenied, op, "/replication_factor", "Kafka will not list the moves in progress (%s), so one of %s could not be followed; "+
			"give the service's Kafka user Describe and Alter on the cluster", b.state.MovesUnknown, op.Topic)
		return
	case b.load == nil:
		b.load = map[int32]int{}
	}
	replicas, err := placement.Change(topic, want, b.state.View.Brokers, b.load)
	if err != nil {
		b.invalid(op, "/replication_factor", "%s: %s", op.Topic, err)
		return
	}
	action := change.Action{Kind: change.Reassign, Topic: op.Topic, Target: change.Fields{}}
	if op.Throttle != nil {
		action.Throttle = *op.Throttle
	}
	action.Diff = []change.Diff{{Field: change.FieldReplicationFactor, Before: change.Number(have), After: change.Number(want)}}
	for _, p := range topic.Partitions {
		if next, changes := replicas[p.ID]; changes {
			name := change.PartitionField(change.ReplicasPrefix, p.ID)
			action.Target[name] = change.BrokerList(next)
			action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.BrokerList(p.Replicas), After: action.Target[name]})
		}
	}
	b.emit(action, change.FieldPartitions, change.FieldReplicationFactor)
}

// headsFor reports whether every partition has that many replicas, or is being moved to that many.
func (s *state) headsFor(topic cluster.Topic, replicas int32) bool {
	return !slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
		if move, moving := s.Moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]; moving {
			p.Replicas = move.Target()
		}
		return len(p.Replicas) != int(replicas)
	})
}

// reassigned returns the partitions as they are once a move has ended.
func reassigned(partitions []cluster.Partition, replicas map[int32][]int32) []cluster.Partition {
	partitions = slices.Clone(partitions)
	for i, p := range partitions {
		if next, moves := replicas[p.ID]; moves {
			partitions[i].Replicas, partitions[i].ISR = next, next
		}
	}
	return partitions
}

// moveRisk is high if any partition loses a replica.
func moveRisk(before, after cluster.Topic) change.Risk {
	for i, p := range before.Partitions {
		if len(after.Partitions[i].Replicas) < len(p.Replicas) {
			return change.High
		}
	}
	return change.Medium
}

// deadTarget says so if a move needs a broker that is down: it could never finish.
func (s *state) deadTarget(action change.Action) []string {
	targets := action.Target.Replicas()
	for _, partition := range slices.Sorted(maps.Keys(targets)) {
		for _, id := range targets[partition] {
			if !slices.ContainsFunc(s.View.Brokers, func(b cluster.Broker) bool { return b.ID == id }) {
				return []string{"broker " + *change.Number(id) + ", which is to hold replicas of " + action.Topic + ", is down"}
			}
		}
	}
	return nil
}
