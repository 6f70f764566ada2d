package executor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const (
	topicsMovedAtOnce = 50
	movePoll          = 500 * time.Millisecond
	// The controller knows of a move's end before the brokers show it, so an odd state must last to count.
	oddStatePatience = 15 * time.Second
)

// move changes the replicas of a batch of topics, and stays until they have arrived. What it throttles
// is saved first and undone last, so that a successor can end it from any point.
func (r *run) move(ctx context.Context, steps []change.Step) error {
	if steps[0].Saved == nil {
		if failure, err := r.planThrottles(ctx, steps); err != nil {
			return err
		} else if failure != "" {
			steps[0].State, steps[0].Error, steps[0].Saved = change.StepFailed, failure, nil
			return r.save(ctx, steps[:1], func(tx *store.Tx) error { return tx.MarkApplying(ctx, r.claim) })
		}
	}
	if steps[0].Saved.Outcome == "" {
		if err := r.followMove(ctx, steps); err != nil {
			return err
		}
	}
	leftover, err := r.liftThrottles(ctx, steps)
	if err != nil {
		return err
	}
	facts, err := r.awaitAgreement(ctx, r.actions(steps))
	if err != nil {
		return err
	}
	for i := range steps {
		steps[i].State = steps[i].Saved.Outcome
	}
	return r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.LeaveRates(ctx, r.change.Cluster, leftover); err != nil {
			return err
		}
		return r.record(ctx, tx, steps, facts)
	})
}

// standing is where the partitions of one topic's move are.
type standing struct {
	arrived int
	moving  []int32           // on the way to our target
	unsent  map[int32][]int32 // as they were, with their targets
	odd     string            // neither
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
		case listed && slices.Equal(slices.DeleteFunc(slices.Clone(move.Replicas), func(id int32) bool { return slices.Contains(move.Removing, id) }), target):
			s.moving = append(s.moving, p.ID)
		case !listed && slices.Equal(p.Replicas, target):
			if !p.UnderReplicated() {
				s.arrived++
			}
		case !listed && slices.Equal(p.Replicas, before[p.ID]):
			s.unsent[p.ID] = target
		default:
			s.odd = fmt.Sprintf("someone else has moved partition %d of %s, which is now on the brokers %s", p.ID, topic.Name, *change.BrokerList(p.Replicas))
		}
	}
	return s
}

func (r *run) standings(ctx context.Context, actions []change.Action) ([]standing, error) {
	moves, err := r.Inventory.Moves(ctx)
	if err != nil {
		return nil, err
	}
	facts, err := r.Inventory.Facts(ctx, plan.NeedsToObserve(actions))
	if err != nil {
		return nil, err
	}
	if err := r.sameCluster(facts); err != nil {
		return nil, err
	}
	for _, unreadable := range facts.View.Unreadable {
		return nil, problem.KafkaUnavailable.New("a topic that is being moved cannot be read: %s", unreadable)
	}
	return change.Requests(actions, func(a change.Action) standing { return standingOf(a, facts.View, moves) }), nil
}

// followMove starts what has not started and waits for the end. It sets every step's outcome.
func (r *run) followMove(ctx context.Context, steps []change.Step) (err error) {
	actions := r.actions(steps)
	failures := make([]string, len(steps))
	var now []standing
	calm := time.Now() // when nothing was last odd
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, movePoll) {
		if r.change.Cancellation, err = r.store.Cancellation(ctx, r.change.ID); err != nil {
			return err
		}
		if now, err = r.standings(ctx, actions); err != nil {
			return err
		}
		arrived, odd, progressed := true, false, false
		for i, s := range now {
			if steps[i].Saved.Sent && len(s.unsent) > 0 && s.odd == "" {
				s.odd = "someone else has cancelled the move of " + actions[i].Topic
			}
			if odd = odd || s.odd != ""; s.odd != "" && time.Since(calm) > oddStatePatience {
				failures[i] = s.odd
			}
			arrived, progressed = arrived && s.arrived == len(actions[i].Target), progressed || s.arrived != steps[i].Saved.Moved
			steps[i].Saved.Moved = s.arrived
		}
		if !odd {
			calm = time.Now()
		}
		if arrived || r.change.Cancellation != nil || slices.ContainsFunc(failures, isSet) {
			break
		}
		if slices.ContainsFunc(steps, func(s change.Step) bool { return !s.Saved.Sent }) {
			err = r.startMove(ctx, steps, now, failures)
		} else if progressed {
			_, err = r.intend(ctx, steps...)
		}
		if err == nil {
			err = r.pause(ctx, pause)
		}
		if err != nil {
			return err
		}
	}
	return r.stopMove(ctx, steps, now, failures)
}

func isSet(text string) bool { return text != "" }

