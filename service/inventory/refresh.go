package inventory

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/cluster"
)

const (
	retryWhileAway = 2 * time.Second
	readTimeout    = 2 * time.Minute
)

// round is one read of the whole cluster, shared by all who asked before it began.
type round struct {
	done chan struct{}
	err  error
}

func newRound() *round { return &round{done: make(chan struct{})} }

func (r *round) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// requestRead returns a read that has yet to begin.
func (inv *Inventory) requestRead() *round {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	select {
	case inv.wanted <- struct{}{}:
	default:
	}
	return inv.next
}

func (inv *Inventory) beginRead() *round {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	select {
	case <-inv.wanted:
	default:
	}
	current := inv.next
	inv.next = newRound()
	return current
}

// Run renews the snapshot until the context ends.
func (inv *Inventory) Run(ctx context.Context) {
	for {
		current := inv.beginRead()
		current.err = inv.refresh(ctx)
		close(current.done)

		pause := inv.Config.Refresh
		if current.err != nil {
			pause = min(pause, retryWhileAway)
		}
		select {
		case <-ctx.Done():
			return
		case <-inv.wanted:
		case <-time.After(pause):
		}
	}
}

// refresh keeps the last snapshot, marked stale, when the read fails.
func (inv *Inventory) refresh(parent context.Context) error {
	ctx, cancel := context.WithTimeout(parent, readTimeout)
	defer cancel()
	next, err := inv.readAll(ctx)

	if lockErr := inv.lock(parent); lockErr != nil {
		return lockErr
	}
	defer inv.unlock()
	previous := inv.snapshot.Load()
	if err == nil && previous.position > next.position {
		// A change was applied during the read, and the snapshot in use already shows it.
		next, err = inv.advance(ctx, next, previous.position)
	}
	if err != nil {
		inv.markStale(previous, err)
		return err
	}
	if previous.Stale() || previous.Empty() {
		inv.log.Info("read the cluster", "cluster_id", next.ClusterID, "brokers", len(next.Brokers), "topics", len(next.Topics))
	}
	inv.snapshot.Store(next)
	return nil
}

func (inv *Inventory) markStale(current *Snapshot, cause error) {
	if !current.Stale() {
		inv.log.Warn("cannot read the cluster; trying again", "error", cause)
	}
	stale := *current
	stale.Failure = cause
	inv.snapshot.Store(&stale)
}

func (inv *Inventory) readAll(ctx context.Context) (*Snapshot, error) {
	previous := inv.snapshot.Load()
	// Taken first: whatever the history holds up to here is on the brokers before they are read.
	position, databaseErr := inv.store.Position(ctx)
	began := time.Now()
	view, err := inv.kafka.Describe(ctx, anyBroker, nil)
	if err != nil {
		return nil, inv.unavailable(err)
	}
	sizes, sizesErr := inv.kafka.Sizes(ctx, view)
	if databaseErr == nil {
		databaseErr = inv.addMetadata(ctx, view.Topics)
	}
	if databaseErr != nil {
		if previous.Empty() {
			return nil, databaseErr
		}
		position = previous.position
		keepMetadata(view.Topics, previous)
	}

	entries := make([]*Entry, len(view.Topics))
	for i, topic := range view.Topics {
		entries[i] = newEntry(topic, sizes)
	}
	next := &Snapshot{ClusterID: view.ClusterID, Brokers: view.Brokers, Disks: sizes.Disks, AsOf: began, position: position}
	if sizesErr != nil {
		next.SizesUnknown = sizesErr.Error()
	}
	return next.withTopics(entries), nil
}

// keepMetadata carries owners and labels over while Postgres is away: nobody can change them meanwhile.
func keepMetadata(topics []cluster.Topic, previous *Snapshot) {
	for i, topic := range topics {
		if earlier := previous.Topic(topic.Name); earlier != nil && earlier.ID == topic.ID {
			topics[i].Metadata = earlier.Metadata
		}
	}
}

func (inv *Inventory) lock(ctx context.Context) error {
	select {
	case inv.publishing <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (inv *Inventory) unlock() { <-inv.publishing }
