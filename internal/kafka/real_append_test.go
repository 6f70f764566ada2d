package kafka

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

func testAppends(t *testing.T, k live) {
	configs := map[string]string{"cleanup.policy": "compact", "max.message.bytes": "2000"}
	topic := k.create(t, cluster.NewTopic{Name: k.name, Partitions: 3, ReplicationFactor: 1, Configs: configs})
	topic.Configs.Overrides = configs
	want := map[int32][]cluster.Record{}
	var records []cluster.Record
	for i := range 300 {
		partition := int32(i % 3)
		value := [][]byte{nil, {}, noise(200), {0, 0xff}}[i%4]
		record := cluster.Record{Partition: partition, Offset: int64(i / 3), Key: fmt.Append(nil, i), Value: value}
		records, want[partition] = append(records, record), append(want[partition], record)
	}
	mentions(t, k.Writer().Append(t.Context(), topic, records), "only to Connect's storage topics")

	topic.Class.Kind = cluster.ConnectOffsets
	must(0, k.Writer().Append(t.Context(), topic, records))(t)
	refused(t, k.Writer().Append(t.Context(), topic, []cluster.Record{{Key: []byte("large"), Value: noise(3000)}}), "MESSAGE_TOO_LARGE")
	earlier := topic
	earlier.ID = "AAAAAAAAAAAAAAAAAAAAAQ"
	mentions(t, k.Writer().Append(t.Context(), earlier, records), "was created again")

	got := map[int32][]cluster.Record{}
	_, _, err := k.Read(t.Context(), topic, nil, 1<<20, func(r cluster.Record) {
		r.Millis = 0
		got[r.Partition] = append(got[r.Partition], r)
	})
	must(0, err)(t)
	equal(t, "the records, with tombstones apart from empty values", got, want)
}

func TestAKeysHomeIsWhereAProducerPutsIt(t *testing.T) {
	partitioner := kgo.StickyKeyPartitioner(nil).ForTopic("offsets")
	for length := range 300 {
		key, partitions := noise(length), 1+length%40
		equal(t, fmt.Sprintf("the home of %x", key), int(connectrecord.Home(key, partitions)), partitioner.Partition(&kgo.Record{Key: key}, partitions))
	}
}
