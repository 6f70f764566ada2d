package demo

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
)

func start(t *testing.T) *kafka.Client {
	t.Helper()
	demo, err := Start()
	check(t, err)
	t.Cleanup(demo.Close)
	for _, address := range demo.Brokers() {
		if !netip.MustParseAddrPort(address).Addr().IsLoopback() {
			t.Errorf("a broker listens on %s", address)
		}
	}
	client := kafka.New(kafka.Options{Brokers: demo.Brokers()})
	t.Cleanup(client.Close)
	return client
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSeededTopics(t *testing.T) {
	client := start(t)
	view, err := client.Describe(t.Context(), kafka.AnyBroker, nil)
	check(t, err)
	sizes, err := client.Sizes(t.Context(), view)
	check(t, err)
	offsets, err := client.Offsets(t.Context(), view.Topics)
	check(t, err)
	for _, want := range seedTopics {
		topic, _ := view.Topic(want.name)
		var records int64
		for _, p := range topic.Partitions {
			records += offsets[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].End.Value
		}
		if size := topic.Size(sizes); records != int64(want.records) || size.Leader.Value == 0 || size.Total.Value != brokerCount*size.Leader.Value {
			t.Errorf("%s has %d records and size %+v, want %d records on every broker", want.name, records, size, want.records)
		}
		if diff := cmp.Diff(want.configs, topic.Configs.Overrides, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("overrides of %s:\n%s", want.name, diff)
		}
	}
}

func TestLifeOfATopic(t *testing.T) {
	client := start(t)
	ctx, writer := t.Context(), client.Writer()
	describe := func() cluster.Topic {
		view, err := client.Describe(ctx, kafka.AnyBroker, []string{"new"})
		check(t, err)
		topic, _ := view.Topic("new")
		return topic
	}
	create := []cluster.NewTopic{{Name: "new", Partitions: -1, ReplicationFactor: -1, Configs: configs{"segment.ms": "60000"}}}
	check(t, client.ValidateCreate(ctx, create)["new"])
	check(t, writer.Create(ctx, create)["new"])
	edit := []cluster.ConfigEdit{{Topic: "new", Remove: []string{"segment.ms"}}}
	check(t, client.ValidateConfigs(ctx, edit)["new"])
	check(t, writer.EditConfigs(ctx, edit)["new"])

	topic := describe()
	got, err := client.Defaults(ctx, "probe")
	check(t, err)
	want := cluster.Defaults{Partitions: int32(len(topic.Partitions)), ReplicationFactor: topic.ReplicationFactor(), Configs: topic.Configs.Inherited}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("defaults differ from a topic with no overrides:\n%s", diff)
	}

	growth := []cluster.Growth{{Topic: "new", Partitions: 5}}
	check(t, client.ValidateGrowth(ctx, growth)["new"])
	check(t, writer.Grow(ctx, growth)["new"])
	moving, err := client.Reassigning(ctx, nil)
	check(t, err)
	if n := len(describe().Partitions); n != 5 || len(moving) > 0 {
		t.Errorf("%d partitions and moves %v, want 5 and none", n, moving)
	}
	check(t, writer.Delete(ctx, []cluster.Removal{{Topic: "new", ID: topic.ID}})["new"])
	if describe().ID != "" {
		t.Error("the topic is still there")
	}
}
