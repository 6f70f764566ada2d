package e2e

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// fleet is a private cluster of four brokers, in the racks a, b, c and a. Its witness asks only the first three, which are never stopped.
type fleet struct {
	t       *testing.T
	cluster *testenv.Cluster
	kafka   *apitest.Kafka
}

func startFleet(t *testing.T, more configs) *fleet {
	properties := configs{
		"broker.session.timeout.ms":    "9000", // so that a busy machine fences no broker
		"auto.leader.rebalance.enable": "false",
		"auto.create.topics.enable":    "false",
	}
	maps.Copy(properties, more)
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 4, Properties: properties})
	return &fleet{t: t, cluster: cluster, kafka: apitest.Witness(t, cluster.Brokers[:3])}
}

// topic makes one with these replicas, and that many records of 64 KiB in each partition.
func (f *fleet) topic(name string, records int, partitions ...[]int32) {
	f.kafka.Create(name, int32(len(partitions)), int16(len(partitions[0])), nil)
	place(f.t, f.kafka, name, partitions...)
	f.fill(name, len(partitions), records)
}

func (f *fleet) fill(topic string, partitions, records int) {
	var batch []*kgo.Record
	for i := range partitions * records {
		batch = append(batch, &kgo.Record{Topic: topic, Partition: int32(i % partitions), Value: make([]byte, 64<<10)})
		rand.Read(batch[i].Value)
	}
	f.kafka.Write(batch...)
}

// stop kills a broker, and returns once the cluster has noticed.
func (f *fleet) stop(id int) {
	f.cluster.StopBroker(id)
	testenv.Eventually(f.t, "the broker to be fenced", func() bool {
		return !slices.ContainsFunc(f.kafka.Client.SeedBrokers(), func(broker *kgo.Broker) bool {
			return slices.ContainsFunc(f.metadataOn(broker).Brokers, func(b kmsg.MetadataResponseBroker) bool { return int(b.NodeID) == id })
		})
	})
}

func (f *fleet) metadataOn(broker *kgo.Broker) *kmsg.MetadataResponse {
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(context.Background(), broker)
	if err != nil {
		f.t.Error(err)
		return kmsg.NewPtrMetadataResponse()
	}
	return metadata
}

// loads returns what the brokers themselves show: the replicas and preferred leaders by the topics' lists, and the bytes on their disks.
func (f *fleet) loads(brokers ...int32) map[int32]wire.BrokerLoad {
	loads := map[int32]wire.BrokerLoad{}
	for _, id := range brokers {
		dirs, err := f.kafka.Admin.DescribeBrokerLogDirs(f.t.Context(), id, nil)
		mustInMove(f.t, err)
		load := wire.BrokerLoad{SizeBytes: new(dirs.Size())}
		for _, topic := range f.metadataOn(f.kafka.Client.SeedBrokers()[0]).Topics {
			for _, p := range topic.Partitions {
				if slices.Contains(p.Replicas, id) {
					load.Replicas++
				}
				if p.Replicas[0] == id {
					load.PreferredLeaders++
				}
			}
		}
		loads[id] = load
	}
	return loads
}

// requireNoThrottle looks at the live brokers' rates, and at every topic's lists.
func (f *fleet) requireNoThrottle(brokers ...int32) {
	f.t.Helper()
	apitest.Equal(f.t, "the brokers' rates", brokerRates(f.t, f.kafka, brokers...), nil)
	for _, topic := range f.metadataOn(f.kafka.Client.SeedBrokers()[0]).Topics {
		for key := range f.kafka.Topic(*topic.Topic).Overrides {
			if strings.Contains(key, "throttled") {
				f.t.Errorf("%s still has %s", *topic.Topic, key)
			}
		}
	}
}

