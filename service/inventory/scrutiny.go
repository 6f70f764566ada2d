package inventory

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/plan"
)

// Each new retention time takes a request to every broker.
const distinctRetentions = 20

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
	if slices.ContainsFunc(actions, func(a change.Action) bool { return a.Kind == change.AddPartitions || a.Destroys() }) {
		choose = everyGroup // any of them may read the topic
	}
	groups := inv.snapshot.Load().groups
	if groups.unknown != "" || slices.ContainsFunc(topics, func(t cluster.Topic) bool { return t.ID != "" || classify.GroupsBearOn(t.Name) }) {
		groups = inv.readGroups(ctx, facts.View.Brokers, choose)
	}
	inv.classify(ctx, facts.View.ClusterID, topics, groups)

	facts.Env = inv.snapshot.Load().envFor(facts.View)
	facts.Env.Groups = groups.list
	if slices.ContainsFunc(actions, func(a change.Action) bool { return a.Kind == change.AddPartitions }) {
		facts.Env.Applications = inv.snapshot.Load().streamsApplications()
	}
	facts.View.Topics, facts.NewClasses = slices.Clone(facts.View.Topics), map[string]cluster.Class{}
	for _, topic := range topics {
		if i, exists := slices.BinarySearchFunc(facts.View.Topics, topic.Name, cluster.CompareName); exists {
			facts.View.Topics[i] = topic
		} else {
			facts.NewClasses[topic.Name] = topic.Class
		}
	}
	var doomed []string
	for _, action := range actions {
		if action.Destroys() {
			doomed = append(doomed, action.Topic)
		}
	}
	if view := narrow(facts.View, doomed); len(view.Topics) > 0 {
		use := inv.readUse(ctx, view, groups)
		facts.Usage = map[string]cluster.Usage{}
		for _, topic := range view.Topics {
			facts.Usage[topic.Name] = use.of(topic)
		}
	}
	return facts, ctx.Err()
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

// narrow returns the view with the named topics only.
func narrow(view cluster.View, names []string) cluster.View {
	view.Topics = pick(view, slices.Compact(slices.Sorted(slices.Values(names))))
	return view
}

// Estimate says what the actions' cuts in retention would drop and their moves would copy.
// A figure that cannot be read is left out: it informs the approver, and guards nothing.
func (inv *Inventory) Estimate(ctx context.Context, facts plan.Facts, actions []change.Action) map[plan.StakeKey]*change.Stake {
	var names []string
	byRetention := map[int64][]string{}
	for _, action := range actions {
		cut, cuts := plan.Cut(action, facts)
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
	view := narrow(facts.View, names)
	sizes, _ := inv.kafka.Sizes(ctx, view)
	logs, _ := inv.kafka.Offsets(ctx, view.Topics)
	kept := map[cluster.TopicPartition]int64{}
	for _, millis := range slices.Sorted(maps.Keys(byRetention))[:min(len(byRetention), distinctRetentions)] {
		offsets, _ := inv.kafka.OffsetsAt(ctx, pick(view, byRetention[millis]), time.UnixMilli(max(time.Now().UnixMilli()-millis, 0)))
		maps.Copy(kept, offsets)
	}
	stakes := map[plan.StakeKey]*change.Stake{}
	for _, action := range actions {
		topic, _ := view.Topic(action.Topic)
		if cut, cuts := plan.Cut(action, facts); cuts {
			stakes[plan.KeyOf(action)] = plan.Dropped(topic, cut, kept, logs, sizes)
		} else if action.Kind == change.Reassign {
			stakes[plan.KeyOf(action)] = plan.Copied(action, sizes)
		}
	}
	return stakes
}
