package executor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const (
	maxTries          = 5
	settleTime        = 3 * time.Second  // for a write that got no answer to show, if it landed
	visibilityTimeout = 30 * time.Second // for one that Kafka accepted
)

// write carries a batch out: the intent, the call, and what became of it.
func (r *run) write(ctx context.Context, batch []change.Step) error {
	actions := r.actions(batch)
	h := handlerOf(actions[0].Kind)
	if h.carry != nil {
		return h.carry(r, ctx, batch)
	}
	for i := range batch {
		batch[i].Tries++
	}
	deadline, err := r.intend(ctx, batch...)
	if err != nil {
		return err
	}
	answers := make([]error, len(batch))
	if h.send != nil {
		call, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		answers = h.send(call, r.Writer, actions)
		r.noteUnanswered(deadline, answers...)
	}
	return r.resolve(ctx, batch, answers)
}

// intend commits that the steps are about to be written, and returns by when the call must be over.
// Nobody outside can check our attempt number, so that is well before the lease is.
func (r *run) intend(ctx context.Context, steps ...change.Step) (deadline time.Time, err error) {
	for i := range steps {
		steps[i].State = change.StepApplying
	}
	deadline = time.Now().Add(r.lease * 2 / 3)
	err = r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.MarkApplying(ctx, r.claim); err != nil || len(r.checked) == 0 {
			return err
		}
		// What others did to these topics is recorded now, or our own write would hide it.
		return baseline.Reconcile(ctx, tx, r.change.Cluster, r.change.Plan.ClusterID, r.checked)
	})
	if err != nil {
		return deadline, err
	}
	r.change.State, r.checked = change.Applying, nil
	return deadline, nil
}

func (r *run) noteUnanswered(deadline time.Time, answers ...error) {
	if slices.ContainsFunc(answers, ambiguous) {
		r.inFlightUntil = deadline
	}
}

// ambiguous reports whether an error leaves it open that the write happened.
func ambiguous(err error) bool {
	return err != nil && cluster.AsRefusal(err) == nil && !errors.Is(err, cluster.ErrNotSent)
}

// resume settles the steps that a predecessor left with an intent.
func (r *run) resume(ctx context.Context, steps []change.Step) error {
	if h := handlerOf(r.actions(steps)[0].Kind); h.carry != nil {
		return h.carry(r, ctx, steps)
	}
	return r.resolve(ctx, steps, nil)
}

var errUnanswered = errors.New("no answer to the write was recorded")

// resolve settles steps that have an intent, by looking at the cluster. answers holds Kafka's error for
// each, and is nil when nothing is known of the writes' fate.
func (r *run) resolve(ctx context.Context, steps []change.Step, answers []error) error {
	actions := r.actions(steps)
	h := handlerOf(actions[0].Kind)
	if answers == nil {
		answers = slices.Repeat([]error{errUnanswered}, len(steps))
	}
	accepted := func(i int) bool { return answers[i] == nil }
	// A refused repeat may only mean that the first try has landed after all.
	refused := func(i int) bool { return cluster.AsRefusal(answers[i]) != nil && steps[i].Tries == 1 }
	local := h.send == nil

	var sightings []plan.Sighting
	var facts plan.Facts
	var doubt string
	settled := time.Now().Add(min(settleTime, r.lease))
	_, err := inventory.Poll(ctx, visibilityTimeout, func() (over bool, err error) {
		if sightings, facts, doubt, err = r.observe(ctx, actions); err != nil || doubt != "" {
			return false, err
		}
		for i, seen := range sightings {
			if !seen.Done && !local && !refused(i) && (accepted(i) && !h.once || !accepted(i) && time.Now().Before(settled)) {
				return false, nil
			}
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	if doubt != "" {
		return problem.KafkaUnavailable.New("the result of a write cannot be confirmed: %s", doubt)
	}

	var unsent error
	for i, seen := range sightings {
		step, answer := &steps[i], answers[i]
		switch refusal := cluster.AsRefusal(answer); {
		case refused(i) || refusal != nil && !seen.Done:
			step.State, step.Error = change.StepFailed, plan.Explain(actions[i], refusal)
		case seen.Done || local && seen.Untouched || h.once && accepted(i):
			step.State, step.Error = change.StepApplied, ""
		case accepted(i):
			step.State, step.Error = change.StepFailed, fmt.Sprintf("Kafka accepted the write to %s, but does not show it: %s", actions[i].Topic, seen.Instead)
		case seen.Untouched && h.once && ambiguous(answer):
			step.State, step.Error = change.StepFailed, fmt.Sprintf("the write to %s got no answer and shows no effect; it is not sent twice, so check the offsets and ask again", actions[i].Subject())
		case seen.Untouched:
			step.State, step.Error = change.StepPending, answer.Error()
			if errors.Is(answer, cluster.ErrNotSent) {
				step.Tries, unsent = step.Tries-1, answer
			}
		default:
			step.State, step.Error = change.StepFailed, "after an unanswered write the cluster shows neither the old state nor the new: "+seen.Instead
		}
	}
	if err := r.conclude(ctx, steps, facts); err != nil || unsent == nil {
		return err
	}
	return problem.KafkaUnavailable.New("Kafka could not be reached for a write: %s", unsent)
}

// observe asks every live broker. Its doubt says why their answers settle nothing yet.
func (r *run) observe(ctx context.Context, actions []change.Action) (agreed []plan.Sighting, facts plan.Facts, doubt string, err error) {
	needs := plan.NeedsToObserve(actions)
	if facts, err = r.Inventory.Facts(ctx, needs); err != nil {
		return nil, facts, "", err
	}
	all, err := r.Inventory.OnEveryBroker(ctx, facts, needs.Topics)
	if err != nil {
		return nil, facts, "", err
	}
	for _, facts = range all {
		if err := r.sameCluster(facts); err != nil {
			return nil, facts, "", err
		}
		sightings, unknown := plan.Observe(actions, facts)
		if unknown != nil {
			return nil, facts, unknown.Error(), nil //nolint:nilerr // a fact that is unknown is a doubt, which may pass
		}
		if agreed != nil && !slices.Equal(agreed, sightings) {
			return nil, facts, "the brokers do not agree yet", nil
		}
		agreed = sightings
	}
	return agreed, all[0], "", nil
}

// call saves the steps, which also proves the lease, and then makes one write within it.
func call[K comparable](ctx context.Context, r *run, steps []change.Step, write func(context.Context) map[K]error) (map[K]error, error) {
	deadline, err := r.intend(ctx, steps...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	answers := write(ctx)
	r.noteUnanswered(deadline, slices.Collect(maps.Values(answers))...)
	return answers, nil
}

// sameCluster refuses to judge a write by another cluster's state.
func (r *run) sameCluster(facts plan.Facts) error {
	if facts.View.ClusterID == r.change.Plan.ClusterID {
		return nil
	}
	return problem.WrongCluster.New("the change was begun on the Kafka cluster %s, but the brokers now belong to %s; point the config back at it",
		r.change.Plan.ClusterID, facts.View.ClusterID)
}
