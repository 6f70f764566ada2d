// Package transaction is the resource for the oldest open transaction of a partition.
//
// Kafka has no request that aborts one transaction by name. A fence aborts whatever a producer has running,
// and a marker whatever it has open in one partition. So:
//
//   - A live transaction is only ever fenced. Its coordinator then aborts all of it, and the producer learns of that.
//     After a marker it would commit, with this partition's records hidden.
//   - A hanging one gets a marker, and only once its producer cannot write under the marker's epoch.
//     A marker that comes late or twice then aborts nothing else.
//   - Each write follows a look that shows the approved transaction still open.
//   - The step is applied only if the log shows the transaction as aborted, or Kafka has taken the marker.
package transaction

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// The fields that a plan relies on.
const (
	fieldStartOffset = "start_offset"
	fieldProducerID  = "producer_id"
	fieldEpoch       = "producer_epoch"
	fieldStatus      = "status"
)

// fieldFence is in the target if the plan may fence the producer. It holds the transactional id.
const fieldFence = "fence"

// Type is the table's entry for transactions.
var Type = resource.Type{
	Name:     change.TransactionResource,
	Ops:      map[change.Op]resource.Op{change.OpAbortTransaction: abortOp},
	Steps:    map[change.ActionKind]resource.Step{change.AbortTransaction: abortStep},
	Lock:     func(ref change.Ref) string { return "transaction:" + ref.Name },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.Transactions = append(n.Transactions, partitionOf(ref)) },
	Read:     read,
	Field:    field,
	Replaced: replaced,
	Judge:    judge,
	Lasting:  resource.Lasting{Field: isTopicID},
}

// refOf names a transaction by its partition, as "orders/3". No topic has a '/' in its name.
func refOf(partition cluster.TopicPartition) change.Ref {
	return change.Ref{Type: change.TransactionResource, Name: fmt.Sprintf("%s/%d", partition.Topic, partition.Partition)}
}

func partitionOf(ref change.Ref) cluster.TopicPartition {
	topic, number, _ := strings.Cut(ref.Name, "/")
	partition, err := strconv.ParseInt(number, 10, 32)
	if err != nil {
		partition = -1
	}
	return cluster.TopicPartition{Topic: topic, Partition: int32(partition)}
}

// openIn returns the transaction in the action's partition. It fails if the leader has not said whether there is one.
func openIn(facts resource.Facts, action change.Action) (resource.TransactionFacts, error) {
	open, read := facts.Transactions[partitionOf(action.Ref())]
	switch {
	case !read:
		open.Unknown = errors.New("it was not read")
	case open.ProducerID.Known || open.Unknown == nil:
		return open, nil
	}
	return open, fmt.Errorf("the %s cannot be read: %w", action.Ref(), open.Unknown)
}

func field(s *resource.State, action change.Action, name string) (*string, error) {
	if name == change.FieldID {
		topic, exists := s.View.Topic(action.Topic)
		if err := s.CheckListed(action.Topic); err != nil || !exists {
			return nil, err
		}
		return &topic.ID, nil
	}
	open, err := openIn(s.Facts, action)
	value, known := fieldsOf(open.Producer)[name]
	switch {
	case !known:
		return nil, resource.UnknownField(action, name)
	case err != nil || !open.ProducerID.Known:
		return nil, err
	case name == fieldStatus && open.Unknown != nil:
		return nil, statusUnknown(action.Ref(), open.Producer)
	}
	return value, nil
}

// isTopicID picks the one field of an abort that a snapshot shows.
func isTopicID(_ *resource.State, _ change.Action, name string) bool { return name == change.FieldID }

func fieldsOf(producer cluster.Producer) change.Fields {
	return change.Fields{
		fieldStartOffset: change.Number(producer.StartOffset),
		fieldProducerID:  change.Number(producer.ProducerID.Value),
		fieldEpoch:       change.Number(int64(producer.Epoch)),
		fieldStatus:      new(string(producer.Status)),
	}
}

func statusUnknown(ref change.Ref, producer cluster.Producer) error {
	return fmt.Errorf("whether the %s is live or hanging is unknown: %w", ref, producer.Unknown)
}

// isPlanned reports whether the open transaction is the one that the fields describe. No two begin at one offset.
func isPlanned(open cluster.Producer, want change.Fields) bool {
	have := fieldsOf(open)
	return open.ProducerID.Known && have.Text(fieldStartOffset) == want.Text(fieldStartOffset) && have.Text(fieldProducerID) == want.Text(fieldProducerID)
}

func replaced(s *resource.State, action change.Action, want change.Fields) (string, error) {
	reason, err := resource.TopicReplaced(s, action, want, field)
	if reason != "" || err != nil || want[fieldStartOffset] == nil {
		return reason, err
	}
	open, err := openIn(s.Facts, action)
	if err != nil || isPlanned(open.Producer, want) {
		return "", err
	}
	return inWords(action) + " has ended", nil
}

// inWords names the transaction that an action is to abort.
func inWords(action change.Action) string {
	partition := partitionOf(action.Ref())
	return fmt.Sprintf("the transaction from offset %s in partition %d of %s", action.Expect.Text(fieldStartOffset), partition.Partition, partition.Topic)
}
