package executor

import (
	"context"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
)

const sweepPoll = 500 * time.Millisecond

// sweepRates puts back the throttle rates of brokers that were down when their move ended.
// Whatever fails is tried again in a later round. A slow cluster holds up no other, and its lease keeps it to one sweep at a time.
func (e *Executor) sweepRates(ctx context.Context) {
	var sweeps sync.WaitGroup
	defer sweeps.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(5 * e.timing.Poll):
		}
		all, _ := e.store.AllLeftovers(ctx)
		for _, left := range all {
			_, named := e.clusters[left.ClusterID] // which is a name where the id was never known
			if named || len(e.writableWithID(left.ClusterID)) > 0 {
				sweeps.Go(func() { e.sweep(ctx, left.ClusterKey, left.ClusterID) })
			}
		}
	}
}

func (e *Executor) sweep(ctx context.Context, key, id string) {
	leased, cancel := context.WithTimeout(ctx, callTime(e.timing.Lease))
	defer cancel()
	leftovers, _ := e.store.HoldRates(ctx, key, move.Lock, e.timing.Lease)
	if len(leftovers) == 0 {
		return
	}
	type place struct {
		cluster string
		broker  int32
	}
	failed := map[place]bool{}
	inFlight := false
	for _, left := range leftovers {
		c, err := e.writableFor(leased, left.ClusterName, id)
		if err != nil {
			break
		}
		if c.Inventory == nil || id != c.Inventory.Latest().ClusterID && id != c.Inventory.Config.Name {
			continue
		}
		at := place{c.Inventory.Config.Name, left.Rates.Broker}
		if failed[at] { // the broker's older leftover lies beneath the newer one
			continue
		}
		if err := move.RestoreRates(leased, c.Inventory.Brokers, c.Writer, []change.RateChange{left.Rates})[at.broker]; err != nil {
			failed[at] = true
			inFlight = inFlight || resource.IsUnanswered(err)
			continue
		}
		e.log.Info("took a throttle off a broker that is back", "cluster", at.cluster, "broker", at.broker)
		failed[at] = e.store.ForgetRate(ctx, left.ID) != nil
	}
	if !inFlight {
		_ = e.store.ReleaseRates(context.WithoutCancel(ctx), key, leftovers[0].HeldUntil) // or it runs out
	}
}

// AwaitRates returns once no replica is putting rates back. None starts while this change holds the lock on moves.
// After a wait the move must be checked again.
func (r *run) AwaitRates(ctx context.Context) error {
	for waited := false; ; waited = true {
		switch held, err := r.store.RatesHeld(ctx, r.claim.ClusterKey); {
		case err != nil:
			return err
		case !held && waited:
			return errOutdated
		case !held:
			return nil
		}
		if err := r.Pause(ctx, sweepPoll); err != nil {
			return err
		}
	}
}
