package e2e

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// keepProducing writes the numbers from 0 up, with acks=all, until stop is called.
func keepProducing(t *testing.T, kafka *apitest.Kafka, topic string, partitions int64) (acknowledged *atomic.Int64, stop func()) {
	var stopped atomic.Bool
	var producer sync.WaitGroup
	acknowledged = new(atomic.Int64)
	producer.Go(func() {
		for n := int64(0); !stopped.Load(); n = acknowledged.Add(1) {
			record := &kgo.Record{Topic: topic, Partition: int32(n % partitions), Value: strconv.AppendInt(nil, n, 10)}
			if err := kafka.Client.ProduceSync(t.Context(), record).FirstErr(); err != nil {
				t.Errorf("record %d: %v", n, err)
				return
			}
		}
	})
	stop = func() {
		stopped.Store(true)
		producer.Wait()
	}
	t.Cleanup(stop)
	return acknowledged, stop
}

// numbersIn reads a topic to its end.
func numbersIn(t *testing.T, kafka *apitest.Kafka, topic string) (numbers []int) {
	var total int64
	testenv.Eventually(t, "the ends of "+topic, func() bool {
		ends, err := kafka.Admin.ListEndOffsets(t.Context(), topic)
		total = 0
		for _, end := range ends[topic] {
			total += end.Offset
		}
		return err == nil && ends.Error() == nil
	})
	consumer, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers...), kgo.ConsumeTopics(topic))
	mustInMove(t, err)
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for int64(len(numbers)) < total && ctx.Err() == nil {
		for _, record := range consumer.PollFetches(ctx).Records() {
			n, _ := strconv.Atoi(string(record.Value))
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func TestNoRecordIsLostWhileTheReplicationFactorChanges(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic, broker := kafka.Prefix+"orders", kafka.Client.SeedBrokers()[0]
	kafka.Create(topic, 6, 1, nil)
	leaders := func() []int32 {
		return wire.Each(placementOn(t, broker, topic), func(p kmsg.MetadataResponseTopicPartition) int32 { return p.Leader })
	}
	acknowledged, stop := keepProducing(t, kafka, topic, 6)
	writeMore := func() {
		least := acknowledged.Load() + 12
		testenv.Eventually(t, "more records", func() bool { return acknowledged.Load() >= least })
	}
	writeMore()
	first := leaders()
	for _, c := range []struct {
		from, to int
		risk     string
	}{{1, 2, "medium"}, {2, 3, "medium"}, {3, 2, "high"}} {
		before := replicaLists(placementOn(t, broker, topic))
		done := s.Apply(withReplicas(topic, c.to))
		requireInSync(t, kafka, topic, c.to)
		apitest.Equal(t, "the change", []any{done.Summary, done.Risk, stepsInBrief(done), s.Viewer.EventTypes(done)},
			[]any{fmt.Sprintf("%s: replication_factor %d -> %d", topic, c.from, c.to), c.risk, []string{"reassign applied 6/6"}, applied("topic.updated")})
		apitest.Equal(t, "leaders", leaders(), first)
		for i, after := range replicaLists(placementOn(t, broker, topic)) {
			kept := slices.DeleteFunc(slices.Clone(after), func(id int32) bool { return !slices.Contains(before[i], id) })
			apitest.Equal(t, "replicas that stayed, and the preferred leader", []int{len(kept), int(after[0])}, []int{min(c.from, c.to), int(first[i])})
			apitest.Equal(t, "the approved replicas", *done.Steps[0].Diff[i+1].After, fmt.Sprintf("%d,%d,%d", after[0], after[1], after[len(after)-1])[:2*c.to-1])
		}
		apitest.Equal(t, "in the list", s.Viewer.Topics("q=" + topic).Items[0].ReplicationFactor, int32(c.to))
		writeMore()
	}
	stop()
	apitest.Equal(t, "asking again", s.Requester.Request(withReplicas(topic, 2)).Change(200).State, "unchanged")

	// Only the copies that the moves made are left to read from.
	var copies [][]int32
	for partition, replicas := range replicaLists(placementOn(t, broker, topic)) {
		placeFromOutside(t, kafka, topic, int32(partition), replicas[1])
		copies = append(copies, replicas[1:])
	}
	awaitPlacement(t, kafka, topic, copies)
	want := make([]int, acknowledged.Load())
	for n := range want {
		want[n] = n
	}
	apitest.Equal(t, "records", numbersIn(t, kafka, topic), want)
}

func TestMinISRFollowsTheReplicasUpAndLeadsThemDown(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	done := s.Apply(withReplicas(topic, 3), set(topic, "min.insync.replicas", 2), set(topic, "segment.ms", "1d"), grow(topic, 2))
	apitest.Equal(t, "steps", stepsInBrief(done), []string{"set_configs applied", "reassign applied 1/1", "set_configs applied", "add_partitions applied"})
	apitest.Equal(t, "held back", done.Steps[2].Diff[0].Field, "configs.min.insync.replicas")
	requireInSync(t, kafka, topic, 3)

	undone := undoChange(s, done)
	apitest.Equal(t, "steps of the undo", stepsInBrief(undone), []string{"set_configs applied", "reassign applied 2/2"})
	requireInSync(t, kafka, topic, 1)
	apitest.Equal(t, "configs", kafka.Topic(topic).Overrides, configs{})
}

func TestAMoveThatCannotWorkIsRefusedOrGoesStale(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, nil)
	s.Requester.Request(withReplicas(topic, 4)).Problem(422, "invalid-request", "3 brokers alive")
	s.Requester.Patch(topics+"/"+topic, object{"throttle": 100}).Problem(422, "invalid-request", "give both")
	s.Requester.Patch(topics+"/"+topic, object{"replication_factor": 2, "throttle": 0}).Problem(422, "invalid-request", "1 or more")

	pending := s.Requester.Request(withReplicas(topic, 2)).Change(202)
	elsewhere := placementOn(t, kafka.Client.SeedBrokers()[0], topic)[0].Leader%3 + 1
	placeFromOutside(t, kafka, topic, 0, elsewhere)
	awaitPlacement(t, kafka, topic, [][]int32{{elsewhere}})
	s.Approver.Approve(pending).Problem(409, "change-stale", "replicas.0")

	proxy.Rewrite(kmsg.ListPartitionReassignments, func(r kmsg.Response) {
		r.(*kmsg.ListPartitionReassignmentsResponse).ErrorCode = kerr.ClusterAuthorizationFailed.Code
	})
	apitest.Contains(t, s.Requester.Request(withReplicas(topic, 2)).Body, "kafka-denied", "Describe and Alter on the cluster")
	apitest.Equal(t, "moves sent", proxy.Requests(kmsg.AlterPartitionAssignments), 0)
}
