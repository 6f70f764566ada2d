package api

import (
	"context"
	"errors"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

func TestOneCallersLargeBodiesHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := newLimits(0)
		callOf := func(ctx context.Context, who access.Identity) *call {
			return &call{ctx: ctx, w: httptest.NewRecorder(), limits: shared, caller: access.Caller{Identity: who}, leaveSlot: func() {}}
		}
		slow := access.Identity{Subject: "slow"}
		ctx, hangUp := context.WithCancel(t.Context())
		var reading atomic.Int32
		var calls sync.WaitGroup
		for range longestLine {
			calls.Go(func() {
				c := callOf(ctx, slow)
				if err := c.takeSlot(); err == nil {
					reading.Add(1)
					<-ctx.Done()
				} else if !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
				c.leaveSlot()
			})
		}
		synctest.Wait()
		if n := reading.Load(); n != 1 {
			t.Errorf("one caller holds %d slots", n)
		}
		extra := callOf(ctx, access.Identity{Subject: "service:other-name", Minted: &access.Minted{By: slow}})
		if err := extra.takeSlot(); !problem.RateLimited.Is(err) || extra.w.Header().Get("Retry-After") == "" {
			t.Errorf("past the end of the line: got %v", err)
		}
		other := callOf(ctx, access.Identity{Subject: "other"})
		if err := other.takeSlot(); err != nil {
			t.Error(err)
		}
		other.leaveSlot()
		hangUp()
		calls.Wait()
		if len(shared.lines)+len(shared.slots) > 0 {
			t.Errorf("%d lines and %d slots are left", len(shared.lines), len(shared.slots))
		}
	})
}
