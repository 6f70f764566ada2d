package plan

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/connector"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/group"
	"github.com/topicgate/topicgate/service/internal/resource/move"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
)

// The names in this file were released here, and forward to where they live now.

// Facts is what was read live for a plan.
//
// Deprecated: it has moved to service/internal/resource.
type Facts = resource.Facts

// ConnectorFacts is a connector as its workers report it.
//
// Deprecated: it has moved to service/internal/resource.
type ConnectorFacts = resource.ConnectorFacts

// Needs says which facts to read.
//
// Deprecated: it has moved to service/internal/resource.
type Needs = resource.Needs

// Sighting is what the cluster shows of an action.
//
// Deprecated: it has moved to service/internal/resource.
type Sighting = resource.Sighting

// StakeKey names an action among those of a plan.
//
// Deprecated: it has moved to service/internal/resource.
type StakeKey = resource.StakeKey

// KeyOf returns the action's key in Facts.Stakes.
//
// Deprecated: it has moved to service/internal/resource.
func KeyOf(action change.Action) resource.StakeKey { return resource.KeyOf(action) }

// TopicsWritten lists the topics that the actions change.
//
// Deprecated: it has moved to service/internal/resource.
func TopicsWritten(actions []change.Action) []string { return resource.TopicsWritten(actions) }

// NoSuchTopic words a topic that is absent or hidden.
//
// Deprecated: it has moved to service/internal/resource.
func NoSuchTopic(clusterName, name string) string { return resource.NoSuchTopic(clusterName, name) }

// Compare lists the fields in which two states differ.
//
// Deprecated: it has moved to service/internal/resource/fields.
func Compare(before, after change.Fields) []change.Diff { return fields.Compare(before, after) }

// DescribeDiff words each difference.
//
// Deprecated: it has moved to service/internal/resource/fields.
func DescribeDiff(diffs []change.Diff) []string { return fields.DescribeDiff(diffs) }

// MoveLock is held by a change that moves replicas.
//
// Deprecated: it has moved to service/internal/resource/move.
const MoveLock = move.Lock

// Retention is the limits beyond which a topic drops records.
//
// Deprecated: it has moved to service/internal/resource/topic.
type Retention = topic.Retention

// Cut returns the limits that an action lowers, and whether there is one.
//
// Deprecated: it has moved to service/internal/resource/topic.
func Cut(action change.Action, facts resource.Facts) (topic.Retention, bool) {
	return topic.Cut(action, facts)
}

// Dropped estimates what lies beyond a cut.
//
// Deprecated: it has moved to service/internal/resource/topic.
func Dropped(t cluster.Topic, cut topic.Retention, kept map[cluster.TopicPartition]int64, logs map[cluster.TopicPartition]cluster.Range, sizes cluster.Sizes) *change.Stake {
	return topic.Dropped(t, cut, kept, logs, sizes)
}

// Copied estimates the bytes that a move sends over the network.
//
// Deprecated: it has moved to service/internal/resource/topic.
func Copied(action change.Action, sizes cluster.Sizes) *change.Stake {
	return topic.Copied(action, sizes)
}

// GroupRights lists the topics on which it takes rights to see or change a group.
//
// Deprecated: it has moved to service/internal/resource/group.
func GroupRights(g cluster.Group) []string { return group.Rights(g) }

// NoSuchGroup words a group that is absent or hidden.
//
// Deprecated: it has moved to service/internal/resource/group.
func NoSuchGroup(clusterName, name string) string { return group.NoSuch(clusterName, name) }

// ConnectorDiff sets a reset against the offsets that the connector has.
//
// Deprecated: it has moved to service/internal/resource/connector.
func ConnectorDiff(reset change.ConnectorReset, have []cluster.ConnectorOffset) []change.Diff {
	return connector.Diff(reset, have)
}

// ResetShown reports whether the connector's offsets are the target of the reset.
//
// Deprecated: it has moved to service/internal/resource/connector.
func ResetShown(reset change.ConnectorReset, have []cluster.ConnectorOffset) bool {
	return connector.ResetShown(reset, have)
}
