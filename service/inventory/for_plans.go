package inventory

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/internal/facts"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// planTopics lends the snapshot, the sampler and the classifier to the reader of facts.
type planTopics struct{ inv *Inventory }

func (p planTopics) Describe(ctx context.Context, names []string) (cluster.View, error) {
	return p.inv.describe(ctx, names)
}

func (p planTopics) AddNotes(ctx context.Context, view cluster.View) error {
	return p.inv.addNotes(ctx, view)
}

func (p planTopics) Colliding(names []string) (found []string) {
	wanted := make(map[string]bool, len(names))
	var lengths [cluster.MaxNameLength + 1]bool // spares making a key of most names
	for _, name := range names {
		wanted[cluster.CollisionKey(name)] = true
		lengths[min(len(name), cluster.MaxNameLength)] = true
	}
	for _, entry := range p.inv.Latest().Topics {
		if lengths[min(len(entry.Name), cluster.MaxNameLength)] && wanted[cluster.CollisionKey(entry.Name)] {
			found = append(found, entry.Name)
		}
	}
	return found
}

func (p planTopics) Load() map[int32]int {
	load := map[int32]int{}
	for _, entry := range p.inv.Latest().Topics {
		for _, partition := range entry.Partitions {
			for _, id := range partition.Replicas {
				load[id]++
			}
		}
	}
	return load
}

func (p planTopics) Examine(ctx context.Context, view cluster.View, topics []cluster.Topic, guards facts.Guards) (rules.Env, map[string]cluster.Usage) {
	inv := p.inv
	inv.sampler.look(ctx, topics, guards.Resample)
	groups := p.groupsFor(ctx, view, topics, guards)
	inv.classify(ctx, view.ClusterID, topics, groups)

	env := inv.Latest().envFor(view)
	env.Groups = groups.list
	if guards.MovesKeys {
		env.Applications = inv.Latest().streamsApplications()
	}

	// The topics are taken from the classified ones, because a class can name the application that uses a topic.
	classified := view
	classified.Topics = slices.DeleteFunc(slices.Clone(topics), func(t cluster.Topic) bool {
		_, exists := view.Topic(t.Name)
		return !exists
	})
	destroyed := resource.Narrow(classified, guards.Destroyed)
	if len(destroyed.Topics) == 0 {
		return env, nil
	}
	use := inv.readUse(ctx, destroyed, groups)
	usage := map[string]cluster.Usage{}
	for _, t := range destroyed.Topics {
		usage[t.Name] = use.of(t)
	}
	return env, usage
}

// groupsFor reads groups live, unless the topics are new and have names that no group bears on.
func (p planTopics) groupsFor(ctx context.Context, view cluster.View, topics []cluster.Topic, guards facts.Guards) groupList {
	known := p.inv.Latest().groups
	if known.unknown == "" && !slices.ContainsFunc(topics, func(t cluster.Topic) bool { return t.ID != "" || classify.GroupsBearOn(t.Name) }) {
		return known
	}
	if guards.MovesKeys || len(guards.Destroyed) > 0 {
		return p.inv.readGroups(ctx, view, everyGroup) // any of them may read the topic
	}
	return p.inv.readGroups(ctx, view, ownersOf(topics))
}

func (s *Snapshot) streamsApplications() map[string]bool {
	applications := map[string]bool{}
	for _, entry := range s.Topics {
		if classify.IsTied(entry.Class) {
			applications[entry.Class.Application] = true
		}
	}
	return applications
}
