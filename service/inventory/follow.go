package inventory

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/store"
)

// A list does not wait longer than this for a database that may be away.
const positionTimeout = 3 * time.Second

// Current returns the snapshot, with every change that any replica has applied. It calls Kafka only
// for what such a change touched. While Kafka or Postgres is away it returns the last one, marked stale.
func (inv *Inventory) Current(ctx context.Context) (*Snapshot, error) {
	if _ = inv.reads.first.wait(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !inv.snapshot.Load().Stale() {
		quick, cancel := context.WithTimeout(ctx, positionTimeout)
		head, err := inv.store.Head(quick, inv.storeCluster(inv.snapshot.Load().ClusterID))
		cancel()
		if err != nil {
			unconfirmed := *inv.snapshot.Load()
			unconfirmed.Failure = err
			return &unconfirmed, ctx.Err()
		}
		_ = inv.catchUp(ctx, head) // a failure is in the snapshot
	}
	snapshot := inv.snapshot.Load()
	if snapshot.Empty() {
		return nil, snapshot.Failure
	}
	return snapshot, nil
}

// Latest returns the snapshot as it is, without waiting for anything. It may be empty.
func (inv *Inventory) Latest() *Snapshot { return inv.snapshot.Load() }

// Fresh returns a snapshot from a read that began after the call.
func (inv *Inventory) Fresh(ctx context.Context) (*Snapshot, error) {
	if err := inv.reads.request().wait(ctx); err != nil {
		return nil, err
	}
	return inv.snapshot.Load(), nil
}

func (inv *Inventory) catchUp(ctx context.Context, head store.Head) error {
	if inv.snapshot.Load().Head().Covers(head) {
		return nil
	}
	if err := inv.lock(ctx); err != nil {
		return err
	}
	defer inv.unlock()
	current := inv.snapshot.Load()
	if current.Head().Covers(head) || current.Stale() {
		return nil
	}
	next, err := inv.advance(ctx, current, head)
	switch {
	case err == nil && next.orders == current.orders:
		inv.snapshot.Store(next)
	case err == nil:
		inv.publish(next)
	case ctx.Err() == nil:
		inv.markStale(current, err)
		inv.reads.request()
	}
	return err
}

// advance reads again the topics, and the ACLs, that were written since the snapshot's position.
func (inv *Inventory) advance(ctx context.Context, from *Snapshot, head store.Head) (*Snapshot, error) {
	names, err := inv.changedSince(ctx, from, head)
	if err != nil {
		return nil, err
	}
	next := *from
	aclsChanged, err := inv.followACLs(ctx, &next, head)
	if err != nil {
		return nil, err
	}
	next.position = max(from.position, head.Position)
	next.sources = max(from.sources, head.Sources)
	if len(names) == 0 && aclsChanged {
		inv.findAbsent(context.WithoutCancel(ctx), &next, from, next.Topics)
		return next.withTopics(next.Topics), nil
	}
	if len(names) == 0 {
		return &next, nil
	}
	view, err := inv.describe(ctx, names)
	if err == nil {
		err = inv.addNotes(ctx, view)
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	next.Unreadable = unreadableAfter(from.Unreadable, names, view)
	var replaced []*Entry
	entries := slices.DeleteFunc(slices.Clone(next.Topics), func(e *Entry) bool {
		if _, written := slices.BinarySearch(names, e.Name); !written || view.Unreadable[e.Name] != nil {
			return false
		}
		replaced = append(replaced, e)
		return true
	})
	inv.classify(ctx, view.ClusterID, view.Topics, from.groups)
	written := make([]*Entry, len(view.Topics))
	for i, topic := range view.Topics {
		written[i] = withFiguresOf(topic, from.Topic(topic.Name))
	}
	// The findings on Connect's topics go by their records, which a repair has just changed.
	if storage := only(written, cluster.Kind.IsConnect); len(storage) > 0 {
		inv.readSpecial(context.WithoutCancel(ctx), storage, entries)
	}
	for _, entry := range written {
		entry.audit(from.env, next.Access())
	}
	if next.recountBrokers(view.Brokers, replaced, written) {
		inv.reads.request() // the topics that were not written have changed with the broker
	}
	entries = append(entries, written...)
	inv.findAbsent(context.WithoutCancel(ctx), &next, from, entries)
	return next.withTopics(entries), nil
}

// unreadableAfter brings the unreadable topics up to date with a view of some names, so that a new one is not taken for absent.
func unreadableAfter(before map[string]error, names []string, view cluster.View) map[string]error {
	after := map[string]error{}
	maps.Copy(after, before)
	for _, name := range names {
		delete(after, name)
	}
	maps.Copy(after, view.Unreadable)
	return after
}
