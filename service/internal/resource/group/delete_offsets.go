package group

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

var deleteOffsetsOp = resource.Op{
	Fields:        []string{"group", "topic"},
	Subject:       subject,
	Check:         resource.Checks(checkNames),
	Lower:         lowerDeleteOffsets,
	ChecksVisible: true,
}

// The step is sent only once: a member that subscribes afterwards commits offsets which a repeat would remove.
var deleteOffsetsStep = resource.Step{
	Since:    2,
	Order:    resource.OrderDeleteGroup,
	Event:    change.OffsetsDeleted,
	Verb:     "delete offsets of",
	Ability:  cluster.DeleteOffsets,
	Rights:   plannedRights,
	Describe: describeDeleteOffsets,
	Apply:    resource.AlwaysHigh,
	Recheck:  recheckDeleteOffsets,
	PartDone: offsets.PartDone,
	Undo:     restoreOffsets,
	Write:    resource.Write{Send: sendOffsetDeletes, Once: true},
}

// lowerDeleteOffsets relies on the offsets that it removes, and not on the group's state or its other topics. So the
// plan holds while the group runs, and goes stale if anybody commits in this topic, even without joining the group.
func lowerDeleteOffsets(p *resource.Planner, op change.Operation) {
	group, found := find(p, op)
	if !topicExists(p, op) || !found {
		return
	}
	before := committedIn(group, op.Topic)
	subscribed, unknown := subscribes(group, op.Topic)
	switch {
	case group.Type == cluster.ShareGroup:
		p.Invalid(op, "/group", "%s is a share group, whose offsets cannot be deleted here; use kafka-share-groups", problem.Quote(op.Group))
	case isAlsoIn(p, op.Group, change.OpDeleteGroup):
		p.Invalid(op, "/group", "the group %s is also deleted, which removes all its offsets; keep one of the two", problem.Quote(op.Group))
	case subscribed:
		p.Add(problem.GroupLive, op, "/topic", "a member of the group %s subscribes to %s; take the topic out of every member's subscription, or stop the group",
			problem.Quote(op.Group), op.Topic)
	case len(before) == 0: // nothing to change
	case unknown != nil:
		p.Add(problem.KafkaUnavailable, op, "/group", "%s; try again once it is Stable, or stop it", unknown)
	default:
		p.Emit(change.Action{
			Kind:     change.DeleteOffsets,
			Resource: new(change.GroupRef(op.Group)),
			Group:    op.Group, // for replicas that know only version 1, and show the step during an upgrade
			Topic:    op.Topic,
			Topics:   Rights(group),
			Target:   fields.Only(nil, before),
			Diff:     offsetsRemoved(before),
		})
	}
}

func committedIn(group cluster.Group, topic string) change.Fields {
	group.Committed = maps.Clone(group.Committed)
	maps.DeleteFunc(group.Committed, func(p cluster.TopicPartition, _ int64) bool { return p.Topic != topic })
	return committed(group)
}

// offsetsRemoved lists the offsets in the order of their partitions.
func offsetsRemoved(before change.Fields) []change.Diff {
	var diffs []change.Diff
	for _, offset := range before.Offsets() {
		name := change.OffsetField(offset.Place())
		diffs = append(diffs, change.Diff{Field: name, Before: before[name]})
	}
	return diffs
}

// subscribes reports whether a member subscribes to the topic. It fails while the group rebalances
// and shows no such member, because Kafka then reports subscriptions only in part.
func subscribes(group cluster.Group, topic string) (bool, error) {
	switch {
	case slices.Contains(group.Subscribed, topic):
		return true, nil
	case group.Live() && group.State != "Stable":
		return false, fmt.Errorf("the group %s is in the state %s, in which Kafka does not say what its members subscribe to",
			problem.Quote(group.Name), group.State)
	}
	return false, nil
}

func recheckDeleteOffsets(s *resource.State, action change.Action) ([]string, error) {
	group, exists := s.Groups[action.Ref().Name]
	if !exists {
		return nil, nil // its offsets are gone too, which Expect has found
	}
	subscribed, unknown := subscribes(group, action.Topic)
	if subscribed {
		return []string{fmt.Sprintf("a member of %s now subscribes to %s", action.Ref(), action.Topic)}, nil
	}
	// A commit in a partition that had none is outside Expect, but shows a reader all the same.
	for _, name := range committedIn(group, action.Topic).Names() {
		if _, planned := action.Target[name]; !planned {
			return []string{fmt.Sprintf("%s has committed in another partition of %s", action.Ref(), action.Topic)}, nil
		}
	}
	return nil, unknown
}

func describeDeleteOffsets(action change.Action) []string {
	return []string{fmt.Sprintf("delete offsets in %s (%s)", action.Topic, words.Count(len(action.Diff), "partition"))}
}

func offsetDeletion(action change.Action) cluster.OffsetDeletion {
	deletion := cluster.OffsetDeletion{Group: action.Ref().Name, Topic: action.Topic}
	for _, offset := range fields.Only(action.Expect, action.Target).Offsets() {
		deletion.Partitions = append(deletion.Partitions, offset.Partition)
	}
	return deletion
}
