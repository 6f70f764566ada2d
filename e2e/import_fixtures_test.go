package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func importPath(connectCluster string) string {
	return connectClusters + "/" + connectCluster + "/offsets/import"
}

// sampleOffsetsFile returns a file that Connect's own FileOffsetBackingStore has written.
func sampleOffsetsFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(apitest.RepositoryFile(t, "internal/core/offsetfile/testdata/"+name+".offsets"))
	mustInMove(t, err)
	return string(data)
}

func offsetKey(connector string) string { return fmt.Sprintf(`[%q,{"filename":"a.log"}]`, connector) }

func importPosition(connectCluster, connector string, position int) object {
	return object{
		"op":              "import_offsets",
		"connect_cluster": connectCluster,
		"connector":       connector,
		"records":         []object{{"key": offsetKey(connector), "value": fmt.Sprintf(`{"position":%d}`, position)}},
	}
}

func removeOffsets(connectCluster, connector string) object {
	return withField(resetConnectorTo(connector, "earliest"), "connect_cluster", connectCluster)
}

// homeOf is the partition in which Java's producer puts a key.
func homeOf(key string, partitions int) int32 {
	return int32(kgo.StickyKeyPartitioner(nil).ForTopic("").Partition(&kgo.Record{Key: []byte(key)}, partitions))
}

// commitPosition writes an offset as a worker does.
func commitPosition(kafka *apitest.Kafka, topic, connector string, position int) {
	key := offsetKey(connector)
	kafka.Write(&kgo.Record{
		Topic:     topic,
		Partition: homeOf(key, kafka.Topic(topic).Partitions),
		Key:       []byte(key),
		Value:     fmt.Appendf(nil, `{"position":%d}`, position),
	})
}

// committedRecords returns all of a topic's committed records, each partition's in order.
func committedRecords(t *testing.T, kafka *apitest.Kafka, topic string) (records []*kgo.Record) {
	t.Helper()
	ends := map[int32]int64{}
	testenv.Eventually(t, "the ends of "+topic, func() bool {
		listed, err := kafka.Admin.ListEndOffsets(t.Context(), topic)
		for partition, end := range listed[topic] {
			ends[partition] = end.Offset
		}
		return err == nil && listed.Error() == nil && len(ends) > 0
	})
	client, err := kgo.NewClient(
		kgo.SeedBrokers(kafka.Brokers...),
		kgo.ConsumeTopics(topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // a log can end in one
	)
	mustInMove(t, err)
	defer client.Close()
	next := map[int32]int64{}
	for partition, end := range ends {
		for next[partition] < end {
			fetches := client.PollFetches(t.Context())
			mustInMove(t, context.Cause(t.Context()))
			fetches.EachRecord(func(record *kgo.Record) {
				next[record.Partition] = record.Offset + 1
				if !record.Attrs.IsControl() {
					records = append(records, record)
				}
			})
		}
	}
	return records
}

// valuesUnder returns each value that was written under a key, in order. A tombstone is "null".
func valuesUnder(t *testing.T, kafka *apitest.Kafka, topic, key string) (values []string) {
	t.Helper()
	partitions := kafka.Topic(topic).Partitions
	for _, record := range committedRecords(t, kafka, topic) {
		switch {
		case string(record.Key) != key:
		case record.Partition != homeOf(key, partitions):
			values = append(values, "away from its home")
		case record.Value == nil:
			values = append(values, "null")
		default:
			values = append(values, string(record.Value))
		}
	}
	return values
}

// provisionStorage makes a Connect cluster that has never had a worker. It has the prefix as its name, and writes nothing through the service.
func provisionStorage(s *apitest.Service, kafka *apitest.Kafka) {
	var operations []object
	for kind, partitions := range map[string]int32{"configs": 1, "offsets": 5} {
		kafka.Create(kafka.Prefix+kind, partitions, 1, configs{"cleanup.policy": "compact"})
		operations = append(operations, object{"op": "update", "topic": kafka.Prefix + kind, "kind": "connect-" + kind, "connect_group": kafka.Prefix})
	}
	s.Apply(operations...)
	s.Viewer.Get(connectClusters + "?fresh=true").Want(200)
}

// The release test's rows. Each works on a source that does not exist.
var (
	importRelease = releaseAction{
		op: func(name string) object { return importPosition("workers", name, 4) },
		done: func(r *releaseScene, name string) bool {
			return slices.Equal(valuesUnder(r.t, r.kafka, "workers-offsets", offsetKey(name)), []string{`{"position":4}`})
		},
	}
	removalRelease = releaseAction{
		op: func(name string) object { return removeOffsets("workers", name) },
		done: func(r *releaseScene, name string) bool {
			return slices.Contains(valuesUnder(r.t, r.kafka, "workers-offsets", offsetKey(name)), "null")
		},
	}
)
