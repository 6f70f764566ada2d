package kafka

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestRequestsForFiveThousandTopics(t *testing.T) {
	names := make([]string, 5000)
	for i := range names {
		names[i] = fmt.Sprint("topic-", i)
	}
	f := startFake(t, kfake.SeedTopics(2, names...))
	c := f.connect(t)
	c.timing.suspicion = time.Minute // pings would be counted
	for id := range int32(3) {
		must(c.Metadata(t.Context(), id, []string{}))(t)
	}
	metadata, configs := f.count(kmsg.Metadata), f.count(kmsg.DescribeConfigs)
	dirs, listings, deletes := f.count(kmsg.DescribeLogDirs), f.count(kmsg.ListOffsets), f.count(kmsg.DeleteTopics)

	view := must(c.Describe(t.Context(), AnyBroker, nil))(t)
	equal(t, "topics", len(view.Topics), 5000)
	equal(t, "sizes", len(must(c.Sizes(t.Context(), view))(t).Partitions), 10_000)
	equal(t, "offsets", len(must(c.Offsets(t.Context(), view.Topics))(t)), 10_000)
	var removals []cluster.Removal
	shared := map[uintptr]int{}
	for _, topic := range view.Topics {
		shared[reflect.ValueOf(topic.Configs.Inherited).Pointer()] = len(topic.Configs.Inherited)
		removals = append(removals, cluster.Removal{Topic: topic.Name, ID: topic.ID})
	}
	if len(shared) != 1 || len(view.Topics[0].Configs.Inherited) == 0 {
		t.Errorf("the topics have %d maps of inherited settings, want one", len(shared))
	}
	succeeded(t, c.Writer().Delete(t.Context(), removals))

	equal(t, "DescribeConfigs, DescribeLogDirs, ListOffsets and DeleteTopics",
		[]int64{configs.Load(), dirs.Load(), listings.Load(), deletes.Load()}, []int64{10, 3, 9, 5})
	if n := metadata.Load(); n > 20 { // ours, one before each write, and the Transports' own
		t.Errorf("%d Metadata requests", n)
	}
}

func TestOneTopicsFaultTakesNoOtherDown(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "fine", "hidden", "lagging", "secret"))
	configs := []kmsg.Key{kmsg.DescribeConfigs}
	f.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Topic: "hidden", Err: kerr.TopicAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: configs, Resource: "secret", Err: kerr.TopicAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: configs, Resource: "lagging", Err: kerr.UnknownTopicOrPartition, Count: 2},
	)
	c := f.connect(t)
	c.timing.settle = time.Minute
	view := must(c.Describe(t.Context(), AnyBroker, []string{"secret", "missing", "lagging", "hidden", "fine"}))(t)
	known := map[string]bool{}
	for _, topic := range view.Topics {
		known[topic.Name] = topic.Configs.Unknown == ""
	}
	equal(t, "known configs", known, map[string]bool{"fine": true, "lagging": true, "secret": false})
	equal(t, "unreadable names", len(view.Unreadable), 1)
	mentions(t, view.Unreadable["hidden"], "TOPIC_AUTHORIZATION_FAILED")
}

func TestOffsetsFollowTheLeader(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "moved", "new", "denied"))
	c := f.connect(t)
	c.timing.settle = time.Minute
	view := must(c.Metadata(t.Context(), AnyBroker, nil))(t)
	must(0, f.MoveTopicPartition("moved", 0, (f.LeaderFor("moved", 0)+1)%3))(t)
	listings := []kmsg.Key{kmsg.ListOffsets}
	f.Fault(
		kfake.Fault{Keys: listings, Topic: "new", Err: kerr.UnknownTopicOrPartition, Count: 3},
		kfake.Fault{Keys: listings, Topic: "denied", Err: kerr.TopicAuthorizationFailed, Count: -1},
	)
	offsets, err := c.Offsets(t.Context(), view.Topics)
	mentions(t, err, "TOPIC_AUTHORIZATION_FAILED")
	empty := cluster.Range{Start: cluster.Known(0), End: cluster.Known(0), Stable: cluster.Known(0)}
	equal(t, "offsets", offsets, map[cluster.TopicPartition]cluster.Range{{Topic: "moved"}: empty, {Topic: "new"}: empty})
}

