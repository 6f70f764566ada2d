package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/connectors"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// ConnectCluster is a Connect cluster with what the snapshot says of its storage topics.
type ConnectCluster struct {
	cluster.ConnectCluster
	Topics   map[string]*inventory.Entry // by name; those that exist
	Findings []change.Finding            // on those and on its connectors, worst first
}

// ConnectDetail adds what is read live. Listing is nil, or Workers is, if it could not be read.
type ConnectDetail struct {
	ConnectCluster
	Listing *connectors.Listing
	Workers []ConnectWorker
	Unknown []cluster.Unknown
}

// ConnectWorker is a live worker, with how many connectors and tasks it last reported on.
type ConnectWorker struct {
	ID                string
	Connectors, Tasks cluster.Figure
}

// NameQuery asks for a page of a list that is sorted by name.
type NameQuery struct {
	After *string
	Limit int
}

func pageByName[T any](all []T, q NameQuery, name func(T) string) Page[T, string] {
	if q.After != nil {
		all = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return name(item) <= *q.After })
	}
	return pageOf(all, q.Limit, name)
}

// ConnectClusters lists Connect clusters from the snapshot. They take a grant on the whole cluster, or a team with connectors.
func (s *Service) ConnectClusters(ctx context.Context, caller access.Caller, clusterName string, q NameQuery, fresh bool) (page Page[ConnectCluster, string], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	if fresh && seesConnect(scope) {
		snapshot, err = withFreshConnectors(ctx, inv, snapshot)
		if err != nil {
			return page, Freshness{}, err
		}
	}
	var all []ConnectCluster
	var gaps []cluster.Unknown
	if seesConnect(scope) {
		for _, c := range inv.Connect.Clusters() {
			all = append(all, withStorage(c, snapshot).with(snapshot.Connect[c.Name].Findings).within(scope))
		}
		gaps = connectGaps(snapshot)
	}
	return pageByName(all, q, func(c ConnectCluster) string { return c.Name }), freshnessOf(snapshot, len(all), gaps), nil
}

func withStorage(c cluster.ConnectCluster, snapshot *inventory.Snapshot) ConnectCluster {
	view := ConnectCluster{ConnectCluster: c, Topics: map[string]*inventory.Entry{}}
	for _, name := range c.Storage() {
		if entry := snapshot.Topic(name); entry != nil && view.Topics[name] == nil {
			view.Topics[name], view.Findings = entry, append(view.Findings, entry.Findings...)
		}
	}
	slices.SortFunc(view.Findings, change.CompareFindings)
	return view
}

// with adds the findings on its connectors.
func (c ConnectCluster) with(findings []change.Finding) ConnectCluster {
	c.Findings = slices.Concat(c.Findings, findings)
	slices.SortFunc(c.Findings, change.CompareFindings)
	return c
}

// connectCluster finds a Connect cluster, after the snapshot has learned of any that was just provisioned.
func (s *Service) connectCluster(ctx context.Context, caller access.Caller, clusterName, name string, fresh bool) (*inventory.Inventory, *inventory.Snapshot, cluster.ConnectCluster, error) {
	var none cluster.ConnectCluster
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return nil, nil, none, err
	}
	if !seesConnect(scope) {
		return nil, nil, none, problem.ConnectClusterNotFound.New("there is no Connect cluster %s that you may see; they take a grant on all topics of %s, or a team with connectors", problem.Quote(name), clusterName)
	}
	snapshot, err := snapshotOf(ctx, inv, fresh)
	if err != nil {
		return nil, nil, none, err
	}
	c, err := inv.Connect.Cluster(name)
	return inv, snapshot, c, err
}

