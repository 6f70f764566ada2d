// Package group is the resource for consumer groups and their offsets.
package group

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Type is the table's entry for groups.
var Type = resource.Type{
	Name: change.GroupResource,
	Ops: map[change.Op]resource.Op{
		change.OpResetOffsets:  resetOp,
		change.OpDeleteOffsets: deleteOffsetsOp,
		change.OpDeleteGroup:   deleteOp,
	},
	Steps: map[change.ActionKind]resource.Step{
		change.CommitOffsets: resetStep,
		change.DeleteOffsets: deleteOffsetsStep,
		change.DeleteGroup:   deleteStep,
	},
	Lock:     func(ref change.Ref) string { return "group:" + ref.Name },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.Groups = append(n.Groups, ref.Name) },
	Read:     read,
	Field:    field,
	Replaced: replaced,
	Judge:    judge,
	Lasting:  lasting,
}

// Rights lists the topics on which it takes rights to see or change a group.
func Rights(group cluster.Group) []string {
	if len(group.Topics) == 0 {
		return []string{access.WholeCluster}
	}
	return group.Topics
}

// NoSuch is the one wording for a group that is absent or outside the caller's scope.
func NoSuch(clusterName, group string) string {
	return fmt.Sprintf("there is no group %s on cluster %s that you may see; check the name against the list of consumer groups", problem.Quote(group), clusterName)
}

// plannedRights returns the group's topics as the plan saw them.
func plannedRights(action change.Action) []string { return action.Topics }

func subject(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.GroupRef(op.Group), Topic: op.Topic}
}

func checkName(f *resource.Faults, op change.Operation) {
	f.Require(op, "group", op.Group)
	f.CheckLength(op, "/group", "the name", op.Group, resource.MaxGroupName)
}

// checkNames checks an operation on a group's offsets in one topic.
func checkNames(f *resource.Faults, op change.Operation) {
	checkName(f, op)
	if op.Topic == "" {
		f.Invalid(op, "/topic", "%s needs topic; give one operation for each topic of the group", op.Op)
	} else {
		f.CheckTopicName(op)
	}
}

// find returns the operation's group, or is false after a fault. Kafka would create a group whose name is mistyped.
func find(p *resource.Planner, op change.Operation) (cluster.Group, bool) {
	group, exists := p.Groups[op.Group]
	hidden := !p.Sees(change.GroupRef(op.Group), Rights(group)...)
	switch {
	case (!exists || hidden) && op.Op == change.OpResetOffsets && !op.Create:
		p.Add(problem.GroupNotFound, op, "/group", `%s, or add "create": true for a consumer that has not started`, NoSuch(p.Cluster, op.Group))
	case !exists || hidden:
		p.Add(problem.GroupNotFound, op, "/group", "%s", NoSuch(p.Cluster, op.Group))
	case group.Unknown != "":
		p.Add(problem.KafkaUnavailable, op, "/group", "Kafka does not give the members and offsets of %s: %s; try again shortly",
			problem.Quote(op.Group), group.Unknown)
	default:
		return group, true
	}
	return group, false
}

// findIdle is find for a write that Kafka refuses while the group has members.
func findIdle(p *resource.Planner, op change.Operation) (cluster.Group, bool) {
	group, found := find(p, op)
	if found && group.Live() {
		p.Add(problem.GroupLive, op, "/group",
			"the group %s is live (%s, %s), and its members would overwrite the change; stop them first, or use reset_connector_offsets for a sink",
			problem.Quote(op.Group), group.State, words.Count(len(group.Members), "member"))
		return group, false
	}
	return group, found
}

// topicExists is false after a fault. A team's group leads it only to those of others' topics that the group reads already.
func topicExists(p *resource.Planner, op change.Operation) bool {
	visible := p.Visible(op.Topic) || slices.Contains(p.Groups[op.Group].Topics, op.Topic)
	if visible && p.CheckListed(op.Topic) != nil {
		return p.Readable(op)
	}
	_, exists := p.View.Topic(op.Topic)
	exists = exists && visible
	if !exists {
		p.Add(problem.TopicNotFound, op, "/topic", "%s", resource.NoSuchTopic(p.Cluster, op.Topic))
	}
	return exists
}
