package connector

import (
	"errors"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// This file holds what a pause, a resume, a stop and a restart have in common.

// fieldState is the state that a connector was put in: RUNNING, PAUSED or STOPPED.
const fieldState = "state"

func targetOf(status cluster.ConnectorStatus) (*string, error) {
	if status.Target == "" {
		return nil, errors.New(status.TargetUnknown)
	}
	return &status.Target, nil
}

func checkNames(f *resource.Faults, op change.Operation) {
	f.Require(op, "connect_cluster", op.ConnectCluster)
	f.Require(op, "connector", op.Connector)
	f.CheckLength(op, "/connector", "the name", op.ConnectCluster+op.Connector, resource.MaxGroupName)
}

func needStatusToPlan(op change.Operation, n *resource.Needs) {
	n.Statuses = append(n.Statuses, keyOf(subject(op).Ref))
}

func needStatusToCheck(action change.Action, n *resource.Needs) {
	n.Statuses = append(n.Statuses, keyOf(action.Ref()))
}

// statusToPlan returns the status of the operation's connector. It is false after a fault.
func statusToPlan(p *resource.Planner, op change.Operation) (cluster.ConnectorStatus, bool) {
	facts := p.Connectors[keyOf(subject(op).Ref)]
	if facts.Absent != nil {
		p.Add(facts.Absent.Kind, op, "/connector", "%s", facts.Absent.Detail)
	}
	return facts.Status, facts.Absent == nil
}

func refuseOldWorkers(p *resource.Planner, op change.Operation, why string) {
	p.Invalid(op, "/connect_cluster", "the Connect cluster %s cannot be used for this: %s", op.ConnectCluster, why)
}
