package executor

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestWhichStepsShareABatch(t *testing.T) {
	throttled, heldBack, later := reassign, configure, configure
	throttled.Throttle = 1024
	heldBack.AfterMove = true
	later.Phase = 1
	many := func(action change.Action, n int) []change.Action { return slices.Repeat([]change.Action{action}, n) }
	for name, c := range map[string]struct {
		actions       []change.Action
		applied, want int
	}{
		"one kind":             {[]change.Action{create, create, configure}, 0, 2},
		"after what is done":   {[]change.Action{create, configure, configure, remove}, 1, 2},
		"nothing left":         {[]change.Action{create}, 1, 0},
		"another throttle":     {[]change.Action{reassign, throttled}, 0, 1},
		"held back for a move": {[]change.Action{configure, heldBack}, 0, 1},
		"another phase":        {[]change.Action{configure, later}, 0, 1},
		"many edits":           {many(configure, 501), 0, 500},
		"many creates":         {many(create, 1001), 0, 1000},
		"many revokes":         {many(change.Action{Kind: change.Revoke}, 51), 0, 50},
		"connectors":           {many(reset, 2), 0, 1},
	} {
		p := change.Plan{Actions: c.actions}
		running := change.Change{Plan: p, Steps: change.NewSteps(p)}
		for i := range c.applied {
			running.Steps[i].State = change.StepApplied
		}
		if batch := nextBatch(running); len(batch) != c.want || c.want > 0 && batch[0].Index != c.applied {
			t.Errorf("%s: got %d steps, want %d from step %d on", name, len(batch), c.want, c.applied)
		}
	}
}

func TestABatchIsRecheckedWithTheLaterStepsThatWriteItsTopics(t *testing.T) {
	other := change.Action{Kind: change.Delete, Topic: "refunds"}
	got := withSequels([]change.Action{configure, commit, other, remove}, 1)
	if diff := cmp.Diff([]change.Action{configure, remove}, got); diff != "" {
		t.Error(diff)
	}
}
