package demo

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// StuckGroup has read all of StuckTopic up to a transaction that hangs in partition 0.
	StuckGroup = "settlement"
	// StuckTopic is what StuckGroup reads.
	StuckTopic = "payments.captured"

	// A hanging transaction never times out. The longest timeout that the protocol holds is 24 days.
	longestTransaction = math.MaxInt32 * time.Millisecond

	recordsInTransaction = 3
	recordsHeldUp        = 40
)

// hangTransaction leaves a transaction open that no coordinator has, with records behind it and a reader before it.
func (c *Cluster) hangTransaction(ctx context.Context) error {
	if err := c.seedGroup(ctx, storyGroup{StuckGroup, "consumer", "cooperative-sticky", StuckTopic, 100}); err != nil {
		return err
	}
	captures := seedTopic{name: StuckTopic, records: recordsInTransaction + recordsHeldUp, entity: "late-payment"}.sample()
	producer, err := c.manualProducer(kgo.TransactionalID("payments-capture"), kgo.TransactionTimeout(longestTransaction))
	if err != nil {
		return err
	}
	defer producer.Close() // which leaves the transaction open
	if err := producer.BeginTransaction(); err != nil {
		return err
	}
	first, err := producer.ProduceSync(ctx, captures[:recordsInTransaction]...).First()
	if err != nil {
		return err
	}
	hideFromCoordinators(c.fake, first.ProducerID)
	serveProducers(c.fake)
	widenFetches(c.fake)

	other, err := c.manualProducer()
	if err != nil {
		return err
	}
	defer other.Close()
	return other.ProduceSync(ctx, captures[recordsInTransaction:]...).FirstErr()
}

// manualProducer writes each record to the partition that it names, which is 0 unless set.
func (c *Cluster) manualProducer(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(c.Brokers()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
}

// hideFromCoordinators makes kfake look for another producer whenever it is asked to list this one's transactions.
func hideFromCoordinators(fake *kfake.Cluster, producerID int64) {
	const nobody = -1
	fake.ControlKey(kmsg.ListTransactions.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		if request, ok := r.(*kmsg.ListTransactionsRequest); ok {
			if i := slices.Index(request.ProducerIDFilters, producerID); i >= 0 {
				request.ProducerIDFilters[i] = nobody
			}
		}
		return nil, nil, false
	})
}

// serveProducers answers DescribeProducers for partitions with no open transaction.
// kfake answers from its coordinator, and so goes on naming a transaction that a marker has ended.
func serveProducers(fake *kfake.Cluster) {
	fake.ControlKey(kmsg.DescribeProducers.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		request, ok := r.(*kmsg.DescribeProducersRequest)
		if !ok {
			return nil, nil, false
		}
		response := kmsg.NewPtrDescribeProducersResponse()
		response.Version = request.Version
		for _, asked := range request.Topics {
			topic := kmsg.DescribeProducersResponseTopic{Topic: asked.Topic}
			for _, id := range asked.Partitions {
				if info := fake.PartitionInfo(asked.Topic, id); info == nil || info.LastStableOffset < info.HighWatermark {
					return nil, nil, false
				}
				topic.Partitions = append(topic.Partitions, kmsg.DescribeProducersResponseTopicPartition{Partition: id})
			}
			response.Topics = append(response.Topics, topic)
		}
		return response, nil, true
	})
}

// widenFetches leaves a small fetch to its partitions' own limits. When a whole reply is full, kfake leaves out
// its aborted transactions, and they then pass for committed.
func widenFetches(fake *kfake.Cluster) {
	const leastBytes = 1 << 20
	fake.ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		if request, ok := r.(*kmsg.FetchRequest); ok {
			request.MaxBytes = max(request.MaxBytes, leastBytes)
		}
		return nil, nil, false
	})
}
