package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
)

// teamView is one cluster, cut down to what a caller may see and parted by team.
type teamView struct {
	name     string
	snapshot *inventory.Snapshot // empty if the cluster has never answered
	outage   string              // why the snapshot is stale or empty
	shares   map[string]*teamShare
	idle     time.Duration
	writes   inventory.Writes
	// aliased says that another of the caller's clusters has the same id, and so may hold the same topics.
	aliased bool
}

// teamShare is what the caller sees of one team on a cluster.
type teamShare struct {
	team       *access.Team
	whole      bool // they see all of it
	own        bool // they are in it
	topics     []*inventory.Entry
	unreadable []string
	findings   []change.Finding // on the team itself and its connectors
}

// hasConnectors reports whether findings on connectors can be among the share's.
func (s *teamShare) hasConnectors() bool { return s.whole && len(s.team.Connectors.Globs()) > 0 }

func (v *teamView) gap(field, reason string) cluster.Unknown {
	return cluster.Unknown{Field: field, Reason: fmt.Sprintf("on %s: %s", v.name, reason)}
}

// teamViews reads, side by side, the caller's clusters that have teams; or those of one team, if it is named.
func (s *Service) teamViews(ctx context.Context, caller access.Caller, q TeamQuery, only string) []*teamView {
	var views []*teamView
	var reads sync.WaitGroup
	for _, inv := range s.clusters {
		scope := caller.Scope(access.Viewer, inv.Config.Name)
		teams := slices.DeleteFunc(slices.Clone(inv.Config.Owners.Teams()), func(team *access.Team) bool { return only != "" && team.Name != only })
		if scope.Empty() || len(teams) == 0 {
			continue
		}
		view := &teamView{name: inv.Config.Name, idle: q.Idle}
		views = append(views, view)
		reads.Go(func() {
			view.readSnapshot(ctx, inv, &s.patience, q.Fresh)
			if q.Fresh && view.outage == "" && seesConnect(scope) {
				view.readConnectors(ctx, inv)
			}
			view.divide(scope, teams, inv.Config.Owners)
			view.readWrites(ctx, inv, q.Fresh)
		})
	}
	reads.Wait()
	slices.SortFunc(views, func(a, b *teamView) int { return strings.Compare(a.name, b.name) })
	names := map[string]int{}
	for _, view := range views {
		names[view.snapshot.ClusterID]++
	}
	for _, view := range views {
		view.aliased = names[view.snapshot.ClusterID] > 1
	}
	return views
}

// patiently bounds a read, so that a cluster which is down holds up no other. Whoever asks for fresh figures waits for them.
func patiently(ctx context.Context, fresh bool) (context.Context, context.CancelFunc) {
	if fresh {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, clusterListPatience)
}

func (v *teamView) readSnapshot(ctx context.Context, inv *inventory.Inventory, patience *patience, fresh bool) {
	ctx, done := patience.limit(ctx, inv, fresh)
	defer done()
	snapshot, err := snapshotOf(ctx, inv, fresh)
	if err != nil {
		snapshot = inv.Latest()
	}
	v.snapshot = snapshot
	switch p := problem.As(snapshot.Failure); {
	case p != nil:
		v.outage = p.Detail
	case snapshot.Empty():
		v.outage = "the first read of the cluster has not ended yet"
	case snapshot.Stale() || ctx.Err() != nil:
		v.outage = "the cluster did not answer in time"
	}
}

// readConnectors brings the findings on connectors up to date. It fails only if the caller has gone.
func (v *teamView) readConnectors(ctx context.Context, inv *inventory.Inventory) {
	if snapshot, err := withFreshConnectors(ctx, inv, v.snapshot); err == nil {
		v.snapshot = snapshot
	}
}

// readWrites finds when the topics were last written to. That is read once for a snapshot, and goes on if the caller gives up.
func (v *teamView) readWrites(ctx context.Context, inv *inventory.Inventory, fresh bool) {
	if v.outage != "" || len(v.shares) == 0 {
		v.writes.Unknown = v.outage
		return
	}
	ctx, cancel := patiently(ctx, fresh)
	defer cancel()
	read := make(chan inventory.Writes, 1)
	go func() { read <- inv.Writes(ctx, v.snapshot) }()
	select {
	case v.writes = <-read:
	case <-ctx.Done():
		v.writes.Unknown = "the topics' last writes are still being read; ask again, or wait for them with fresh=true"
	}
}

// divide gives a share to each of the teams that the caller sees. It passes over the topics once at most.
func (v *teamView) divide(scope access.Scope, teams []*access.Team, owners access.Owners) {
	everything, own := scope.Everything(), scope.Teams()
	visible := map[string][]*inventory.Entry{}
	if !everything {
		for _, entry := range v.snapshot.InScope(scope, inventory.Order{Field: "name"}) {
			visible[entry.Team] = append(visible[entry.Team], entry)
		}
	}
	v.shares = map[string]*teamShare{}
	for _, team := range teams {
		share := &teamShare{team: team, own: slices.Contains(own, team.Name)}
		share.whole = everything || share.own
		share.topics, share.unreadable = v.snapshot.TeamTopics(team.Name)
		if !share.whole {
			share.topics = visible[team.Name]
			share.unreadable = slices.DeleteFunc(slices.Clone(share.unreadable), func(name string) bool { return !scope.Has(name) })
		}
		if share.whole || len(share.topics)+len(share.unreadable) > 0 {
			v.shares[team.Name] = share
		}
	}
	for i := range v.snapshot.Findings {
		f := &v.snapshot.Findings[i]
		if f.Resource == nil || !seesFinding(scope, f) {
			continue
		}
		if share := v.shares[teamOfResource(*f.Resource, owners)]; share != nil {
			share.findings = append(share.findings, *f)
		}
	}
}

func teamOfResource(ref change.Ref, owners access.Owners) string {
	if ref.Type == change.TeamResource {
		return ref.Name
	}
	if team := owners.Of(ref); team != nil {
		return team.Name
	}
	return ""
}
