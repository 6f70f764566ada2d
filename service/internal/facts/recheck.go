package facts

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/brokers"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

const agreementTimeout = 10 * time.Second

// Recheck says why the actions of a change may no longer run, or "" if they still may. It waits for the
// brokers to agree, so that one which lags neither hides an edit nor invents one.
func (r *Reader) Recheck(ctx context.Context, c change.Change, actions []change.Action) (reason string, facts resource.Facts, err error) {
	needs, guards := plan.NeedsToRecheck(actions), GuardsOf(actions)
	_, err = poll.Until(ctx, agreementTimeout, func() (agreed bool, _ error) {
		all, err := r.readOnEveryBroker(ctx, needs, guards)
		if err != nil {
			return false, err
		}
		reasons := make([]string, len(all))
		for i := range all {
			if reasons[i], err = plan.Recheck(c, actions, all[i]); err != nil {
				return false, r.Brokers.Unavailable(err)
			}
		}
		reason = cmp.Or(reasons...)
		facts = all[0]
		facts.Disputed = brokers.Disputed(all, needs.Topics)
		return reason == "" || !slices.Contains(reasons, ""), nil
	})
	return reason, facts, err
}

// readOnEveryBroker returns the facts as any broker gives them, and then once for each live broker that answers.
// The slow reads come first. Each broker's own view is read last, so that it is as fresh as can be at the write.
func (r *Reader) readOnEveryBroker(ctx context.Context, needs resource.Needs, guards Guards) ([]resource.Facts, error) {
	shared, err := r.Read(ctx, needs)
	if err == nil {
		shared, err = r.ForGuards(ctx, shared, guards)
	}
	if err != nil {
		return nil, err
	}
	return r.Brokers.OnEveryBroker(ctx, shared, needs.Topics)
}
