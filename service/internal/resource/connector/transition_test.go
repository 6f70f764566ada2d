package connector

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// lowered gives the first diff of an operation's action, or its fault, or "unchanged".
func lowered(name change.Op, status cluster.ConnectorStatus) string {
	key, result := change.ConnectorRef{Cluster: "etl", Name: "out"}, "unchanged"
	p := &resource.Planner{
		State: resource.NewState(resource.Facts{Connectors: map[change.ConnectorRef]resource.ConnectorFacts{key: {Status: status}}}),
		Emit: func(action change.Action, _ ...string) {
			result = *action.Diff[0].Before + " -> " + *action.Diff[0].After
		},
	}
	Type.Ops[name].Lower(p, change.Operation{Op: name, ConnectCluster: key.Cluster, Connector: key.Name})
	if len(p.Faults) > 0 {
		return p.Faults[0].Detail
	}
	return result
}

func TestAStateIsUnchangedOnlyIfTheWorkersAgree(t *testing.T) {
	for _, c := range []struct {
		op                   change.Op
		target, status, want string
	}{
		{change.OpResumeConnector, "RUNNING", "RUNNING FAILED", "unchanged"},
		{change.OpResumeConnector, "RUNNING", "UNASSIGNED", "unchanged"},
		{change.OpResumeConnector, "RUNNING", "PAUSED PAUSED", "PAUSED -> RUNNING"},
		{change.OpResumeConnector, "PAUSED", "RUNNING RUNNING", "PAUSED -> RUNNING"},
		{change.OpPauseConnector, "PAUSED", "PAUSED RUNNING", "RUNNING -> PAUSED"},
		{change.OpStopConnector, "", "FAILED", "FAILED -> STOPPED"},
	} {
		status := statusOf(c.status)
		status.Target = c.target
		if got := lowered(c.op, status); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestOldWorkersAreRefusedOnlyWhatTheyLack(t *testing.T) {
	status := statusOf("RUNNING FAILED")
	status.CannotStop = "no stop"
	status.CannotRestart = "no restart"
	for op, want := range map[change.Op]string{
		change.OpPauseConnector:   "RUNNING -> PAUSED",
		change.OpStopConnector:    "no stop",
		change.OpRestartConnector: "no restart",
	} {
		if got := lowered(op, status); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", op, got, want)
		}
	}
}

func TestOnlyAChangeOfTheStateHasAnUndo(t *testing.T) {
	for earlier, want := range map[string]int{cluster.ConnectorRunning: 1, cluster.ConnectorPaused: 0} {
		var undo resource.Undo
		undoTransition(&undo, change.Action{
			Kind:     change.PauseConnector,
			Resource: new(change.ConnectorRef{Cluster: "etl", Name: "out"}.Ref()),
			Expect:   change.Fields{fieldState: &earlier},
			Target:   change.Fields{fieldState: new(cluster.ConnectorPaused)},
			Diff:     []change.Diff{{Field: fieldState, Before: new(cluster.ConnectorRunning), After: new(cluster.ConnectorPaused)}},
		}, change.Step{})
		if len(undo.Operations) != want {
			t.Errorf("a pause of a connector that was put in %s has the undo %+v", earlier, undo.Operations)
		}
	}
}
