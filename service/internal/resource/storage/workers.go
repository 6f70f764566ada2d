package storage

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// workerProtocol is the protocol type of the group that a Connect cluster's workers form.
const workerProtocol = "connect"

// whyUp gives a sign that a worker is running, or "" if there is none. It fails if a group cannot be read.
func whyUp(workers resource.Workers) (string, error) {
	for _, group := range workers.Groups {
		switch {
		case group.Unknown != "":
			return "", fmt.Errorf("the workers' group %s cannot be read: %s", problem.Quote(group.Name), group.Unknown)
		case len(group.Members) > 0:
			return fmt.Sprintf("the workers' group %s has %s", problem.Quote(group.Name), words.Count(len(group.Members), "member")), nil
		case group.Live():
			return fmt.Sprintf("the workers' group %s is in the state %s", problem.Quote(group.Name), group.State), nil
		}
	}
	if len(workers.Answering) > 0 {
		return fmt.Sprintf("a worker of the Connect cluster %s answers at its url", workers.Answering[0]), nil
	}
	return "", nil
}

// whyWritten gives a sign that the topic has a writer, or "" if there is none. ends is where its partitions ended before; nil
// compares nothing. It fails if an offset is unknown.
func whyWritten(topic cluster.Topic, logs map[cluster.TopicPartition]cluster.Range, ends map[int32]int64) (string, error) {
	for _, p := range topic.Partitions {
		switch log := logs[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]; {
		case !log.End.Known || !log.Stable.Known:
			return "", fmt.Errorf("the offsets of partition %d of %s cannot be read", p.ID, topic.Name)
		case log.InTransaction():
			return fmt.Sprintf("partition %d of %s has an open transaction, which Kafka ends at its transaction.timeout.ms", p.ID, topic.Name), nil
		case ends != nil && log.End.Value != ends[p.ID]:
			return fmt.Sprintf("%s is being written: partition %d ended at %d, and now ends at %d", topic.Name, p.ID, ends[p.ID], log.End.Value), nil
		}
	}
	return "", nil
}

func needWorkers(action change.Action, n *resource.Needs) {
	n.Storage = append(n.Storage, resource.StorageNeed{Topic: action.Topic, Groups: action.Rebuild.Groups})
}

// recheckWorkers leaves writes to the topic to the action's Expect, which pins its end offsets.
func recheckWorkers(s *resource.State, action change.Action) ([]string, error) {
	facts, wasRead := s.Storage[action.Topic]
	if !wasRead {
		return nil, fmt.Errorf("the workers that use %s were not read", action.Topic)
	}
	why, err := whyUp(facts.Workers)
	if why == "" {
		return nil, err
	}
	return []string{why}, nil
}

// endsOf returns the end offsets in the logs of one topic.
func endsOf(logs map[cluster.TopicPartition]cluster.Range) map[int32]int64 {
	ends := map[int32]int64{}
	for partition, log := range logs {
		ends[partition.Partition] = log.End.Value
	}
	return ends
}
