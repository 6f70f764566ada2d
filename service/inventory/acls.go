package inventory

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/store"
)

// A broker that is slow with its ACLs holds a snapshot up for no longer than this.
const aclPatience = 10 * time.Second

// readACLs reads all the entries with one request.
func (inv *Inventory) readACLs(ctx context.Context) (*acl.Set, error) {
	quick, cancel := context.WithTimeout(ctx, aclPatience)
	defer cancel()
	return inv.kafka.ACLs(quick, anyBroker)
}

// followACLs reads the entries into a copy of the snapshot, if the history has a change of them since its position.
func (inv *Inventory) followACLs(ctx context.Context, into *Snapshot, head store.Head) (changed bool, err error) {
	changed, err = inv.store.ACLsChanged(ctx, inv.storeCluster(into.ClusterID), into.position, head.Position)
	if err != nil || !changed {
		return false, err
	}
	into.ACLs, into.ACLsUnknown = inv.readACLs(ctx)
	return true, ctx.Err() // a caller that has left must not make them unknown for the others
}
