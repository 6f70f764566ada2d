package move

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// moving is one attempt at a batch of moves. An error from its methods means that it should be tried again later.
type moving struct {
	run     resource.Run
	brokers resource.BrokerReader
	steps   []change.Step
	actions []change.Action // one for each step
}

// Carry changes the replicas of a batch of topics, and stays until they have arrived.
// Each outcome is saved before it is acted on, so a successor can go on from any point.
func Carry(ctx context.Context, run resource.Run, steps []change.Step) error {
	m := &moving{run: run, brokers: run.Readers().Brokers, steps: steps, actions: run.Actions(steps)}
	begin := m.planThrottles
	if steps[0].Saved != nil {
		begin = m.recheckUnsent
	}
	if err := begin(ctx); err != nil {
		return err
	}
	if err := m.follow(ctx); err != nil {
		return err
	}
	return m.finish(ctx)
}

// finish takes steps that have their outcome to their end. It can be repeated.
func (m *moving) finish(ctx context.Context) error {
	if err := m.stop(ctx); err != nil {
		return err
	}
	if err := m.restoreOrder(ctx); err != nil {
		return err
	}
	leftover, err := m.liftThrottles(ctx)
	if err != nil {
		return err
	}
	after, err := m.settle(ctx)
	if err != nil {
		return err
	}
	return m.run.Conclude(ctx, m.steps, resource.Result{After: after, Rates: leftover})
}

// recheckUnsent fails the steps of a resumed move that have not reached Kafka, if they may no longer run.
func (m *moving) recheckUnsent(ctx context.Context) error {
	if !slices.ContainsFunc(m.steps, resource.IsUnsent) {
		return nil
	}
	if cancelled, err := m.run.Cancelled(ctx); cancelled || err != nil {
		return err
	}
	now, _, err := m.standings(ctx)
	if err != nil {
		return err
	}
	var untouched []*change.Step
	var toCheck []change.Step
	for i, s := range now {
		if resource.IsUnsent(m.steps[i]) && len(s.unsent) == len(m.actions[i].Target) {
			untouched = append(untouched, &m.steps[i])
			toCheck = append(toCheck, m.steps[i])
		}
	}
	if len(untouched) == 0 {
		return nil
	}
	reason, err := m.run.Recheck(ctx, toCheck)
	if err != nil || reason == "" {
		return err
	}
	for _, step := range untouched {
		resource.Fail(step, reason)
	}
	return m.run.Intend(ctx, m.steps...)
}

// reassign sends each step's partitions to their targets. A nil target cancels that partition's move.
func (m *moving) reassign(ctx context.Context, targets []map[int32][]int32) (answers map[string]error, err error) {
	var requests []cluster.Reassignment
	for i, action := range m.actions {
		if len(targets[i]) > 0 {
			requests = append(requests, cluster.Reassignment{Topic: action.Topic, Replicas: targets[i], KeepFactor: action.Kind == change.MoveReplicas})
		}
	}
	if len(requests) == 0 {
		return nil, nil
	}
	return write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[string]error { return to.Reassign(ctx, requests) })
}

// write saves the steps, and then makes one call to Kafka.
func write[K comparable](ctx context.Context, m *moving, call func(context.Context, resource.TopicWriter) map[K]error) (answers map[K]error, err error) {
	err = m.run.Write(ctx, m.steps, func(ctx context.Context, to resource.Writers) []error {
		answers = call(ctx, to.Topics)
		return slices.Collect(maps.Values(answers))
	})
	return answers, err
}

