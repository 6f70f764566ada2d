package plan_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

var rewrite = flag.Bool("update", false, "rewrite the golden plan")

// Plans outlive releases in the database. If this fails, either raise change.PlanVersion or
// make sure that old plans keep their meaning, and only then run with -update.
func TestGoldenPlan(t *testing.T) {
	w := newWorld(values{"retention.ms": "-1", "segment.ms": day})
	w.topics["orders"].metadata = cluster.Metadata{Owner: "shop", Labels: values{"tier": "2"}}
	w.add("legacy", values{"retention.ms": day})
	result := w.mustBuild(t,
		destroy("legacy"),
		op{
			Op: change.OpUpdate, Topic: "orders", Partitions: new(int32(12)), Owner: new("checkout"), RemoveLabels: []string{"tier"},
			Configs: values{"retention.ms": "9223372036854775807", "compression.type": "zstd"}, RemoveConfigs: []string{"segment.ms"},
		},
		op{Op: change.OpEnsure, Topic: "invoices", Configs: values{"retention.bytes": "1GiB"}, Description: new("Sent & paid")},
	)
	type golden struct {
		Digest string      `json:"digest"`
		Plan   change.Plan `json:"plan"`
	}
	got, err := json.MarshalIndent(golden{result.Digest, result.Plan}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	const path = "testdata/plan-v1.json"
	if *rewrite {
		if err := os.WriteFile(path, append(got, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)+"\n"); diff != "" {
		t.Errorf("the stored format has changed (-want +got):\n%s", diff)
	}

	var stored golden
	if err := json.Unmarshal(want, &stored); err != nil {
		t.Fatal(err)
	}
	result.Plan = stored.Plan
	if reason, err := plan.Recheck(filed(result), stored.Plan.Actions, w.facts()); reason != "" || err != nil {
		t.Errorf("the stored plan no longer holds: %q, %v", reason, err)
	}
}

func TestDigestCoversEffectAndFactsButNotWording(t *testing.T) {
	w := newWorld(nil)
	digest := w.mustBuild(t, set("retention.ms", "1d"), create("a")).Digest
	if got := w.mustBuild(t, op{Op: change.OpEnsure, Topic: "a", Partitions: new(int32(4))}, set("retention.ms", day)).Digest; got != digest {
		t.Error("the wording changed the digest")
	}
	if w.mustBuild(t, set("retention.ms", "2d"), create("a")).Digest == digest {
		t.Error("the digest ignores the value")
	}
	w.add("orders", nil)
	if w.mustBuild(t, set("retention.ms", "1d"), create("a")).Digest == digest {
		t.Error("the digest ignores the topic's id")
	}
}

func TestSummary(t *testing.T) {
	for want, ops := range map[string][]op{
		"orders: retention.ms 7d -> 1d":                  {set("retention.ms", "1d")},
		"orders: retention.ms 7d (inherited) -> 7d":      {set("retention.ms", "7d")},
		"orders: segment.ms 1d -> 7d (inherited)":        {unset("segment.ms")},
		`orders: partitions 6 -> 8, owner unset -> "me"`: {own("me"), grow(8)},
		"a: create with 4 partitions, 3 replicas":        {create("a"), create("a")},
		"4 topics: create 3, delete 1":                   {destroy("orders"), create("a"), create("b"), create("c")},
		"nothing to change":                              {set("cleanup.policy", "delete, compact"), set("segment.ms", "24h"), unset("retention.ms"), grow(6), own("")},
	} {
		if got := newWorld(values{"segment.ms": day, "cleanup.policy": "compact,delete"}).mustBuild(t, ops...).Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUndo(t *testing.T) {
	for name, c := range map[string]struct {
		ops   []op
		steps []change.StepState
		want  []op
	}{
		"an override comes back":         {ops: []op{unset("segment.ms")}, want: []op{set("segment.ms", day)}},
		"an inherited value stays so":    {ops: []op{set("retention.ms", "1d")}, want: []op{unset("retention.ms")}},
		"an owner is taken away":         {ops: []op{own("shop")}, want: []op{own("")}},
		"a create is not deleted":        {ops: []op{create("a")}},
		"a delete cannot be undone":      {ops: []op{destroy("orders")}},
		"partitions cannot be taken":     {ops: []op{grow(8)}},
		"only what was done is undone":   {[]op{unset("segment.ms"), own("shop")}, []change.StepState{change.StepApplied, change.StepFailed}, []op{set("segment.ms", day)}},
		"what was skipped is left alone": {[]op{own("shop")}, []change.StepState{change.StepSkipped}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			done := filed(newWorld(values{"segment.ms": day}).mustBuild(t, c.ops...))
			for i, state := range c.steps {
				done.Steps[i].State = state
			}
			if diff := cmp.Diff(c.want, plan.Undo(done), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRepeatingOverridesThatClashIsNoFault(t *testing.T) {
	w := newWorld(values{"min.compaction.lag.ms": week})
	w.defaults["max.compaction.lag.ms"] = day
	if result := w.mustBuild(t, set("min.compaction.lag.ms", "7d")); len(result.Plan.Actions) > 0 {
		t.Errorf("got %q", result.Summary)
	}
	if faults := w.build(set("min.compaction.lag.ms", "6d")).Faults; len(faults) != 1 {
		t.Errorf("a new value that clashes gave %+v", faults)
	}
}
