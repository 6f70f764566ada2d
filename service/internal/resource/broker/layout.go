package broker

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/balance"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
)

// This file translates between the facts, the planner in balance, and actions.

// anyRoom stands for a disk whose room is unknown. The review of the plan reports that.
const anyRoom = math.MaxInt64 / 4

// brokersOf lists, by id, those that are up, those that are known to be down, and any other that a partition names.
func brokersOf(facts resource.Facts) []balance.Broker {
	byID := map[int32]balance.Broker{}
	for _, b := range facts.Layout.Known {
		byID[b.ID] = balance.Broker{ID: b.ID, Rack: b.Rack, Down: true}
	}
	for _, b := range facts.View.Brokers {
		held := facts.Layout.Holdings[b.ID]
		broker := balance.Broker{ID: b.ID, Rack: b.Rack, Cordoned: held.Disk.Cordoned, Room: anyRoom}
		if room, largest := move.Room(held); room.Known {
			broker.Room = room.Value
			broker.Largest = largest.Value
		}
		byID[b.ID] = broker
	}
	for _, topic := range facts.View.Topics {
		for _, p := range topic.Partitions {
			for _, id := range p.Replicas {
				if _, known := byID[id]; !known {
					byID[id] = balance.Broker{ID: id, Down: true, RackUnknown: true}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b balance.Broker) int { return cmp.Compare(a.ID, b.ID) })
}

// findBroker adds a fault, and is false, if the cluster has no broker with that id.
func findBroker(p *resource.Planner, op change.Operation, field string, brokers []balance.Broker, id int32) (balance.Broker, bool) {
	ids := make([]int32, len(brokers))
	for i, b := range brokers {
		ids[i] = b.ID
		if b.ID == id {
			return b, true
		}
	}
	p.Invalid(op, field, "there is no broker %d on cluster %s; its brokers are %s", id, p.Cluster, *change.BrokerList(ids))
	return balance.Broker{}, false
}

// canFollowMoves adds a fault, and is false, if moves cannot be made or listed.
func canFollowMoves(p *resource.Planner, op change.Operation) bool {
	if !p.Offers(op, "", cluster.MoveReplicas) {
		return false
	}
	if p.MovesUnknown != "" {
		p.Add(problem.KafkaDenied, op, "", "Kafka will not list the moves in progress (%s), so none could be followed; "+
			"give the service's Kafka user Describe and Alter on the cluster", p.MovesUnknown)
	}
	return p.MovesUnknown == ""
}

// canPlan adds a fault, and is false, unless the planner has what it needs: every topic that may be seen, with its size.
func canPlan(p *resource.Planner, op change.Operation) bool {
	if !isAlone(p, op) || !canFollowMoves(p, op) {
		return false
	}
	switch err := cmp.Or(p.Layout.Unknown, passingGap(p.Facts)); {
	case err == nil:
		return true
	case resource.WillNotTell(err):
		p.Add(problem.KafkaDenied, op, "", "%s needs the sizes of the replicas, which Kafka does not tell: %s; "+
			"give the service's Kafka user Describe on the cluster, or name the brokers yourself with move_replicas", op.Op, err)
	default:
		p.Add(problem.KafkaUnavailable, op, "", "Kafka answered only in part: %s; try again shortly", err)
	}
	return false
}

// passingGap returns why a topic could not be read, unless an ACL is the cause.
func passingGap(facts resource.Facts) error {
	for _, name := range slices.Sorted(maps.Keys(facts.View.Unreadable)) {
		if err := facts.View.Unreadable[name]; !cluster.IsDenied(err) {
			return err
		}
	}
	return nil
}

// partitionsOf lists the topics' partitions for the planner. One without a leader has nobody to copy from, and is left out.
func partitionsOf(facts resource.Facts, topics []cluster.Topic) (partitions []balance.Partition) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if !p.Offline() {
				partitions = append(partitions, balance.Partition{
					TopicPartition: cluster.TopicPartition{Topic: topic.Name, Partition: p.ID},
					Replicas:       p.Replicas,
					Bytes:          facts.Layout.Size(topic.Name, p).Value,
				})
			}
		}
	}
	return partitions
}

// emitPlan adds a step for each topic that the planner moves.
func emitPlan(p *resource.Planner, op change.Operation, c balance.Cluster, plan balance.Plan) {
	byTopic := map[string][]change.Placement{}
	for _, m := range plan.Moves {
		partition := c.Partitions[m.Partition]
		byTopic[partition.Topic] = append(byTopic[partition.Topic], change.Placement{Partition: partition.Partition, Brokers: m.To})
	}
	for _, name := range slices.Sorted(maps.Keys(byTopic)) {
		topic, _ := p.Topic(name)
		action := moveAction(p, op, topic, byTopic[name])
		action.Skippable = true
		p.Emit(action)
	}
	if len(plan.Moves) > 0 {
		p.Forecast = &change.Forecast{LeastBytes: &plan.LeastBytes}
	}
}

// moveAction gives partitions of a topic the replicas of the placements, which are in order.
func moveAction(p *resource.Planner, op change.Operation, topic cluster.Topic, placements []change.Placement) change.Action {
	action := stepOn(topic, change.MoveReplicas)
	if op.Throttle != nil {
		action.Throttle = *op.Throttle
	}
	bytes := cluster.Known(0)
	for _, placement := range placements {
		partition := topic.Partitions[placement.Partition]
		name := change.PartitionField(change.ReplicasPrefix, partition.ID)
		action.Target[name] = change.BrokerList(placement.Brokers)
		action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.BrokerList(partition.Replicas), After: action.Target[name]})
		for range cluster.Without(placement.Brokers, partition.Replicas) {
			bytes = bytes.Plus(p.Layout.Size(topic.Name, partition))
		}
	}
	action.Stake = &change.Stake{Bytes: bytes.Ptr()}
	return action
}

// stepOn returns an action on the topic that writes nothing yet.
func stepOn(topic cluster.Topic, kind change.ActionKind) change.Action {
	return change.Action{Kind: kind, Resource: new(change.TopicRef(topic.Name)), Topic: topic.Name, Target: change.Fields{}}
}

// describeMoves sums up the steps of a drain or a rebalance, such as "move 33 partitions of 12 topics".
func describeMoves(op change.Operation, actions []change.Action) string {
	var topics, partitions int
	for _, action := range actions {
		if action.Kind == change.MoveReplicas {
			topics++
			partitions += len(action.Target)
		}
	}
	text := "move " + words.Count(partitions, "partition") + " of " + words.Count(topics, "topic")
	if op.Throttle != nil {
		text += move.AtThrottle(*op.Throttle)
	}
	return text
}

const namesShown = 20

// someOf lists names once each, and counts those beyond the first few.
func someOf(names []string) string { return words.ListSome(resource.Distinct(names), namesShown) }

// brokerNames writes "broker 4" or "brokers 4,5".
func brokerNames(ids []int32) string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return words.Plural(len(ids), "broker") + " " + *change.BrokerList(ids)
}