// pause waits, unless the replica is stopping: a move goes on in Kafka, and a successor follows it.
func (r *run) pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-r.stopping:
		return errStopping
	case <-time.After(length):
		return nil
	}
}

// startMove sets the throttles and sends the partitions that are still as they were. Sending one twice does no harm.
func (r *run) startMove(ctx context.Context, steps []change.Step, now []standing, failures []string) (err error) {
	if failures[0], err = r.applyThrottles(ctx, steps); err != nil || failures[0] != "" {
		return err
	}
	targets := make([]map[int32][]int32, len(steps))
	for i := range steps {
		if !steps[i].Saved.Sent {
			targets[i] = now[i].unsent
		}
	}
	answers, err := r.reassign(ctx, steps, targets)
	if err != nil {
		return err
	}
	var unanswered error
	for i, action := range r.actions(steps) {
		if refusal := cluster.AsRefusal(answers[action.Topic]); refusal != nil {
			failures[i] = plan.Explain(action, refusal)
		} else if answers[action.Topic] == nil {
			steps[i].Saved.Sent = true
		} else if steps[i].Tries++; steps[i].Tries > maxTries {
			failures[i] = fmt.Sprintf("the move of %s could not be started in %d tries: %s", action.Topic, maxTries, answers[action.Topic])
		} else {
			unanswered = answers[action.Topic]
		}
	}
	if _, err = r.intend(ctx, steps...); err == nil && unanswered != nil {
		return problem.KafkaUnavailable.New("Kafka did not answer a move: %s", unanswered)
	}
	return err
}

// reassign sends each step's partitions to their targets. A nil target cancels that partition's move.
func (r *run) reassign(ctx context.Context, steps []change.Step, targets []map[int32][]int32) (answers map[string]error, err error) {
	var requests []cluster.Reassignment
	for i, action := range r.actions(steps) {
		if len(targets[i]) > 0 {
			requests = append(requests, cluster.Reassignment{Topic: action.Topic, Replicas: targets[i]})
		}
	}
	if len(requests) == 0 {
		return nil, nil
	}
	return call(ctx, r, steps, func(ctx context.Context) map[string]error { return r.Writer.Reassign(ctx, requests) })
}

// stopMove cancels what is still on the way, so that nothing goes on unthrottled, and sets the outcomes.
func (r *run) stopMove(ctx context.Context, steps []change.Step, now []standing, failures []string) error {
	actions := r.actions(steps)
	cancels := make([]map[int32][]int32, len(steps))
	for i, s := range now {
		cancels[i] = map[int32][]int32{}
		for _, partition := range s.moving {
			cancels[i][partition] = nil
		}
	}
	answers, err := r.reassign(ctx, steps, cancels)
	if err != nil {
		return err
	}
	for i, action := range actions {
		if refusal := cluster.AsRefusal(answers[action.Topic]); refusal != nil {
			failures[i] = fmt.Sprintf("Kafka refuses to stop the move of %s, which goes on without a throttle: %s", action.Topic, refusal)
		} else if answers[action.Topic] != nil {
			return problem.KafkaUnavailable.New("Kafka did not answer the cancelling of a move: %s", answers[action.Topic])
		}
	}
	for i, action := range actions {
		switch saved := steps[i].Saved; {
		case saved.Moved == len(action.Target):
			saved.Outcome = change.StepApplied
		case failures[i] != "":
			saved.Outcome, steps[i].Error = change.StepFailed, failures[i]
		default:
			saved.Outcome = change.StepCancelled
		}
	}
	return nil
}

// awaitAgreement returns the topics once every live broker shows them alike, with their moves over.
func (r *run) awaitAgreement(ctx context.Context, actions []change.Action) (facts plan.Facts, err error) {
	needs := plan.NeedsToObserve(actions)
	_, err = inventory.Poll(ctx, visibilityTimeout, func() (bool, error) {
		if facts, err = r.Inventory.Facts(ctx, needs); err != nil {
			return false, err
		}
		all, err := r.Inventory.OnEveryBroker(ctx, facts, needs.Topics)
		if err != nil {
			return false, err
		}
		disputed := inventory.Disputed(all, needs.Topics)
		return !slices.ContainsFunc(actions, func(a change.Action) bool { return disputed[a.Topic] || showsMove(a, all) }), nil
	})
	return facts, err
}

// showsMove reports whether a broker still shows a replica that is being added.
func showsMove(action change.Action, all []plan.Facts) bool {
	before := action.Expect.Replicas()
	return slices.ContainsFunc(all, func(facts plan.Facts) bool {
		topic, _ := facts.View.Topic(action.Topic)
		return slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
			was, planned := before[p.ID]
			return planned && len(p.Replicas) > len(was) && p.UnderReplicated()
		})
	})
}
