package service

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
)

// TopicFilter selects topics. Every condition that is set must hold.
type TopicFilter struct {
	Query       string // part of the name, in any case
	Kinds       []cluster.Kind
	Special     *bool
	Application string
	Owner       string
	Team        string
	Unowned     *bool
	Labels      []string // KEY or KEY=VALUE
	Broker      *int32
	Unhealthy   *bool
	Source      string
}

func (f *TopicFilter) matches(t *inventory.Entry) bool {
	if f.Query != "" && !strings.Contains(strings.ToLower(t.Name), f.Query) ||
		len(f.Kinds) > 0 && !slices.Contains(f.Kinds, t.Class.Kind) ||
		f.Special != nil && *f.Special != t.Class.Kind.Special() ||
		f.Application != "" && t.Class.Application != f.Application ||
		f.Owner != "" && t.Owner() != f.Owner ||
		f.Team != "" && t.Team != f.Team ||
		f.Unowned != nil && *f.Unowned != (t.Owner() == "") ||
		f.Source != "" && (t.File == nil || t.File.Source != f.Source) ||
		f.Broker != nil && !t.On(*f.Broker) {
		return false
	}
	for _, label := range f.Labels {
		key, want, exact := strings.Cut(label, "=")
		if have, ok := t.Metadata.Labels[key]; !ok || exact && have != want {
			return false
		}
	}
	if f.Unhealthy != nil {
		underReplicated, offline := t.Health()
		return *f.Unhealthy == (underReplicated+offline > 0)
	}
	return true
}

// TopicQuery asks for a page of topics.
type TopicQuery struct {
	TopicFilter
	Idle  time.Duration // if set, topics with no write for this long
	Order inventory.Order
	After *inventory.Place
	Limit int
	Fresh bool
}

// Freshness says how far a list from a snapshot can be trusted.
type Freshness struct {
	Total   int
	AsOf    time.Time
	Stale   bool
	Unknown []cluster.Unknown
}

func freshnessOf(snapshot *inventory.Snapshot, total int, unknown []cluster.Unknown) Freshness {
	if p := problem.As(snapshot.Failure); p != nil {
		unknown = append(unknown, cluster.Unknown{Field: "items", Reason: p.Detail})
	}
	if snapshot.Unsampled > 0 {
		unknown = append(unknown, cluster.Unknown{Field: "kind", Reason: "the records of some topics have not been looked at yet, so special topics under other names may be missing"})
	}
	return Freshness{Total: total, AsOf: snapshot.AsOf, Stale: snapshot.Stale(), Unknown: unknown}
}

// Topics lists topics from the snapshot.
func (s *Service) Topics(ctx context.Context, caller access.Caller, clusterName string, q TopicQuery) (Page[*inventory.Entry, inventory.Place], Freshness, error) {
	var none Page[*inventory.Entry, inventory.Place]
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return none, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, q.Fresh)
	if err != nil {
		return none, Freshness{}, err
	}
	q.Query, q.Owner = strings.ToLower(q.Query), cluster.TidyOwner(q.Owner)
	var writes inventory.Writes
	if q.Idle > 0 {
		writes = inv.Writes(ctx, snapshot)
	}
	matching := visibleTopics(snapshot, scope, q.Team, q.Order)
	q.Team = ""
	if q.Idle > 0 || !reflect.ValueOf(q.TopicFilter).IsZero() {
		all := matching
		matching = nil
		for _, entry := range all {
			if q.matches(entry) && (q.Idle == 0 || writes.Idle(entry.Topic, q.Idle)) {
				matching = append(matching, entry)
			}
		}
	}
	start := sort.Search(len(matching), func(i int) bool { return q.After == nil || q.Order.Compare(q.Order.Place(matching[i]), *q.After) > 0 })
	page := pageOf(matching[start:], q.Limit, q.Order.Place)
	unknown := inventory.Gaps(page.Items, snapshot.SizesUnknown)
	if writes.Unknown != "" {
		unknown = append(unknown, cluster.Unknown{Field: "idle", Reason: writes.Unknown})
	}
	return page, freshnessOf(snapshot, len(matching), unknown), nil
}

// visibleTopics returns the topics of a scope in an order: all of them, or those of a team. The result is not to be modified.
func visibleTopics(snapshot *inventory.Snapshot, scope access.Scope, team string, order inventory.Order) []*inventory.Entry {
	if team == "" {
		return snapshot.InScope(scope, order)
	}
	topics := snapshot.OfTeam(team, order)
	if seesAllOf(scope, team) {
		return topics
	}
	return slices.DeleteFunc(slices.Clone(topics), func(entry *inventory.Entry) bool { return !scope.Has(entry.Name) })
}

// seesAllOf reports whether the scope holds whatever the team may come to own.
func seesAllOf(scope access.Scope, team string) bool {
	return scope.Everything() || slices.Contains(scope.Teams(), team)
}

// Topic reads one topic live.
func (s *Service) Topic(ctx context.Context, caller access.Caller, clusterName, name string, fresh bool) (*inventory.Detail, error) {
	return onTopic(s, caller, clusterName, name, func(inv *inventory.Inventory) (*inventory.Detail, error) { return inv.Topic(ctx, name, fresh) })
}

// Usage reads live who uses a topic. Its team sees them all. For others, users outside their scope are counted, not named: the topic must not look unused.
func (s *Service) Usage(ctx context.Context, caller access.Caller, clusterName, name string) (*cluster.Usage, error) {
	usage, err := onTopic(s, caller, clusterName, name, func(inv *inventory.Inventory) (*cluster.Usage, error) { return inv.Usage(ctx, name) })
	scope := caller.Scope(access.Viewer, clusterName)
	if err != nil || scope.Everything() || scope.OwnsTopic(name) {
		return usage, err
	}
	hide := func(field string, n int) {
		if n > 0 {
			usage.Unknown = append(usage.Unknown, cluster.Unknown{Field: field, Reason: fmt.Sprintf("%d more lie outside your scope", n)})
		}
	}
	all := len(usage.Groups)
	usage.Groups = slices.DeleteFunc(usage.Groups, func(g cluster.GroupUse) bool {
		hidden := !scope.HasResource(change.GroupRef(g.Name), g.Topics...)
		usage.Applications = slices.DeleteFunc(usage.Applications, func(application string) bool { return hidden && application == g.Name })
		return hidden
	})
	hide("consumer_groups", all-len(usage.Groups))
	all = len(usage.Connectors)
	usage.Connectors = slices.DeleteFunc(slices.Clone(usage.Connectors), func(c cluster.Connector) bool { return !seesConnector(scope, c.Name) })
	hide("connectors", all-len(usage.Connectors))
	return usage, nil
}

// onTopic reads something of a topic that the caller may see. read returns nil if the topic does not exist.
func onTopic[T any](s *Service, caller access.Caller, clusterName, name string, read func(*inventory.Inventory) (*T, error)) (*T, error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return nil, err
	}
	if name == "__cluster_metadata" {
		return nil, problem.TopicNotFound.New("__cluster_metadata is the controllers' Raft log, not a topic that brokers list; its state is the quorum at /api/v1/clusters/%s", clusterName)
	}
	if scope.Has(name) && cluster.CheckName(name) == nil {
		if found, err := read(inv); found != nil || err != nil {
			return found, err
		}
	}
	return nil, problem.TopicNotFound.New("%s", resource.NoSuchTopic(clusterName, name))
}
