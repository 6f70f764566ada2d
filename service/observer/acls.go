package observer

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

// entriesPerLook bounds one transaction, during which no other writer can add to the history.
const entriesPerLook = 5000

// knownACLs is a copy of the baseline, which spares reading its rows for as long as its version holds.
type knownACLs struct {
	version string
	entries *acl.Set
}

// observeACLs records the entries that other tools have created or deleted. Entries that were not read say nothing:
// the baseline stays, and what differs once they can be read again gets a window from before.
func (o *Observer) observeACLs(ctx context.Context, snapshot *inventory.Snapshot) error {
	if snapshot.ACLs == nil {
		return nil
	}
	c := store.Cluster{Name: o.cluster, ID: snapshot.ClusterID}
	sight, err := o.store.ACLSight(ctx, o.cluster)
	if err != nil {
		return err
	}
	if sight.ClusterID != c.ID {
		return o.startACLBaseline(ctx, c, snapshot)
	}
	if o.knownACLs.version != sight.Version {
		entries, err := o.store.ACLBaseline(ctx, o.cluster)
		if err != nil {
			return err
		}
		o.knownACLs = knownACLs{version: sight.Version, entries: entries}
	}
	known := o.knownACLs.entries
	suspects := slices.Concat(snapshot.ACLs.NotIn(known), known.NotIn(snapshot.ACLs))
	if len(suspects) == 0 {
		o.knownACLs.entries = snapshot.ACLs // they are equal, so memory need hold only one
		return o.store.MarkACLsObserved(ctx, c, snapshot.AsOf)
	}
	confirmed, err := o.inventory.ConfirmACLs(ctx, snapshot, suspects)
	if err != nil || len(confirmed) == 0 {
		return err
	}
	var recorded int
	err = o.whileObserving(ctx, c, func(tx *store.Tx) (err error) {
		recorded, err = recordACLs(ctx, tx, c, snapshot, confirmed, &change.Window{From: &sight.ObservedAt, To: time.Now()})
		if err != nil || recorded < len(suspects) { // those that are left keep the start of their window
			return err
		}
		return tx.MarkACLsObserved(ctx, c, snapshot.AsOf)
	})
	if err == nil && recorded == entriesPerLook {
		o.inventory.Review() // the rest need not wait for a refresh
	}
	return err
}

// startACLBaseline records nothing. It waits for a snapshot that shows every step that has had its outcome,
// since those found no baseline to move.
func (o *Observer) startACLBaseline(ctx context.Context, c store.Cluster, snapshot *inventory.Snapshot) error {
	entries := snapshot.ACLs.Entries()
	return o.whileObserving(ctx, c, func(tx *store.Tx) error {
		sight, err := tx.ACLSight(ctx, c.Name)
		if err != nil || sight.ClusterID == c.ID {
			return err
		}
		written, err := tx.ACLsChanged(ctx, c, snapshot.Position(), math.MaxInt64)
		if err != nil || written {
			return err
		}
		return tx.StartACLBaseline(ctx, c, entries, snapshot.AsOf)
	})
}

// whileObserving does the work only if this replica has the lease, and the name still stands for that Kafka cluster.
func (o *Observer) whileObserving(ctx context.Context, c store.Cluster, work func(*store.Tx) error) error {
	return o.store.Transact(ctx, func(tx *store.Tx) error {
		if _, held, err := tx.Observe(ctx, o.cluster, o.id, o.lease); err != nil || !held {
			return err
		}
		if sight, err := tx.Sight(ctx, o.cluster); err != nil || sight.ClusterID != c.ID {
			return err
		}
		return work(tx)
	})
}

// recordACLs returns how many of the entries it has recorded. It postpones those of a principal that a change or
// another observer has touched since the snapshot: such a difference may be ours, or be in the history already.
func recordACLs(ctx context.Context, tx *store.Tx, c store.Cluster, snapshot *inventory.Snapshot, entries []acl.Entry, window *change.Window) (int, error) {
	inFlux, err := tx.PrincipalsInFlux(ctx, c, snapshot.Position())
	if err != nil {
		return 0, err
	}
	var created, deleted []acl.Entry
	for _, entry := range entries {
		// A change names a principal as it is, and an observer's event makes it legible.
		touched := inFlux[entry.Principal] || inFlux[acl.Legible(entry.Principal)]
		switch {
		case len(created)+len(deleted) == entriesPerLook || touched:
		case snapshot.ACLs.Has(entry):
			created = append(created, entry)
		default:
			deleted = append(deleted, entry)
		}
	}
	for _, event := range slices.Concat(aclEvents(change.ACLCreated, created), aclEvents(change.ACLDeleted, deleted)) {
		event.Cluster = c.Name
		event.Origin = change.OriginOutside
		event.Window = window
		tx.Record(event)
	}
	if err := tx.DisownACLs(ctx, c.ID, deleted); err != nil {
		return 0, err
	}
	return len(created) + len(deleted), tx.SaveACLBaseline(ctx, c.Name, created, deleted)
}
