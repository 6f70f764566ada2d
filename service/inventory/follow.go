package inventory

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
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
		if !inv.snapshot.Load().Head().Covers(head) {
			inv.catchUp(ctx, head)
		}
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

// Follow brings the snapshot up to date after a change, so that the findings which that opens or resolves
// reach the history without waiting for a refresh.
func (inv *Inventory) Follow(ctx context.Context) {
	if !inv.snapshot.Load().Empty() {
		inv.catchUp(ctx, store.Head{Position: math.MaxInt64})
	}
}

// Review has the observer look again, although the snapshot may have nothing new. It may have held something back.
func (inv *Inventory) Review() { signal(inv.published) }

// catchUp advances the snapshot, unless another caller has brought it to the head meanwhile. A failure is in the snapshot.
func (inv *Inventory) catchUp(ctx context.Context, head store.Head) {
	if inv.lock(ctx) != nil {
		return
	}
	defer inv.unlock()
	current := inv.snapshot.Load()
	if current.Head().Covers(head) || current.Stale() {
		return
	}
	next, err := inv.advance(ctx, current)
	switch {
	case err == nil && next.orders == current.orders:
		inv.snapshot.Store(next)
	case err == nil:
		inv.replace(next)
		if inv.snapshot.Load().hasNewsSince(current) {
			signal(inv.published)
		}
	case ctx.Err() == nil:
		inv.markStale(current, err)
		inv.reads.request()
	}
}

// hasNewsSince reports whether following the history has brought anything for the observer to record.
// A change records its own writes, so most bring nothing.
func (s *Snapshot) hasNewsSince(earlier *Snapshot) bool {
	same := func(a, b change.Finding) bool { return a.Severity == b.Severity && a.Key() == b.Key() }
	return s.ACLs != earlier.ACLs || s.sources != earlier.sources || !slices.EqualFunc(s.Findings, earlier.Findings, same)
}

// advance reads again the topics, and the ACLs, that were written since the snapshot's position.
//
// A topic whose source was written is read from Kafka too. A file that changes nothing may have been edited to match
// what someone has just done there, and would seem to differ from the snapshot's older configs.
func (inv *Inventory) advance(ctx context.Context, from *Snapshot) (*Snapshot, error) {
	writes, err := inv.store.WritesSince(ctx, inv.storeCluster(from.ClusterID), from.Head())
	if err != nil {
		return nil, err
	}
	names := writes.Topics
	next := *from
	if writes.ACLs {
		if err := inv.followACLs(ctx, &next); err != nil {
			return nil, err
		}
	}
	next.position = max(from.position, writes.Head.Position)
	next.sources = max(from.sources, writes.Head.Sources)
	if len(names) == 0 && writes.ACLs {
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
