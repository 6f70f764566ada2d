package executor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
)

// This file holds the decisions about a write. They are pure, so their tests are tables.

// keptAnswers returns what is known of the answers to a predecessor's writes: nothing, unless keepRefusals has run.
func keptAnswers(steps []change.Step) []error {
	answers := slices.Repeat([]error{resource.ErrUnanswered}, len(steps))
	for i, step := range steps {
		if step.Error != "" {
			answers[i] = errors.New(step.Error)
		}
	}
	return answers
}

// takeAnswer settles a step by Kafka's answer alone, if that is enough.
func takeAnswer(step *change.Step, action change.Action, answer error) bool {
	how := writeOf(action)
	switch refusal := cluster.AsRefusal(answer); {
	case refusal.OverQuota() || refusal == nil && errors.Is(answer, cluster.ErrNotSent):
		step.State = change.StepPending
		step.Error = answer.Error()
		step.Tries-- // Kafka has not taken it up, so it does not count
	case refusal != nil && step.Tries == 1 && !how.MayHaveDone(refusal): // after an earlier try, that one may have landed
		step.State = change.StepFailed
		step.Error = plan.Explain(action, refusal)
	case answer == nil && how.Once:
		step.State = change.StepApplied
		step.Error = ""
	default:
		return false
	}
	return true
}

// verdict says what became of an action that was sent so many times. Pending means that it may be sent again.
func verdict(action change.Action, seen resource.Sighting, answer error, tries int) (change.StepState, string) {
	how := writeOf(action)
	refusal := cluster.AsRefusal(answer)
	switch {
	case isOthersWork(action, seen, answer, tries):
		return change.StepFailed, fmt.Sprintf("the write to %s did not succeed: %s. What is there seems to be someone else's work, since %s",
			action.Ref(), answer, seen.Besides)
	case seen.Done || how.Send == nil && seen.Untouched:
		return change.StepApplied, ""
	case how.Send == nil:
		return change.StepFailed, seen.Instead
	case refusal != nil:
		return change.StepFailed, plan.Explain(action, refusal)
	case answer == nil:
		return change.StepFailed, fmt.Sprintf("Kafka accepted the write to %s, but does not show it: %s", action.Ref(), seen.Instead)
	case !seen.Untouched:
		return change.StepFailed, fmt.Sprintf("after a write that was not confirmed (%s) the cluster shows neither the old state nor the new: %s", answer, seen.Instead)
	case how.Once:
		return change.StepFailed, fmt.Sprintf("the write to %s was not confirmed (%s) and shows no effect; it is not sent twice, so check the offsets and ask again",
			action.Ref(), answer)
	}
	return change.StepPending, answer.Error()
}

// isOthersWork reports whether a state that looks like the write's result is more likely somebody else's.
func isOthersWork(action change.Action, seen resource.Sighting, answer error, tries int) bool {
	switch {
	case seen.Besides == "" || answer == nil:
		return false
	case writeOf(action).Creates:
		// After a crash or an outage there has been time for someone to edit what we made.
		return !errors.Is(answer, resource.ErrUnanswered)
	}
	// After a delete that got no clear answer, a new topic of that name says little: a client may have made it.
	return cluster.AsRefusal(answer) != nil && tries == 1
}

// awaited says which writes do not show yet: some that Kafka's answer has promised, or some that it has left open.
func awaited(how resource.Write, sightings []resource.Sighting, answers []error) (promised, possible bool) {
	for i, seen := range sightings {
		switch {
		case seen.Done || how.Send == nil:
		case answers[i] == nil:
			promised = true
		case seen.Untouched && how.MayHaveDone(cluster.AsRefusal(answers[i])): // the controller knows more than the brokers
			promised = true
		default:
			possible = true
		}
	}
	return promised, possible
}

// mayStillLand reports whether a write of the step may have been sent, and has no outcome.
func mayStillLand(step change.Step) bool {
	return step.State == change.StepApplying || step.State == change.StepPending && step.Tries > 0
}

// leave ends a step without a look at the cluster. What it did to a topic is then recorded as an outside change.
func leave(step *change.Step, action change.Action) {
	step.State = change.StepFailed
	left := "its write may or may not have taken effect; check " + action.Ref().String()
	if abandoned := table.All.Step(action.Kind).Abandoned; abandoned != nil && step.Saved != nil {
		left = abandoned(step, action)
	}
	step.Error = strings.TrimPrefix(step.Error+"; "+left, "; ")
}

// effectOf returns a concluded step's action as far as it has taken effect. It is false if it has changed nothing.
func effectOf(step change.Step, action change.Action, after resource.Facts) (change.Action, bool) {
	kind := table.All.Step(action.Kind)
	switch {
	case step.State == change.StepApplied:
		if kind.Diff != nil {
			action.Diff = kind.Diff(action, step)
		}
		return action, true
	case step.State == change.StepPending || kind.PartDone == nil: // a pending step may yet finish
		return action, false
	}
	action = kind.PartDone(action, after, func(part change.Action) bool {
		seen, err := plan.Observe([]change.Action{part}, after)
		return err == nil && seen[0].Done
	})
	return action, len(action.Diff) > 0
}

// afterwards joins what the steps leave for an operator to do, each thing once.
func afterwards(c change.Change) string {
	var sentences []string
	for _, step := range c.Steps {
		action := c.Plan.Actions[step.Index]
		if say := table.All.Step(action.Kind).Afterwards; say != nil {
			if sentence := say(c, action, step); sentence != "" && !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return strings.Join(sentences, ". ")
}
