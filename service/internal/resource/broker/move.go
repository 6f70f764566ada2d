package broker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/balance"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var moveOp = resource.Op{
	Fields:  []string{"topic", "replicas", "throttle"},
	Subject: oneTopic,
	Check:   resource.Checks(checkMove),
	Needs:   needsLayout,
	Lower:   lowerMove,
}

func oneTopic(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.TopicRef(op.Topic), Topic: op.Topic}
}

func checkMove(f *resource.Faults, op change.Operation) {
	f.CheckTopicName(op)
	checkThrottle(f, op)
	if len(op.Replicas) == 0 {
		f.Invalid(op, "/replicas", `move_replicas needs replicas; add them, such as [{"partition": 0, "brokers": [1, 2, 3]}]`)
	}
	seen := map[int32]bool{}
	for i, placement := range op.Replicas {
		if seen[placement.Partition] {
			f.Invalid(op, placementField(i, "partition"), "partition %d is listed twice; name each once", placement.Partition)
		}
		seen[placement.Partition] = true
		checkBrokerList(f, op, placementField(i, "brokers"), placement.Brokers)
	}
}

func placementField(i int, name string) string { return fmt.Sprintf("/replicas/%d/%s", i, name) }

// findTopic adds a fault, and is false, unless the operation's topic exists.
func findTopic(p *resource.Planner, op change.Operation) (cluster.Topic, bool) {
	if !p.Readable(op) {
		return cluster.Topic{}, false
	}
	topic, exists := p.Topic(op.Topic)
	if !exists {
		p.Add(problem.TopicNotFound, op, "/topic", "%s", resource.NoSuchTopic(p.Cluster, op.Topic))
	}
	return topic, exists
}

func lowerMove(p *resource.Planner, op change.Operation) {
	topic, found := findTopic(p, op)
	if !found || !canFollowMoves(p, op) {
		return
	}
	if p.Reassigning[op.Topic] {
		p.Invalid(op, "/topic", "replicas of %s are being moved; wait until that move has ended, or cancel it", op.Topic)
		return
	}
	if p.Brokers == nil {
		p.Brokers = brokersOf(p.Facts)
	}
	before := len(p.Faults)
	var changed []change.Placement
	for i, placement := range op.Replicas {
		if checkPlacement(p, op, i, topic) {
			changed = append(changed, placement)
		}
	}
	if len(p.Faults) > before || len(changed) == 0 {
		return
	}
	slices.SortFunc(changed, func(a, b change.Placement) int { return cmp.Compare(a.Partition, b.Partition) })
	judgeRacks(p, topic, changed)
	p.Emit(moveAction(p, op, topic, changed))
}

// checkPlacement adds the faults of the i-th placement. It is true for one that changes something.
func checkPlacement(p *resource.Planner, op change.Operation, i int, topic cluster.Topic) bool {
	placement, field := op.Replicas[i], placementField(i, "brokers")
	if placement.Partition < 0 || int(placement.Partition) >= len(topic.Partitions) {
		p.Invalid(op, placementField(i, "partition"), "%s has no partition %d; its partitions are 0 to %d", topic.Name, placement.Partition, len(topic.Partitions)-1)
		return false
	}
	partition := topic.Partitions[placement.Partition]
	switch {
	case slices.Equal(partition.Replicas, placement.Brokers):
		return false
	case len(partition.Replicas) != len(placement.Brokers):
		p.Invalid(op, field, "partition %d of %s has %s, and a move keeps that number; list as many brokers, or update the topic's replication_factor",
			partition.ID, topic.Name, words.Count(len(partition.Replicas), "replica"))
	case partition.Offline():
		p.Invalid(op, field, "partition %d of %s has no leader to copy from; bring back one of its %s", partition.ID, topic.Name, brokerNames(partition.Replicas))
	}
	for _, id := range cluster.Without(placement.Brokers, partition.Replicas) {
		if broker, _ := findBroker(p, op, field, p.Brokers, id); broker.Down {
			p.Invalid(op, field, "broker %d is down, so it cannot copy %s; bring it back, or choose another", id, topic.Name)
		} else if broker.Cordoned {
			p.Invalid(op, field, "broker %d is cordoned, so it gets no replica of %s; lift its cordoned.log.dirs, or choose another", id, topic.Name)
		}
	}
	return true
}

func judgeRacks(p *resource.Planner, topic cluster.Topic, placements []change.Placement) {
	worse := slices.DeleteFunc(slices.Clone(placements), func(placement change.Placement) bool {
		return !balance.WorsensRacks(p.Brokers, topic.Partitions[placement.Partition].Replicas, placement.Brokers)
	})
	if len(worse) == 0 {
		return
	}
	p.Findings = append(p.Findings, change.Finding{
		Code:     rules.RacksWorse,
		Severity: change.Error,
		Topic:    topic.Name,
		Message: fmt.Sprintf("%s would lie in fewer racks, or less evenly across them, such as partition %d on the %s.",
			words.Count(len(worse), "partition"), worse[0].Partition, brokerNames(worse[0].Brokers)),
		Remedy: "Choose brokers in other racks.",
	})
}
