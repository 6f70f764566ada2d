package executor

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

const retryPause = 2 * time.Second

var errStopping = errors.New("the replica is stopping")

// underLease runs the change while renewing its lease. A change that cannot go on now is handed back.
func (r *run) underLease(parent context.Context) {
	ctx, cancel := context.WithCancelCause(parent)
	var renewal sync.WaitGroup
	renewal.Go(func() { r.renew(ctx, cancel) })
	err := r.recovering(ctx)
	if r.Abandoned() {
		err = r.windUp(ctx, err)
	}
	if lost := context.Cause(ctx); err != nil && errors.Is(lost, store.ErrLeaseLost) {
		err = lost
	}
	cancel(nil)
	renewal.Wait()

	switch {
	case err == nil:
	case errors.Is(err, store.ErrLeaseLost):
		r.log.Info("the change has ended or is another replica's")
	default:
		r.release(context.WithoutCancel(parent), err)
	}
}

// recovering keeps one change that trips a bug from taking down every replica in turn.
func (r *run) recovering(ctx context.Context) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return r.apply(ctx)
}

func (r *run) renew(ctx context.Context, lose context.CancelCauseFunc) {
	tick := time.NewTicker(r.lease / 4)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			// Other failures may pass; if not, the lease runs out and the next write finds that.
			if err := r.store.Renew(ctx, r.claim, r.lease); errors.Is(err, store.ErrLeaseLost) {
				lose(err)
			}
		}
	}
}

// mustWait reports whether the error would meet any replica that tried the change now.
func mustWait(err error) bool {
	ours := []error{errStopping, errOutdated, context.Canceled, store.ErrLeaseLost}
	return err != nil && !slices.ContainsFunc(ours, func(own error) bool { return errors.Is(err, own) })
}

// waitReason words the error for those who can see the change.
func waitReason(err error) string {
	if p := problem.As(err); p != nil {
		return storable(p.Detail)
	}
	return "an internal error is in the service's log"
}

func (r *run) release(ctx context.Context, cause error) {
	var pause time.Duration
	var detail string
	if mustWait(cause) {
		// Even under a long wait for the quota, the change comes back within a lease to see if it was abandoned.
		pause = min(max(retryPause, r.quotaWait), r.lease)
		detail = change.WaitingDetail + waitReason(cause)
	}
	if detail != r.change.Detail {
		r.log.Warn("the change has to wait", "error", cause)
	}
	// No successor may look at the cluster while a write of ours can still arrive.
	pause = max(pause, time.Until(r.inFlightUntil))
	if err := r.store.Release(ctx, r.claim, pause, detail); err != nil && !errors.Is(err, store.ErrLeaseLost) {
		r.log.Warn("cannot hand the change back; its lease will run out", "error", err)
	}
}

// commit runs a transaction that takes effect only while this attempt holds the lease.
func (r *run) commit(ctx context.Context, work func(*store.Tx) error) error {
	r.start = nil
	return r.store.Transact(ctx, func(tx *store.Tx) error {
		if err := tx.Renew(ctx, r.claim, r.lease); err != nil {
			return err
		}
		return work(tx)
	})
}
