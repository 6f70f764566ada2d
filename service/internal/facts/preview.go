package facts

import (
	"context"
	"maps"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Estimate returns the stakes that take more reads than planning does, such as what a cut in retention would drop.
func (r *Reader) Estimate(ctx context.Context, facts resource.Facts, actions []change.Action) map[resource.StakeKey]*change.Stake {
	stakes := map[resource.StakeKey]*change.Stake{}
	for _, each := range table.All.Types {
		if each.Estimate != nil {
			maps.Copy(stakes, each.Estimate(ctx, r.Readers, facts, actions))
		}
	}
	return stakes
}

// Validate asks the brokers whether they would accept the actions. It returns their refusals by the action's index.
func (r *Reader) Validate(ctx context.Context, actions []change.Action) (map[int]*cluster.Refusal, error) {
	refusals := map[int]*cluster.Refusal{}
	for _, kind := range table.All.Kinds() {
		var indexes []int
		var batch []change.Action
		validate := table.All.Step(kind).Write.Validate
		for i, action := range actions {
			if action.Kind == kind && validate != nil {
				indexes = append(indexes, i)
				batch = append(batch, action)
			}
		}
		if len(batch) == 0 {
			continue
		}
		for i, answer := range validate(ctx, r.Readers, batch) {
			switch refusal := cluster.AsRefusal(answer); {
			case answer == nil || refusal.OverQuota():
			case refusal != nil:
				refusals[indexes[i]] = refusal
			default:
				return nil, r.Brokers.Unavailable(answer)
			}
		}
	}
	return refusals, nil
}
