package move

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// standing is where the partitions of one topic's move are.
type standing struct {
	arrived []int32           // at our target, with every replica in sync
	lagging []int32           // at our target, with one out of sync
	moving  []int32           // on the way there
	unsent  map[int32][]int32 // as they were, with their targets
	odd     string            // none of these
	// inflated says that a broker still lists a partition's old and new replicas together, although no move is under way.
	inflated bool
	// stranded lists those of moving of which no original replica is in sync.
	stranded []int32
}

func standingOf(action change.Action, view cluster.View, moves map[cluster.TopicPartition]cluster.Move) standing {
	topic, _ := view.Topic(action.Topic)
	if topic.ID != action.Expect.Text(change.FieldID) {
		return standing{odd: action.Topic + " was deleted during its move"}
	}
	s := standing{unsent: map[int32][]int32{}}
	before, targets := action.Expect.Replicas(), action.Target.Replicas()
	for _, p := range topic.Partitions {
		target, planned := targets[p.ID]
		move, listed := moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		switch {
		case !planned:
		case listed && slices.Equal(move.Target(), target):
			s.moving = append(s.moving, p.ID)
			if len(cluster.Without(p.ISR, before[p.ID])) == len(p.ISR) {
				s.stranded = append(s.stranded, p.ID)
			}
		case listed:
			s.odd = fmt.Sprintf("someone else is moving partition %d of %s to the brokers %s", p.ID, topic.Name, *change.BrokerList(move.Target()))
		// Kafka swaps a replica only once the new one is in sync, so then any that lags did so before.
		case slices.Equal(p.Replicas, target) && p.UnderReplicated() && len(target) != len(before[p.ID]):
			s.lagging = append(s.lagging, p.ID)
		case slices.Equal(p.Replicas, target):
			s.arrived = append(s.arrived, p.ID)
		case slices.Equal(p.Replicas, before[p.ID]):
			s.unsent[p.ID] = target
		default:
			s.inflated = s.inflated || len(p.Replicas) > max(len(target), len(before[p.ID])) && sameBrokers(p.Replicas, slices.Concat(target, cluster.Without(before[p.ID], target)))
			s.odd = fmt.Sprintf("someone else has moved partition %d of %s to the brokers %s", p.ID, topic.Name, *change.BrokerList(p.Replicas))
		}
	}
	return s
}

func cancelledByOthers(action change.Action) string {
	return "someone else has cancelled the move of " + action.Topic
}