// watch samples the cluster until the function that it returns is called. That gives the most replicas that any
// partition has lacked of those it began with, and the most partitions that any broker has received at a time.
func (f *fleet) watch() func() (lacked, received int) {
	var lacked, received int
	factors := map[string]int{}
	ctx, stop := context.WithCancel(f.t.Context())
	var watcher sync.WaitGroup
	sample := func() {
		for _, topic := range f.metadataOn(f.kafka.Client.SeedBrokers()[0]).Topics {
			for _, p := range topic.Partitions {
				if factors[*topic.Topic] == 0 {
					factors[*topic.Topic] = len(p.Replicas)
				}
				lacked = max(lacked, factors[*topic.Topic]-len(p.ISR))
			}
		}
		moves, err := kmsg.NewPtrListPartitionReassignmentsRequest().RequestWith(ctx, f.kafka.Client.SeedBrokers()[0])
		if err != nil {
			return
		}
		adding := map[int32]int{}
		for _, topic := range moves.Topics {
			for _, p := range topic.Partitions {
				for _, id := range p.AddingReplicas {
					adding[id]++
					received = max(received, adding[id])
				}
			}
		}
	}
	sample()
	watcher.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(30 * time.Millisecond) {
			sample()
		}
	})
	f.t.Cleanup(watcher.Wait)
	return func() (int, int) {
		stop()
		watcher.Wait()
		return lacked, received
	}
}

// traffic is a producer with acks=all and a consumer in a group, which run until verify is called.
type traffic struct {
	// verify requires that the consumer has got every acknowledged record, and that the topic still holds each once.
	verify func()
	// flow returns once more records have been written and read.
	flow func()
}

func (f *fleet) startTraffic(topic string, partitions int64) traffic {
	t := f.t
	consumer, err := kgo.NewClient(kgo.SeedBrokers(f.kafka.Brokers...), kgo.ConsumeTopics(topic), kgo.ConsumerGroup("readers"),
		kgo.AutoCommitInterval(500*time.Millisecond), kgo.MetadataMinAge(100*time.Millisecond), kgo.FetchMaxWait(200*time.Millisecond))
	mustInMove(t, err)
	t.Cleanup(consumer.Close)
	producer := apitest.Witness(t, f.kafka.Brokers)
	ctx, stop := context.WithCancel(t.Context())

	var mu sync.Mutex
	var written int64
	read := map[int64]bool{}
	var clients sync.WaitGroup
	clients.Go(func() {
		for n := int64(0); ctx.Err() == nil; n++ {
			record := &kgo.Record{Topic: topic, Partition: int32(n % partitions), Value: strconv.AppendInt(nil, n, 10)}
			if err := producer.Client.ProduceSync(t.Context(), record).FirstErr(); err != nil && ctx.Err() == nil {
				t.Errorf("record %d: %v", n, err)
			}
			mu.Lock()
			written++
			mu.Unlock()
			time.Sleep(20 * time.Millisecond)
		}
	})
	go func() {
		for t.Context().Err() == nil {
			for _, record := range consumer.PollFetches(t.Context()).Records() {
				n, _ := strconv.ParseInt(string(record.Value), 10, 64)
				mu.Lock()
				read[n] = true
				mu.Unlock()
			}
		}
	}()
	t.Cleanup(clients.Wait)
	awaitRead := func(more int64) {
		mu.Lock()
		least := written + more
		mu.Unlock()
		testenv.Eventually(t, "the consumer to get every record", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return int64(len(read)) >= least
		})
	}
	return traffic{
		flow: func() { awaitRead(partitions) },
		verify: func() {
			stop()
			clients.Wait()
			awaitRead(0)
			want := make([]int, written)
			for n := range want {
				want[n] = n
			}
			apitest.Equal(t, "the topic's records", numbersIn(t, f.kafka, topic), want)
		},
	}
}

// cordon sets a broker's cordoned.log.dirs to all of them, or takes that away, and returns once the broker says so.
func (f *fleet) cordon(id int32, on bool) {
	edit := kadm.AlterConfig{Name: "cordoned.log.dirs", Op: kadm.DeleteConfig}
	if on {
		edit = kadm.AlterConfig{Name: edit.Name, Value: new("*")}
	}
	results, err := f.kafka.Admin.AlterBrokerConfigs(f.t.Context(), []kadm.AlterConfig{edit}, id)
	mustInMove(f.t, err)
	mustInMove(f.t, results[0].Err)
	testenv.Eventually(f.t, "the cordon to show", func() bool {
		dirs, err := kmsg.NewPtrDescribeLogDirsRequest().RequestWith(f.t.Context(), f.kafka.Client.Broker(int(id)))
		return err == nil && dirs.Dirs[0].IsCordoned == on
	})
}
