//go:build bench && linux

package bench

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
)

// configsOf gives two topics in five an override, of which one is a finding on a single replica.
func configsOf(i int) map[string]string {
	return []map[string]string{{"retention.ms": "86400000"}, {"min.insync.replicas": "2"}, nil, nil, nil}[i%5]
}

func noConfigs(int) map[string]string { return nil }

func groupName(i int) string { return fmt.Sprintf("group-%05d", i) }

func topicsOfGroup(names []string, i int) []string { return names[5*i : 5*i+3] }

// fill creates the topics and the groups. Each group has committed on three topics of its own, of which one holds a record.
func (b *bare) fill(names []string, groups int) {
	for chunk := range slices.Chunk(names, 1000) {
		b.create(chunk, configsOf)
		b.awaitLeaders(chunk)
	}
	var records []*kgo.Record
	for i := range groups {
		records = append(records, &kgo.Record{Topic: names[5*i], Key: []byte("key"), Value: []byte("value")})
	}
	for chunk := range slices.Chunk(records, 1000) {
		must(b.t, b.clients[0].ProduceSync(b.t.Context(), chunk...).FirstErr())
		for _, record := range chunk {
			b.clients[0].PurgeTopicsFromProducing(record.Topic)
		}
	}
	send[*kmsg.FindCoordinatorResponse](b, 0, &kmsg.FindCoordinatorRequest{CoordinatorKeys: []string{"any"}}) // creates __consumer_offsets
	for i := range groups {
		commit := kmsg.NewPtrOffsetCommitRequest()
		commit.Group = groupName(i)
		for _, name := range topicsOfGroup(names, i) {
			commit.Topics = append(commit.Topics, kmsg.OffsetCommitRequestTopic{
				Topic: name, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: 0, LeaderEpoch: -1}, {Partition: 1, LeaderEpoch: -1}},
			})
		}
		testenv.Eventually(b.t, "a commit", func() bool {
			return send[*kmsg.OffsetCommitResponse](b, 0, beforeTopicIDs{commit}).Topics[0].Partitions[0].ErrorCode == 0
		})
	}
}

// awaitLeaders lets the broker finish making the logs, which goes on long after it has listed them.
func (b *bare) awaitLeaders(names []string) {
	testenv.Eventually(b.t, "the logs", func() bool { return b.offsets(0, names, logEnd) })
}
