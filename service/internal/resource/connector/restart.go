package connector

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// fieldOnlyFailed is the whole target of a restart: "true" or "false".
const fieldOnlyFailed = "only_failed"

var restartOp = resource.Op{
	Fields:  []string{"connect_cluster", "connector", "only_failed"},
	Subject: subject,
	Check:   resource.Checks(checkNames),
	Needs:   needStatusToPlan,
	Lower:   lowerRestart,
}

// Tasks go on failing while a change waits, so the plan does not pin which are restarted.
// They are read just before the request, and saved with the step.
var restartStep = resource.Step{
	Since:          2,
	Order:          resource.OrderConnectorStart,
	Event:          change.ConnectorRestarted,
	Verb:           "restart",
	Rights:         wholeCluster,
	Describe:       describeRestart,
	Apply:          func(*resource.State, change.Action) change.Risk { return change.Low },
	Overwrites:     true,
	DiffMoves:      true,
	NeedsToObserve: needStatusToCheck,
	RecheckTarget:  recheckRestart,
	Diff:           savedRestartDiff,
	Abandoned:      abandonedRestart,
	Write:          resource.Write{Carry: carryRestart, Batch: 1},
}

func restartsOnlyFailed(action change.Action) bool {
	return action.Target.Text(fieldOnlyFailed) == "true"
}

func describeRestart(action change.Action) []string {
	if restartsOnlyFailed(action) {
		return []string{"restart what has failed"}
	}
	return []string{"restart it and all its tasks"}
}

func lowerRestart(p *resource.Planner, op change.Operation) {
	status, ok := statusToPlan(p, op)
	onlyFailed := op.OnlyFailed == nil || *op.OnlyFailed
	switch {
	case !ok || onlyFailed && len(status.Failures()) == 0:
	case status.CannotRestart != "":
		refuseOldWorkers(p, op, status.CannotRestart)
	case !onlyFailed && status.State == cluster.ConnectorStopped:
		p.Invalid(op, "/connector", "%s is stopped, so it has no tasks to restart; use resume_connector", problem.Quote(op.Connector))
	case !onlyFailed && status.Reports == nil:
		p.Invalid(op, "/only_failed", "only the status topic of the Connect cluster %s shows that a running task has been restarted, but %s; or stop the connector and resume it",
			op.ConnectCluster, status.ReportsUnknown)
	default:
		p.Emit(change.Action{
			Kind:     change.RestartConnector,
			Resource: new(subject(op).Ref),
			Target:   change.Fields{fieldOnlyFailed: new(strconv.FormatBool(onlyFailed))},
			Diff:     restartOf(status, onlyFailed).diff(),
		}, change.FieldConnector)
	}
}

func recheckRestart(s *resource.State, action change.Action) ([]string, error) {
	reason, err := whyNotRestart(action, s.Connectors[keyOf(action.Ref())].Status)
	if reason == "" {
		return nil, err
	}
	return []string{reason}, nil
}

// whyNotRestart gives the reason not to send a planned restart, or "". It fails if its effect could not be seen.
func whyNotRestart(action change.Action, status cluster.ConnectorStatus) (string, error) {
	switch onlyFailed := restartsOnlyFailed(action); {
	case onlyFailed && len(status.Failures()) == 0:
		return fmt.Sprintf("%s no longer has a failure", action.Ref()), nil
	case !onlyFailed && status.State == cluster.ConnectorStopped:
		return fmt.Sprintf("%s has been stopped", action.Ref()), nil
	case !onlyFailed && status.Reports == nil:
		return "", errors.New(status.ReportsUnknown)
	}
	return "", nil
}

func savedRestart(saved *change.Saved) (r restart, err error) {
	err = json.Unmarshal(saved.State, &r)
	return r, err
}

func savedRestartDiff(action change.Action, step change.Step) []change.Diff {
	saved, err := savedRestart(step.Saved)
	if err != nil {
		return action.Diff
	}
	return saved.diff()
}

func abandonedRestart(step *change.Step, action change.Action) string {
	if !step.Saved.Sent {
		return fmt.Sprintf("%s was not restarted", action.Ref())
	}
	return fmt.Sprintf("%s may have been restarted; check whether its tasks run", action.Ref())
}
