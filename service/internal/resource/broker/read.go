package broker

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// writeSample is the time between the two looks at the logs' sizes that give their write rates.
const writeSample = 2 * time.Second

func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) (err error) {
	if !needs.Brokers.Layout && !needs.Brokers.AllTopics {
		return nil
	}
	// Kafka's list leaves out the topics that the service may not describe. Asked for by name, they show as unreadable.
	held := map[string]bool{}
	if needs.Brokers.Layout {
		if into.Layout, err = readLayout(ctx, from, needs.Brokers.Throttles); err != nil {
			return err
		}
		if needs.Brokers.OpenMoves {
			if into.Layout.OpenMoves, err = from.Layout.OpenMoves(ctx); err != nil {
				return err
			}
		}
		for _, holdings := range into.Layout.Holdings {
			for partition := range holdings.Replicas {
				held[partition.Topic] = true
			}
		}
	}
	listed, err := from.Layout.TopicNames(ctx)
	needs.Topics = resource.Distinct(slices.Concat(needs.Topics, listed, slices.Collect(maps.Keys(held))))
	needs.Growing = needs.Topics
	return err
}

func readLayout(ctx context.Context, from resource.Readers, throttled bool) (*resource.Layout, error) {
	layout := &resource.Layout{}
	brokers, err := from.Layout.LiveBrokers(ctx)
	if err != nil {
		return nil, err
	}
	if layout.Known, err = from.Layout.KnownBrokers(ctx); err != nil {
		return nil, err
	}
	lacked, err := from.Records.LackedRights(ctx, "topicgate-check-"+rand.Text(), "Describe")
	if err != nil {
		return nil, err
	}
	layout.SeesAnyTopic = len(lacked) == 0
	quorum, err := from.Layout.Quorum(ctx) // there is none on ZooKeeper, and managed services hide it
	layout.ControllersUnknown = err != nil && !resource.WillNotTell(err)
	for _, voter := range quorum.Voters {
		layout.Controllers = append(layout.Controllers, voter.ID)
	}
	if throttled {
		if err := readThrottles(ctx, from, brokers, layout); err != nil {
			return nil, err
		}
		return layout, nil
	}
	layout.Holdings, layout.Unknown = from.Layout.Holdings(ctx, brokers)
	return layout, nil
}

// readThrottles reads the holdings twice, and the rates that the brokers have already. A rate that cannot be read is taken for none.
func readThrottles(ctx context.Context, from resource.Readers, brokers []cluster.Broker, layout *resource.Layout) error {
	ids := make([]int32, len(brokers))
	for i, broker := range brokers {
		ids[i] = broker.ID
	}
	layout.Rates, _ = from.Brokers.ThrottleRates(ctx, ids)
	began := time.Now()
	layout.Earlier, _ = from.Layout.Holdings(ctx, brokers)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(writeSample):
	}
	layout.Interval = time.Since(began)
	layout.Holdings, layout.Unknown = from.Layout.Holdings(ctx, brokers)
	return nil
}
