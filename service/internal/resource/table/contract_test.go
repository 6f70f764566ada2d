package table_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
)

// eachAction runs a test on every action of every sample, as a change of its own.
func eachAction(t *testing.T, test func(t *testing.T, c change.Change, action change.Action)) {
	for name, s := range samples {
		c := filed(mustPlan(t, s))
		for i, action := range c.Plan.Actions {
			t.Run(fmt.Sprint(name, "/", i), func(t *testing.T) { test(t, c, action) })
		}
	}
}

func requireSet(t *testing.T, owner any, parts map[string]bool) {
	t.Helper()
	for name, set := range parts {
		if !set {
			t.Errorf("%s lacks %s", owner, name)
		}
	}
}

func TestEveryEntryOfTheTableIsComplete(t *testing.T) {
	newest, ops, steps := 0, 0, 0
	for _, each := range table.All.Types {
		requireSet(t, each.Name, map[string]bool{
			"Lock": each.Lock != nil, "Needs": each.Needs != nil, "Field": each.Field != nil, "Replaced": each.Replaced != nil,
			"Read": each.Read != nil || each.Name == change.TopicResource,
		})
		for name, op := range each.Ops {
			requireSet(t, name, map[string]bool{"Fields": len(op.Fields) > 0, "Subject": op.Subject != nil, "Check": op.Check != nil, "Lower": op.Lower != nil})
		}
		for kind, step := range each.Steps {
			write := step.Write
			requireSet(t, kind, map[string]bool{
				"Since": step.Since > 0, "Order": step.Order > 0, "Verb": step.Verb != "",
				"Rights": step.Rights != nil, "Describe": step.Describe != nil, "Apply": step.Apply != nil,
				"an Event among change.EventTypes": slices.Contains(change.EventTypes, step.Event),
				"either Send or Carry":             (write.Send != nil) != (write.Carry != nil) || write.Send == nil && write.Metadata,
				"Abandoned, which Carry takes":     write.Carry == nil || step.Abandoned != nil,
				"a SharedLock, being Stoppable":    !write.Stoppable || step.SharedLock != "",
				"a topic for the guards to judge":  !step.Destroys && !step.MovesKeys || each.Name == change.TopicResource,
				"Carry, being Rolling":             !write.Rolling || write.Carry != nil,
				"Baseline":                         step.Baseline != nil || each.Name != change.TopicResource,
			})
			newest = max(newest, step.Since)
		}
		ops += len(each.Ops)
		steps += len(each.Steps)
	}
	if ops != len(table.All.OpNames()) || steps != len(table.All.Kinds()) {
		t.Error("two types have an operation or a step of the same name")
	}
	if newest != change.PlanVersion {
		t.Errorf("the newest step is of version %d, but change.PlanVersion is %d", newest, change.PlanVersion)
	}
}

// released holds the steps of each version that has been released. Its replicas claim every plan of that version.
var released = map[int][]change.ActionKind{
	1: {
		"create", "set_configs", "reassign", "add_partitions", "set_metadata", "commit_offsets",
		"reset_connector_offsets", "delete_group", "delete_records", "delete",
	},
}

func TestAReleasedVersionGainsAndLosesNoStep(t *testing.T) {
	for version, want := range released {
		got := slices.DeleteFunc(table.All.Kinds(), func(kind change.ActionKind) bool { return table.All.Step(kind).Since != version })
		if !slices.Equal(got, want) {
			t.Errorf("version %d has %q, but was released with %q; give a new step a new version", version, got, want)
		}
	}
}

func TestEveryStepThatDestroysIsGuarded(t *testing.T) {
	eachAction(t, func(t *testing.T, c change.Change, action change.Action) {
		if !table.All.Step(action.Kind).Destroys {
			return
		}
		facts := world()
		i, _ := slices.BinarySearchFunc(facts.View.Topics, action.Topic, cluster.CompareName)
		facts.View.Topics[i].Class = cluster.Class{Kind: cluster.ConnectOffsets, Evidence: cluster.ByConfig}
		if reason, err := recheck(c, facts); !strings.Contains(reason, "blocked by") {
			t.Errorf("on a topic that Connect cannot live without: %q, %v", reason, err)
		}
	})
}

// A sample has a golden plan, and gets all the tests below.
func TestEveryOperationAndStepHasASample(t *testing.T) {
	ops, kinds := map[change.Op]bool{}, map[change.ActionKind]bool{}
	for _, s := range samples {
		ops[s.op.Op] = true
		for _, action := range mustPlan(t, s).Plan.Actions {
			kinds[action.Kind] = true
		}
	}
	for _, name := range table.All.OpNames() {
		requireSet(t, name, map[string]bool{"a sample": ops[name]})
	}
	for _, kind := range table.All.Kinds() {
		requireSet(t, kind, map[string]bool{"a sample": kinds[kind]})
	}
}