func TestWithheldValuesAreNeverOverrides(t *testing.T) {
	got := newConfigPool(new(inheritedMaps)).configsOf([]kmsg.DescribeConfigsResponseResourceConfig{
		{Name: "empty", Value: new(""), Source: kmsg.ConfigSourceDynamicTopicConfig},
		{Name: "null", Source: kmsg.ConfigSourceDynamicTopicConfig},
		{Name: "sensitive", Value: new("secret"), IsSensitive: true, Source: kmsg.ConfigSourceStaticBrokerConfig},
	})
	equal(t, "configs", got, cluster.Configs{
		Overrides: map[string]string{"empty": ""},
		Inherited: map[string]cluster.Setting{
			"null":      {Source: cluster.SourceTopic, Hidden: true},
			"sensitive": {Source: cluster.SourceBrokerFile, Hidden: true},
		},
	})
}

func TestBrokerDefaultsBeatTheControllers(t *testing.T) {
	f := startFake(t, kfake.BrokerConfigs(map[string]string{"log.retention.ms": "-5"}))
	f.ControlKey(kmsg.CreateTopics.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		response := r.ResponseKind().(*kmsg.CreateTopicsResponse)
		response.Topics = []kmsg.CreateTopicsResponseTopic{{
			Topic: "probe", NumPartitions: 7, ReplicationFactor: 2,
			Configs: []kmsg.CreateTopicsResponseTopicConfig{{Name: "retention.ms", Value: new("1")}, {Name: "vendor.key", Value: new("x")}},
		}}
		return response, nil, true
	})
	equal(t, "defaults", must(f.connect(t).Defaults(t.Context(), "probe"))(t), cluster.Defaults{
		Partitions: 7, ReplicationFactor: 2,
		Configs: map[string]cluster.Setting{
			"retention.ms": {Value: "-1", Source: cluster.SourceBroker},
			"vendor.key":   {Value: "x", Source: cluster.SourceDefault},
		},
	})
}

func TestFutureReplicasAreNotCounted(t *testing.T) {
	type partition = kmsg.DescribeLogDirsResponseDirTopicPartition
	f := startFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "a"))
	f.ControlKey(kmsg.DescribeLogDirs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		response := r.ResponseKind().(*kmsg.DescribeLogDirsResponse)
		response.Dirs = []kmsg.DescribeLogDirsResponseDir{
			{Topics: []kmsg.DescribeLogDirsResponseDirTopic{{Topic: "a", Partitions: []partition{{Size: 100}}}}},
			{Topics: []kmsg.DescribeLogDirsResponseDirTopic{{Topic: "a", Partitions: []partition{{Size: 40, IsFuture: true}}}}},
		}
		return response, nil, true
	})
	c := f.connect(t)
	view := must(c.Metadata(t.Context(), AnyBroker, nil))(t)
	equal(t, "size", view.Topics[0].Size(must(c.Sizes(t.Context(), view))(t)), cluster.Size{Leader: cluster.Known(100), Total: cluster.Known(100)})
}

func TestDiskOf(t *testing.T) {
	type dir = kmsg.DescribeLogDirsResponseDir
	const gib = 1 << 30
	disk := func(total, usable int64) cluster.Disk {
		return cluster.Disk{Total: cluster.Known(total * gib), Usable: cluster.Known(usable * gib)}
	}
	half := dir{TotalBytes: 10 * gib, UsableBytes: 5 * gib}
	equal(t, "one volume", diskOf([]dir{half, {TotalBytes: 10 * gib, UsableBytes: 5*gib - 4096}}), disk(10, 5))
	equal(t, "two volumes", diskOf([]dir{half, {TotalBytes: 10 * gib, UsableBytes: gib}}), disk(20, 6))
	equal(t, "a failed directory", diskOf([]dir{{ErrorCode: kerr.KafkaStorageError.Code, TotalBytes: -1, UsableBytes: -1}, half}), disk(10, 5))
	equal(t, "an old broker", diskOf([]dir{{TotalBytes: -1, UsableBytes: -1}}), cluster.Disk{})
}
