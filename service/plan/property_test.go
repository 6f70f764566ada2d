package plan_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/plan"
)

var someValues = map[string][]string{
	"retention.ms":     {"-1", "1d", day, "7d", "9223372036854775807"},
	"retention.bytes":  {"-1", "1GiB"},
	"cleanup.policy":   {"delete", "compact", "compact,delete", "delete, compact"},
	"compression.type": {"producer", "zstd"},
}

// drawEnsure returns an operation that is valid in the world.
func drawEnsure(t *rapid.T, w *world, name string) op {
	text := rapid.SampledFrom([]string{"", "a", " b ", "é"})
	o := op{
		Op: change.OpEnsure, Topic: name, Configs: values{}, Labels: values{},
		Owner: rapid.Ptr(text, true).Draw(t, "owner"), Description: rapid.Ptr(text, true).Draw(t, "description"),
	}
	least := int32(1)
	if have := w.topics[name]; have != nil {
		least = have.partitions
	}
	o.Partitions = rapid.Ptr(rapid.Int32Range(least, least+2), true).Draw(t, "partitions")
	choice := rapid.SampledFrom([]string{"leave", "set", "remove"})
	for _, key := range slices.Sorted(maps.Keys(someValues)) {
		switch choice.Draw(t, key) {
		case "set":
			o.Configs[key] = rapid.SampledFrom(someValues[key]).Draw(t, "value")
		case "remove":
			o.RemoveConfigs = append(o.RemoveConfigs, key)
		}
	}
	for _, key := range []string{"tier", "example.com/team"} {
		switch choice.Draw(t, key) {
		case "set":
			o.Labels[key] = text.Draw(t, "value")
		case "remove":
			o.RemoveLabels = append(o.RemoveLabels, key)
		}
	}
	return o
}

// execute follows the executor: recheck what is left, write one action, and observe it.
func execute(t *rapid.T, w *world, ops []op) change.Change {
	result := w.build(ops...)
	if len(result.Faults) > 0 {
		t.Fatalf("faults: %+v", result.Faults)
	}
	c := filed(result)
	for i, action := range c.Plan.Actions {
		if action.Kind == change.Delete {
			t.Fatalf("an edit deletes %s", action.Topic)
		}
		if reason, err := plan.Recheck(c, c.Plan.Actions[i:], w.facts()); reason != "" || err != nil {
			t.Fatalf("stale through its own steps, at %d: %q, %v", i, reason, err)
		}
		before, errBefore := plan.Observe([]change.Action{action}, w.facts())
		w.apply(action)
		after, errAfter := plan.Observe([]change.Action{action}, w.facts())
		if errBefore != nil || errAfter != nil || before[0].Done || !before[0].Untouched || !after[0].Done || after[0].Untouched {
			t.Fatalf("%s was seen as %+v (%v), then as %+v (%v)", action.Kind, before, errBefore, after, errAfter)
		}
	}
	return c
}

func TestPlanningAgainAfterApplyingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(nil)
		for range rapid.IntRange(1, 4).Draw(t, "rounds") {
			ops := []op{drawEnsure(t, w, "orders"), drawEnsure(t, w, "invoices")}
			execute(t, w, ops)
			if again := w.build(ops...); len(again.Plan.Actions)+len(again.Faults) > 0 {
				t.Fatalf("planned again: %s, with faults %+v", again.Summary, again.Faults)
			}
		}
	})
}

func TestEditsLeaveOtherConfigsAloneAndCanBeUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(nil)
		execute(t, w, []op{drawEnsure(t, w, "orders")})
		orders := w.topics["orders"]
		before, edit := *orders, drawEnsure(t, w, "orders")
		done := execute(t, w, []op{edit})
		for key := range brokerDefaults {
			if _, named := edit.Configs[key]; !named && !slices.Contains(edit.RemoveConfigs, key) && orders.configs[key] != before.configs[key] {
				t.Fatalf("%s went from %q to %q", key, before.configs[key], orders.configs[key])
			}
		}
		execute(t, w, plan.Undo(done))
		if diff := cmp.Diff([]any{before.configs, before.metadata}, []any{orders.configs, orders.metadata}, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("after the undo (-want +got):\n%s", diff)
		}
	})
}
