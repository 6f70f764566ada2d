package connector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// transition is an operation, with its step, that puts a connector in a state.
type transition struct {
	state string
	verb  string
	kind  change.ActionKind
	event change.EventType
	order resource.Order
}

var (
	pause = transition{
		state: cluster.ConnectorPaused,
		verb:  "pause",
		kind:  change.PauseConnector,
		event: change.ConnectorPaused,
		order: resource.OrderConnectorHalt,
	}
	stop = transition{
		state: cluster.ConnectorStopped,
		verb:  "stop",
		kind:  change.StopConnector,
		event: change.ConnectorStopped,
		order: resource.OrderConnectorHalt,
	}
	resume = transition{
		state: cluster.ConnectorRunning,
		verb:  "resume",
		kind:  change.ResumeConnector,
		event: change.ConnectorResumed,
		order: resource.OrderConnectorStart,
	}
)

// opFor holds the operation that leads to each state.
var opFor = map[string]change.Op{
	cluster.ConnectorPaused:  change.OpPauseConnector,
	cluster.ConnectorStopped: change.OpStopConnector,
	cluster.ConnectorRunning: change.OpResumeConnector,
}

func (t transition) op() resource.Op {
	return resource.Op{
		Fields:  []string{"connect_cluster", "connector"},
		Subject: subject,
		Check:   resource.Checks(checkNames),
		Needs:   needStatusToPlan,
		Lower:   t.lower,
	}
}

func (t transition) step() resource.Step {
	return resource.Step{
		Since:          2,
		Order:          t.order,
		Event:          t.event,
		Verb:           t.verb,
		Rights:         wholeCluster,
		Describe:       func(change.Action) []string { return []string{t.verb} },
		Apply:          func(*resource.State, change.Action) change.Risk { return change.Medium },
		Overwrites:     true, // lower relies on the present state only where that is known
		NeedsToObserve: needStatusToCheck,
		Abandoned:      t.abandoned,
		Undo:           undoTransition,
		Write:          resource.Write{Carry: t.carry, Batch: 1},
	}
}

func (t transition) lower(p *resource.Planner, op change.Operation) {
	status, ok := statusToPlan(p, op)
	if !ok {
		return
	}
	if t == stop && status.CannotStop != "" {
		refuseOldWorkers(p, op, status.CannotStop)
		return
	}
	before := cmp.Or(status.Target, status.State)
	if before == t.state {
		// The workers decide: the config topic may have lost the record of a pause.
		i := slices.IndexFunc(status.Instances(), func(instance cluster.Task) bool {
			return cluster.IsTargetState(instance.State) && instance.State != t.state
		})
		if i < 0 {
			return
		}
		before = status.Instances()[i].State
	}
	reliesOn := []string{change.FieldConnector}
	if status.Target != "" {
		reliesOn = append(reliesOn, fieldState)
	}
	p.Emit(change.Action{
		Kind:     t.kind,
		Resource: new(subject(op).Ref),
		Target:   change.Fields{fieldState: &t.state},
		Diff:     []change.Diff{{Field: fieldState, Before: &before, After: &t.state}},
	}, reliesOn...)
}

// lagging returns the instances that have yet to follow. One that has failed never will, and does no work.
// A stop removes the tasks, failed ones too.
func (t transition) lagging(connector cluster.Connector) []cluster.Task {
	return slices.DeleteFunc(connector.Instances(), func(instance cluster.Task) bool {
		if t == stop && instance.ID != cluster.ConnectorItself {
			return false
		}
		return instance.State == t.state || instance.State == cluster.ConnectorFailed
	})
}

// undoTransition puts the earlier state back. There is none if a failure had hidden it.
func undoTransition(undo *resource.Undo, action change.Action, _ change.Step) {
	// The connector had been put in this state already, and the diff shows only an instance that lagged.
	if action.Expect.Text(fieldState) == action.Target.Text(fieldState) {
		return
	}
	if op, known := opFor[*action.Diff[0].Before]; known {
		undo.Add(change.Operation{Op: op, ConnectCluster: action.Ref().Parent, Connector: action.Ref().Name})
	}
}

func (t transition) abandoned(step *change.Step, action change.Action) string {
	if !step.Saved.Sent {
		return fmt.Sprintf("%s was left as it was", action.Ref())
	}
	step.Saved.Unconfirmed = true // so that the change offers an undo
	return fmt.Sprintf("%s may have been set to %s; it was %s", action.Ref(), t.state, *action.Diff[0].Before)
}
