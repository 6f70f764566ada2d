package inventory

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// aclReadsAtOnce bounds the copies of all the entries that are in memory together.
const aclReadsAtOnce = 4

// ConfirmACLs picks those of the entries whose presence, or absence, the brokers now show as the snapshot does.
// That takes every broker that answers, and most of the live ones. Two such majorities have a broker in common,
// and no broker goes back in time, so one that lags can never confirm that an earlier answer was undone.
func (inv *Inventory) ConfirmACLs(ctx context.Context, snapshot *Snapshot, entries []acl.Entry) ([]acl.Entry, error) {
	view, err := inv.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	if view.ClusterID != snapshot.ClusterID {
		return nil, nil
	}
	confirmed := slices.Clone(entries)
	answers := 0
	var mu sync.Mutex
	var reads errgroup.Group
	reads.SetLimit(aclReadsAtOnce)
	for _, broker := range view.Brokers {
		reads.Go(func() error {
			quick, cancel := context.WithTimeout(ctx, aclPatience)
			defer cancel()
			shown, err := inv.kafka.ACLs(quick, broker.ID)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			answers++
			confirmed = slices.DeleteFunc(confirmed, func(entry acl.Entry) bool { return shown.Has(entry) != snapshot.ACLs.Has(entry) })
			return nil
		})
	}
	if err := reads.Wait(); 2*answers <= len(view.Brokers) {
		return nil, err
	}
	return confirmed, nil
}
