// Package service holds the use cases. Each authorises its caller, then reads or transacts.
package service

import (
	"context"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/service/internal/watch"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

// Service is the use cases over one database and any number of clusters.
type Service struct {
	store    *store.Store
	clusters []*inventory.Inventory
	webhooks []config.Webhook
	changes  *changeReader
	watcher  *watch.Watcher

	drain    sync.Once
	patience patience
	draining chan struct{}
}

// New returns the service. poll is how often it looks for what other replicas have done.
func New(db *store.Store, clusters []*inventory.Inventory, webhooks []config.Webhook, poll time.Duration) *Service {
	return &Service{
		store:    db,
		clusters: clusters,
		webhooks: webhooks,
		changes:  newChangeReader(db),
		watcher:  watch.New(db, poll),
		draining: make(chan struct{}),
	}
}

// Ready fails while the database would not take a write.
func (s *Service) Ready(ctx context.Context) error { return s.store.Ready(ctx) }

// Drain ends the waits of callers, so that the server can stop.
func (s *Service) Drain() { s.drain.Do(func() { close(s.draining) }) }

// Page is part of a list. Next is the cursor's value for the rest, or nil.
type Page[T, C any] struct {
	Items []T
	Next  *C
}

// pageOf makes a page from the first items. There is a next one if they are more than limit.
func pageOf[T, C any](items []T, limit int, cursor func(T) C) Page[T, C] {
	if len(items) <= limit {
		return Page[T, C]{Items: items}
	}
	return Page[T, C]{Items: items[:limit], Next: new(cursor(items[limit-1]))}
}

// cluster finds a cluster that the caller may see, with the topics that they may see there.
func (s *Service) cluster(caller access.Caller, name string) (*inventory.Inventory, access.Scope, error) {
	var visible []string
	for _, inv := range s.clusters {
		scope := caller.Scope(access.Viewer, inv.Config.Name)
		if scope.Empty() {
			continue
		}
		if inv.Config.Name == name {
			return inv, scope, nil
		}
		visible = append(visible, inv.Config.Name)
	}
	hint := "you have no grant on any cluster; ask an admin for one"
	if len(visible) > 0 {
		hint = suggest.Hint(name, visible)
	}
	return nil, access.Scope{}, problem.ClusterNotFound.New("there is no cluster %s that you may see; %s", problem.Quote(name), hint)
}

// scopes returns where the caller has a role, on each of the clusters.
func scopes(caller access.Caller, role access.Role, clusters []string) store.Scopes {
	byCluster := store.Scopes{}
	for _, name := range clusters {
		byCluster[name] = caller.Scope(role, name)
	}
	return byCluster
}

// approverOf returns the teams of which the caller is an approver, for each of the clusters where there are any.
func approverOf(caller access.Caller, clusters []string) store.Teams {
	byCluster := store.Teams{}
	for _, name := range clusters {
		if teams := caller.Scope(access.Approver, name).Teams(); len(teams) > 0 {
			byCluster[name] = teams
		}
	}
	return byCluster
}
