package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// GroupRights lists the topics on which it takes rights to see or change a group.
func GroupRights(group cluster.Group) []string {
	if len(group.Topics) == 0 {
		return []string{access.WholeCluster}
	}
	return group.Topics
}

// NoSuchGroup is the one wording for a group that is absent or outside the caller's scope.
func NoSuchGroup(clusterName, group string) string {
	return fmt.Sprintf("there is no group %s on cluster %s that you may see; check the name against the list of consumer groups", problem.Quote(group), clusterName)
}

// idleGroup finds a group that can be changed. Kafka would make a mistyped one, and refuse a live one.
func (b *builder) idleGroup(op change.Operation) (cluster.Group, bool) {
	group, exists := b.state.Groups[op.Group]
	hidden := slices.ContainsFunc(GroupRights(group), func(topic string) bool { return !b.request.Visible(topic) })
	switch {
	case !exists || hidden:
		b.add(problem.GroupNotFound, op, "/group", "%s", NoSuchGroup(b.request.Cluster, op.Group))
	case group.Unknown != "":
		b.add(problem.KafkaUnavailable, op, "/group", "Kafka does not give the members and offsets of %s: %s; try again shortly", problem.Quote(op.Group), group.Unknown)
	case group.Live():
		b.add(problem.GroupLive, op, "/group", "the group %s is live (%s, %s), and its members would overwrite the change; stop them first, or use reset_connector_offsets for a sink",
			problem.Quote(op.Group), group.State, count(len(group.Members), "member"))
	default:
		b.topics = append(b.topics, GroupRights(group)...)
		return group, true
	}
	return group, false
}

func committed(group cluster.Group) change.Fields {
	fields := change.Fields{}
	for partition, offset := range group.Committed {
		fields[change.OffsetField(partition)] = change.Number(offset)
	}
	return fields
}

// existingTopic is false after a fault.
func (b *builder) existingTopic(op change.Operation) bool {
	b.topics = append(b.topics, op.Topic)
	if b.state.View.Unreadable[op.Topic] != nil {
		return b.readable(op)
	}
	_, exists := b.state.View.Topic(op.Topic)
	if !exists {
		b.add(problem.TopicNotFound, op, "/topic", "%s", NoSuchTopic(b.request.Cluster, op.Topic))
	}
	return exists
}

func (b *builder) resetGroup(op change.Operation) {
	group, ok := b.idleGroup(op)
	if !b.existingTopic(op) || !ok {
		return
	}
	if group.Type == cluster.ShareGroup {
		b.invalid(op, "/group", "%s is a share group, whose offsets cannot be reset here; use kafka-share-groups", problem.Quote(op.Group))
		return
	}
	target, ok := b.targetOffsets(op, []string{op.Topic})
	before := committed(group)
	if !ok || !slices.ContainsFunc(target.Names(), func(name string) bool { return !equal(name, before[name], target[name]) }) {
		return
	}
	b.emit(change.Action{
		Kind: change.CommitOffsets, Group: op.Group, Topic: op.Topic, Topics: distinct(append(slices.Clone(GroupRights(group)), op.Topic)),
		Target: target, Diff: offsetDiff(before, target), Stake: b.state.moved(before, target),
	}, change.FieldGroup)
}

func (b *builder) deleteGroup(op change.Operation) {
	group, ok := b.idleGroup(op)
	if !ok {
		return
	}
	if slices.ContainsFunc(b.request.Operations, func(o change.Operation) bool { return o.Op == change.OpResetOffsets && o.Group == op.Group }) {
		b.invalid(op, "/group", "the group %s is both reset and deleted; keep one of the two", problem.Quote(op.Group))
		return
	}
	offsets := committed(group)
	b.emit(change.Action{
		Kind: change.DeleteGroup, Group: op.Group, Topics: GroupRights(group), Target: change.Fields{change.FieldGroup: nil}, Diff: Compare(offsets, nil),
	}, append(offsets.Names(), change.FieldTopics)...)
}

// readerField reads a field of a group or a connector.
func (s *state) readerField(action change.Action, name string) (*string, error) {
	if action.Connector != nil {
		facts := s.Connectors[action.Connector.ConnectorRef]
		if facts.Absent != nil && facts.Absent.Kind == problem.Invalid { // such as a proxy's 404 while the workers restart
			return nil, errors.New(facts.Absent.Detail)
		}
		return change.Optional(facts.Type), nil
	}
	group, exists := s.Groups[action.Group]
	partition, isOffset := change.ParseOffsetField(name)
	offset, hasOffset := group.Committed[partition]
	switch {
	case group.Unknown != "":
		return nil, fmt.Errorf("the group %s cannot be read: %s", problem.Quote(action.Group), group.Unknown)
	case !exists || isOffset && !hasOffset:
		return nil, nil
	case isOffset:
		return change.Number(offset), nil
	case name == change.FieldTopics:
		return new(strings.Join(group.Topics, ",")), nil
	case group.Live():
		return new(change.GroupLive), nil
	}
	return new(change.GroupIdle), nil
}
