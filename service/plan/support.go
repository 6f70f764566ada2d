package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// abilities names what each kind of action takes of the brokers. Owners and labels are
// written to PostgreSQL, and a connector's workers are checked when its facts are read.
var abilities = map[change.ActionKind]cluster.Ability{
	change.Create:        cluster.CreateTopics,
	change.SetConfigs:    cluster.EditConfigs,
	change.AddPartitions: cluster.AddPartitions,
	change.Reassign:      cluster.MoveReplicas,
	change.CommitOffsets: cluster.CommitOffsets,
	change.DeleteGroup:   cluster.DeleteGroups,
	change.DeleteRecords: cluster.PurgeRecords,
	change.Delete:        cluster.DeleteTopics,
}

// checkSupport refuses an operation if the cluster could not carry out its actions, so that nobody is asked to approve it.
func (b *builder) checkSupport(op change.Operation, actions []change.Action) {
	lacks := b.state.Support.Lacks
	for _, action := range actions {
		switch queued, err := b.state.queuedDelete(action); {
		case lacks[abilities[action.Kind]] != "":
			b.lacks(op, "", abilities[action.Kind])
		case action.Throttle > 0 && lacks[cluster.ThrottleMoves] != "":
			b.lacks(op, "/throttle", cluster.ThrottleMoves)
		case err != nil:
			b.add(problem.KafkaDenied, op, "", "%s", err)
		case queued != "":
			b.invalid(op, "", "%s", queued)
		default:
			continue
		}
		return
	}
}

func (b *builder) lacks(op change.Operation, field string, ability cluster.Ability) {
	b.invalid(op, field, "Topicgate cannot %s on cluster %s: %s", ability, b.request.Cluster, b.state.Support.Lacks[ability])
}

// queuedDelete says so if the action is a delete that Kafka may put off. A controller on ZooKeeper can queue the delete of a topic
// that is being moved. The request then times out, and the topic goes when the move ends, with no check before it.
// It fails if the moves of such a cluster are unknown.
func (s *state) queuedDelete(action change.Action) (string, error) {
	switch {
	case action.Kind != change.Delete || s.Support.Controller.IsKRaft():
	case s.Reassigning[action.Topic]:
		return "replicas of " + action.Topic + " are being moved, and a cluster on ZooKeeper may put its delete off until the move ends; " +
			"wait for the move or cancel it, then ask again", nil
	case s.MovesUnknown != "" && s.Support.Controller == cluster.ZooKeeper:
		return "", fmt.Errorf("the moves in progress cannot be listed (%s), and a cluster on ZooKeeper may put the delete of %s off until one ends; "+
			"give the service's Kafka user Describe on the cluster", s.MovesUnknown, action.Topic)
	}
	return "", nil
}

// droppedConfigs says so if the action's topic is there without overrides that the action sets, and they are as they
// were before. Some services answer "yes" to a config that they do not have, and store nothing.
func (s *state) droppedConfigs(action change.Action) []string {
	topic, exists := s.topic(action.Topic)
	if !exists || action.Kind != change.Create && topic.ID != action.Expect.Text(change.FieldID) {
		return nil
	}
	var dropped []string
	set := action.ConfigEdit().Set
	for _, key := range slices.Sorted(maps.Keys(set)) {
		name, have := change.ConfigPrefix+key, lookup(topic.Configs.Overrides, key)
		if !equal(name, have, action.Target[name]) && equal(name, have, action.Expect[name]) {
			dropped = append(dropped, key)
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	return []string{"the broker seems to have dropped " + strings.Join(dropped, ", ") +
		", as some services do with a config that they do not support; check which ones yours takes, and leave out the others"}
}
