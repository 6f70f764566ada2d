package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var errRatesNotShown = errors.New("the broker does not show its new rates yet")

// imposeRates sets a move's rates, except where someone else has set one since they were read.
func imposeRates(ctx context.Context, from resource.BrokerReader, to resource.TopicWriter, changes []change.RateChange) map[int32]error {
	return editRates(ctx, from, to, changes, func(now cluster.Rates, rate change.RateChange) cluster.Rates {
		return swapRates(now, rate.Before, rate.During)
	})
}

// RestoreRates puts rates back, except where someone else has set one since. It returns the errors by broker.
func RestoreRates(ctx context.Context, from resource.BrokerReader, to resource.TopicWriter, changes []change.RateChange) map[int32]error {
	return editRates(ctx, from, to, changes, func(now cluster.Rates, rate change.RateChange) cluster.Rates {
		return swapRates(now, rate.During, rate.Before)
	})
}

// swapRates replaces each of the two rates that is still at from.
func swapRates(now, from, to cluster.Rates) cluster.Rates {
	if sameRate(now.Leader, from.Leader) {
		now.Leader = to.Leader
	}
	if sameRate(now.Follower, from.Follower) {
		now.Follower = to.Follower
	}
	return now
}

func sameRate(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

func sameRates(a, b cluster.Rates) bool {
	return sameRate(a.Leader, b.Leader) && sameRate(a.Follower, b.Follower)
}

// editRates writes to the brokers whose rates the edit changes, and returns the errors of those that
// do not show the result. So a lost reply is no error.
func editRates(ctx context.Context, from resource.BrokerReader, to resource.TopicWriter, changes []change.RateChange, edit func(cluster.Rates, change.RateChange) cluster.Rates) map[int32]error {
	ids := make([]int32, len(changes))
	for i, rate := range changes {
		ids[i] = rate.Broker
	}
	current, readErr := from.ThrottleRates(ctx, ids)
	failures, wanted := map[int32]error{}, map[int32]cluster.Rates{}
	for _, rate := range changes {
		now, read := current[rate.Broker]
		if next := edit(now, rate); !read {
			failures[rate.Broker] = fmt.Errorf("%w: %w", cluster.ErrNotSent, readErr)
		} else if !sameRates(next, now) {
			wanted[rate.Broker] = next
		}
	}
	answers := to.SetThrottleRates(ctx, wanted)
	for id := range wanted {
		failures[id] = cmp.Or(answers[id], errRatesNotShown)
		if !resource.IsUnanswered(failures[id]) {
			delete(wanted, id)
		}
	}
	// A broker shows its new rates a moment after it has accepted them. One that does not stays among the failures.
	_, _ = poll.Until(ctx, resource.SettleTime, func() (bool, error) {
		shown, _ := from.ThrottleRates(ctx, slices.Collect(maps.Keys(wanted)))
		for id, rates := range shown {
			if sameRates(rates, wanted[id]) {
				delete(wanted, id)
				delete(failures, id)
			}
		}
		return len(wanted) == 0, nil
	})
	return failures
}
