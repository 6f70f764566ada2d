package table_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func abortSample(topic string, partition int32) sample {
	return sample{op: change.Operation{Op: change.OpAbortTransaction, Topic: topic, Partition: &partition, StartOffset: new(int64(70))}}
}

// worldTransactions has one that hangs with no coordinator, one that hangs under its producer's present epoch, and a live one.
func worldTransactions() map[cluster.TopicPartition]resource.TransactionFacts {
	open := func(id int64, status cluster.TransactionStatus, name string, coordinator *cluster.Coordinated) resource.TransactionFacts {
		return resource.TransactionFacts{Records: cluster.Known(12), Producer: cluster.Producer{
			ProducerID:      cluster.Known(id),
			TransactionalID: name,
			Epoch:           4,
			StartOffset:     70,
			Coordinator:     coordinator,
			Status:          status,
		}}
	}
	running := &cluster.Coordinated{Epoch: 4, State: "Ongoing", Partitions: []cluster.TopicPartition{{Topic: "refunds"}, {Topic: "legacy"}}}
	return map[cluster.TopicPartition]resource.TransactionFacts{
		{Topic: "orders"}:               open(7, cluster.TransactionHanging, "", nil),
		{Topic: "orders", Partition: 1}: open(8, cluster.TransactionHanging, "checkout", &cluster.Coordinated{Epoch: 4, State: "CompleteCommit"}),
		{Topic: "refunds"}:              open(9, cluster.TransactionLive, "refunder", running),
	}
}

func keepNeededTransactions(facts resource.Facts, needs resource.Needs) {
	maps.DeleteFunc(facts.Transactions, func(partition cluster.TopicPartition, _ resource.TransactionFacts) bool {
		return !slices.Contains(needs.Transactions, partition)
	})
}

func disturbTransaction(t *testing.T, facts *resource.Facts, action change.Action, field string) {
	for partition, open := range facts.Transactions {
		switch field {
		case "start_offset":
			open.StartOffset++
		case "producer_id":
			open.ProducerID.Value++
		case "producer_epoch":
			open.Epoch++
		case "status":
			open.Status = cluster.TransactionEnding
		default:
			t.Fatalf("say here how to change %s of %s", field, action.Ref())
		}
		facts.Transactions[partition] = open
	}
}

// hideTransactions leaves the leaders' answers, and takes the coordinators' away.
func hideTransactions(facts *resource.Facts) {
	for partition, open := range facts.Transactions {
		open.Status = ""
		open.Unknown = errors.New("its coordinator is loading")
		facts.Transactions[partition] = open
	}
}
