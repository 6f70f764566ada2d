package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// abortRequests are those that judge a transaction, and end it either way.
var abortRequests = []kmsg.Key{kmsg.DescribeProducers, kmsg.ListTransactions, kmsg.DescribeTransactions, kmsg.InitProducerID, kmsg.WriteTxnMarkers}

// FenceProducer has the producer's coordinator raise its epoch, which aborts any transaction that it has running.
//
// nil says only that the coordinator has taken the request. It gives one answer both when it has begun
// the abort and when it is too busy to, so the caller must look. Another request could fence the producer's successor.
func (w *Writer) FenceProducer(ctx context.Context, producer cluster.Producer) error {
	switch {
	case w.client.options.ReadOnly:
		return errReadOnly
	case producer.Coordinator == nil:
		return invalid("a producer that no coordinator has cannot be fenced")
	}
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID = &producer.TransactionalID
	request.TransactionTimeoutMillis = int32(producer.Coordinator.Timeout.Milliseconds())
	// With these, a coordinator leaves an idle producer alone if it has gone on to another epoch.
	request.ProducerID = producer.ProducerID.Value
	request.ProducerEpoch = producer.Coordinator.Epoch
	response, err := as[*kmsg.InitProducerIDResponse](w.client.writeTo(ctx, producer.Coordinator.Broker, request))
	if err == nil {
		err = needsWrite.errorFor(response.ErrorCode, nil)
	}
	if errors.Is(err, kerr.ConcurrentTransactions) {
		return nil
	}
	return asVerdict(err)
}

// WriteAbortMarker ends whatever the producer has open in the partition under its epoch, and tells no coordinator.
// So it is only for a hanging transaction whose producer can no longer write under that epoch. Success means that every replica in sync has it.
func (w *Writer) WriteAbortMarker(ctx context.Context, partition cluster.TopicPartition, leader int32, producer cluster.Producer) error {
	if err := w.checkTopic(partition.Topic); err != nil {
		return err
	}
	if leader == cluster.NoLeader {
		return unsent{errOffline}
	}
	request := kmsg.NewPtrWriteTxnMarkersRequest()
	request.Markers = []kmsg.WriteTxnMarkersRequestMarker{{
		ProducerID:    producer.ProducerID.Value,
		ProducerEpoch: producer.Epoch,
		Committed:     false,
		Topics:        []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: partition.Topic, Partitions: []int32{partition.Partition}}},
		// A higher one would make the leader refuse the real coordinator's later markers.
		CoordinatorEpoch: max(producer.CoordinatorEpoch, 0),
	}}
	response, err := as[*kmsg.WriteTxnMarkersResponse](w.client.writeTo(ctx, leader, request))
	if err != nil {
		return asVerdict(err)
	}
	for _, marker := range response.Markers {
		for _, topic := range marker.Topics {
			if len(topic.Partitions) > 0 {
				return asVerdict(markerError(topic.Partitions[0].ErrorCode))
			}
		}
	}
	return errNoAnswer
}

func markerError(code int16) error {
	switch code {
	case kerr.ClusterAuthorizationFailed.Code:
		return &codeError{
			code:    kerr.ClusterAuthorizationFailed,
			message: "Topicgate's principal lacks the ACL Alter on the cluster, or ClusterAction before Kafka 3.8",
		}
	case kerr.InvalidProducerEpoch.Code, kerr.TransactionCoordinatorFenced.Code:
		return errorFor(code, new("the producer or its coordinator has written to the partition since it was checked"))
	}
	return errorFor(code, nil)
}
