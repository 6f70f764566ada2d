package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/service/plan"
)

func TestRecheck(t *testing.T) {
	override := func(key, value string) func(*world) {
		return func(w *world) { w.topics["orders"].configs[key] = value }
	}
	inherit := func(key, value string) func(*world) { return func(w *world) { w.defaults[key] = value } }
	for name, c := range map[string]struct {
		op        op
		meanwhile func(*world)
		stale     string // empty: the plan holds
	}{
		"an unrelated config":        {set("retention.ms", "2d"), override("compression.type", "lz4"), ""},
		"an unrelated topic":         {destroy("orders"), func(w *world) { w.add("other", nil) }, ""},
		"a list in another order":    {set("retention.ms", "2d"), override("cleanup.policy", "delete, compact"), ""},
		"the same config":            {set("retention.ms", "2d"), override("retention.ms", "3600000"), "retention.ms is 1h, not 1d"},
		"someone did the same":       {set("retention.ms", "7d"), override("retention.ms", week), "retention.ms is 7d, not 1d"},
		"what gives it its meaning":  {set("retention.ms", "2d"), override("cleanup.policy", "compact"), "cleanup.policy"},
		"the inherited value":        {set("segment.ms", "1d"), inherit("segment.ms", "3600000"), "segment.ms is 1h, not 7d"},
		"the default it falls to":    {unset("retention.ms"), inherit("retention.ms", "3600000"), "the default of retention.ms"},
		"a higher risk":              {set("local.retention.ms", "1d"), override("retention.ms", week), "is now high"},
		"replicas under min ISR":     {set("min.insync.replicas", "1"), func(w *world) { w.topics["orders"].replicas = 2 }, "replication_factor is 2"},
		"partitions":                 {grow(12), func(w *world) { w.topics["orders"].partitions = 8 }, "partitions is 8, not 6"},
		"a move begins":              {grow(12), func(w *world) { w.moving = map[string]bool{"orders": true} }, "being moved"},
		"a doomed topic gets owned":  {destroy("orders"), func(w *world) { w.topics["orders"].metadata.Owner = "shop" }, "owner"},
		"deleted":                    {own("shop"), func(w *world) { delete(w.topics, "orders") }, "orders was deleted"},
		"recreated just the same":    {destroy("orders"), func(w *world) { w.add("orders", w.topics["orders"].configs) }, "deleted and created again"},
		"created by another":         {create("a.b"), func(w *world) { w.add("a.b", nil) }, "created by someone else"},
		"a colliding topic appears":  {create("a.b"), func(w *world) { w.add("a_b", nil) }, "a.b"},
		"the brokers are other ones": {create("a.b"), func(w *world) { w.id = "cluster-2" }, "cluster-2"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(values{"retention.ms": day, "cleanup.policy": "compact,delete"})
			pending := filed(w.mustBuild(t, c.op))
			c.meanwhile(w)
			reason, err := plan.Recheck(pending, pending.Plan.Actions, w.facts())
			if err != nil || (reason == "") != (c.stale == "") || !strings.Contains(reason, c.stale) {
				t.Errorf("got %q, %v; want %q", reason, err, c.stale)
			}
		})
	}
}

func TestUnknownFactsSettleNothing(t *testing.T) {
	for name, blur := range map[string]func(*world){
		"topic": func(w *world) {
			delete(w.topics, "orders")
			w.denied = map[string]error{"orders": errors.New("denied")}
		},
		"configs": func(w *world) { w.topics["orders"].configsUnknown = "denied" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(values{"retention.ms": day})
			pending := filed(w.mustBuild(t, unset("retention.ms")))
			blur(w)
			if reason, err := plan.Recheck(pending, pending.Plan.Actions, w.facts()); err == nil {
				t.Errorf("Recheck answered %q", reason)
			}
			if seen, err := plan.Observe(pending.Plan.Actions, w.facts()); err == nil {
				t.Errorf("Observe answered %+v", seen)
			}
		})
	}
}

func TestObserveWhatOthersDid(t *testing.T) {
	recreate := func(w *world) { w.add("orders", values{"retention.ms": day}) }
	for name, c := range map[string]struct {
		op      op
		others  func(*world)
		done    bool
		instead string
	}{
		"a third value":              {set("retention.ms", "1d"), func(w *world) { w.topics["orders"].configs["retention.ms"] = "3600000" }, false, "retention.ms is 1h"},
		"a successor with the value": {set("retention.ms", "1d"), recreate, false, "created again"},
		"a successor after a delete": {destroy("orders"), recreate, true, ""},
		"another shape of topic":     {create("invoices"), func(w *world) { w.add("invoices", nil) }, false, "partitions is 6, not 4"},
		"too many partitions":        {grow(8), func(w *world) { w.topics["orders"].partitions = 9 }, false, "partitions is 9"},
		"a list in Kafka's order":    {set("cleanup.policy", "compact,delete"), func(w *world) { w.topics["orders"].configs["cleanup.policy"] = "delete, compact" }, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(nil)
			actions := w.mustBuild(t, c.op).Plan.Actions
			c.others(w)
			seen, err := plan.Observe(actions, w.facts())
			if err != nil || seen[0].Done != c.done || seen[0].Untouched || !strings.Contains(seen[0].Instead, c.instead) {
				t.Errorf("got %+v, %v", seen, err)
			}
		})
	}
}
