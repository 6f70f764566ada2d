package executor

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/service/inventory"
)

// followPause lets the changes of a burst share one new snapshot, whose cost grows with the cluster.
// No list waits for that: it follows the history by itself.
const followPause = 500 * time.Millisecond

// keepSnapshotCurrent has the snapshot take in the changes that end here, until the context ends.
func keepSnapshotCurrent(ctx context.Context, inv *inventory.Inventory, ended <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-ended:
		}
		inv.Follow(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(followPause):
		}
	}
}
