package connector

import (
	"context"
	"math"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// transactionPatience is how long an exactly-once source gets to end a transaction that is open in the topic.
const transactionPatience = 10 * time.Second

// readOffsetsTopic reads what a topic holds of these connectors. Like a worker, it reads
// up to the end that the topic had at the start, and so waits for the transactions open before that.
func readOffsetsTopic(ctx context.Context, from resource.Readers, name string, connectors []string, planning bool) (offsetsTopic, error) {
	topic, exists, err := from.Records.Classified(ctx, name)
	if err != nil || !exists {
		return offsetsTopic{}, err
	}
	found := newOffsetsTopic(topic, connectors)
	if planning {
		lacked, err := from.Records.LackedRights(ctx, name, "Write")
		if err != nil {
			return found, err
		}
		found.denied = len(lacked) > 0
	}
	logs, err := from.Topics.Offsets(ctx, []cluster.Topic{topic})
	if err != nil {
		return found, err
	}
	caughtUp, err := poll.Until(ctx, transactionPatience, func() (_ bool, err error) {
		found.ends, _, err = from.Records.Read(ctx, topic, found.ends, math.MaxInt64, found.add)
		for partition, log := range logs {
			if found.ends[partition.Partition] < log.End.Value {
				return false, err
			}
		}
		return true, err
	})
	switch {
	case err != nil && cluster.IsDenied(err):
		return found, problem.KafkaDenied.New("the offsets in %s cannot be read: %s; give the service's Kafka user Read on it", name, err)
	case err == nil && !caughtUp:
		return found, problem.KafkaUnavailable.New("an open transaction hides the newest offsets in %s; try again once it has ended", name)
	}
	return found, err
}
