package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

// Brokers learn of a write one by one, so each holds its own version of the facts.
const agreementTimeout = 10 * time.Second

// OnEveryBroker returns the facts once more for each live broker that answers, with its view of the named topics.
// One that cannot be reached serves no reads either, so it is left out.
func (inv *Inventory) OnEveryBroker(ctx context.Context, shared plan.Facts, names []string) ([]plan.Facts, error) {
	if len(names) == 0 {
		return []plan.Facts{shared}, nil
	}
	views := make([]*cluster.View, len(shared.View.Brokers))
	var reads sync.WaitGroup
	for i, broker := range shared.View.Brokers {
		reads.Go(func() {
			if view, err := inv.describe(ctx, broker.ID, names); err == nil {
				views[i] = &view
			}
		})
	}
	reads.Wait()
	all := []plan.Facts{shared}
	for _, view := range views {
		if view == nil {
			continue
		}
		for i, topic := range view.Topics {
			if same, ok := shared.View.Topic(topic.Name); ok && same.ID == topic.ID {
				view.Topics[i].Metadata, view.Topics[i].Class = same.Metadata, same.Class
			}
		}
		facts := shared
		facts.View = *view
		all = append(all, facts)
	}
	return all, ctx.Err()
}

// Recheck says why the actions of a change may no longer run, or "" if they still may. It waits for the
// brokers to agree, so that one which lags neither hides an edit nor invents one.
func (inv *Inventory) Recheck(ctx context.Context, c change.Change, actions []change.Action) (reason string, facts plan.Facts, err error) {
	needs := plan.NeedsToRecheck(actions)
	_, pollErr := Poll(ctx, agreementTimeout, func() (bool, error) {
		// The dear facts come first, so that the brokers' own views are the last thing read before a write.
		shared, readErr := inv.Facts(ctx, needs)
		if readErr == nil {
			shared, readErr = inv.Scrutinise(ctx, shared, actions)
		}
		if readErr != nil {
			return false, readErr
		}
		all, readErr := inv.OnEveryBroker(ctx, shared, needs.Topics)
		if readErr != nil {
			return false, readErr
		}
		reasons := make([]string, len(all))
		for i := range all {
			if reasons[i], err = plan.Recheck(c, actions, all[i]); err != nil {
				return false, inv.unavailable(err)
			}
		}
		reason, facts = cmp.Or(reasons...), shared
		facts.Disputed = Disputed(all, needs.Topics)
		return reason == "" || !slices.Contains(reasons, ""), nil
	})
	return reason, facts, pollErr
}

// Disputed names the topics that the brokers do not all show alike.
func Disputed(all []plan.Facts, names []string) map[string]bool {
	differ := map[string]bool{}
	for _, name := range names {
		first, _ := all[0].View.Topic(name)
		fingerprint := first.Baseline().Fingerprint()
		for _, other := range all[1:] {
			theirs, _ := other.View.Topic(name)
			differ[name] = differ[name] || theirs.Baseline().Fingerprint() != fingerprint
		}
	}
	return differ
}

// Poll calls check, at growing intervals, until it is true or fails, or the time is up.
func Poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(timeout)
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		if done, err := check(); done || err != nil || time.Now().After(deadline) {
			return done, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(pause):
		}
	}
}
