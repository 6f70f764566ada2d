package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/policy"
	"github.com/topicgate/topicgate/service/plan"
)

// goldWorld has a gold topic, and a policy on the topics for which the condition holds. Without one it has no policy.
func goldWorld(t *testing.T, when string) *world {
	t.Helper()
	w := worldOf(2, nil)
	w.topics["orders"].metadata.Labels = values{"tier": "gold"}
	if when == "" {
		return w
	}
	condition, err := policy.Compile(when)
	if err != nil {
		t.Fatal(err)
	}
	named, err := policy.Compile("topic.name != ''")
	if err != nil {
		t.Fatal(err)
	}
	w.also = func(facts *plan.Facts) {
		facts.Env.Policies = policy.Set{{Code: "gold", Severity: change.Warning, When: condition, Require: named}}
	}
	return w
}

var unlabel = op{Op: change.OpUpdate, Topic: "orders", RemoveLabels: []string{"tier"}}

func TestLeavingAPolicysReachIsHighAtEveryRecheck(t *testing.T) {
	const isGold = "has(topic.labels.tier)"
	for when, operations := range map[string][]op{
		isGold:                               {unlabel},
		"topic.labels.tier == 'gold'":        {unlabel},
		"topic.owner == ''":                  {own("shop")},
		"topic.description == ''":            {{Op: change.OpUpdate, Topic: "orders", Description: new("x")}},
		"!topic.special":                     {{Op: change.OpUpdate, Topic: "orders", Kind: new("connect-offsets")}},
		"topic.retention_ms < millis('30d')": {set("retention.ms", "30d")},
		"topic.partitions < 7":               {grow(7)},
		"topic.replication_factor < 3":       {replicate(3)},
		isGold + " || topic.partitions < 7":  {grow(7), unlabel},
	} {
		t.Run(when, func(t *testing.T) {
			w := goldWorld(t, when)
			result := w.mustBuild(t, operations...)
			explained := slices.ContainsFunc(result.Findings, func(f change.Finding) bool {
				return f.Key() == "leaves-policy:orders" && !f.Severity.Blocks() && strings.Contains(f.Message, "policy gold")
			})
			if result.Risk != change.High || !explained {
				t.Fatalf("risk %s, findings %+v", result.Risk, result.Findings)
			}
			c := filed(result)
			for i, action := range c.Plan.Actions {
				if reason, err := plan.Recheck(c, c.Plan.Actions[i:], w.facts()); reason != "" || err != nil {
					t.Fatalf("before step %d: %q, %v", i, reason, err)
				}
				w.apply(action)
				c.Steps[i].State = change.StepApplied
			}
		})
	}
}

func TestAPlanThatLeavesNoReachKeepsItsDigest(t *testing.T) {
	for _, operation := range []op{own("shop"), grow(7), set("retention.ms", "30d"), replicate(3), create("new"), destroy("orders")} {
		with := goldWorld(t, "has(topic.labels.tier)").mustBuild(t, operation)
		if without := goldWorld(t, "").mustBuild(t, operation); with.Digest != without.Digest {
			t.Errorf("%+v: the risk is %s with the policy, and %s without", operation, with.Risk, without.Risk)
		}
	}
}

// A plan that was made without the policy is also what the last release has filed with it.
func TestAWayOutThatWasFiledAsLowGoesStale(t *testing.T) {
	low := filed(goldWorld(t, "").mustBuild(t, unlabel))
	high := filed(goldWorld(t, "").mustBuild(t, unlabel, set("retention.ms", "1h")))
	w := goldWorld(t, "has(topic.labels.tier)")

	const want = "the risk for orders is now high"
	if reason, err := plan.Recheck(low, low.Plan.Actions, w.facts()); reason != want || err != nil {
		t.Errorf("at its approval: %q, %v", reason, err)
	}
	if reason := plan.Lasting(low, low.Plan.Actions, w.facts()); reason != want {
		t.Errorf("at a refresh: %q", reason)
	}
	if reason, err := plan.Recheck(high, high.Plan.Actions, w.facts()); reason != "" || err != nil {
		t.Errorf("one that was high anyway: %q, %v", reason, err)
	}
}

func TestAnEditWaitsWhileThePoliciesCannotSeeTheConfigs(t *testing.T) {
	w := goldWorld(t, "has(topic.labels.tier) || topic.retention_ms > 0")
	c := filed(w.mustBuild(t, unlabel))
	w.topics["orders"].configsUnknown = "denied"
	if reason, err := plan.Recheck(c, c.Plan.Actions, w.facts()); err == nil {
		t.Errorf("at its approval: %q", reason)
	}
	if reason := plan.Lasting(c, c.Plan.Actions, w.facts()); reason != "" {
		t.Errorf("at a refresh: %q", reason)
	}
}
