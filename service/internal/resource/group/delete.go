package group

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

var deleteOp = resource.Op{
	Fields:        []string{"group"},
	Subject:       subject,
	Check:         resource.Checks(checkName),
	Lower:         lowerDelete,
	ChecksVisible: true,
}

var deleteStep = resource.Step{
	Since:    1,
	Order:    resource.OrderDeleteGroup,
	Event:    change.GroupDeleted,
	Verb:     "delete",
	Ability:  cluster.DeleteGroups,
	Rights:   plannedRights,
	Describe: func(change.Action) []string { return []string{"delete"} },
	Apply:    resource.AlwaysHigh,
	Write:    resource.Write{Send: sendDeletes, Once: true, IfDone: []string{"GROUP_ID_NOT_FOUND"}},
}

// lowerDelete relies on every offset of the group, so that a group which has run again since is not deleted.
func lowerDelete(p *resource.Planner, op change.Operation) {
	group, found := findIdle(p, op)
	if !found {
		return
	}
	if isAlsoIn(p, op.Group, change.OpResetOffsets) {
		p.Invalid(op, "/group", "the group %s is both reset and deleted; keep one of the two", problem.Quote(op.Group))
		return
	}
	before := committed(group)
	p.Emit(change.Action{
		Kind:   change.DeleteGroup,
		Group:  op.Group,
		Topics: Rights(group),
		Target: change.Fields{change.FieldGroup: nil},
		Diff:   fields.Compare(before, nil),
	}, append(before.Names(), change.FieldTopics)...)
}

// isAlsoIn reports whether the request has an operation of this kind on the group.
func isAlsoIn(p *resource.Planner, group string, kind change.Op) bool {
	return slices.ContainsFunc(p.Operations, func(op change.Operation) bool { return op.Op == kind && op.Group == group })
}
