package kafka

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Writer changes the cluster. Each method returns an error for every topic that failed. Nothing was
// written for a topic whose error matches cluster.ErrNotSent, or is a *cluster.Refusal (but see there for a
// broker's own retries). After any other the outcome is open, and the write was not sent again.
//
// Success means that the change is committed. Brokers show it a moment later.
type Writer struct{ client *Client }

// Writer returns the client's write methods.
func (c *Client) Writer() *Writer { return &Writer{client: c} }

// Create creates topics.
func (w *Writer) Create(ctx context.Context, topics []cluster.NewTopic) map[string]error {
	return creation.runIn(ctx, &w.client.queues.creates, w.client, topics, apply)
}

// EditConfigs sets and removes overrides, and leaves all others alone.
func (w *Writer) EditConfigs(ctx context.Context, edits []cluster.ConfigEdit) map[string]error {
	return configEditing.runIn(ctx, &w.client.queues.edits, w.client, edits, apply)
}

// Grow adds partitions.
func (w *Writer) Grow(ctx context.Context, growths []cluster.Growth) map[string]error {
	return growing.runIn(ctx, &w.client.queues.growths, w.client, growths, apply)
}

// Delete deletes topics by id, so a later topic of the same name is safe.
//
// "No such id" is left open if the controller changed during the call. The cluster cannot settle that case
// alone: once a client has made the topic anew, it looks the same whoever deleted it.
func (w *Writer) Delete(ctx context.Context, removals []cluster.Removal) map[string]error {
	before, known := w.client.controllerEpoch(ctx)
	failed := deletion.runIn(ctx, &w.client.queues.removals, w.client, removals, apply)
	changed := sync.OnceValue(func() bool {
		after, stillKnown := w.client.controllerEpoch(ctx)
		return !stillKnown || after != before
	})
	for topic, err := range failed {
		if refusal := cluster.AsRefusal(err); known && refusal != nil && refusal.Code == kerr.UnknownTopicID.Message && changed() {
			failed[topic] = leftOpen(controllerChanged, err)
		}
	}
	return failed
}

// controllerEpoch counts the elections of the controller. It is unknown on ZooKeeper, or without Describe on the cluster.
func (c *Client) controllerEpoch(ctx context.Context) (epoch int32, known bool) {
	ctx, cancel := context.WithTimeout(ctx, c.timing.ping) // the write needs the time more
	defer cancel()
	quorum, err := c.Quorum(ctx)
	return quorum.Epoch, err == nil
}
