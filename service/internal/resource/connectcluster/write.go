package connectcluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// restoring is one attempt at a restore.
type restoring struct {
	run      resource.Run
	step     change.Step
	planned  *change.Restore
	cluster  cluster.ConnectCluster
	finder   *gapFinder
	fragile  *[]string // once they were looked for
	progress progress
}

// carryRestore takes the connectors one by one, so that at most one is stopped at a time. One that cannot be
// restored holds up no other: the workers may not live long. The step then fails at its end, and names it.
func carryRestore(ctx context.Context, run resource.Run, steps []change.Step) error {
	action := run.Actions(steps)[0]
	r := &restoring{run: run, step: steps[0], planned: action.Restore, progress: progressOf(steps[0])}
	var err error
	if r.cluster, err = run.Readers().Workers.ConnectCluster(ctx, action.Ref().Name); err != nil {
		return err
	}
	r.finder = newGapFinder(run.Readers(), r.cluster)
	r.finder.patience = showTimeout
	if r.step.Saved == nil {
		r.step.Saved = &change.Saved{}
		r.step.Tries = 1
		if err := run.Intend(ctx, r.step); err != nil {
			return err
		}
	}
	if err := r.restoreAll(ctx); err != nil {
		return err
	}
	r.progress.saveIn(&r.step)
	r.step.State = change.StepApplied
	if len(r.progress.Failures) > 0 {
		r.step.State = change.StepFailed
		r.step.Error = fmt.Sprintf("%s. It has restored %s", fields.JoinSome(r.progress.Failures), words.Count(len(r.progress.Written), "connector"))
	}
	return run.Conclude(ctx, []change.Step{r.step}, resource.Result{})
}

func (r *restoring) restoreAll(ctx context.Context) error {
	if err := r.awaitUnanswered(ctx); err != nil {
		return err
	}
	if r.progress.Finished {
		if err := r.putBack(ctx); err != nil {
			return err
		}
	}
	if r.progress.Current == "" && !r.run.Abandoned() {
		if err := r.writeAllCopies(ctx); err != nil {
			return err
		}
	}
	for _, name := range r.planned.Connectors {
		if r.progress.hasPassed(name) {
			continue
		}
		if _, err := r.run.Cancelled(ctx); err != nil {
			return err
		}
		if r.run.Abandoned() {
			r.progress.Failures = slices.Compact(append(r.progress.Failures, "the change was abandoned at "+problem.Quote(name)))
			return r.putBack(ctx)
		}
		if name != r.progress.Current {
			r.progress.Current = name
			r.progress.Finished = false
		}
		switch err := r.restoreOne(ctx); {
		case resource.IsFailure(err):
			r.progress.Failures = append(r.progress.Failures, fmt.Sprintf("%s is not restored: %s", problem.Quote(name), err))
		case err != nil:
			return err
		case r.progress.Writing != nil:
			r.progress.Written = append(r.progress.Written, *r.progress.Writing)
		}
		r.progress.Writing = nil
		r.progress.Finished = true
		if err := r.putBack(ctx); err != nil {
			return err
		}
	}
	return nil
}

// look reads what the topics lack of the current connector now. Its name is empty if it is gone, and was not to be restored.
func (r *restoring) look(ctx context.Context) (gap resource.Gap, err error) {
	name := r.progress.Current
	held, err := r.run.Readers().Workers.HeldOne(ctx, r.cluster, name)
	if err == nil {
		gap, err = r.finder.find(ctx, held)
	}
	lost := r.planned.Lost[name]
	switch {
	case problem.ConnectorNotFound.Is(err) && len(lost) > 0:
		return gap, resource.Failure("the workers no longer have it; unless it was deleted, they have restarted, and it must be created again")
	case problem.ConnectorNotFound.Is(err):
		return resource.Gap{}, nil
	case err == nil && slices.Contains(lost, change.LostOffsets) && gap.Held == 0 && !gap.OffsetsUnknown && !gap.Uncached:
		return gap, resource.Failure("the workers no longer have its offsets; unless those were reset, the workers have restarted")
	}
	return gap, err
}

// write saves the progress, and then makes one call.
func (r *restoring) write(ctx context.Context, call func(context.Context, resource.Writers) error) (answer, err error) {
	r.progress.saveIn(&r.step)
	return resource.WriteOne(ctx, r.run, r.step, call)
}

// ask is write for a call that can be repeated. A clear "no" is a failure, and no answer is a reason to wait.
func (r *restoring) ask(ctx context.Context, what string, call func(context.Context, resource.Writers) error) error {
	answer, err := r.write(ctx, call)
	if err != nil {
		return err
	}
	return explain(what, answer)
}

func explain(what string, answer error) error {
	switch {
	case answer == nil:
		return nil
	case cluster.AsRefusal(answer) != nil || problem.ConnectorNotFound.Is(answer) || !cluster.WorkerMayGoOn(answer):
		return resource.Failuref("the request to %s failed: %s", what, answer)
	}
	return problem.ConnectUnavailable.New("the request to %s got no answer: %s", what, answer)
}
