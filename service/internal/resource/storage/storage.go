// Package storage is the resource for the records of Connect's storage topics, which it rebuilds while the workers are down.
//
// A worker reads all partitions of such a topic into one map, where the record that is read last wins. That is sound only
// while each key lies in one partition: its home, to which the workers write it. Growing the topic gives most keys a new home.
//
// # Invariants
//
//   - Records go from Kafka to Kafka. A plan pins each partition's end offset and a checksum of the winners, and each
//     attempt finds the winners anew. So there is nothing to save but which writes may have been sent.
//   - Records are removed only up to the pinned ends, and only once every winner has been read back from beyond them.
//   - Every write can be repeated, and after any of them the topic holds every winner.
//   - The workers are checked again before each write that changes what they would read.
package storage

import (
	"fmt"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
)

// Type is the table's entry for Connect's storage.
var Type = resource.Type{
	Name: change.StorageResource,
	Ops:  map[change.Op]resource.Op{change.OpRebuildStorage: rebuildOp},
	Steps: map[change.ActionKind]resource.Step{
		change.RebuildOffsets: offsetsStep,
		change.CopyConfigs:    configsStep,
		change.EmptyStatuses:  statusesStep,
	},
	Lock:     topic.Type.Lock,
	Needs:    func(ref change.Ref, n *resource.Needs) { n.Logs = append(n.Logs, ref.Name) },
	Read:     read,
	Field:    field,
	Replaced: topic.Type.Replaced,
	Judge:    judge,
	Lasting:  resource.Lasting{Field: topic.Type.Lasting.Field},
}

func refOf(name string) change.Ref { return change.Ref{Type: change.StorageResource, Name: name} }

// rights takes the whole cluster, since a connector can read or write any topic.
// The topics are named too, so that the step shows in their history.
func rights(action change.Action) []string {
	topics := []string{access.WholeCluster, action.Topic}
	if action.Rebuild.To != "" {
		topics = append(topics, action.Rebuild.To)
	}
	return resource.Distinct(topics)
}

// field reads the end offsets. The other fields are those of the topic.
func field(s *resource.State, action change.Action, name string) (*string, error) {
	prefix, key := fields.Split(name)
	if prefix != change.EndOffsetPrefix {
		return topic.Type.Field(s, action, name)
	}
	partition, err := strconv.ParseUint(key, 10, 31)
	if err != nil {
		return nil, resource.UnknownField(action, name)
	}
	end := s.Logs[cluster.TopicPartition{Topic: action.Topic, Partition: int32(partition)}].End
	if !end.Known {
		return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", partition, action.Topic)
	}
	return change.Number(end.Value), nil
}

// pinnedEnds returns where each partition ended when the action was planned.
func pinnedEnds(action change.Action) map[int32]int64 {
	ends := map[int32]int64{}
	for partition, value := range action.Expect.ByPartition(change.EndOffsetPrefix) {
		ends[partition], _ = strconv.ParseInt(value, 10, 64)
	}
	return ends
}
