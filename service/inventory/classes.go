package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
)

// classify sets the topics' classes, which on entry are the remembered ones, and remembers new answers.
func (inv *Inventory) classify(ctx context.Context, clusterID string, topics []cluster.Topic, groups groupList) {
	clues := classify.Clues{
		Configured: inv.configuredClasses(topics), Remembered: map[string]cluster.Class{}, Groups: groups.list, GroupsUnknown: groups.unknown,
	}
	clues.Content, clues.Unsampled = inv.sampler.results(topics)
	clues.Topics = slices.Clone(inv.snapshot.Load().mirrorTopics)
	for _, topic := range topics {
		// A name without records proves nothing: anyone could ask for it, to lift the guards of the topics that it prefixes.
		if classify.MayBeMirrorMakers(topic.Name) && clues.Content[topic.ID].Special() {
			clues.Topics = append(clues.Topics, topic.Name)
		}
		if topic.Class.Kind != "" {
			clues.Remembered[topic.ID] = topic.Class
		}
	}
	classifier, learned := classify.New(clues), map[string]cluster.Class{}
	for i, topic := range topics {
		class := classifier.Class(topic)
		news := class.Kind != topic.Class.Kind || class.Application != topic.Class.Application || class.KeepsDuplicates != topic.Class.KeepsDuplicates
		if topic.ID != "" && classify.WorthRemembering(class) && news {
			learned[topic.ID] = class
		}
		topics[i].Class = class
	}
	if err := inv.store.SaveClasses(ctx, inv.storeCluster(clusterID), learned); err != nil {
		inv.log.Debug("cannot store the kinds of topics; the next read will", "error", err)
	}
}

// configuredClasses gathers what people have said that topics are. The config's kinds has the last word.
func (inv *Inventory) configuredClasses(topics []cluster.Topic) map[string]cluster.Class {
	classes := map[string]cluster.Class{}
	maps.Copy(classes, inv.Connect.Classes())
	for _, topic := range topics {
		if recorded := topic.Metadata; recorded.Kind != "" {
			classes[topic.Name] = cluster.Class{Kind: recorded.Kind, Evidence: cluster.ByConfig, Application: recorded.ConnectGroup}
		}
	}
	for name, kind := range inv.Config.Kinds {
		classes[name] = cluster.Class{Kind: kind, Evidence: cluster.ByConfig}
	}
	return classes
}
