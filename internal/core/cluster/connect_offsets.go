package cluster

import (
	"encoding/json"
	"errors"
)

// The codes with which workers refuse to reset a connector that has only just stopped. Both pass by themselves.
const (
	CodeNotStopped    = "NOT_STOPPED"
	CodeGroupNotEmpty = "GROUP_NOT_EMPTY"
)

// WorkerFailed is a worker's own word that a request has failed. It may have done part of its work.
type WorkerFailed struct{ Cause error }

func (f WorkerFailed) Error() string { return f.Cause.Error() }

// WorkerMayGoOn reports whether a worker may still be at work on a request that has not succeeded.
func WorkerMayGoOn(err error) bool {
	_, over := errors.AsType[WorkerFailed](err)
	return !over
}

// The parts of a sink's offset in Connect's own form.
type (
	sinkPartition struct {
		Topic     string `json:"kafka_topic"`
		Partition int32  `json:"kafka_partition"`
	}
	sinkOffset struct {
		Offset int64 `json:"kafka_offset"`
	}
)

// SinkOffset writes a sink's place in a partition in Connect's own form.
func SinkOffset(p TopicPartition, offset int64) ConnectorOffset {
	// A text and two numbers always encode.
	partition, _ := json.Marshal(sinkPartition(p))
	position, _ := json.Marshal(sinkOffset{offset})
	return ConnectorOffset{Partition: partition, Offset: position}
}

// OfSink is the reverse of SinkOffset. It is false for an offset that is null or has another form.
func (o ConnectorOffset) OfSink() (_ TopicPartition, offset int64, ok bool) {
	var partition sinkPartition
	var position *sinkOffset
	if json.Unmarshal(o.Partition, &partition) != nil || json.Unmarshal(o.Offset, &position) != nil || position == nil {
		return TopicPartition{}, 0, false
	}
	return TopicPartition(partition), position.Offset, true
}
