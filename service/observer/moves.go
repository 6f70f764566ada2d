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
	lagging, err := o.reallyLagging(ctx, snapshot, inFlux)
	if err != nil {
		return nil, err
	}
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
func (o *Observer) reallyLagging(ctx context.Context, snapshot *inventory.Snapshot, inFlux map[string]bool) (map[change.Ref]bool, error) {
	lagging := map[change.Ref]bool{}
	note := func(topic string, brokers []int32) {
		for _, id := range brokers {
			lagging[change.TopicRef(topic)] = true
			lagging[change.BrokerRef(id)] = true
		}
	}
	var mayBeCopying []string
	for _, f := range snapshot.Findings {
		if f.Code == rules.UnderReplicated && inFlux[f.Topic] {
			mayBeCopying = append(mayBeCopying, f.Topic)
		} else if rules.FromBrokers(f.Code) {
			note(f.Topic, rules.Culprits(snapshot.Topic(f.Topic).Subject, f.Code))
		}
	}
	if len(mayBeCopying) == 0 {
		return lagging, nil
	}
	facts, err := o.inventory.Live.Read(ctx, resource.Needs{Topics: mayBeCopying, Growing: mayBeCopying})
	for _, topic := range facts.View.Topics {
		for _, p := range topic.Partitions {
			adding := facts.Moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].Adding
			note(topic.Name, cluster.Without(p.Replicas, slices.Concat(p.ISR, adding)))
		}
	}
	return lagging, err
}