// stop cancels what is still on the way, so that nothing goes on unthrottled. It can be repeated.
//
// A cancel drops the new replicas. So a partition that has no other in sync goes on: it could lose records.
func (m *moving) stop(ctx context.Context) error {
	if !slices.ContainsFunc(m.steps, func(s change.Step) bool { return s.Saved.Outcome != change.StepApplied }) {
		return nil
	}
	now, _, err := m.standings(ctx)
	if err != nil {
		return err
	}
	cancels := make([]map[int32][]int32, len(m.steps))
	for i, s := range now {
		cancels[i] = map[int32][]int32{}
		for _, partition := range s.moving {
			cancels[i][partition] = nil
		}
		for _, partition := range s.stranded {
			delete(cancels[i], partition)
			resource.Fail(&m.steps[i], fmt.Sprintf("the move of partition %d of %s goes on without a throttle: "+
				"none of its earlier replicas is in sync, so stopping it could lose records", partition, m.actions[i].Topic))
		}
	}
	answers, err := m.reassign(ctx, cancels)
	if err != nil {
		return err
	}
	for i, action := range m.actions {
		if refusal := cluster.AsRefusal(answers[action.Topic]); refusal != nil {
			resource.Fail(&m.steps[i], fmt.Sprintf("Kafka refuses to stop the move of %s, which goes on without a throttle: %s", action.Topic, refusal))
		} else if answers[action.Topic] != nil {
			return problem.KafkaUnavailable.New("Kafka did not answer the cancelling of a move: %s", answers[action.Topic])
		}
	}
	return nil
}

// settle ends the steps by what every live broker shows, since a partition can arrive while its move
// is being stopped. It returns the topics with only what this move did to them.
func (m *moving) settle(ctx context.Context) (facts resource.Facts, err error) {
	names := resource.TopicsWritten(m.actions)
	var now []standing
	_, err = poll.Until(ctx, resource.VisibilityTimeout, func() (bool, error) {
		if now, facts, err = m.standings(ctx); err != nil {
			return false, err
		}
		all, err := m.brokers.OnEveryBroker(ctx, facts, names)
		if err != nil {
			return false, err
		}
		disputed := brokers.Disputed(all, names)
		// A broker that has yet to hear of a cancel shows the new replicas, out of sync.
		return !slices.ContainsFunc(names, func(name string) bool { return disputed[name] }) &&
			!slices.ContainsFunc(now, func(s standing) bool { return len(s.lagging) > 0 || s.inflated }), nil
	})
	if err != nil {
		return facts, err
	}
	for i, action := range m.actions {
		step := &m.steps[i]
		ours := slices.Concat(now[i].arrived, now[i].lagging)
		step.State = step.Saved.Outcome
		if step.State == change.StepApplied {
			ours = slices.Collect(maps.Keys(action.Target.Replicas())) // it may have been moved on while others in its batch were copied
		}
		step.Saved.Moved = len(ours)
		if step.Saved.Window != nil {
			step.Saved.Window.Arrived = slices.Sorted(slices.Values(ours))
		}
		if len(ours) == len(action.Target) {
			step.State = change.StepApplied
			step.Error = ""
		}
		facts.View = withOnlyMoved(facts.View, action, ours)
	}
	return facts, nil
}

// standings asks the controller before a broker, so that a move which has just ended is not taken for one that never began.
func (m *moving) standings(ctx context.Context) ([]standing, resource.Facts, error) {
	moves, err := m.brokers.Moves(ctx)
	if err != nil {
		return nil, resource.Facts{}, err
	}
	facts, err := m.readTopics(ctx)
	return change.Requests(m.actions, func(a change.Action) standing { return standingOf(a, facts.View, moves) }), facts, err
}

// readTopics reads the topics of a move. One that is missing from its answer is gone.
func (m *moving) readTopics(ctx context.Context) (resource.Facts, error) {
	facts, err := m.run.Facts(ctx, resource.Needs{Topics: resource.TopicsWritten(m.actions)})
	if err != nil {
		return facts, err
	}
	for name, cause := range facts.View.Unreadable {
		return facts, problem.KafkaUnavailable.New("%s, which is being moved, cannot be read: %s", name, cause)
	}
	return facts, m.run.SameCluster(facts)
}

// failUnsent fails the steps that have not got as far as Kafka.
func (m *moving) failUnsent(cause string) {
	for i := range m.steps {
		if resource.IsUnsent(m.steps[i]) {
			resource.Fail(&m.steps[i], cause)
		}
	}
}
