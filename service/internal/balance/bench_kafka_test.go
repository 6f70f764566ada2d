//go:build bench && linux

package balance

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// besideKafkasTool fills five of six real brokers, two to a rack, and asks both planners to fill the sixth or drain the first.
func besideKafkasTool(t *testing.T, rows *benchtable.Table) {
	kafka := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 6})
	client, err := kgo.NewClient(
		kgo.SeedBrokers(kafka.Brokers...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
	)
	must(t, err)
	t.Cleanup(client.Close)
	fill(t, client, shape{racks: "abcabc", added: 1, partitions: 200, factors: []int{2, 3}, empty: 0.3, sigma: 1}.build(seeded(1)))
	c := readCluster(t, kadm.NewClient(client))

	compare := func(work string, ours Cluster, least int64, brokers string) {
		copied := sum(copiedTo(c, ours))
		var theirs []int64
		var spans []float64
		for range 5 { // the tool starts each topic at a random broker
			proposed := generate(t, kafka.Brokers[0], c, brokers)
			theirs = append(theirs, sum(copiedTo(c, proposed)))
			spans = append(spans, furthestFromMean(proposed))
		}
		slices.Sort(theirs)
		slices.Sort(spans)
		mb := func(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
		ratio := float64(copied) / float64(least)
		rows.Add(work, mb(copied), "bound "+mb(least), fmt.Sprintf("%.3f×", ratio), "within 1.1×", ratio <= 1.1, fmt.Sprintf(
			"kafka-reassign-partitions --generate %s; furthest from the mean %.0f%%, ours %.0f%%", mb(theirs[2]), spans[2], furthestFromMean(ours)))
	}
	plan, after := rebalanced(t, c)
	compare(fmt.Sprintf("Bytes to fill a sixth real broker, of %.0f MB", float64(sum(bytesOf(c)))/1e6), after, plan.LeastBytes, "1,2,3,4,5,6")
	plan, after = drained(t, c, 1)
	equal(t, "obstacles", plan.Obstacles, nil)
	compare("Bytes to drain one of the five instead", after, plan.LeastBytes, "2,3,4,5,6")
}

// furthestFromMean is in percent, among the brokers that hold any bytes.
func furthestFromMean(c Cluster) float64 {
	bytes := slices.DeleteFunc(bytesOf(c), func(bytes int64) bool { return bytes == 0 })
	mean := float64(sum(bytes)) / float64(len(bytes))
	return 100 * math.Max(float64(slices.Max(bytes))-mean, mean-float64(slices.Min(bytes))) / mean
}

// fill creates the partitions of a seeded cluster, with a record of 1 kB for each MB of their size.
func fill(t *testing.T, client *kgo.Client, c Cluster) {
	create := kmsg.NewPtrCreateTopicsRequest()
	for _, p := range c.Partitions {
		if p.Partition == 0 {
			create.Topics = append(create.Topics, kmsg.CreateTopicsRequestTopic{Topic: p.Topic, NumPartitions: -1, ReplicationFactor: -1})
		}
		topic := &create.Topics[len(create.Topics)-1]
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: p.Partition, Replicas: p.Replicas})
	}
	created, err := create.RequestWith(t.Context(), client)
	must(t, err)
	for _, topic := range created.Topics {
		equal(t, "the error of creating "+topic.Topic, topic.ErrorCode, 0)
	}
	value := make([]byte, 1000)
	for _, p := range c.Partitions {
		var records []*kgo.Record
		for range p.Bytes / 1e6 {
			records = append(records, &kgo.Record{Topic: p.Topic, Partition: p.Partition, Value: value})
		}
		must(t, client.ProduceSync(t.Context(), records...).FirstErr())
	}
}

// readCluster takes racks and replicas from Metadata, and each partition's size from its leader.
func readCluster(t *testing.T, admin *kadm.Client) Cluster {
	metadata, err := admin.Metadata(t.Context())
	must(t, err)
	dirs, err := admin.DescribeAllLogDirs(t.Context(), nil)
	must(t, err)
	var c Cluster
	for _, b := range metadata.Brokers {
		c.Brokers = append(c.Brokers, Broker{ID: b.NodeID, Rack: *b.Rack, Room: plenty})
	}
	for _, topic := range metadata.Topics.Sorted() {
		for _, p := range topic.Partitions.Sorted() {
			log, found := dirs[p.Leader].LookupPartition(p.Topic, p.Partition)
			equal(t, "the leader has a log", found, true)
			c.Partitions = append(c.Partitions, Partition{cluster.TopicPartition{Topic: p.Topic, Partition: p.Partition}, p.Replicas, log.Size})
		}
	}
	return c
}

// generate returns the cluster as Kafka's tool proposes it on those brokers.
func generate(t *testing.T, bootstrap string, c Cluster, brokers string) Cluster {
	var topics []string
	for _, p := range c.Partitions {
		if p.Partition == 0 {
			topics = append(topics, fmt.Sprintf(`{"topic": %q}`, p.Topic))
		}
	}
	file := filepath.Join(t.TempDir(), "topics.json")
	must(t, os.WriteFile(file, []byte(`{"version": 1, "topics": [`+strings.Join(topics, ",")+`]}`), 0o600))
	output := testenv.RunJava(t, "org.apache.kafka.tools.reassign.ReassignPartitionsCommand",
		"--bootstrap-server", bootstrap, "--generate", "--topics-to-move-json-file", file, "--broker-list", brokers)
	_, proposal, _ := strings.Cut(output, "Proposed partition reassignment configuration")
	var proposed struct{ Partitions []Partition }
	must(t, json.NewDecoder(strings.NewReader(proposal)).Decode(&proposed))
	equal(t, "the partitions proposed", len(proposed.Partitions), len(c.Partitions))

	after := Cluster{Brokers: c.Brokers, Partitions: slices.Clone(c.Partitions)}
	for _, p := range proposed.Partitions {
		i := slices.IndexFunc(c.Partitions, func(q Partition) bool { return q.TopicPartition == p.TopicPartition })
		after.Partitions[i].Replicas = p.Replicas
	}
	return after
}
