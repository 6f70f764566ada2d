package cluster

import (
	"slices"
	"strconv"
)

// ConnectorItself is the id of a connector's own instance, among those of its tasks.
const ConnectorItself = -1

// Instances returns all that workers run of a connector: the connector itself, and then its tasks.
func (c Connector) Instances() []Task {
	itself := Task{ID: ConnectorItself, State: c.State, ErrorClass: c.ErrorClass}
	return append([]Task{itself}, c.Tasks...)
}

// Failures returns the instances that have failed.
func (c Connector) Failures() []Task {
	return slices.DeleteFunc(c.Instances(), func(t Task) bool { return t.State != ConnectorFailed })
}

// OverallState is FAILED if any instance has failed. Connect itself calls a connector RUNNING whatever its tasks do.
func (c Connector) OverallState() string {
	if len(c.Failures()) > 0 {
		return ConnectorFailed
	}
	return c.State
}

// Starting reports whether an instance is waiting to be run, so that it cannot be told yet whether it will fail.
func (c Connector) Starting() bool {
	return slices.ContainsFunc(c.Instances(), func(t Task) bool {
		return t.State == ConnectorUnassigned || t.State == ConnectorRestarting
	})
}

// IsTargetState reports whether a connector can be put in the state.
func IsTargetState(state string) bool {
	return state == ConnectorRunning || state == ConnectorPaused || state == ConnectorStopped
}

// Label names an instance for people, with its error if it has one: "task 0 (java.io.IOException)".
func (t Task) Label() string {
	label := "task " + strconv.Itoa(t.ID)
	if t.ID == ConnectorItself {
		label = "the connector itself"
	}
	if t.ErrorClass != "" {
		label += " (" + t.ErrorClass + ")"
	}
	return label
}

// ConnectorStatus is what it takes to pause, resume, stop or restart a connector.
type ConnectorStatus struct {
	Connector // with its name, type and states only

	// Target is the state that it was put in. If it is empty, TargetUnknown says why.
	Target        string
	TargetUnknown string
	// Reports holds, by instance, the offset of its newest record in the status topic. Workers write one at each
	// start and failure, so it tells a new RUNNING or FAILED from an old one. If it is nil, ReportsUnknown says why.
	Reports        map[int]int64
	ReportsUnknown string
	// Why the workers are too old for a request; empty if they are not.
	CannotStop    string
	CannotRestart string
}
