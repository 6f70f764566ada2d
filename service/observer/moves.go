package observer

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// withoutMoves holds back what a change that moves replicas shows halfway. It opens after all if the change leaves it so.
// Nothing is held back of a broker in trouble, since its findings tell when that trouble is over.
func (o *Observer) withoutMoves(ctx context.Context, snapshot *inventory.Snapshot, open, opened []change.Finding) ([]change.Finding, error) {
	halfway := []string{rules.DisksUneven, rules.LeadersNotPreferred, rules.UnderReplicated, rules.BrokerOutOfSync}
	if !slices.ContainsFunc(opened, func(f change.Finding) bool { return slices.Contains(halfway, f.Code) }) {
		return opened, nil
	}
	inFlux, err := o.store.TopicsInFlux(ctx, o.cluster, snapshot.Position())
	if err != nil || len(inFlux) == 0 {
		return opened, err
	}
	lagging := o.reallyLagging(ctx, snapshot, inFlux)
	troubled := troubleIn(open)
	return slices.DeleteFunc(opened, func(f change.Finding) bool {
		switch f.Code {
		case rules.LeadersNotPreferred:
			return troubled[f.Ref()] == sound
		case rules.UnderReplicated, rules.BrokerOutOfSync:
			return troubled[f.Ref()] == sound && !lagging[f.Ref()]
		}
		return f.Code == rules.DisksUneven
	}), nil
}

// reallyLagging names the topics and brokers with a replica out of sync, other than a new one that a change's move has yet to copy.
// While Kafka does not list the moves, every such replica counts.
func (o *Observer) reallyLagging(ctx context.Context, snapshot *inventory.Snapshot, inFlux map[string]bool) map[change.Ref]bool {
	lagging := map[change.Ref]bool{}
	note := func(topic cluster.Topic, moves map[cluster.TopicPartition]cluster.Move) {
		for _, p := range topic.Partitions {
			inOrder := slices.Concat(p.ISR, moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].Adding)
			if p.Offline() {
				inOrder = nil
			}
			for _, id := range cluster.Without(p.Replicas, inOrder) {
				lagging[change.TopicRef(topic.Name)] = true
				lagging[change.BrokerRef(id)] = true
			}
		}
	}
	var mayBeCopying []string
	for _, entry := range snapshot.Topics {
		underReplicated, offline := entry.Health()
		if underReplicated > 0 && offline == 0 && inFlux[entry.Name] {
			mayBeCopying = append(mayBeCopying, entry.Name)
		} else if underReplicated+offline > 0 {
			note(entry.Topic, nil)
		}
	}
	if len(mayBeCopying) == 0 {
		return lagging
	}
	facts, err := o.inventory.Live.Read(ctx, resource.Needs{Topics: mayBeCopying, Growing: mayBeCopying})
	if err != nil {
		for _, name := range mayBeCopying {
			note(snapshot.Topic(name).Topic, nil)
		}
	}
	for _, topic := range facts.View.Topics {
		note(topic, facts.Moves)
	}
	return lagging
}
