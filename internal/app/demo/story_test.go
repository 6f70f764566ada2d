package demo_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
)

func connect(t *testing.T, start func() (*demo.Cluster, error)) (*kafka.Client, cluster.View) {
	t.Helper()
	story, err := start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(story.Close)
	client := kafka.New(kafka.Options{Brokers: story.Brokers()})
	t.Cleanup(client.Close)
	view, err := client.Describe(t.Context(), kafka.AnyBroker, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client, view
}

func TestTheStorysTopicsCanBeRead(t *testing.T) {
	client, view := connect(t, demo.StartStory)
	samples := client.Sample(t.Context(), view.Topics, 64<<20)
	newest, err := client.Newest(t.Context(), view.Topics)
	for _, topic := range view.Topics {
		dated := slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
			return newest[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].Millis > 0
		})
		if sample := samples[topic.Name]; len(sample.Records) == 0 || !dated {
			t.Errorf("%s: sample %v, has a timestamp: %t (%v)", topic.Name, sample, dated, err)
		}
	}
	offsets, _ := view.Topic(demo.ConnectOffsets)
	if policy := offsets.Configs.Overrides["cleanup.policy"]; policy != "compact,delete" {
		t.Errorf("the policy of Connect's offsets is %q", policy)
	}
	count := 0
	if _, complete, err := client.Read(t.Context(), offsets, nil, 1<<20, func(cluster.Record) { count++ }); !complete || count != 7 {
		t.Errorf("read %d of Connect's 7 offsets: %v", count, err)
	}
	if off, err := client.CleanersOff(t.Context(), view.Brokers); len(off) > 0 || err != nil {
		t.Errorf("cleaners off: %v, %v", off, err)
	}
	if _, err := client.Quorum(t.Context()); !errors.Is(err, cluster.ErrUnsupported) {
		t.Errorf("quorum: %v", err)
	}
}

func TestTheStorysGroups(t *testing.T) {
	client, view := connect(t, demo.StartStory)
	listed, err := client.ListGroups(t.Context(), view.Brokers)
	if err != nil || len(listed) != 5 {
		t.Fatalf("listed %v: %v", listed, err)
	}
	ends, err := client.Offsets(t.Context(), view.Topics)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range client.DescribeGroups(t.Context(), listed) {
		var lag int64
		for partition, offset := range g.Committed {
			lag += ends[partition].End.Value - offset
		}
		current := slices.Contains([]string{demo.StreamsApplication, demo.ConnectGroup}, g.Name)
		if g.Unknown != "" || g.Live() == (g.Name == demo.AbandonedGroup) || g.IsStreams() != (g.Name == demo.StreamsApplication) || current != (lag == 0) {
			t.Errorf("lag %d in %+v", lag, g)
		}
	}
	found, err := client.Groups(t.Context(), []string{demo.LaggingGroup, "nobody"})
	if err != nil || len(found) != 1 || len(found[0].Members[0].Assigned) != 12 {
		t.Errorf("found %+v: %v", found, err)
	}
}

func TestAMarkerReleasesTheToursStuckReader(t *testing.T) {
	client, view := connect(t, demo.StartTour)
	stuck := cluster.TopicPartition{Topic: demo.StuckTopic}
	open := client.OpenProducers(t.Context(), view)
	if len(open) != 1 || open[stuck].Status != cluster.TransactionHanging {
		t.Fatalf("open transactions: %+v", open)
	}
	topic, _ := view.Topic(demo.StuckTopic)
	reader, err := kgo.NewClient(
		kgo.SeedBrokers(fmt.Sprintf("%s:%d", view.Brokers[0].Host, view.Brokers[0].Port)),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{demo.StuckTopic: {0: kgo.NewOffset().At(open[stuck].StartOffset)}}),
	)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()

	if err := client.Writer().WriteAbortMarker(t.Context(), stuck, topic.Partitions[0].Leader, open[stuck]); err != nil {
		t.Fatal(err)
	}
	if left := client.OpenProducers(t.Context(), view); len(left) > 0 {
		t.Errorf("still open: %+v", left)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetches := reader.PollRecords(ctx, 1)
	if err := fetches.Err(); err != nil {
		t.Fatal(err)
	}
	if key := string(fetches.Records()[0].Key); key != "late-payment-000004" {
		t.Errorf("the reader goes on at %s, want the first record after the three that were aborted", key)
	}
}
