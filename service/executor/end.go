package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

// giveUp ends a change that has begun as failed or cancelled, unless a write that seemed lost turns out to have landed.
func (r *run) giveUp(ctx context.Context, state change.State, cause string) (ended bool, err error) {
	if landed, err := r.lookAgain(ctx); landed || err != nil {
		return false, err
	}
	sequel := "; once the cause is mended, the same request does the rest"
	if state == change.Cancelled {
		sequel = ", as do partitions that had already moved"
	}
	if left := afterwards(r.change); left != "" {
		sequel = ". " + left
	}
	return true, r.end(ctx, state, fmt.Sprintf("%s. %d of %d steps were applied and stay so%s",
		strings.TrimSuffix(cause, "."), len(r.steps(change.StepApplied)), len(r.change.Steps), sequel))
}

func (r *run) end(ctx context.Context, state change.State, detail string) error {
	actor := r.change.RequestedBy
	switch {
	case state == change.Applied:
		detail = afterwards(r.change)
	case state == change.Stale:
		actor = change.System
	case state == change.Cancelled || state == change.Failed && r.Abandoned():
		by := r.change.Cancellation
		actor = by.By
		r.change.Via = by.Via
		r.change.MintedBy = by.MintedBy
	}
	err := r.commit(ctx, func(tx *store.Tx) error {
		if state == change.Applied {
			if err := tx.RecordListingOf(ctx, r.change, r.clusterName()); err != nil {
				return err
			}
		}
		return tx.EndChange(ctx, r.change, state, actor, storable(detail))
	})
	if err != nil {
		return err
	}
	if r.Inventory != nil {
		_, _ = r.Inventory.Current(ctx) // so that the observer sees the result without waiting for a refresh
	}
	r.log.Info("the change has ended", "state", state, "detail", detail)
	return nil
}

// storable replaces what Postgres refuses in text. A broker's or a worker's words can hold anything,
// and a change whose outcome cannot be stored would never end.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
