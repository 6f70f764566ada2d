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
	maxTries          = 5
	settleTime        = 3 * time.Second  // for a write that got no answer to show, if it landed
	visibilityTimeout = 30 * time.Second // for one that Kafka accepted
)

// write commits the intent for a batch, sends it, and records what became of it.
func (r *run) write(ctx context.Context, batch []change.Step) error {
	for i := range batch {
		batch[i].State, batch[i].Error = change.StepApplying, ""
		batch[i].Tries++
	}
	// Kafka cannot check our attempt number, so the call must be over well before the lease is.
	deadline := time.Now().Add(r.lease * 2 / 3)
	if err := r.save(ctx, batch, func(tx *store.Tx) error { return tx.MarkApplying(ctx, r.claim) }); err != nil {
		return err
	}
	r.change.State = change.Applying

	actions := r.actions(batch)
	answers := map[string]error{}
	if send := handlers[actions[0].Kind].send; send != nil {
		call, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		for topic, err := range send(call, r.Writer, actions) {
			answers[topic] = err
			if cluster.AsRefusal(err) == nil {
				r.inFlightUntil = deadline
			}
		}
	}
	return r.resolve(ctx, batch, answers)
}

// resolve settles steps that have an intent, by looking at the cluster. answers holds Kafka's errors
// by topic, and is nil when the write was a predecessor's, so that nothing is known of its fate.
func (r *run) resolve(ctx context.Context, steps []change.Step, answers map[string]error) error {
	actions := r.actions(steps)
	accepted := func(i int) bool { return answers != nil && answers[actions[i].Topic] == nil }
	// A refused repeat may only mean that the first try has landed after all.
	refused := func(i int) bool { return cluster.AsRefusal(answers[actions[i].Topic]) != nil && steps[i].Tries == 1 }
	local := handlers[actions[0].Kind].send == nil

	var sightings []plan.Sighting
	var facts plan.Facts
	var doubt string
	settled := time.Now().Add(min(settleTime, r.lease))
	_, err := inventory.Poll(ctx, visibilityTimeout, func() (over bool, err error) {
		if sightings, facts, doubt, err = r.observe(ctx, actions); err != nil || doubt != "" {
			return false, err
		}
		for i, seen := range sightings {
			if !seen.Done && !local && !refused(i) && (accepted(i) || time.Now().Before(settled)) {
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

	for i, seen := range sightings {
		step, answer := &steps[i], answers[actions[i].Topic]
		switch refusal := cluster.AsRefusal(answer); {
		case refused(i) || refusal != nil && !seen.Done:
			step.State, step.Error = change.StepFailed, plan.Explain(actions[i], refusal)
		case seen.Done || local && seen.Untouched:
			step.State, step.Error = change.StepApplied, ""
		case accepted(i):
			step.State, step.Error = change.StepFailed, fmt.Sprintf("Kafka accepted the write to %s, but does not show it: %s", actions[i].Topic, seen.Instead)
		case seen.Untouched && answer != nil:
			step.State, step.Error = change.StepPending, answer.Error()
		case seen.Untouched:
			step.State = change.StepPending
		default:
			step.State, step.Error = change.StepFailed, "after an unanswered write the cluster shows neither the old state nor the new: "+seen.Instead
		}
	}
	return r.save(ctx, steps, func(tx *store.Tx) error { return r.record(ctx, tx, steps, facts) })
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
		if facts.View.ClusterID != r.change.Plan.ClusterID {
			return nil, facts, "", problem.WrongCluster.New("the change was begun on the Kafka cluster %s, but the brokers now belong to %s; point the config back at it",
				r.change.Plan.ClusterID, facts.View.ClusterID)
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
