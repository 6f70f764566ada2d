package plan_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/service/rules"
)

var guardedValues = map[string][]string{
	"cleanup.policy": {"delete", "compact", "compact,delete"}, "retention.ms": {"-1", day, week}, "retention.bytes": {"-1", "4096"},
	"min.insync.replicas": {"1", "2", "3"}, "unclean.leader.election.enable": {"true", "false"},
}

func drawConfigs(t *rapid.T) (set values, remove []string) {
	set = values{}
	for _, key := range slices.Sorted(maps.Keys(guardedValues)) {
		switch rapid.SampledFrom([]string{"leave", "leave", "set", "set", "remove"}).Draw(t, key) {
		case "set":
			set[key] = rapid.SampledFrom(guardedValues[key]).Draw(t, "value")
		case "remove":
			remove = append(remove, key)
		}
	}
	return set, remove
}

// factsAs returns the facts of a world in which "orders" is, or would be, of this kind.
func (w *world) factsAs(kind cluster.Kind) plan.Facts {
	facts, class := w.facts(), cluster.Class{Kind: kind, Evidence: cluster.ByConfig}
	facts.Env, facts.NewClasses = rules.Env{Brokers: 3}, map[string]cluster.Class{"orders": class}
	for i := range facts.View.Topics {
		facts.View.Topics[i].Class = class
	}
	return facts
}

func alarms(facts plan.Facts) map[string]change.Severity {
	found := map[string]change.Severity{}
	for _, topic := range facts.View.Topics {
		findings, _ := rules.Audit(rules.Subject{Topic: topic}, facts.Env)
		for _, f := range findings {
			if f.Severity.Blocks() {
				found[f.Key()] = f.Severity
			}
		}
	}
	return found
}

// The world applies the plan in its own way, so this also shows that the guards judge the state that really follows.
func TestNoPlanThatPassesTheGuardsIntroducesAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, kind := range cluster.Kinds {
			overrides, _ := drawConfigs(t)
			w := newWorld(overrides)
			w.defaults["cleanup.policy"] = rapid.SampledFrom([]string{"delete", "compact"}).Draw(t, "the default policy")
			w.topics["orders"].partitions, w.topics["orders"].replicas = 1, rapid.Int32Range(1, 3).Draw(t, "replicas")
			edit := op{Op: change.OpEnsure, Topic: "orders", Partitions: new(rapid.Int32Range(1, 2).Draw(t, "partitions"))}
			edit.Configs, edit.RemoveConfigs = drawConfigs(t)
			if rapid.Bool().Draw(t, "new") {
				edit.ReplicationFactor, edit.RemoveConfigs = &w.topics["orders"].replicas, nil
				delete(w.topics, "orders")
			}
			before := alarms(w.factsAs(kind))
			prepared, faults := plan.Prepare([]op{edit})
			result := plan.Build(plan.Request{Cluster: "prod", Operations: prepared, Visible: func(string) bool { return true }}, w.factsAs(kind))
			if len(faults) > 0 {
				t.Fatalf("faults: %+v", faults)
			}
			if len(result.Faults)+len(result.Blocks) > 0 {
				continue
			}
			w.apply(result.Plan.Actions...)
			for key, severity := range alarms(w.factsAs(kind)) {
				if severity.Rank() > before[key].Rank() {
					t.Fatalf("on %s, %q passed and brought %s (%s)", kind, result.Summary, key, severity)
				}
			}
		}
	})
}

// buildAs plans one operation on "orders", which has or would have this class.
func (w *world) buildAs(class cluster.Class, o op) plan.Result {
	facts := w.factsAs(class.Kind)
	facts.NewClasses["orders"] = class
	for i := range facts.View.Topics {
		facts.View.Topics[i].Class = class
	}
	return plan.Build(plan.Request{Cluster: "prod", Operations: []op{o}, Visible: func(string) bool { return true }}, facts)
}

func TestRecordingAKindShedsNoGuard(t *testing.T) {
	named := func(kind cluster.Kind) cluster.Class { return cluster.Class{Kind: kind, Evidence: cluster.ByName} }
	for name, c := range map[string]struct {
		class                  cluster.Class
		absent, grows, refused bool
	}{
		"a repartition topic":       {class: named(cluster.StreamsRepartition), refused: true},
		"a vendor's":                {class: named(cluster.Vendor), refused: true},
		"a new _schemas":            {class: named(cluster.Schemas), absent: true, refused: true},
		"proven configs":            {class: cluster.Class{Kind: cluster.ConnectConfigs, Evidence: cluster.ByContent}, refused: true},
		"named configs, that grows": {class: named(cluster.ConnectConfigs), grows: true, refused: true},
		"named configs":             {class: named(cluster.ConnectConfigs)},
		"a guess":                   {class: cluster.Class{Kind: cluster.StreamsChangelog, Evidence: cluster.ByName, Tentative: true}},
		"an ordinary one":           {class: cluster.Class{Kind: cluster.Application}, absent: true},
	} {
		w := newWorld(nil)
		edit := op{Op: change.OpEnsure, Topic: "orders", Kind: new(string(cluster.ConnectOffsets)), Configs: values{"cleanup.policy": "compact"}}
		if c.absent {
			delete(w.topics, "orders")
		}
		if c.grows {
			edit.Partitions = new(int32(7))
		}
		if faults := w.buildAs(c.class, edit).Faults; (len(faults) == 1) != c.refused {
			t.Errorf("%s: faults %+v, want refused %t", name, faults, c.refused)
		}
	}
}

func TestTheConfigsKindOutranksOneRecordedEarlier(t *testing.T) {
	w := newWorld(values{"cleanup.policy": "compact"})
	w.topics["orders"].metadata.Kind = cluster.ConnectOffsets
	edit := op{Op: change.OpUpdate, Topic: "orders", Configs: values{"cleanup.policy": "delete"}}
	for kind, blocks := range map[cluster.Kind]int{cluster.Application: 0, cluster.ConnectOffsets: 1} {
		if got := w.buildAs(cluster.Class{Kind: kind, Evidence: cluster.ByConfig}, edit).Blocks; len(got) != blocks {
			t.Errorf("as %s: blocked by %+v, want %d blocks", kind, got, blocks)
		}
	}
}
