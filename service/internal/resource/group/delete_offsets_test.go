package group_test

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

// billing returns the facts of a group that has offsets in two topics, and runs on "orders" alone.
func billing(edit func(*cluster.Group)) resource.Facts {
	g := cluster.Group{
		Name:       "billing",
		State:      "Stable",
		Members:    []cluster.Member{{ID: "1"}},
		Topics:     []string{"left", "orders"},
		Subscribed: []string{"orders"},
		Committed:  map[cluster.TopicPartition]int64{{Topic: "left"}: 3, {Topic: "orders"}: 5},
	}
	edit(&g)
	return resource.Facts{
		View:   cluster.View{Topics: []cluster.Topic{{Name: "left", ID: "1"}, {Name: "orders", ID: "2"}}},
		Groups: map[string]cluster.Group{g.Name: g},
	}
}

func planDeletion(facts resource.Facts, operations ...change.Operation) plan.Result {
	operations = append(operations, change.Operation{Op: change.OpDeleteOffsets, Group: "billing", Topic: "left"})
	return plan.Build(plan.Request{Operations: operations, Visible: func(string) bool { return true }}, facts)
}

func stop(g *cluster.Group) {
	g.State = "Empty"
	g.Members = nil
	g.Subscribed = nil
}

func TestWhatTheGroupDoesDecidesWhetherItsOffsetsMayGo(t *testing.T) {
	planned := change.Change{Risk: change.High, Plan: planDeletion(billing(func(*cluster.Group) {})).Plan}
	for name, c := range map[string]struct {
		edit  func(*cluster.Group)
		fault problem.Kind // of a new plan
		stale string       // why the earlier plan no longer holds; "unknown" for an error
	}{
		"it commits elsewhere": {edit: func(g *cluster.Group) { g.Committed[cluster.TopicPartition{Topic: "orders"}]++ }},
		"it stops":             {edit: stop},
		"it subscribes":        {func(g *cluster.Group) { g.Subscribed = g.Topics }, problem.GroupLive, "now subscribes to left"},
		"it rebalances":        {func(g *cluster.Group) { g.State = "PreparingRebalance" }, problem.KafkaUnavailable, "unknown"},
		"it commits here":      {edit: func(g *cluster.Group) { g.Committed[cluster.TopicPartition{Topic: "left"}]++ }, stale: "is 4, not 3"},
		"it commits in a new partition": {
			edit:  func(g *cluster.Group) { g.Committed[cluster.TopicPartition{Topic: "left", Partition: 1}] = 0 },
			stale: "another partition",
		},
		"it is gone": {func(g *cluster.Group) { g.Name = "other" }, problem.GroupNotFound, "is unset"},
	} {
		var fault problem.Kind
		if faults := planDeletion(billing(c.edit)).Faults; len(faults) > 0 {
			fault = faults[0].Kind
		}
		stale, err := plan.Recheck(planned, planned.Plan.Actions, billing(c.edit))
		if err != nil {
			stale = "unknown"
		}
		if fault != c.fault || !strings.Contains(stale, c.stale) || c.stale == "" && stale != "" {
			t.Errorf("%s: a new plan has the fault %q, and the earlier one gets %q", name, fault.Code, stale)
		}
	}
}

func TestOffsetsAreNotDeletedTogetherWithTheirGroup(t *testing.T) {
	faults := planDeletion(billing(stop), change.Operation{Op: change.OpDeleteGroup, Group: "billing"}).Faults
	if len(faults) != 1 || !strings.Contains(faults[0].Detail, "keep one of the two") {
		t.Errorf("got %+v", faults)
	}
}
