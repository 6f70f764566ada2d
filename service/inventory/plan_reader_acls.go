package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/classify"
	"github.com/topicgate/topicgate/service/internal/facts"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func (r planReader) Declared() (acl.Settings, access.Owners) {
	return r.inv.Config.ACLs, r.inv.Config.Owners
}

func (r planReader) Entries(ctx context.Context) (*acl.Set, error) { return r.ACLs(ctx, anyBroker) }

// Ledger asks Kafka for its id, since the snapshot's may be that of a cluster which has been replaced.
func (r planReader) Ledger(ctx context.Context, principals []string) (acl.Ledger, error) {
	view, err := r.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return acl.Ledger{}, err
	}
	return r.inv.store.Ledger(ctx, view.ClusterID, principals)
}

// ConnectClusters waits for the snapshot, from which the directory learns of the topics that were provisioned.
func (r planReader) ConnectClusters(ctx context.Context) ([]cluster.ConnectCluster, error) {
	_, err := r.inv.Current(ctx)
	return r.inv.Connect.Clusters(), err
}

// ClassesUnder reads live each topic that is named. Under a prefix, which can cover thousands, it believes the snapshot where that is sure.
func (r planReader) ClassesUnder(ctx context.Context, resources []acl.Resource) (map[string]cluster.Class, error) {
	names, prefixes := splitByPattern(resources)
	names = slices.DeleteFunc(names, func(name string) bool { return cluster.CheckName(name) != nil })
	classes := map[string]cluster.Class{}
	if len(prefixes) > 0 {
		unsure, err := r.addKnownClasses(ctx, prefixes, classes)
		if err != nil {
			return nil, err
		}
		names = append(names, unsure...)
	}
	names = resource.Distinct(names)
	view, err := r.inv.Live.Topics.Describe(ctx, names)
	if err != nil {
		return nil, err
	}
	read, err := r.inv.Live.ForGuards(ctx, resource.Facts{View: view}, facts.Guards{Topics: names})
	for _, name := range names {
		class := read.NewClasses[name]
		if topic, exists := read.View.Topic(name); exists {
			class = topic.Class
		} else if unreadable := view.Unreadable[name]; unreadable != nil {
			class.Doubt = unreadable.Error()
		}
		classes[name] = class
	}
	return classes, err
}

// addKnownClasses adds those that the snapshot is sure of, and returns the other topics under the prefixes.
// A topic of the brokers, or one whose kind is in the config, is among them even before it exists.
func (r planReader) addKnownClasses(ctx context.Context, prefixes []acl.Resource, classes map[string]cluster.Class) (unsure []string, err error) {
	snapshot, err := r.inv.Current(ctx)
	if err != nil {
		return nil, err
	}
	view, err := r.Metadata(ctx, anyBroker, nil)
	if err != nil {
		return nil, err
	}
	for _, topic := range view.Topics {
		switch known := snapshot.Topic(topic.Name); {
		case !anyCovers(prefixes, acl.Topic, topic.Name):
		case known != nil && known.ID == topic.ID && known.Class.Doubt == "" && !known.Class.Tentative:
			classes[topic.Name] = known.Class
		default:
			unsure = append(unsure, topic.Name)
		}
	}
	unlisted := slices.AppendSeq(classify.BrokersTopics(), maps.Keys(view.Unreadable))
	for _, name := range slices.AppendSeq(unlisted, maps.Keys(r.inv.configuredClasses(nil))) {
		if anyCovers(prefixes, acl.Topic, name) {
			unsure = append(unsure, name)
		}
	}
	return unsure, nil
}

func (r planReader) Hidden(ctx context.Context, topics []string) ([]string, error) {
	view, err := r.Metadata(ctx, anyBroker, topics)
	return slices.Collect(maps.Keys(view.Unreadable)), err
}

func (r planReader) GroupsUnder(ctx context.Context, resources []acl.Resource) ([]cluster.Group, string) {
	names, prefixes := splitByPattern(resources)
	if len(prefixes) > 0 {
		view, err := r.Metadata(ctx, anyBroker, []string{})
		if err != nil {
			return nil, err.Error()
		}
		listed, err := r.ListGroups(ctx, view.Brokers)
		if err != nil {
			return nil, err.Error()
		}
		for _, group := range listed {
			if anyCovers(prefixes, acl.Group, group.Name) {
				names = append(names, group.Name)
			}
		}
	}
	groups, err := r.Groups(ctx, resource.Distinct(names))
	unknown := reason(err)
	for _, group := range groups {
		unknown = cmp.Or(unknown, group.Unknown)
	}
	return groups, unknown
}

func splitByPattern(resources []acl.Resource) (names []string, prefixes []acl.Resource) {
	for _, each := range resources {
		if each.IsMany() {
			prefixes = append(prefixes, each)
		} else {
			names = append(names, each.Name)
		}
	}
	return names, prefixes
}

func anyCovers(resources []acl.Resource, kind acl.ResourceType, name string) bool {
	return slices.ContainsFunc(resources, func(each acl.Resource) bool { return each.Covers(acl.Named(kind, name)) })
}
