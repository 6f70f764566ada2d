package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/placement"
)

// reassign pins every partition's new replicas, so that the approver sees where the data goes.
func reassign(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	if op.ReplicationFactor == nil {
		return
	}
	want, have := *op.ReplicationFactor, topic.ReplicationFactor()
	switch {
	case headsFor(p.State, topic, want) || !enoughBrokers(p, op, want):
		return
	case p.Reassigning[op.Topic]:
		p.Invalid(op, "/replication_factor", "%s", movingReplicas(op.Topic))
		return
	case !p.Offers(op, "/replication_factor", cluster.MoveReplicas):
		return
	case p.MovesUnknown != "":
		p.Add(problem.KafkaDenied, op, "/replication_factor", "Kafka will not list the moves in progress (%s), so one of %s could not be followed; "+
			"give the service's Kafka user Describe and Alter on the cluster", p.MovesUnknown, op.Topic)
		return
	}
	replicas, err := place(p, topic, want)
	if err != nil {
		p.Invalid(op, "/replication_factor", "%s: %s", op.Topic, err)
		return
	}
	action := change.Action{Kind: change.Reassign, Topic: op.Topic, Target: change.Fields{}}
	if op.Throttle != nil {
		action.Throttle = *op.Throttle
	}
	action.Diff = []change.Diff{{Field: change.FieldReplicationFactor, Before: change.Number(have), After: change.Number(want)}}
	for _, each := range topic.Partitions {
		if next, changes := replicas[each.ID]; changes {
			name := change.PartitionField(change.ReplicasPrefix, each.ID)
			action.Target[name] = change.BrokerList(next)
			action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.BrokerList(each.Replicas), After: action.Target[name]})
		}
	}
	p.Emit(action, change.FieldPartitions, change.FieldReplicationFactor)
}

// place leaves out the brokers that are being retired or have not said whether they are cordoned,
// unless that would cost the topic a replica or a rack.
func place(p *resource.Planner, topic cluster.Topic, factor int32) (map[int32][]int32, error) {
	avoided := p.Targets.Cordoned
	if unfit := slices.Concat(p.Targets.Retiring(), p.Targets.Unread); len(unfit) > 0 {
		with, _ := placement.ChangeAvoiding(topic, factor, p.View.Brokers, avoided, nil)
		without, err := placement.ChangeAvoiding(topic, factor, p.View.Brokers, slices.Concat(avoided, unfit), nil)
		if err == nil && racksCovered(p.View, without) >= racksCovered(p.View, with) {
			avoided = slices.Concat(avoided, unfit)
		}
	}
	return placement.ChangeAvoiding(topic, factor, p.View.Brokers, avoided, p.Replicas)
}

// racksCovered sums, over the partitions, the racks that each lies in.
func racksCovered(view cluster.View, replicas map[int32][]int32) (sum int) {
	for _, list := range replicas {
		racks := map[string]bool{}
		for _, broker := range view.Brokers {
			if slices.Contains(list, broker.ID) {
				racks[broker.Rack] = true
			}
		}
		sum += len(racks)
	}
	return sum
}

// headsFor reports whether every partition has that many replicas, or is being moved to that many.
func headsFor(s *resource.State, topic cluster.Topic, replicas int32) bool {
	return !slices.ContainsFunc(topic.Partitions, func(each cluster.Partition) bool {
		if underWay, moving := s.Moves[cluster.TopicPartition{Topic: topic.Name, Partition: each.ID}]; moving {
			each.Replicas = underWay.Target()
		}
		return len(each.Replicas) != int(replicas)
	})
}

// reassigned returns the partitions as they are once a move has ended.
func reassigned(partitions []cluster.Partition, replicas map[int32][]int32) []cluster.Partition {
	partitions = slices.Clone(partitions)
	for i, each := range partitions {
		if next, moves := replicas[each.ID]; moves {
			partitions[i].Replicas = next
			partitions[i].ISR = next
		}
	}
	return partitions
}

func movingReplicas(topic string) string {
	return "replicas of " + topic + " are being moved, which inflates their count; wait until the move has ended"
}
