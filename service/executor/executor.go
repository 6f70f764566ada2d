package executor

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

const (
	changesPerCluster = 32
	expiriesAtOnce    = 200
	stopGrace         = 10 * time.Second
)

// Writer changes a Kafka cluster.
type Writer interface{ resource.KafkaWriter }

// Connect changes connectors.
type Connect interface {
	resource.ConnectorWriter
	// Deprecated: the executor reads the state through the cluster's inventory.
	TargetState(ctx context.Context, connectCluster, name string) (string, error)
}

// Cluster is what the executor needs of one Kafka cluster.
type Cluster struct {
	Inventory *inventory.Inventory
	Writer    Writer
	Connect   Connect
}

func (c Cluster) writers() resource.Writers { return resource.NewWriters(c.Writer, c.Connect) }

// Executor claims and runs changes.
type Executor struct {
	store    *store.Store
	clusters map[string]Cluster
	timing   config.Timing
	log      *slog.Logger

	mu      sync.Mutex
	running map[string]int // by cluster, so that one that hangs holds up no other
	freed   chan struct{}
	ended   map[string]chan struct{} // by cluster; wakes keepSnapshotCurrent
}

// New returns an executor for these clusters, by name.
func New(db *store.Store, clusters map[string]Cluster, timing config.Timing, log *slog.Logger) *Executor {
	ended := map[string]chan struct{}{}
	for name := range clusters {
		ended[name] = make(chan struct{}, 1)
	}
	return &Executor{
		store:    db,
		clusters: clusters,
		timing:   timing,
		log:      log,
		running:  map[string]int{},
		freed:    make(chan struct{}, 1),
		ended:    ended,
	}
}

// Run works until the context ends. Running changes then finish their batch and are handed back.
func (e *Executor) Run(ctx context.Context) {
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var runs sync.WaitGroup
	runs.Go(func() { e.sweepRates(ctx) })
	for name, c := range e.clusters {
		runs.Go(func() { keepSnapshotCurrent(ctx, c.Inventory, e.ended[name]) })
	}
	tick := time.NewTicker(e.timing.Poll)
	defer tick.Stop()
	start := func(claim store.Claim, start *store.Start) {
		r := e.newRun(ctx, claim, start)
		runs.Go(func() { e.execute(work, r) })
	}
	var failing bool
	err := e.expire(ctx)
	for ctx.Err() == nil {
		queued := e.store.Queued()
		someWait, claimErr := e.claimAll(ctx, start)
		err = errors.Join(err, claimErr)
		if err != nil && !failing && ctx.Err() == nil {
			e.log.Warn("cannot look for changes to run; trying again", "error", err)
		}
		failing = err != nil
		err = nil
		// The end of a run frees its place and its locks, which matters only if a change is waiting for those.
		var freed <-chan struct{}
		if someWait {
			freed = e.freed
		}
		select {
		case <-ctx.Done():
		case <-queued:
		case <-freed:
		case <-tick.C:
			err = errors.Join(e.expire(ctx), e.claimStranded(ctx, start))
		}
	}
	defer time.AfterFunc(stopGrace, abort).Stop()
	runs.Wait()
}

// startRun begins an attempt in the background.
type startRun func(store.Claim, *store.Start)

// claimAll starts every change that can start now, and reports whether others may be waiting.
func (e *Executor) claimAll(ctx context.Context, start startRun) (someWait bool, err error) {
	for {
		select {
		case <-e.freed: // the look that follows takes it in
		default:
		}
		withRoom := e.clustersWithRoom()
		if len(withRoom) == 0 {
			return true, nil
		}
		turn, err := e.store.NextTurn(ctx, withRoom, e.timing.Lease)
		if err != nil || turn.Claim == nil {
			return err != nil || len(turn.Waiting) > 0, err
		}
		start(*turn.Claim, turn.Start)
		if !slices.ContainsFunc(e.clustersWithRoom(), func(name string) bool { return slices.Contains(turn.Waiting, name) }) {
			return len(turn.Waiting) > 0, nil
		}
	}
}

// newRun counts the change as running. The context's end asks the run to stop.
func (e *Executor) newRun(ctx context.Context, claim store.Claim, start *store.Start) *run {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running[claim.Cluster]++
	return &run{
		locate:   e.clusterFor,
		store:    e.store,
		claim:    claim,
		start:    start,
		lease:    e.timing.Lease,
		stopping: ctx.Done(),
		log:      e.log.With("cluster", claim.Cluster, "change_id", claim.ChangeID, "attempt", claim.Attempt),
	}
}

func (e *Executor) clustersWithRoom() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(e.clusters)), func(name string) bool { return e.running[name] >= changesPerCluster })
}

func (e *Executor) execute(ctx context.Context, r *run) {
	r.underLease(ctx)
	e.mu.Lock()
	e.running[r.claim.Cluster]--
	e.mu.Unlock()
	wake(e.freed)
	if r.hasEnded {
		wake(e.ended[r.clusterName()])
	}
}

// wake leaves one signal for a loop that may be busy.
func wake(loop chan<- struct{}) {
	select {
	case loop <- struct{}{}:
	default:
	}
}

// expire ends the changes that have waited too long.
func (e *Executor) expire(ctx context.Context) error {
	if due, err := e.store.AnyExpired(ctx); err != nil || !due {
		return err
	}
	return e.store.Transact(ctx, func(tx *store.Tx) error {
		expired, err := tx.LockExpired(ctx, expiriesAtOnce)
		for i := 0; i < len(expired) && err == nil; i++ {
			err = tx.EndChange(ctx, expired[i], change.Expired, change.System, change.ExpiryDetail)
		}
		return err
	})
}
