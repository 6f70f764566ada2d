// Package connector is the resource for the connectors of Kafka Connect.
package connector

import (
	"errors"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const lockPrefix = "connector:"

// Type is the table's entry for connectors.
var Type = resource.Type{
	Name: change.ConnectorResource,
	Ops: map[change.Op]resource.Op{
		change.OpResetConnector:   resetOp,
		change.OpPauseConnector:   pause.op(),
		change.OpResumeConnector:  resume.op(),
		change.OpStopConnector:    stop.op(),
		change.OpRestartConnector: restartOp,
		change.OpImportOffsets:    importOp,
	},
	Steps: map[change.ActionKind]resource.Step{
		change.ResetConnector:      resetStep,
		change.PauseConnector:      pause.step(),
		change.ResumeConnector:     resume.step(),
		change.StopConnector:       stop.step(),
		change.RestartConnector:    restartStep,
		change.ImportOffsets:       importStep,
		change.RemoveSourceOffsets: removeStep,
	},
	Lock:     func(ref change.Ref) string { return lockPrefix + ref.Parent + "/" + ref.Name },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.Connectors = append(n.Connectors, keyOf(ref)) },
	Read:     readWithSources,
	Field:    field,
	Replaced: replaced,
	Judge:    judge,
	BearsOn:  bearsOn,
	Lasting:  resource.Lasting{Field: isDeleted},
}

// bearsOn gives the group of a sink that is reset. Its settings can name any group.
func bearsOn(s *resource.State, action change.Action) []change.Ref {
	if group := s.Connectors[keyOf(action.Ref())].Group; group != "" && action.Kind == change.ResetConnector {
		return []change.Ref{change.GroupRef(group)}
	}
	return nil
}

func judge(before resource.Facts, s *resource.State, actions []change.Action) []change.Finding {
	return append(judgeResets(before, s, actions), judgeRecords(s, actions)...)
}

// keyOf returns a connector's key in the facts.
func keyOf(ref change.Ref) change.ConnectorRef {
	return change.ConnectorRef{Cluster: ref.Parent, Name: ref.Name}
}

// subject has no topic, so a request can reset a connector only once.
func subject(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.ConnectorRef{Cluster: op.ConnectCluster, Name: op.Connector}.Ref()}
}

// wholeCluster is the rights for any step on a connector, which can read or write any topic.
func wholeCluster(change.Action) []string { return []string{access.WholeCluster} }

func field(s *resource.State, action change.Action, name string) (*string, error) {
	facts, wasRead := s.Connectors[keyOf(action.Ref())]
	switch {
	case writesRecords(action):
		return storedField(s, action, name)
	case name == fieldState && wasRead && facts.Absent == nil:
		return targetOf(facts.Status)
	case name != change.FieldConnector && name != fieldState:
		return nil, resource.UnknownField(action, name)
	case !wasRead:
		return nil, fmt.Errorf("the %s was not read", action.Ref())
	case facts.Absent != nil && facts.Absent.Kind == problem.Invalid: // such as a proxy's 404 while the workers restart
		return nil, errors.New(facts.Absent.Detail)
	}
	return change.Optional(facts.Type), nil
}

func replaced(s *resource.State, action change.Action, want change.Fields) (string, error) {
	if want[change.FieldConnector] == nil {
		return "", nil
	}
	if have, err := field(s, action, change.FieldConnector); err != nil || have != nil {
		return "", err
	}
	return action.Ref().String() + " was deleted", nil
}

// IsLockOf reports whether a lock is on a connector of this name, in any Connect cluster.
func IsLockOf(lock, name string) bool {
	return strings.HasPrefix(lock, lockPrefix) && strings.HasSuffix(lock, "/"+name)
}
