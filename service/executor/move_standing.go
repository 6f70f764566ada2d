package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

// standing is where the partitions of one topic's move are.
type standing struct {
	arrived []int32           // at our target, with every replica in sync
	lagging []int32           // at our target, with one out of sync
	moving  []int32           // on the way there
	unsent  map[int32][]int32 // as they were, with their targets
	odd     string            // none of these
}

func standingOf(action change.Action, view cluster.View, moves map[cluster.TopicPartition]cluster.Move) standing {
	topic, _ := view.Topic(action.Topic)
	if topic.ID != action.Expect.Text(change.FieldID) {
		return standing{odd: action.Topic + " was deleted during its move"}
	}
	s, before, targets := standing{unsent: map[int32][]int32{}}, action.Expect.Replicas(), action.Target.Replicas()
	for _, p := range topic.Partitions {
		target, planned := targets[p.ID]
		move, listed := moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		switch {
		case !planned:
		case listed && slices.Equal(move.Target(), target):
			s.moving = append(s.moving, p.ID)
		case listed:
			s.odd = fmt.Sprintf("someone else is moving partition %d of %s to the brokers %s", p.ID, topic.Name, *change.BrokerList(move.Target()))
		case slices.Equal(p.Replicas, target) && p.UnderReplicated():
			s.lagging = append(s.lagging, p.ID)
		case slices.Equal(p.Replicas, target):
			s.arrived = append(s.arrived, p.ID)
		case slices.Equal(p.Replicas, before[p.ID]):
			s.unsent[p.ID] = target
		default:
			s.odd = fmt.Sprintf("someone else has moved partition %d of %s to the brokers %s", p.ID, topic.Name, *change.BrokerList(p.Replicas))
		}
	}
	return s
}

// standings asks the controller before a broker, so that a move which has just ended is not taken for one that never began.
func (r *run) standings(ctx context.Context, actions []change.Action) ([]standing, plan.Facts, error) {
	moves, err := r.Inventory.Moves(ctx)
	if err != nil {
		return nil, plan.Facts{}, err
	}
	facts, err := r.readMoved(ctx, actions)
	return change.Requests(actions, func(a change.Action) standing { return standingOf(a, facts.View, moves) }), facts, err
}

// readMoved reads the topics of a move. One that is missing from its answer is gone.
func (r *run) readMoved(ctx context.Context, actions []change.Action) (plan.Facts, error) {
	facts, err := r.Inventory.Facts(ctx, plan.NeedsToObserve(actions))
	if err != nil {
		return facts, err
	}
	for name, cause := range facts.View.Unreadable {
		return facts, problem.KafkaUnavailable.New("%s, which is being moved, cannot be read: %s", name, cause)
	}
	return facts, r.sameCluster(facts)
}
