package change

import (
	"strconv"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Truncation is the request for a delete_records action.
func (a Action) Truncation() cluster.Truncation {
	truncation := cluster.Truncation{Topic: a.Topic, Before: map[int32]int64{}}
	for partition, value := range a.Target.ByPartition(StartOffsetPrefix) {
		truncation.Before[partition], _ = strconv.ParseInt(value, 10, 64)
	}
	return truncation
}

// Commit is the request for a commit_offsets action.
func (a Action) Commit() cluster.Commit {
	commit := cluster.Commit{Group: a.Group, Topic: a.Topic, Offsets: map[int32]int64{}}
	for _, offset := range a.Target.Offsets() {
		commit.Offsets[offset.Partition] = offset.Offset
	}
	return commit
}

// NewTopic is the request for a create action.
func (a Action) NewTopic() cluster.NewTopic {
	configs, _ := a.Target.Under(ConfigPrefix)
	return cluster.NewTopic{
		Name:              a.Topic,
		Partitions:        a.Target.Int32(FieldPartitions),
		ReplicationFactor: a.Target.Int32(FieldReplicationFactor),
		Configs:           configs,
	}
}

// ConfigEdit is the request for a set_configs action.
func (a Action) ConfigEdit() cluster.ConfigEdit {
	set, remove := a.Target.Under(ConfigPrefix)
	return cluster.ConfigEdit{Topic: a.Topic, Set: set, Remove: remove}
}

// Growth is the request for an add_partitions action.
func (a Action) Growth() cluster.Growth {
	return cluster.Growth{Topic: a.Topic, Partitions: a.Target.Int32(FieldPartitions)}
}

// Removal is the request for a delete action.
func (a Action) Removal() cluster.Removal {
	return cluster.Removal{Topic: a.Topic, ID: a.Expect.Text(FieldID)}
}

// Requests turns actions of one kind into the items of a Kafka request.
func Requests[T any](actions []Action, request func(Action) T) []T {
	requests := make([]T, len(actions))
	for i, action := range actions {
		requests[i] = request(action)
	}
	return requests
}
