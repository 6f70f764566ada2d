package plan_test

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

func TestADeleteThatKafkaMayPutOff(t *testing.T) {
	for name, c := range map[string]struct {
		controller   cluster.Controller
		moving       string
		movesUnknown string
		refusal      string // empty: it may run
	}{
		"ZooKeeper, moving":               {cluster.ZooKeeper, "orders", "", "being moved"},
		"ZooKeeper, another topic moving": {cluster.ZooKeeper, "other", "", ""},
		"ZooKeeper, moves unknown":        {cluster.ZooKeeper, "", "denied", "Describe on the cluster"},
		"KRaft, moving":                   {cluster.KRaft, "orders", "", ""},
		"a hidden controller, moving":     {cluster.UnknownController, "orders", "", "being moved"},
		"a service that lists no moves":   {cluster.UnknownController, "", "not supported", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(nil)
			pending := filed(w.mustBuild(t, destroy("orders")))
			w.moving = map[string]bool{c.moving: true}
			w.also = func(f *plan.Facts) { f.Support.Controller, f.MovesUnknown = c.controller, c.movesUnknown }

			var planned string
			for _, fault := range w.build(destroy("orders")).Faults {
				planned += fault.Detail
			}
			rechecked, err := plan.Recheck(pending, pending.Plan.Actions, w.facts())
			if err != nil {
				rechecked = err.Error()
			}
			for _, got := range []string{planned, rechecked} {
				if (got == "") != (c.refusal == "") || !strings.Contains(got, c.refusal) {
					t.Errorf("got %q, want %q", got, c.refusal)
				}
			}
		})
	}
}
