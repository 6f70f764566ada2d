package kafka

import (
	"context"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/merge"
)

// A broker forwards one request at a time to the controller, which lingers some 25 ms before it commits. So requests sent
// side by side get about 30 writes done in a second, whatever their size. Small calls therefore share requests.
// Kafka answers for each topic. What would spoil a whole request must be refused by the mutation's check.

const (
	mostMerged = 100
	// longestMergeWait is short, since the check before a write grows older meanwhile.
	longestMergeWait = 100 * time.Millisecond
)

// queues has one for each kind of request that small changes send.
type queues struct {
	creates  merge.Queue[cluster.NewTopic, map[string]error]
	edits    merge.Queue[cluster.ConfigEdit, map[string]error]
	growths  merge.Queue[cluster.Growth, map[string]error]
	removals merge.Queue[cluster.Removal, map[string]error]
}

// runIn is run, in a request that other calls of the queue may share.
func (m mutation[T]) runIn(ctx context.Context, queue *merge.Queue[T, map[string]error], c *Client, items []T, mode mode) map[string]error {
	rules := merge.Rules[T]{
		Most:   mostMerged,
		Wait:   longestMergeWait,
		Key:    func(item T) string { return cluster.CollisionKey(m.topic(item)) }, // Kafka refuses a request that has a topic twice
		Writes: mode == apply,
	}
	all, gaveUp := queue.Do(ctx, rules, strconv.FormatBool(mode == apply), items, func(ctx context.Context, items []T) (map[string]error, error) {
		return m.run(ctx, c, items, mode), nil
	})
	failed := map[string]error{}
	for _, item := range items {
		if gaveUp != nil {
			failed[m.topic(item)] = gaveUp // which leaves the outcome open
		} else if err := all[m.topic(item)]; err != nil {
			failed[m.topic(item)] = err
		}
	}
	return failed
}
