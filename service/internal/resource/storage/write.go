package storage

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const errAbandoned = resource.Failure("the change was abandoned before the rebuild was finished")

// attempt is one try at a step.
type attempt struct {
	run    resource.Run
	step   change.Step
	action change.Action
	topic  cluster.Topic // as last read
}

func newAttempt(run resource.Run, steps []change.Step) *attempt {
	return &attempt{run: run, step: steps[0], action: run.Actions(steps)[0]}
}

// decide makes the step's outcome of how its work has ended. It returns an error that is no failure.
func (a *attempt) decide(result error) error {
	switch {
	case result == nil:
		a.step.Saved.Outcome = change.StepApplied
	case resource.IsFailure(result):
		resource.Fail(&a.step, result.Error())
	default:
		return result
	}
	return nil
}

func (a *attempt) conclude(ctx context.Context, result resource.Result) error {
	a.step.State = a.step.Saved.Outcome
	return a.run.Conclude(ctx, []change.Step{a.step}, result)
}

// readTopic fails the step if the topic is no longer the one that was planned on.
func (a *attempt) readTopic(ctx context.Context) (resource.Facts, error) {
	name := a.action.Topic
	facts, err := a.run.Facts(ctx, resource.Needs{}.WithLogs([]string{name}))
	if err != nil {
		return facts, err
	}
	if err := a.run.SameCluster(facts); err != nil {
		return facts, err
	}
	if unreadable := facts.View.Unreadable[name]; unreadable != nil {
		return facts, resource.Unreadable(ctx, name, unreadable)
	}
	a.topic, _ = facts.View.Topic(name)
	if a.topic.ID != a.action.Expect.Text(change.FieldID) {
		return facts, resource.Failure(name + " was deleted")
	}
	return facts, nil
}

// requireRest fails the step at any sign of a worker. ends is where the partitions must end; nil for anywhere.
func (a *attempt) requireRest(ctx context.Context, ends map[int32]int64) error {
	if _, err := a.run.Cancelled(ctx); err != nil {
		return err
	}
	if a.run.Abandoned() {
		return errAbandoned
	}
	workers, err := readWorkers(ctx, a.run.Readers(), a.action.Topic, a.action.Rebuild.Groups)
	if err != nil {
		return problem.KafkaUnavailable.New("the workers' group cannot be read: %s", err)
	}
	facts, err := a.readTopic(ctx)
	if err != nil {
		return err
	}
	if len(a.topic.Partitions) != int(a.action.Expect.Int32(change.FieldPartitions)) {
		return resource.Failure(a.action.Topic + " has grown again")
	}
	why, unknown := whyUp(workers)
	if why == "" && unknown == nil {
		why, unknown = whyWritten(a.topic, facts.Logs, ends)
	}
	switch {
	case unknown != nil:
		return problem.KafkaUnavailable.New("it cannot be told whether the workers are down: %s", unknown)
	case why != "":
		return resource.Failure(why)
	}
	return nil
}

// write saves the step, and makes one call. Kafka's refusal fails the step. Since every write can be
// repeated, one without an answer is left to the next attempt, which begins once it can no longer land.
func (a *attempt) write(ctx context.Context, what string, call func(context.Context, resource.Writers) error) error {
	answer, err := a.send(ctx, call)
	if err != nil {
		return err
	}
	return a.explain(what, answer)
}

func (a *attempt) send(ctx context.Context, call func(context.Context, resource.Writers) error) (answer, err error) {
	return resource.WriteOne(ctx, a.run, a.step, call)
}

func (a *attempt) explain(what string, answer error) error {
	switch refusal := cluster.AsRefusal(answer); {
	case answer == nil:
		return nil
	case refusal != nil && !refusal.OverQuota():
		return resource.Failuref("Kafka refuses to %s: %s", what, refusal)
	}
	return problem.KafkaUnavailable.New("Kafka did not confirm the request to %s: %s", what, answer)
}

func (a *attempt) append(ctx context.Context, topic cluster.Topic, records []cluster.Record) error {
	if len(records) == 0 {
		return nil
	}
	return a.write(ctx, "write records to "+topic.Name, func(ctx context.Context, to resource.Writers) error {
		return to.Records.Append(ctx, topic, records)
	})
}