func TestEveryStepNamesItsResourceAndRights(t *testing.T) {
	eachAction(t, func(t *testing.T, c change.Change, action change.Action) {
		step, ref := table.All.Step(action.Kind), action.Ref()
		rights := step.Rights(action)
		event := change.Event{Type: step.Event, Topics: rights}.About(action)
		what, named := strings.CutPrefix(plan.StepSummary(action), ref.String()+": ")
		requireSet(t, action.Kind, map[string]bool{
			"rights":                              len(rights) > 0,
			"rights on its topic":                 action.Topic == "" || slices.Contains(rights, action.Topic),
			"a lock":                              len(plan.Locks([]change.Action{action})) > 0,
			"a description":                       named && what != "",
			"its resource in its event":           event.Ref() == ref,
			"a fact to rely on":                   len(action.Expect) > 0 || step.OnlyReads,
			"a plan of the lowest version for it": slices.ContainsFunc(c.Plan.Actions, func(a change.Action) bool { return table.All.Step(a.Kind).Since == c.Plan.Version }) && step.Since <= c.Plan.Version,
		})
	})
}

func TestChangingAnyFieldThatAStepReliesOnMakesItStale(t *testing.T) {
	for name, s := range samples {
		c := filed(mustPlan(t, s))
		for i, action := range c.Plan.Actions {
			if i > 0 && action.Ref() == c.Plan.Actions[0].Ref() {
				continue // it relies on the state that the first leaves, and has a sample of its own
			}
			for _, field := range action.Expect.Names() {
				t.Run(name+"/"+field, func(t *testing.T) {
					facts := world()
					disturb(t, &facts, action, field)
					if reason, err := recheck(c, facts); reason == "" || err != nil {
						t.Errorf("it still holds: %q, %v", reason, err)
					}
				})
			}
		}
	}
}

func TestAnUnknownFieldIsAnErrorAndNotAbsent(t *testing.T) {
	eachAction(t, func(t *testing.T, c change.Change, action change.Action) {
		for _, field := range []string{"colour", "colours.0"} {
			odd := action
			odd.Expect = change.Fields{field: nil}
			c.Plan.Actions = []change.Action{odd}
			if reason, err := recheck(c, world()); err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%s: got %q, %v", field, reason, err)
			}
		}
	})
}

func TestAFactThatCannotBeReadIsAnErrorAndNotAReason(t *testing.T) {
	eachAction(t, func(t *testing.T, c change.Change, action change.Action) {
		if table.All.Step(action.Kind).OnlyReads {
			return // it relies on no fact
		}
		facts := world()
		hide(t, &facts, action.Ref())
		if reason, err := recheck(c, facts); err == nil {
			t.Errorf("got %q", reason)
		}
	})
}

func TestAWriteThatWasNotSentShowsAsUntouched(t *testing.T) {
	eachAction(t, func(t *testing.T, _ change.Change, action change.Action) {
		if table.All.Step(action.Kind).Write.Carry != nil {
			return // it follows its own write
		}
		actions := []change.Action{action}
		seen, err := plan.Observe(actions, read(world(), plan.NeedsToObserve(actions)))
		if err != nil || seen[0].Done || !seen[0].Untouched {
			t.Errorf("got %+v, %v", seen, err)
		}
	})
}

func TestAnUndoCanBePostedAsItIs(t *testing.T) {
	for name, s := range samples {
		if _, faults := plan.Prepare(plan.Undo(applied(filed(mustPlan(t, s)), s.saved))); len(faults) > 0 {
			t.Errorf("%s: %+v", name, faults)
		}
	}
}

func TestAStepFromANewerReleaseIsShownAndNeverPassed(t *testing.T) {
	quota := change.Action{Kind: "set_quota", Resource: &change.Ref{Type: "quota", Name: "User:shop"}}
	c := filed(mustPlan(t, samples["set_configs"]))
	c.Plan.Actions = append(c.Plan.Actions, quota)
	if reason, err := recheck(c, world()); err == nil || table.All.Understands(c.Plan) {
		t.Errorf("it passes for a known one: %q", reason)
	}
	if summary, undo := plan.StepSummary(quota), plan.Undo(applied(c, nil)); summary != "quota User:shop: set_quota" || undo != nil {
		t.Errorf("got %q, with the undo %+v", summary, undo)
	}
}
