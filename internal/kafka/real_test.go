package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

// oddDefaults has values in hours and minutes, which topics show in milliseconds.
var oddDefaults = map[string]string{"log.retention.minutes": "90", "log.roll.hours": "5", "log.cleanup.policy": "delete", "num.partitions": "4"}

// The tests on real brokers spend most of their time waiting, so they run side by side.

func TestOldKafka(t *testing.T) {
	t.Parallel()
	servers := testenv.StartKafka(t, testenv.KafkaOptions{Version: testenv.OldVersion, Nodes: 2, Properties: oddDefaults})
	runSuite(t, servers.Brokers)
	runPrivateSuite(t, servers)
}

func TestCurrentKafka(t *testing.T) {
	t.Parallel()
	runSuite(t, testenv.Kafka(t).Brokers)
}

func TestPrivateCurrentKafka(t *testing.T) {
	t.Parallel()
	properties := maps.Clone(oddDefaults)
	properties["authorizer.class.name"] = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
	properties["allow.everyone.if.no.acl.found"] = "true"
	properties["log.cleaner.enable"] = "false"
	servers := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 2, Properties: properties})
	run(t, servers.Brokers, "a new cluster without cleaners", testNewCluster)
	run(t, servers.Brokers, "defaults from the broker's file", testDefaults)
	runPrivateSuite(t, servers)
	t.Run("a broker dies and returns", func(t *testing.T) { testOutage(t, servers) })
	run(t, servers.Brokers, "ACLs", testACLs)
}

func run(t *testing.T, brokers []string, name string, test func(*testing.T, live)) {
	t.Run(name, func(t *testing.T) {
		test(t, live{Client: connect(t, Options{Brokers: brokers}), seeds: brokers, name: testenv.Name(t)})
	})
}

// runPrivateSuite runs what changes the brokers, of which there are two.
func runPrivateSuite(t *testing.T, servers *testenv.Cluster) {
	run(t, servers.Brokers, "rates", testRates)
	run(t, servers.Brokers, "a throttled move", testThrottledMove)
	run(t, servers.Brokers, "refused moves", testRefusedMoves)
}

func runSuite(t *testing.T, brokers []string) {
	for name, test := range map[string]func(*testing.T, live){
		"create and describe":  testCreateAndDescribe,
		"incremental edits":    testIncrementalEdits,
		"appends":              testAppends,
		"growth":               testGrowth,
		"delete by id":         testDeleteByID,
		"no auto-creation":     testNoAutoCreation,
		"refusals":             testRefusals,
		"shared requests":      testSharedRequests,
		"wrong cluster":        testWrongCluster,
		"defaults":             testDefaults,
		"sizes and offsets":    testSizesAndOffsets,
		"over the record cap":  testOverTheRecordCap,
		"validation is a read": testValidationWritesNothing,
		"quorum and cleaners":  testQuorumAndCleaners,
		"classic groups":       testClassicGroups,
		"samples":              testSamples,
		"transactions":         testTransactions,
		"reading":              testReading,
		"newest records":       testNewest,
		"first records":        testFirstRecords,
		"open producers":       testOpenProducers,
		"offsets at a time":    testOffsetsAt,
		"commits":              testCommits,
		"deleting records":     testDeleteRecords,
	} {
		run(t, brokers, name, test)
	}
}

// live is a client of a real cluster, with a topic name for one test.
type live struct {
	*Client
	seeds []string
	name  string
}

// await waits until every broker's description of the topic satisfies ok. An absent topic has no id.
func (k live) await(t *testing.T, name string, ok func(cluster.Topic) bool) (topic cluster.Topic) {
	t.Helper()
	for _, broker := range must(k.Metadata(t.Context(), AnyBroker, []string{}))(t).Brokers {
		testenv.Eventually(t, "the expected state of "+name, func() bool {
			topic, _ = must(k.Describe(t.Context(), broker.ID, []string{name}))(t).Topic(name)
			return topic.Configs.Unknown == "" && ok(topic)
		})
	}
	return topic
}

