package transaction

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// attempt is one attempt at an abort. In its methods, a failure is why the step fails,
// and an error means that it should be tried again later.
type attempt struct {
	run       resource.Run
	step      change.Step
	action    change.Action
	partition cluster.TopicPartition
	sent      sent
}

// carry looks before each write, and after it. So it starts and resumes alike.
func carry(ctx context.Context, run resource.Run, steps []change.Step) (err error) {
	a := &attempt{run: run, step: steps[0], action: run.Actions(steps)[0]}
	a.partition = partitionOf(a.action.Ref())
	a.step.Saved = new(*cmp.Or(a.step.Saved, &change.Saved{}))
	if a.sent, err = sentBy(a.step); err != nil {
		return err
	}
	// A reason to stop takes one more look, since its cause may be an earlier write that has landed after all.
	for failure := ""; ; {
		seen, err := a.look(ctx)
		switch {
		case err != nil:
			return err
		case seen.over:
			return resource.Finish(ctx, a.run, a.step, seen.failure)
		case failure != "":
			return resource.Finish(ctx, a.run, a.step, failure)
		}
		if failure, err = a.checkAndSend(ctx, seen); err != nil {
			return err
		}
	}
}

// checkAndSend makes the next write, if the plan still holds.
func (a *attempt) checkAndSend(ctx context.Context, seen sighting) (failure string, err error) {
	fence := seen.producer.MustBeFenced()
	switch planned := a.action.Expect; {
	case a.run.Abandoned():
		return fmt.Sprintf("the change was abandoned while %s was still open", inWords(a.action)), nil
	case a.step.Tries >= resource.MaxTries:
		return fmt.Sprintf("%s is still open after %d writes; the brokers' logs have the reason", inWords(a.action), a.step.Tries), nil
	case string(seen.producer.Status) != planned.Text(fieldStatus):
		return fmt.Sprintf("%s is now %s, not %s as planned", inWords(a.action), seen.producer.Status, planned.Text(fieldStatus)), nil
	case fieldsOf(seen.producer).Text(fieldEpoch) != planned.Text(fieldEpoch) || fence && !mayFence(a.action):
		return fmt.Sprintf("the producer of %s has another epoch than it had in the plan", inWords(a.action)), nil
	}
	if failure, err := a.run.Recheck(ctx, []change.Step{a.step}); failure != "" || err != nil {
		return failure, err
	}
	return a.send(ctx, seen, fence)
}

// send notes a write in the step, and then makes it. Without a clear answer, the next attempt finds out what became of it.
func (a *attempt) send(ctx context.Context, seen sighting, fence bool) (failure string, err error) {
	before := a.sent
	a.step.Tries++
	a.note(sent{Fence: before.Fence || fence, Marker: before.Marker || !fence})
	answer, err := resource.WriteOne(ctx, a.run, a.step, func(ctx context.Context, to resource.Writers) error {
		if fence {
			return to.Transactions.FenceProducer(ctx, seen.producer)
		}
		return to.Transactions.WriteAbortMarker(ctx, a.partition, seen.leader, seen.producer)
	})
	if err != nil {
		return "", err
	}
	switch refusal := cluster.AsRefusal(answer); {
	case answer == nil:
		a.note(sent{Fence: a.sent.Fence, Marker: a.sent.Marker, MarkerTaken: !fence})
	case refusal != nil:
		a.note(before)
		failure = resource.Refused("abort", a.action, refusal)
	case errors.Is(answer, cluster.ErrNotSent):
		a.note(before)
		a.step.Tries--
		err = problem.KafkaUnavailable.New("Kafka could not be reached for a write: %s", answer)
	default:
		return "", problem.KafkaUnavailable.New("the abort of %s was not confirmed: %s", inWords(a.action), answer)
	}
	return failure, cmp.Or(a.run.Intend(ctx, a.step), err)
}

func (a *attempt) note(writes sent) {
	a.sent = writes
	a.step.Saved.Sent = writes.Fence || writes.Marker
	a.step.Saved.State, _ = json.Marshal(writes) // booleans always encode
}
