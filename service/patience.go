package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/topicgate/topicgate/service/inventory"
)

const (
	// clusterListPatience is how long a list of several clusters waits for one of them to show the latest changes.
	clusterListPatience = 2 * time.Second
	// A cluster that has used that up gets slowPatience instead, until it has kept no list waiting for slowFor.
	slowPatience = 250 * time.Millisecond
	slowFor      = time.Minute
)

// patience keeps a cluster that is slow or down from holding up the lists that span clusters. The zero value is ready.
type patience struct {
	mu       sync.Mutex
	ranOutAt map[string]time.Time // by cluster
}

// limit bounds the wait for a cluster's snapshot. Whoever asks for fresh figures waits for them. Call done after the wait.
func (p *patience) limit(ctx context.Context, inv *inventory.Inventory, fresh bool) (_ context.Context, done func()) {
	if fresh || inv.Latest().Empty() { // a long first read is no sign of a slow cluster
		return patiently(ctx, fresh)
	}
	return p.limitFor(ctx, inv.Config.Name)
}

func (p *patience) limitFor(ctx context.Context, cluster string) (_ context.Context, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := clusterListPatience
	if time.Since(p.ranOutAt[cluster]) < slowFor {
		wait = slowPatience
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	return ctx, func() {
		cancel()
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			p.noteRanOut(cluster)
		}
	}
}

func (p *patience) noteRanOut(cluster string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ranOutAt == nil {
		p.ranOutAt = map[string]time.Time{}
	}
	p.ranOutAt[cluster] = time.Now()
}
