// Package connectcluster is the resource for a Connect cluster as a whole. It restores the cluster's storage
// from the memory of its running workers, which is the last copy of whatever retention has taken.
//
// Configs, states and offsets are written back through the workers. So no config passes through a plan, and nothing
// can land in the topics of another Connect cluster, whatever Topicgate's config says. The one exception is a source
// with an offsets topic of its own: workers keep no memory of that, so its records are copied from the cluster's topic.
package connectcluster

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Type is the table's entry for Connect clusters.
var Type = resource.Type{
	Name:     change.ConnectClusterResource,
	Ops:      map[change.Op]resource.Op{change.OpRestoreStorage: restoreOp},
	Steps:    map[change.ActionKind]resource.Step{change.RestoreStorage: restoreStep},
	Lock:     func(ref change.Ref) string { return "connect-cluster:" + ref.Name },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.ConnectClusters = append(n.ConnectClusters, ref.Name) },
	Read:     read,
	Field:    field,
	Replaced: replaced,
	Judge:    judge,
}

func refOf(name string) change.Ref {
	return change.Ref{Type: change.ConnectClusterResource, Name: name}
}

func field(s *resource.State, action change.Action, name string) (*string, error) {
	facts, wasRead := s.ConnectClusters[action.Ref().Name]
	switch {
	case name != change.FieldConfigTopic && name != change.FieldOffsetTopic:
		return nil, resource.UnknownField(action, name)
	case !wasRead:
		return nil, fmt.Errorf("the %s was not read", action.Ref())
	case name == change.FieldConfigTopic:
		return change.Optional(facts.ConfigTopic), nil
	}
	return change.Optional(facts.OffsetTopic), nil
}

func replaced(s *resource.State, action change.Action, _ change.Fields) (string, error) {
	if absent := s.ConnectClusters[action.Ref().Name].Absent; absent != nil {
		return absent.Detail, nil //nolint:nilerr // A cluster that is gone is this function's answer, not its failure.
	}
	return "", nil
}