func (k live) create(t *testing.T, wanted cluster.NewTopic) cluster.Topic {
	t.Helper()
	succeeded(t, k.Writer().Create(t.Context(), []cluster.NewTopic{wanted}))
	topic := k.await(t, wanted.Name, func(topic cluster.Topic) bool { return topic.ID != "" })
	t.Cleanup(func() { k.Writer().Delete(context.Background(), []cluster.Removal{{Topic: topic.Name, ID: topic.ID}}) })
	return topic
}

// absent checks that a topic does not exist, once the brokers have seen all that was written before.
func (k live) absent(t *testing.T, name string) {
	t.Helper()
	k.create(t, newTopics(testenv.Name(t))[0])
	if _, found := must(k.Metadata(t.Context(), AnyBroker, nil))(t).Topic(name); found {
		t.Errorf("%s was created", name)
	}
}

func testCreateAndDescribe(t *testing.T, k live) {
	configs := map[string]string{"retention.ms": "9223372036854775807", "cleanup.policy": "compact,delete"}
	topic := k.create(t, cluster.NewTopic{Name: k.name, Partitions: 3, ReplicationFactor: int32(len(k.seeds)), Configs: configs})
	equal(t, "overrides", topic.Configs.Overrides, configs)
	equal(t, "an inherited value", topic.Configs.Inherited["max.message.bytes"], cluster.Setting{Value: "1048588", Source: cluster.SourceDefault})
	equal(t, "length of the id", len(topic.ID), 22)
	equal(t, "partitions", len(topic.Partitions), 3)
	equal(t, "replication factor", int(topic.ReplicationFactor()), len(k.seeds))

	listed, _ := must(k.Describe(t.Context(), AnyBroker, nil))(t).Topic(k.name)
	equal(t, "configs among all topics", listed.Configs.Overrides, configs)
	bare := must(k.Metadata(t.Context(), AnyBroker, []string{}))(t)
	equal(t, "brokers and topics of an empty list", []int{len(bare.Brokers), len(bare.Topics)}, []int{len(k.seeds), 0})
	equal(t, "moves", must(k.Reassigning(t.Context(), []cluster.Topic{topic}))(t), map[string]bool{})
}

func testIncrementalEdits(t *testing.T, k live) {
	before := map[string]string{"cleanup.policy": "compact", "segment.ms": "3600000"}
	k.create(t, cluster.NewTopic{Name: k.name, Partitions: 1, ReplicationFactor: 1, Configs: before})
	set := map[string]string{"retention.bytes": "9223372036854775807", "leader.replication.throttled.replicas": ""}
	succeeded(t, k.Writer().EditConfigs(t.Context(), []cluster.ConfigEdit{{Topic: k.name, Set: set, Remove: []string{"segment.ms"}}}))
	topic := k.await(t, k.name, func(topic cluster.Topic) bool { return topic.Configs.Overrides["retention.bytes"] != "" })
	set["cleanup.policy"] = "compact"
	equal(t, "overrides", topic.Configs.Overrides, set)
}

func testGrowth(t *testing.T, k live) {
	k.create(t, newTopics(k.name)[0])
	growth := []cluster.Growth{{Topic: k.name, Partitions: 4}}
	succeeded(t, k.Writer().Grow(t.Context(), growth))
	k.await(t, k.name, func(topic cluster.Topic) bool { return len(topic.Partitions) == 4 })
	refused(t, k.ValidateGrowth(t.Context(), growth)[k.name], "INVALID_PARTITIONS")
}

