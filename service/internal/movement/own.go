package movement

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/connector"
	"github.com/topicgate/topicgate/service/internal/resource/group"
)

// eventSlack covers an event that was dated a little before a look at which its write did not show yet.
const eventSlack = time.Minute

// ownWrites is what Topicgate has done to commits lately, on any replica.
type ownWrites struct {
	locks   []string
	commits map[ownCommit]bool
}

type ownCommit struct {
	group         string // empty for a sink, whose event does not name its group
	field, offset string
}

// readOwnWrites reads the locks first. A reset's write ends in the transaction that records its event, so one of the two shows it.
func readOwnWrites(ctx context.Context, db Store, look Look, differences []difference) (own ownWrites, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if own.locks, err = db.LocksInWrite(ctx, look.Cluster); err != nil {
		return own, err
	}
	var longest time.Duration
	for _, d := range differences {
		longest = max(longest, look.Ended.Sub(d.earlier.look.Began))
	}
	resets, err := db.RecentEvents(ctx, look.Cluster.Name, change.OffsetsReset, longest+eventSlack)
	own.commits = map[ownCommit]bool{}
	for _, reset := range resets {
		for _, diff := range reset.Diff {
			if diff.After != nil {
				own.commits[ownCommit{reset.Group, diff.Field, *diff.After}] = true
			}
		}
	}
	return own, err
}

// wrote reports whether the group's commit in the partition is where a reset has put it.
func (o ownWrites) wrote(g cluster.Group, partition cluster.TopicPartition) bool {
	field, offset := change.OffsetField(partition), *change.Number(g.Committed[partition])
	return o.commits[ownCommit{g.Name, field, offset}] || o.commits[ownCommit{"", field, offset}]
}

// isWriting reports whether a change has a write under way to the group, or to the sink whose group has that name by default.
func (o ownWrites) isWriting(name string) bool {
	sink, mayBeSink := strings.CutPrefix(name, cluster.SinkGroupPrefix)
	return slices.ContainsFunc(o.locks, func(lock string) bool {
		return lock == group.Type.Lock(change.GroupRef(name)) || mayBeSink && connector.IsLockOf(lock, sink)
	})
}
