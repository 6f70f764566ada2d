package inventory

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

// Scrutinise adds to the facts what the guards need of the topics that the actions touch. It is apart from
// Facts because it is dear, and a manifest names many topics that it does not change.
func (inv *Inventory) Scrutinise(ctx context.Context, facts plan.Facts, actions []change.Action) (plan.Facts, error) {
	var topics []cluster.Topic
	for _, name := range plan.TopicsWritten(actions) {
		topic, _ := facts.View.Topic(name)
		topic.Name = name
		topics = append(topics, topic)
	}
	if len(topics) == 0 {
		return facts, nil
	}
	inv.sampler.look(ctx, topics, slices.ContainsFunc(actions, func(a change.Action) bool { return a.Risk == change.High }))

	choose := ownersOf(topics)
	if slices.ContainsFunc(actions, func(a change.Action) bool { return a.Kind == change.AddPartitions }) {
		choose = everyGroup // any of them may be a Streams application that reads the topic
	}
	groups := inv.readGroups(ctx, facts.View.Brokers, choose)
	inv.classify(ctx, topics, groups)

	facts.Env = inv.snapshot.Load().envFor(facts.View)
	facts.Env.Groups = groups.list
	facts.View.Topics, facts.NewClasses = slices.Clone(facts.View.Topics), map[string]cluster.Class{}
	for _, topic := range topics {
		if i, exists := slices.BinarySearchFunc(facts.View.Topics, topic.Name, cluster.CompareName); exists {
			facts.View.Topics[i] = topic
		} else {
			facts.NewClasses[topic.Name] = topic.Class
		}
	}
	return facts, ctx.Err()
}
