package cluster

import (
	"errors"
	"slices"
	"time"
)

// Transaction is the oldest one that is open in a partition.
type Transaction struct {
	TopicPartition
	// Stable is the offset at which it stops readers, and Held how many offsets lie from there on.
	Stable, Held int64
	// Open is for how long it has been seen there. It may be older.
	Open time.Duration
	// AgeUnknown says that it was there when this replica began to look, so it may be far older.
	AgeUnknown bool
	Producer
}

// TransactionStatus says whether a coordinator will end an open transaction. The zero value is unknown.
type TransactionStatus string

// The statuses.
const (
	// TransactionLive is one that its coordinator ends when the producer says so, or at its timeout.
	TransactionLive TransactionStatus = "live"
	// TransactionEnding is one whose coordinator has decided it, and is writing the markers.
	TransactionEnding TransactionStatus = "ending"
	// TransactionHanging is one that no coordinator has. It never times out.
	TransactionHanging TransactionStatus = "hanging"
)

// Producer is who writes the oldest open transaction of a partition, as far as Kafka says.
type Producer struct {
	ProducerID      Figure
	TransactionalID string

	// These come from the partition's leader, with ProducerID.
	Epoch            int16
	CoordinatorEpoch int32 // of the producer's last marker in the partition; negative if it has none
	LastSequence     int32
	// StartOffset is where the transaction began. It lies before the stable offset once retention has passed it.
	StartOffset int64

	// Coordinator is nil if none was found to have the producer.
	Coordinator *Coordinated
	Status      TransactionStatus
	Unknown     error // why Status is empty
}

// Coordinated is what a coordinator has under a transactional id. That is the producer's
// latest transaction, which need not be the one that is open in a partition.
type Coordinated struct {
	Broker  int32
	Epoch   int16
	State   string // in Kafka's spelling: Ongoing, PrepareCommit, ...
	Timeout time.Duration
	Began   time.Time
	// Partitions holds those that are yet to get its marker. Kafka leaves out the topics that the service may not describe.
	Partitions []TopicPartition
}

// Running reports whether the producer is in a transaction that is not decided yet.
func (c *Coordinated) Running() bool { return c != nil && c.State == "Ongoing" }

// Topics lists those of the running transaction, in order.
func (c *Coordinated) Topics() (topics []string) {
	if !c.Running() {
		return nil
	}
	for _, partition := range c.Partitions {
		topics = append(topics, partition.Topic)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// StatusOf judges a transaction that the partition had open, under this epoch, both before and after the coordinator answered.
//
// A coordinator lists a partition from before the first record is written there until after the marker is.
// So if it does not list this one, it will send no marker. No clock comes into that.
func (c *Coordinated) StatusOf(partition TopicPartition, epoch int16) (TransactionStatus, error) {
	listed := slices.Contains(c.Partitions, partition)
	deciding := slices.Contains([]string{"PrepareCommit", "PrepareAbort", "PrepareEpochFence"}, c.State)
	settled := slices.Contains([]string{"Empty", "CompleteCommit", "CompleteAbort"}, c.State)
	switch {
	case c.Epoch < epoch:
		return "", errors.New("its coordinator has an older epoch of the producer than the partition has, so it may be out of date " +
			"(if that lasts, stop the producer, and use Kafka's kafka-transactions.sh abort)")
	case c.Running() && listed:
		return TransactionLive, nil
	case deciding && listed:
		return TransactionEnding, nil
	case deciding && c.Epoch-epoch <= 1: // deciding raises the epoch by one at most, so this may be the very transaction
		return "", errors.New("its coordinator is just completing a transaction of that producer")
	case c.Running() || deciding || settled && !listed:
		return TransactionHanging, nil
	}
	return "", errors.New("its coordinator has the producer in the state " + c.State + ", which Topicgate cannot judge")
}

// MustBeFenced reports whether aborting the transaction takes fencing its transactional id.
//
// A live one is aborted by that. A hanging one takes a marker, which aborts whatever the producer has open in the partition.
// While the producer can write under the marker's epoch, it could add records just before the marker arrives, and then
// commit without them. Once the coordinator has a later epoch, such records make the leader refuse the marker.
func (p Producer) MustBeFenced() bool {
	return p.Status == TransactionLive || p.Coordinator != nil && p.Coordinator.Epoch == p.Epoch
}

// TransactionEnd is how a transaction has ended. The zero value is unknown.
type TransactionEnd string

// The ends.
const (
	TransactionAborted   TransactionEnd = "aborted"
	TransactionCommitted TransactionEnd = "committed"
)
