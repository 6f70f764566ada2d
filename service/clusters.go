package service

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
)

// ClusterState is a cluster as one caller may see it.
type ClusterState struct {
	Config   config.Cluster
	Snapshot *inventory.Snapshot     // empty if the cluster has never answered
	Topics   []*inventory.Entry      // those in the caller's scope
	Findings map[change.Severity]int // likewise
}

// Clusters lists the clusters that the caller may see, by name.
func (s *Service) Clusters(ctx context.Context, caller access.Caller, fresh bool, after string, limit int) (page Page[ClusterState, string], total int) {
	visible := slices.DeleteFunc(slices.Clone(s.clusters), func(inv *inventory.Inventory) bool {
		return caller.Scope(access.Viewer, inv.Config.Name).Empty()
	})
	total = len(visible)
	visible = slices.DeleteFunc(visible, func(inv *inventory.Inventory) bool { return inv.Config.Name <= after })
	slices.SortFunc(visible, func(a, b *inventory.Inventory) int { return strings.Compare(a.Config.Name, b.Config.Name) })

	states := make([]ClusterState, min(len(visible), limit+1))
	var reads sync.WaitGroup
	for i := range states {
		reads.Go(func() {
			ctx, done := s.patience.limit(ctx, visible[i], fresh)
			defer done()
			states[i] = stateOf(ctx, visible[i], caller.Scope(access.Viewer, visible[i].Config.Name), fresh)
		})
	}
	reads.Wait()
	return pageOf(states, limit, func(state ClusterState) string { return state.Config.Name }), total
}

// Cluster describes one cluster, also while it is away.
func (s *Service) Cluster(ctx context.Context, caller access.Caller, name string, fresh bool) (ClusterState, error) {
	inv, scope, err := s.cluster(caller, name)
	if err != nil {
		return ClusterState{}, err
	}
	return stateOf(ctx, inv, scope, fresh), nil
}

func stateOf(ctx context.Context, inv *inventory.Inventory, scope access.Scope, fresh bool) ClusterState {
	snapshot, err := snapshotOf(ctx, inv, fresh)
	if err != nil {
		snapshot = inv.Latest()
	}
	state := ClusterState{Config: inv.Config, Snapshot: snapshot, Findings: map[change.Severity]int{}}
	for _, finding := range snapshot.Findings {
		if seesFinding(scope, &finding) {
			state.Findings[finding.Severity]++
		}
	}
	for _, entry := range snapshot.Topics {
		if scope.Has(entry.Name) {
			state.Topics = append(state.Topics, entry)
		}
	}
	return state
}

func snapshotOf(ctx context.Context, inv *inventory.Inventory, fresh bool) (*inventory.Snapshot, error) {
	if fresh {
		return inv.Fresh(ctx)
	}
	return inv.Current(ctx)
}