func testDeleteByID(t *testing.T, k live) {
	first := k.create(t, newTopics(k.name)[0])
	removal := []cluster.Removal{{Topic: k.name, ID: first.ID}}
	succeeded(t, k.Writer().Delete(t.Context(), removal))
	k.await(t, k.name, func(topic cluster.Topic) bool { return topic.ID == "" })

	second := k.create(t, newTopics(k.name)[0])
	refused(t, k.Writer().Delete(t.Context(), removal)[k.name], "UNKNOWN_TOPIC_ID")
	refused(t, k.Writer().Delete(t.Context(), []cluster.Removal{{Topic: k.name}})[k.name], "INVALID_REQUEST")
	// The controller itself still has the second topic.
	succeeded(t, k.Writer().Delete(t.Context(), []cluster.Removal{{Topic: k.name, ID: second.ID}}))
}

func testNoAutoCreation(t *testing.T, k live) {
	for _, names := range [][]string{{k.name, k.name, "bad name!"}, {""}} {
		view := must(k.Describe(t.Context(), AnyBroker, names))(t)
		equal(t, "topics and unreadable names", len(view.Topics)+len(view.Unreadable), 0)
	}
	k.absent(t, k.name)
}

func testRefusals(t *testing.T, k live) {
	k.create(t, newTopics(k.name)[0])
	failed := k.ValidateCreate(t.Context(), []cluster.NewTopic{
		{Name: k.name, Partitions: 1, ReplicationFactor: 1},
		{Name: k.name + ".fine", Partitions: -1, ReplicationFactor: -1},
		{Name: k.name + ".wide", Partitions: 1, ReplicationFactor: 9},
		{Name: k.name + ".wraps", Partitions: 1, ReplicationFactor: 65537},
		{Name: k.name + ".typo", Partitions: 1, ReplicationFactor: 1, Configs: map[string]string{"log.retention.ms": "1"}},
	})
	equal(t, "failures", len(failed), 4)
	refused(t, failed[k.name], "TOPIC_ALREADY_EXISTS")
	refused(t, failed[k.name+".wide"], "INVALID_REPLICATION_FACTOR")
	refused(t, failed[k.name+".wraps"], "INVALID_REPLICATION_FACTOR")
	refused(t, failed[k.name+".typo"], "INVALID_CONFIG")

	failed = k.ValidateConfigs(t.Context(), []cluster.ConfigEdit{
		{Topic: k.name, Set: map[string]string{"retention.ms": "banana"}},
		{Topic: k.name + ".missing", Set: map[string]string{"retention.ms": "1"}},
	})
	refused(t, failed[k.name], "INVALID_CONFIG")
	mentions(t, failed[k.name], "banana")
	refused(t, failed[k.name+".missing"], "UNKNOWN_TOPIC_OR_PARTITION")
}

func testValidationWritesNothing(t *testing.T, k live) {
	k.create(t, newTopics(k.name)[0])
	succeeded(t, k.ValidateCreate(t.Context(), newTopics(k.name+".new")))
	succeeded(t, k.ValidateGrowth(t.Context(), []cluster.Growth{{Topic: k.name, Partitions: 2}}))
	succeeded(t, k.ValidateConfigs(t.Context(), []cluster.ConfigEdit{{Topic: k.name, Set: map[string]string{"retention.ms": "1"}}}))
	k.absent(t, k.name+".new")
	topic := k.await(t, k.name, func(cluster.Topic) bool { return true })
	equal(t, "partitions and overrides", []int{len(topic.Partitions), len(topic.Configs.Overrides)}, []int{1, 0})
}

func testWrongCluster(t *testing.T, k live) {
	id := must(k.Metadata(t.Context(), AnyBroker, []string{}))(t).ClusterID
	succeeded(t, connect(t, Options{Brokers: k.seeds, ClusterID: id}).ValidateCreate(t.Context(), newTopics(k.name)))

	wrong := connect(t, Options{Brokers: k.seeds, ClusterID: "another"})
	_, readErr := wrong.Metadata(t.Context(), AnyBroker, nil)
	for _, err := range []error{readErr, wrong.Writer().Create(t.Context(), newTopics(k.name))[k.name]} {
		equal(t, "is ErrWrongCluster", errors.Is(err, cluster.ErrWrongCluster), true)
		mentions(t, err, id, "another")
	}
	k.absent(t, k.name)
}

