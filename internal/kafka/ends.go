package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Ends sums the end offsets of each topic, in the order given. It is for a look at a whole cluster that will be repeated,
// so it asks once, and the sum is unknown for a topic of which any partition does not answer.
func (c *Client) Ends(ctx context.Context, topics []cluster.Topic) []cluster.Figure {
	type place struct{ topic, partition int32 } // an index of topics, and an id
	led := map[int32][]place{}
	for i := range topics {
		for _, p := range topics[i].Partitions {
			led[p.Leader] = append(led[p.Leader], place{int32(i), p.ID})
		}
	}
	var mu sync.Mutex
	sums := slices.Repeat([]cluster.Figure{cluster.Known(0)}, len(topics))
	sideBySide(slices.Collect(maps.Keys(led)), func(_ int, broker int32) {
		leader := lister{client: c, leader: broker, query: logEnd}
		// Only the sums are kept, so every batch uses the same listings.
		listings := make([]listing, min(len(led[broker]), partitionsPerListing))
		batch := make([]*listing, len(listings))
		for places := range slices.Chunk(led[broker], partitionsPerListing) {
			for i, p := range places {
				listings[i].TopicPartition = cluster.TopicPartition{Topic: topics[p.topic].Name, Partition: p.partition}
				batch[i] = &listings[i]
			}
			leader.list(ctx, batch[:len(places)])
			mu.Lock()
			for i, p := range places {
				end, _ := listings[i].figure()
				sums[p.topic] = sums[p.topic].Plus(end)
			}
			mu.Unlock()
		}
	})
	return sums
}
