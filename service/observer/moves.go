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
//
// A new replica is one that the topic's baseline lacks. A baseline moves on only once every broker shows the move's end,
// so a topic that is read after it never shows a copy under way as an old replica. If either read fails, every replica counts.
func (o *Observer) reallyLagging(ctx context.Context, snapshot *inventory.Snapshot, inFlux map[string]bool) map[change.Ref]bool {
	lagging := map[change.Ref]bool{}
	var mayBeCopying []cluster.Topic
	for _, entry := range snapshot.Topics {
		underReplicated, offline := entry.Health()
		if underReplicated > 0 && offline == 0 && inFlux[entry.Name] {
			mayBeCopying = append(mayBeCopying, entry.Topic)
		} else if underReplicated+offline > 0 {
			noteLag(lagging, entry.Topic, nil)
		}
	}
	if len(mayBeCopying) == 0 {
		return lagging
	}
	names := cluster.Names(mayBeCopying)
	baselines, baselinesErr := o.store.Baselines(ctx, o.cluster, names)
	facts, err := o.inventory.Live.Read(ctx, resource.Needs{Topics: names})
	if err != nil || baselinesErr != nil {
		facts.View.Topics = mayBeCopying
		baselines = nil
	}
	for _, topic := range facts.View.Topics {
		noteLag(lagging, topic, baselines[topic.Name])
	}
	return lagging
}

func noteLag(lagging map[change.Ref]bool, topic cluster.Topic, before *cluster.Baseline) {
	for i, p := range topic.Partitions {
		behind := cluster.Without(p.Replicas, p.ISR)
		if p.Offline() {
			behind = p.Replicas
		} else if before != nil && before.ID == topic.ID && i < len(before.Replicas) {
			behind = cluster.Without(behind, cluster.Without(p.Replicas, before.Replicas[i]))
		}
		for _, id := range behind {
			lagging[change.TopicRef(topic.Name)] = true
			lagging[change.BrokerRef(id)] = true
		}
	}
}