func testDefaults(t *testing.T, k live) {
	topic := k.create(t, cluster.NewTopic{Name: k.name, Partitions: -1, ReplicationFactor: -1})
	want := cluster.Defaults{Partitions: int32(len(topic.Partitions)), ReplicationFactor: topic.ReplicationFactor(), Configs: topic.Configs.Inherited}
	equal(t, "defaults", must(k.Defaults(t.Context(), k.name+".probe"))(t), want)
	k.absent(t, k.name+".probe")

	// Without a probe, only the keys that have a broker key behind them are known.
	want.Configs = map[string]cluster.Setting{}
	for key, setting := range topic.Configs.Inherited {
		if synonyms[key] != nil {
			want.Configs[key] = setting
		}
	}
	fresh := connect(t, Options{Brokers: k.seeds}) // k remembers its first probe
	equal(t, "defaults after a refused probe", must(fresh.Defaults(t.Context(), k.name))(t), want)
	readOnly := connect(t, Options{Brokers: k.seeds, ReadOnly: true})
	equal(t, "defaults of a read-only client", must(readOnly.Defaults(t.Context(), k.name+".probe"))(t), want)
}

func testSizesAndOffsets(t *testing.T, k live) {
	topic := k.create(t, cluster.NewTopic{Name: k.name, Partitions: 2, ReplicationFactor: int32(len(k.seeds))})
	producer := must(kgo.NewClient(kgo.SeedBrokers(k.seeds...), kgo.RecordPartitioner(kgo.ManualPartitioner())))(t)
	defer producer.Close()
	for range 5 {
		must(producer.ProduceSync(t.Context(), &kgo.Record{Topic: k.name, Partition: 1, Value: []byte("value")}).First())(t)
	}
	empty, filled := cluster.TopicPartition{Topic: k.name}, cluster.TopicPartition{Topic: k.name, Partition: 1}
	equal(t, "offsets", must(k.Offsets(t.Context(), []cluster.Topic{topic}))(t), map[cluster.TopicPartition]cluster.Range{
		empty:  {Start: cluster.Known(0), End: cluster.Known(0), Stable: cluster.Known(0)},
		filled: {Start: cluster.Known(0), End: cluster.Known(5), Stable: cluster.Known(5)},
	})

	view := must(k.Metadata(t.Context(), AnyBroker, []string{k.name}))(t)
	sizes := must(k.Sizes(t.Context(), view))(t)
	equal(t, "empty partition", sizes.Partitions[empty], cluster.Size{Leader: cluster.Known(0), Total: cluster.Known(0)})
	size := sizes.Partitions[filled]
	if size.Leader.Value == 0 || size.Total != cluster.Known(size.Leader.Value*int64(len(k.seeds))) {
		t.Errorf("size = %+v, want %d equal replicas with records", size, len(k.seeds))
	}
	disks := must(k.Sizes(t.Context(), cluster.View{Brokers: view.Brokers}))(t).Disks
	for _, broker := range view.Brokers {
		if disk := disks[broker.ID]; disk.Usable.Value <= 0 || disk.Total.Value < disk.Usable.Value {
			t.Errorf("disk of broker %d = %+v", broker.ID, disk)
		}
	}
}

func testOverTheRecordCap(t *testing.T, k live) {
	var topics []cluster.NewTopic
	for i := range 30 {
		topics = append(topics, cluster.NewTopic{Name: fmt.Sprint(k.name, ".", i), Partitions: 500, ReplicationFactor: 1})
	}
	succeeded(t, k.ValidateCreate(t.Context(), topics))

	underestimated := creation
	underestimated.records = func(cluster.NewTopic) int { return 1 }
	succeeded(t, underestimated.run(t.Context(), k.Client, topics, validate))
}
