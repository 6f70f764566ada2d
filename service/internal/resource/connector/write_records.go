package connector

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// carryRecords writes a source's records until the topic shows them all. The same look comes before each write and
// after it, in any attempt. So nothing is written over a commit, and the step is applied only if the connector is still idle.
func carryRecords(ctx context.Context, run resource.Run, steps []change.Step) error {
	step, action := steps[0], run.Actions(steps)[0]
	key := keyOf(action.Ref())
	for {
		facts, err := run.Facts(ctx, resource.Needs{Sources: []change.ConnectorRef{key}})
		if err == nil {
			err = run.SameCluster(facts)
		}
		if err != nil {
			return err
		}
		stored := storedIn(facts.Sources[key], action.Topic)
		state := recordsState{Ends: stored.Ends}
		if step.Saved != nil {
			state = recordsState{}
			if err := json.Unmarshal(step.Saved.State, &state); err != nil {
				return err
			}
		}
		records, failure := unwritten(action, facts.Sources[key], state)
		switch {
		case failure != "" || len(records) == 0:
			return concludeRecords(ctx, run, step, failure)
		case run.Abandoned():
			return concludeRecords(ctx, run, step, "the change was abandoned")
		case step.Tries >= resource.MaxTries:
			return concludeRecords(ctx, run, step, fmt.Sprintf("%s does not show the offsets after %d tries", action.Topic, step.Tries))
		}

		saved, _ := json.Marshal(state) // numbers always encode
		step.Saved = &change.Saved{Sent: true, State: saved}
		step.Tries++
		answer, err := resource.WriteOne(ctx, run, step, func(ctx context.Context, to resource.Writers) error {
			return to.Records.Append(ctx, stored.Topic, records)
		})
		switch refusal := cluster.AsRefusal(answer); {
		case err != nil:
			return err
		case refusal != nil:
			return concludeRecords(ctx, run, step, fmt.Sprintf("Kafka refuses to write to %s: %s", action.Topic, refusal))
		case answer != nil:
			// The change is handed on only once the write can no longer land, which could be after the connector has started.
			return problem.KafkaUnavailable.New("the write to %s was not confirmed: %s", action.Topic, answer)
		}
	}
}

func concludeRecords(ctx context.Context, run resource.Run, step change.Step, failure string) error {
	step.State = change.StepApplied
	if failure != "" {
		step.State = change.StepFailed
		step.Error = failure
	}
	if failure != "" && step.Saved != nil {
		step.Saved.Unconfirmed = true // so that the change offers an undo
		step.Error += ". Some or all of the step's offsets may have been written before that; check the connector's offsets"
	}
	return run.Conclude(ctx, []change.Step{step}, resource.Result{})
}
