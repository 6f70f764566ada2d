package topic

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Each new retention time takes a request to every broker.
const distinctRetentions = 20

// estimate says what the actions' cuts in retention would drop, and what their moves would copy.
func estimate(ctx context.Context, from resource.Readers, facts resource.Facts, actions []change.Action) map[resource.StakeKey]*change.Stake {
	var names []string
	byRetention := map[int64][]string{}
	for _, action := range actions {
		cut, cuts := Cut(action, facts)
		if cuts || action.Kind == change.Reassign {
			names = append(names, action.Topic)
		}
		if cuts && cut.Millis < math.MaxInt64 {
			byRetention[cut.Millis] = append(byRetention[cut.Millis], action.Topic)
		}
	}
	if len(names) == 0 {
		return nil
	}
	view := resource.Narrow(facts.View, names)
	sizes, _ := from.Topics.Sizes(ctx, view)
	logs, _ := from.Topics.Offsets(ctx, view.Topics)
	kept := map[cluster.TopicPartition]int64{}
	for _, millis := range slices.Sorted(maps.Keys(byRetention))[:min(len(byRetention), distinctRetentions)] {
		oldest := time.UnixMilli(max(time.Now().UnixMilli()-millis, 0))
		first, _ := from.Topics.OffsetsAt(ctx, resource.Narrow(view, byRetention[millis]).Topics, oldest)
		maps.Copy(kept, first)
	}
	stakes := map[resource.StakeKey]*change.Stake{}
	for _, action := range actions {
		topic, _ := view.Topic(action.Topic)
		if cut, cuts := Cut(action, facts); cuts {
			stakes[resource.KeyOf(action)] = Dropped(topic, cut, kept, logs, sizes)
		} else if action.Kind == change.Reassign {
			stakes[resource.KeyOf(action)] = Copied(action, sizes)
		}
	}
	return stakes
}

func validateCreates(ctx context.Context, from resource.Readers, batch []change.Action) []error {
	return resource.ByName(batch, from.Topics.ValidateCreate(ctx, change.Requests(batch, change.Action.NewTopic)))
}

// validateConfigs leaves out a min ISR that waits for a move, because Kafka takes a topic only once in a request.
func validateConfigs(ctx context.Context, from resource.Readers, batch []change.Action) []error {
	asked := slices.DeleteFunc(slices.Clone(batch), func(action change.Action) bool { return action.AfterMove })
	return resource.ByName(batch, from.Topics.ValidateConfigs(ctx, change.Requests(asked, change.Action.ConfigEdit)))
}

func validateGrowths(ctx context.Context, from resource.Readers, batch []change.Action) []error {
	return resource.ByName(batch, from.Topics.ValidateGrowth(ctx, change.Requests(batch, change.Action.Growth)))
}
