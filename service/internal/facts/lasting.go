package facts

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

// RecheckLasting is Recheck for a change that nobody is approving. It gives a reason only if that will not pass by itself,
// and if every live broker shows one. It does not wait for the brokers to agree, since the next refresh can ask again.
func (r *Reader) RecheckLasting(ctx context.Context, c change.Change, actions []change.Action, lasting plan.Judge) (reason string, err error) {
	needs := plan.NeedsToRecheck(actions)
	// Each broker must show a name that collides, too.
	needs.Topics = resource.Distinct(append(needs.Topics, r.Topics.Colliding(needs.Creating)...))
	needs.Growing = needs.Topics // which reads the moves: replicas that are being moved say nothing that lasts
	all, err := r.readOnEveryBroker(ctx, needs, GuardsOf(actions))
	if err != nil {
		return "", err
	}
	// A broker that is listed but silent may be the only one that has seen what the plan was made from.
	if len(needs.Topics) > 0 && len(all) <= len(all[0].View.Brokers) {
		return "", nil
	}
	for _, facts := range all {
		// Whatever the resources call lasting, no change is ended that an approval would pass.
		if staleness, err := plan.Recheck(c, actions, facts); err != nil || staleness == "" {
			return "", err
		}
		if reason = lasting(c, actions, facts); reason == "" {
			return "", nil
		}
	}
	return reason, nil
}
