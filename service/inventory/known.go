package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Known is what the latest refresh has read, in the form of a plan's facts. It never calls Kafka.
// It may be out of date, so it serves only to tell which plans are worth a live check.
type Known struct {
	Snapshot *Snapshot
	Activity *Activity

	inv      *Inventory
	byKey    func() map[string]string // collision key -> name
	defaults func() map[string]cluster.Setting
}

// Known returns what has been read so far, without waiting for anything.
func (inv *Inventory) Known() Known {
	snapshot := inv.Latest()
	return Known{
		Snapshot: snapshot,
		Activity: inv.activity.Load(),
		inv:      inv,
		byKey:    sync.OnceValue(snapshot.namesByCollisionKey),
		defaults: sync.OnceValue(snapshot.inheritedConfigs),
	}
}

// Facts returns the topics, groups, logs and missing connectors that are needed, as far as they are known. Groups read before since count as unknown.
func (k Known) Facts(needs resource.Needs, since time.Time) resource.Facts {
	facts := resource.Facts{
		View:   k.view(needs),
		Env:    k.Snapshot.env,
		Groups: map[string]cluster.Group{},
		Logs:   map[cluster.TopicPartition]cluster.Range{},
		Usage:  map[string]cluster.Usage{},
	}
	facts.Connectors = k.missingConnectors(needs.Connectors)
	for _, name := range needs.Groups {
		group, exists := k.Activity.group(name)
		switch {
		case k.Activity.Failure != nil || k.Activity.AsOf.Before(since) || !exists && k.Activity.GroupsUnknown != "":
			facts.Groups[name] = cluster.Group{Name: name, Unknown: "the latest refresh has not read it"}
		case exists:
			facts.Groups[name] = group
		}
	}
	for _, topic := range resource.Narrow(facts.View, needs.Logs).Topics {
		for _, p := range topic.Partitions {
			place := cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}
			facts.Logs[place] = k.Activity.Logs[place]
		}
	}
	for _, topic := range resource.Narrow(facts.View, needs.Deleting).Topics {
		if log, seen := k.inv.ends.Last(topic.ID); seen {
			facts.Usage[topic.Name] = cluster.Usage{Written: cluster.Known(log.End)}
		}
	}
	return facts
}

// missingConnectors leaves out a Connect cluster without a config topic. That may be
// a standalone worker, which forgets its connectors at each restart until they are made again.
func (k Known) missingConnectors(keys []change.ConnectorRef) map[change.ConnectorRef]resource.ConnectorFacts {
	missing := map[change.ConnectorRef]resource.ConnectorFacts{}
	for _, key := range keys {
		health, wasRead := k.Snapshot.Connect[key.Cluster]
		if _, listed := slices.BinarySearch(health.Connectors, key.Name); listed || !wasRead || health.Unknown != "" {
			continue
		}
		if c, err := k.inv.Connect.Cluster(key.Cluster); err == nil && c.ConfigTopic != "" {
			missing[key] = resource.ConnectorFacts{Absent: problem.ConnectorNotFound.New("the latest refresh has not listed it")}
		}
	}
	return missing
}

func (k Known) view(needs resource.Needs) cluster.View {
	names := slices.Clone(needs.Topics)
	for _, name := range needs.Creating {
		names = append(names, cmp.Or(k.byKey()[cluster.CollisionKey(name)], name))
	}
	view := cluster.View{ClusterID: k.Snapshot.ClusterID, Brokers: k.Snapshot.Brokers, Unreadable: k.Snapshot.Unreadable}
	for _, name := range resource.Distinct(names) {
		if entry := k.Snapshot.Topic(name); entry != nil {
			view.Topics = append(view.Topics, entry.Topic)
		}
	}
	return view
}

// Defaults returns the configs that a new topic would inherit, as far as the existing ones show them.
func (k Known) Defaults() cluster.Defaults {
	return cluster.Defaults{Configs: maps.Clone(k.defaults())}
}

// NewClasses says what topics of these names would be.
func (k Known) NewClasses(ctx context.Context, names []string) map[string]cluster.Class {
	if len(names) == 0 {
		return nil
	}
	topics := make([]cluster.Topic, len(names))
	for i, name := range names {
		topics[i].Name = name
	}
	k.inv.classify(ctx, k.Snapshot.ClusterID, topics, k.Snapshot.groups)
	classes := make(map[string]cluster.Class, len(topics))
	for _, topic := range topics {
		classes[topic.Name] = topic.Class
	}
	return classes
}

func (s *Snapshot) namesByCollisionKey() map[string]string {
	names := make(map[string]string, len(s.Topics))
	for _, entry := range s.Topics {
		names[cluster.CollisionKey(entry.Name)] = entry.Name
	}
	return names
}

// inheritedConfigs gathers them topic by topic, since an override hides the value beneath it.
func (s *Snapshot) inheritedConfigs() map[string]cluster.Setting {
	configs := map[string]cluster.Setting{}
	for _, entry := range s.Topics {
		maps.Copy(configs, entry.Configs.Inherited)
		if len(entry.Configs.Overrides) == 0 && len(entry.Configs.Inherited) > 0 {
			break
		}
	}
	return configs
}
