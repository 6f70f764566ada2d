// Package observer records in the history what happens to a cluster without a change: edits made with other
// tools, and findings that open and resolve. Every replica runs one for each cluster, and a lease lets only one of them write.
// It also ends the pending changes that such edits have overtaken: see [Pending].
package observer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

const (
	shortestLease = 3 * time.Second
	longestLease  = time.Minute
	// firstAuditPatience is how long a cluster's first findings wait for the reads that could add to them.
	firstAuditPatience = 30 * time.Second
)

var errOvertaken = errors.New("another replica has taken over as the observer")

// Observer watches one cluster.
type Observer struct {
	inventory *inventory.Inventory
	store     *store.Store
	log       *slog.Logger
	cluster   string
	id        string
	lease     time.Duration

	firstAuditDue time.Time // zero unless this observer has made the first look, and has yet to record its findings
	known         store.ObservedCopy
	knownACLs     knownACLs
}

// New returns an observer of the inventory's cluster.
func New(inv *inventory.Inventory, db *store.Store, log *slog.Logger) *Observer {
	return &Observer{
		inventory: inv, store: db, log: log.With("cluster", inv.Config.Name), cluster: inv.Config.Name, id: rand.Text(),
		lease: min(max(2*inv.Config.Refresh, shortestLease), longestLease),
	}
}

// Run records each new snapshot, until the context ends. A replica that cannot read Kafka lets the lease pass to one that can.
func (o *Observer) Run(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_ = o.store.StopObserving(last, o.cluster, o.id) // it runs out anyway
			return
		case <-o.inventory.Published():
		}
		err := o.observe(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			o.log.Warn("cannot record what was observed; trying again with the next snapshot", "error", err)
		}
		failing = err != nil
	}
}

func (o *Observer) observe(ctx context.Context) error {
	observedAt, held, err := o.store.Observe(ctx, o.cluster, o.id, o.lease)
	if err != nil {
		return err
	}
	if !held {
		o.firstAuditDue = time.Time{}
		o.known = store.ObservedCopy{}
		o.knownACLs = knownACLs{}
		return nil
	}
	snapshot, err := o.inventory.Current(ctx)
	// A snapshot older than the last one recorded, by whichever replica, would turn the clock back.
	if err != nil || snapshot.Stale() || observedAt != nil && snapshot.AsOf.Before(observedAt.Add(-time.Millisecond)) {
		return err
	}
	sight, err := o.store.Sight(ctx, o.cluster)
	if err != nil {
		return err
	}
	if sight.ClusterID != snapshot.ClusterID {
		if sight, err = o.inherit(ctx, snapshot, observedAt); err != nil {
			return err
		}
		observedAt = sight.ObservedAt
	}
	if observedAt == nil && o.firstAuditDue.IsZero() {
		o.firstAuditDue = time.Now().Add(firstAuditPatience)
	}
	if err := o.known.Update(ctx, o.store.Queries, o.cluster); err != nil {
		return err
	}
	open := o.known.OpenFindings()
	opened, resolved, err := o.compareFindings(ctx, snapshot, open)
	if err != nil {
		return err
	}
	differences, err := o.compareTopics(ctx, snapshot, sight)
	if err != nil {
		return err
	}
	window := &change.Window{From: observedAt, To: time.Now()}
	firstAudit := !o.firstAuditDue.IsZero() && len(open) == 0
	waiting := firstAudit && stillReading(snapshot) && time.Now().Before(o.firstAuditDue)
	if firstAudit {
		window.From = nil
	}
	if waiting {
		opened = nil
	}
	events := append(o.eventsOf(change.FindingResolved, resolved, window), o.eventsOf(change.FindingOpened, opened, window)...)
	if firstAudit {
		announceFirstAudit(events)
	} else {
		announce(events, open, snapshot)
	}
	err = o.store.Transact(ctx, func(tx *store.Tx) error {
		// The comparison holds only if no other observer has written since it began.
		if now, held, err := tx.Observe(ctx, o.cluster, o.id, o.lease); err != nil || !held || !sameTime(now, observedAt) {
			return err
		}
		settled, err := o.recordTopics(ctx, tx, snapshot, differences)
		if err != nil {
			return err
		}
		tx.Record(events...)
		if err := tx.SaveFindings(ctx, o.cluster, opened, resolved); err != nil {
			return err
		}
		if err := tx.SaveBrokers(ctx, store.Cluster{Name: o.cluster, ID: snapshot.ClusterID}, snapshot.KnownBrokers()); err != nil {
			return err
		}
		// A new topic that waits for the next look keeps the start of its window. The time still
		// moves a little, since that is how another observer sees that this one has written.
		if !settled && observedAt != nil {
			return tx.MarkObserved(ctx, o.cluster, observedAt.Add(time.Microsecond))
		}
		return tx.MarkObserved(ctx, o.cluster, snapshot.AsOf)
	})
	if err != nil {
		return err
	}
	if !waiting {
		o.firstAuditDue = time.Time{}
	}
	return o.observeACLs(ctx, snapshot)
}

// stillReading reports whether a snapshot with more findings is on its way: topics have yet to be sampled, or a Connect cluster to answer.
func stillReading(snapshot *inventory.Snapshot) bool {
	for _, health := range snapshot.Connect {
		if health.Pending {
			return true
		}
	}
	return snapshot.Unsampled > 0
}

// inherit takes over what is known of the snapshot's Kafka cluster under another name, and returns the sight that results.
func (o *Observer) inherit(ctx context.Context, snapshot *inventory.Snapshot, observedAt *time.Time) (sight store.Sight, err error) {
	topicIDs := make([]string, len(snapshot.Topics))
	for i, entry := range snapshot.Topics {
		topicIDs[i] = entry.ID
	}
	err = o.store.Transact(ctx, func(tx *store.Tx) error {
		now, held, err := tx.Observe(ctx, o.cluster, o.id, o.lease)
		if err != nil || !held || !sameTime(now, observedAt) {
			return cmp.Or(err, errOvertaken)
		}
		if err := tx.InheritBaselines(ctx, store.Cluster{Name: o.cluster, ID: snapshot.ClusterID}, topicIDs, snapshot.AsOf); err != nil {
			return err
		}
		sight, err = tx.Sight(ctx, o.cluster)
		return err
	})
	return sight, err
}

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
