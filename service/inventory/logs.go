package inventory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/movement"
)

// logReading is what the logs of some topics show.
type logReading struct {
	offsets      map[cluster.TopicPartition]cluster.Range
	offsetsErr   error
	writes       map[string]cluster.Writes // by topic id
	transactions []cluster.Transaction
	ageUnknown   map[string]bool // the topics with a transaction that may be worse than it looks, reported or not
}

// readLogs reads the offsets of the view's topics, and the timestamps of those that may have changed.
func (inv *Inventory) readLogs(ctx context.Context, view cluster.View) logReading {
	began := time.Now()
	reading := logReading{writes: make(map[string]cluster.Writes, len(view.Topics))}
	reading.offsets, reading.offsetsErr = inv.kafka.Offsets(ctx, view.Topics)
	reading.transactions = inv.transactions.See(reading.offsets, time.Now())

	logs := map[string]*movement.Log{}
	var changed []cluster.Topic
	for _, topic := range view.Topics {
		log, complete := sumOffsets(topic, reading.offsets)
		last, seen := inv.ends.Last(topic.ID)
		switch {
		case !complete:
			reading.writes[topic.ID] = cluster.Writes{Unknown: cmp.Or(reason(reading.offsetsErr), "a partition is offline")}
			continue
		case seen && log.Start == last.Start && log.End == last.End && !needsWatching(last.Writes):
			log.Writes = last.Writes
		case log.End > 0:
			changed = append(changed, topic)
		}
		logs[topic.ID] = log
	}
	newest, err := inv.kafka.Newest(ctx, changed)
	for _, topic := range changed {
		writes, complete := cluster.WritesOf(topic, reading.offsets, newest)
		if !complete {
			writes.Unknown = reason(err)
		}
		logs[topic.ID].Writes = writes
	}
	inv.ends.See(ctx, inv.lookSince(began, view.ClusterID), logs)
	for id, log := range logs {
		reading.writes[id] = log.Writes
	}
	return reading
}

func sumOffsets(topic cluster.Topic, offsets map[cluster.TopicPartition]cluster.Range) (sums *movement.Log, complete bool) {
	sums = &movement.Log{}
	for _, p := range topic.Partitions {
		log := offsets[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		if !log.Length().Known {
			return nil, false
		}
		sums.Start += log.Start.Value
		sums.End += log.End.Value
	}
	return sums, true
}

// needsWatching reports whether the timestamps can change while the offsets stand, as when a purged segment is deleted.
func needsWatching(w cluster.Writes) bool {
	dated, unbelievable := w.Unbelievable()
	return w.Unknown != "" || unbelievable && dated.Stamp != cluster.NoStamp || w.Furthest.Millis > max(w.AsOf.UnixMilli(), 0)
}

// addTo gives a topic's entry what its logs show.
func (r logReading) addTo(entry *Entry) {
	entry.Writes, entry.Transactions = nil, nil
	if writes := r.writes[entry.ID]; needsWatching(writes) || writes.Backdated > 0 {
		entry.Writes = new(writes)
	}
	entry.TransactionAgeUnknown = r.ageUnknown[entry.Name]
	first, _ := slices.BinarySearchFunc(r.transactions, entry.Name, func(t cluster.Transaction, name string) int { return cmp.Compare(t.Topic, name) })
	for _, transaction := range r.transactions[first:] {
		if transaction.Topic != entry.Name {
			break
		}
		entry.Transactions = append(entry.Transactions, transaction)
	}
}
