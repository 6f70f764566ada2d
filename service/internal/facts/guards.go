package facts

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Guards says what the guards need to know.
type Guards struct {
	Topics []string // to classify, whether they exist or not
	// Resample looks at their records again, even if they have been seen.
	Resample bool
	// MovesKeys asks for every group and Streams application, since any of them may rely on a topic's partitions.
	MovesKeys bool
	// Destroyed lists the topics that lose records, whose usage is then read.
	Destroyed []string
	// Compacted lists the topics that become compacted, whose keys are then read.
	Compacted []string
}

// GuardsOf says what the guards need in order to judge the actions.
func GuardsOf(actions []change.Action) Guards {
	actions = table.All.Guarded(actions)
	guards := Guards{Topics: resource.TopicsWritten(actions)}
	for _, action := range actions {
		step := table.All.Step(action.Kind)
		guards.Resample = guards.Resample || action.Risk == change.High
		guards.MovesKeys = guards.MovesKeys || step.MovesKeys
		if step.Compacts != nil && step.Compacts(action) {
			guards.Compacted = append(guards.Compacted, action.Topic)
		}
		if step.Destroys {
			guards.Destroyed = append(guards.Destroyed, action.Topic)
		}
	}
	return guards
}

// ForGuards adds to the facts what the guards need. It is apart from Read because it takes many
// requests, and a manifest names many topics that it does not change.
func (r *Reader) ForGuards(ctx context.Context, facts resource.Facts, guards Guards) (resource.Facts, error) {
	if len(guards.Topics) == 0 {
		return facts, nil
	}
	topics := make([]cluster.Topic, len(guards.Topics))
	for i, name := range guards.Topics {
		topics[i], _ = facts.View.Topic(name)
		topics[i].Name = name
	}
	facts.Env, facts.Usage = r.Topics.Examine(ctx, facts.View, topics, guards)
	facts.View.Topics = slices.Clone(facts.View.Topics)
	facts.NewClasses = map[string]cluster.Class{}
	for _, classified := range topics {
		if i, exists := slices.BinarySearchFunc(facts.View.Topics, classified.Name, cluster.CompareName); exists {
			facts.View.Topics[i] = classified
		} else {
			facts.NewClasses[classified.Name] = classified.Class
		}
	}
	facts.Keys = r.Topics.Keys(ctx, resource.Narrow(facts.View, guards.Compacted).Topics)
	return facts, ctx.Err()
}

// Classified reads topics live, with their classes and the cluster's defaults.
func (r *Reader) Classified(ctx context.Context, names []string) (resource.Facts, error) {
	distinct := resource.Distinct(names)
	facts, err := r.Read(ctx, resource.Needs{Topics: distinct, Creating: names})
	if err != nil {
		return facts, err
	}
	return r.ForGuards(ctx, facts, Guards{Topics: distinct})
}