// ConnectCluster describes one Connect cluster. What cannot be read of it is named as unknown.
func (s *Service) ConnectCluster(ctx context.Context, caller access.Caller, clusterName, name string, fresh bool) (ConnectDetail, error) {
	inv, snapshot, c, err := s.connectCluster(ctx, caller, clusterName, name, fresh)
	if err != nil {
		return ConnectDetail{}, err
	}
	detail := ConnectDetail{ConnectCluster: withStorage(c, snapshot)}
	if snapshot.Stale() {
		detail.Unknown = append(detail.Unknown, unknownFor("storage_topics", snapshot.Failure))
	}
	if listing, err := inv.Connect.Connectors(ctx, c); err != nil {
		detail.Unknown = append(detail.Unknown, unknownFor("connectors", err))
	} else {
		detail.Listing = &listing
		detail.ConnectCluster = detail.with(rules.AuditConnectors(c, listing.Connectors))
		detail.Unknown = append(detail.Unknown, unknownStates(listing)...)
	}
	scope := caller.Scope(access.Viewer, clusterName)
	if !scope.Everything() {
		return detail.within(scope), ctx.Err()
	}
	if detail.Workers, err = connectWorkers(ctx, inv, c, detail.Listing); err != nil {
		detail.Unknown = append(detail.Unknown, unknownFor("workers", err))
	}
	return detail, ctx.Err()
}

// unknownStates says so if a listing cannot show which connectors have failed.
func unknownStates(listing connectors.Listing) []cluster.Unknown {
	for _, gap := range listing.Unknown {
		if gap.Field == "state" {
			return []cluster.Unknown{{Field: "findings", Reason: rules.ConnectorFailed + " was not checked: " + gap.Reason}}
		}
	}
	return nil
}

func unknownFor(field string, err error) cluster.Unknown {
	if p := problem.As(err); p != nil {
		return cluster.Unknown{Field: field, Reason: p.Detail}
	}
	return cluster.Unknown{Field: field, Reason: err.Error()}
}

// connectWorkers reads the members of the workers' group. Statuses would miss idle workers and keep dead ones.
func connectWorkers(ctx context.Context, inv *inventory.Inventory, c cluster.ConnectCluster, listing *connectors.Listing) ([]ConnectWorker, error) {
	if c.GroupID == "" {
		return nil, problem.Invalid.New("its group_id is not known; set that or worker_config in the config")
	}
	group, _, err := readGroup(ctx, inv, c.GroupID)
	if err != nil {
		return nil, err
	}
	if group.Name != "" && !group.Described {
		return nil, problem.KafkaUnavailable.New("cannot read the group %s: %s", problem.Quote(c.GroupID), group.Unknown)
	}
	workers := []ConnectWorker{}
	for _, member := range group.Members {
		// Unless client.id is set, a worker's is "connect-" and the id under which it reports.
		worker := ConnectWorker{ID: strings.TrimPrefix(member.ClientID, "connect-")}
		if listing != nil && strings.Contains(worker.ID, ":") {
			worker.Connectors, worker.Tasks = workload(listing, worker.ID)
		}
		workers = append(workers, worker)
	}
	slices.SortFunc(workers, func(a, b ConnectWorker) int { return cmp.Compare(a.ID, b.ID) })
	return workers, nil
}

func workload(listing *connectors.Listing, worker string) (connectorCount, taskCount cluster.Figure) {
	connectorCount, taskCount = cluster.Known(0), cluster.Known(0)
	for _, connector := range listing.Connectors {
		if connector.State == "" {
			return cluster.Figure{}, cluster.Figure{}
		}
		if listing.WorkerOf[connector.Name] == worker {
			connectorCount.Value++
		}
		for _, task := range connector.Tasks {
			if task.Worker == worker {
				taskCount.Value++
			}
		}
	}
	return connectorCount, taskCount
}

// readGroup returns the zero group for one that does not exist.
func readGroup(ctx context.Context, inv *inventory.Inventory, name string) (cluster.Group, []cluster.Position, error) {
	activity, err := inv.Group(ctx, name)
	if problem.GroupNotFound.Is(err) || err == nil && len(activity.Groups) == 0 {
		return cluster.Group{}, nil, nil
	} else if err != nil {
		return cluster.Group{}, nil, err
	}
	return activity.Groups[0], activity.Positions(activity.Groups[0]), nil
}
