package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/store"
)

// giveUp ends a change that has begun as failed or cancelled, unless a write that seemed lost turns out to have landed.
func (r *run) giveUp(ctx context.Context, state change.State, cause string) error {
	if landed, err := r.lookAgain(ctx); landed || err != nil {
		return err
	}
	sequel := "; once the cause is mended, the same request does the rest"
	if state == change.Cancelled {
		sequel = ", as do partitions that had already moved"
	}
	if left := afterwards(r.change); left != "" {
		sequel = ". " + left
	}
	return r.end(ctx, state, fmt.Sprintf("%s. %d of %d steps were applied and stay so%s",
		strings.TrimSuffix(cause, "."), len(r.steps(change.StepApplied)), len(r.change.Steps), sequel))
}

// end ends a change that is not applied.
func (r *run) end(ctx context.Context, state change.State, detail string) error {
	actor := r.change.RequestedBy
	switch {
	case state == change.Stale:
		actor = change.System
	case state == change.Cancelled || state == change.Failed && r.Abandoned():
		by := r.change.Cancellation
		actor = by.By
		r.change.Via = by.Via
		r.change.MintedBy = by.MintedBy
	}
	err := r.commit(ctx, func(tx *store.Tx) error { return tx.EndChange(ctx, r.change, state, actor, storable(detail)) })
	if err != nil {
		return err
	}
	r.noteEnd(state, detail)
	if r.Begun() && r.Inventory != nil {
		r.Inventory.Review() // what it has left half done is now a finding
	}
	return nil
}

// finish ends the change as applied, together with the outcome of its last steps if those have yet to get one.
func (r *run) finish(ctx context.Context, last []change.Step, result resource.Result) error {
	detail := afterwards(withSteps(r.change, last))
	err := r.save(ctx, last, func(tx *store.Tx) error {
		if err := r.record(ctx, tx, last, result); err != nil {
			return err
		}
		if err := tx.RecordListingOf(ctx, r.change, r.clusterName()); err != nil {
			return err
		}
		return tx.EndChange(ctx, r.change, change.Applied, r.change.RequestedBy, storable(detail))
	})
	if err == nil {
		r.noteEnd(change.Applied, detail)
	}
	return err
}

func (r *run) noteEnd(state change.State, detail string) {
	r.hasEnded = true
	r.log.Info("the change has ended", "state", state, "detail", detail)
}

// storable replaces what Postgres refuses in text. A broker's or a worker's words can hold anything,
// and a change whose outcome cannot be stored would never end.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
