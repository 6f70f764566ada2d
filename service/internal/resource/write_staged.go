package resource

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The times that every write gets.
const (
	// SettleTime is for a write that got no answer to show, if it has landed.
	SettleTime = 3 * time.Second
	// VisibilityTimeout is for a write that Kafka has accepted to show on every broker.
	VisibilityTimeout = 30 * time.Second
)

// MaxTries is how often a write is sent before its step fails.
const MaxTries = 5

// ErrUnanswered stands for the answer to a write that an earlier attempt may have sent.
var ErrUnanswered = errors.New("no answer to the write was recorded")

// Run is what a staged step may ask of the executor. A step saves each stage in its Saved before it acts on it,
// so that another replica can go on from any point. After an error from any method, it returns that error.
type Run interface {
	// Actions returns the steps' actions, with any target that Follow has moved.
	Actions(steps []change.Step) []change.Action
	// Lease is how long the attempt may go without renewing its claim. Waits are scaled to it.
	Lease() time.Duration
	Log() *slog.Logger
	// Abandoned reports whether an admin has asked to end the change, whatever is left undone.
	Abandoned() bool
	// Cancelled reads whether anyone has asked to stop the change.
	Cancelled(ctx context.Context) (bool, error)
	// Begun reports whether the change has ever committed an intent.
	Begun() bool
	// Pause waits. It fails if the replica is stopping.
	Pause(ctx context.Context, length time.Duration) error

	Readers() Readers
	// Facts reads live.
	Facts(ctx context.Context, needs Needs) (Facts, error)
	// SameCluster fails if the facts are not those of the Kafka cluster that the plan is for.
	SameCluster(facts Facts) error
	// Recheck says why the steps may no longer run, or "" if they still may. It then notes in
	// their Saved any target that has moved.
	Recheck(ctx context.Context, steps []change.Step) (reason string, err error)
	// Lock takes the lock of a Rolling step, and is false while another change has it. Conclude frees it.
	Lock(ctx context.Context, step change.Step) (bool, error)
	// RecheckEach says of each Rolling step why it may no longer run, or "" if it still may.
	RecheckEach(ctx context.Context, steps []change.Step) (reasons []string, err error)
	// AwaitRates returns once no replica is putting back the throttle rates that an earlier change has left.
	AwaitRates(ctx context.Context) error

	// Intend commits the steps as applying, with their Saved.
	Intend(ctx context.Context, steps ...change.Step) error
	// Write is Intend and then send, with a deadline inside the lease. send returns every answer that it got,
	// so that no successor looks at the cluster while an unanswered write can still land.
	Write(ctx context.Context, steps []change.Step, send func(context.Context, Writers) []error) error
	// Conclude commits the states of the steps, with their events.
	Conclude(ctx context.Context, steps []change.Step, result Result) error
}

// Result is what a staged step leaves behind.
type Result struct {
	// After shows the topics that it has written.
	After Facts
	// Rates holds the throttle rates that could not be put back. The executor goes on trying.
	Rates []change.RateChange
	// Metadata replaces that of topics, by id.
	Metadata map[string]cluster.Metadata
}

// WriteOne is Run.Write for one step and one call. It returns that call's answer apart from an error of the run's own.
func WriteOne(ctx context.Context, run Run, step change.Step, call func(context.Context, Writers) error) (answer, err error) {
	err = run.Write(ctx, []change.Step{step}, func(ctx context.Context, to Writers) []error {
		answer = call(ctx, to)
		return []error{answer}
	})
	return answer, err
}

// Finish concludes a step that has nothing to put back: as applied, or as failed if there is a failure.
// Every outcome follows an intent, so a step that ends before its first write gets one now.
func Finish(ctx context.Context, run Run, step change.Step, failure string) error {
	if step.State != change.StepApplying && step.Tries == 0 {
		if err := run.Intend(ctx, step); err != nil {
			return err
		}
	}
	step.Saved.Outcome = change.StepApplied
	if failure != "" {
		Fail(&step, failure)
	}
	step.State = step.Saved.Outcome
	return run.Conclude(ctx, []change.Step{step}, Result{})
}

// Fail decides that a staged step fails. It ends only once what it has borrowed is put back.
func Fail(step *change.Step, cause string) {
	step.Saved.Outcome = change.StepFailed
	step.Error = cause
}

// IsUndecided reports whether a staged step has no outcome yet.
func IsUndecided(step change.Step) bool { return step.Saved.Outcome == "" }

// IsUnsent reports whether a staged step has no outcome, and has not sent its main write.
func IsUnsent(step change.Step) bool { return IsUndecided(step) && !step.Saved.Sent }
