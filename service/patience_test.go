package service

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowClusterKeepsOnlyTheFirstListWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p patience
		for i, step := range []struct {
			after       time.Duration
			cluster     string
			takes, want time.Duration
		}{
			{0, "slow", time.Hour, clusterListPatience},
			{0, "slow", time.Hour, slowPatience},
			{0, "healthy", time.Second, time.Second},
			{0, "healthy", time.Second, time.Second},
			{slowFor / 2, "slow", time.Hour, slowPatience},
			{slowFor * 3 / 4, "slow", time.Hour, slowPatience},
			{slowFor * 3 / 4, "slow", time.Millisecond, time.Millisecond},
			{slowFor / 2, "slow", time.Second, time.Second},
		} {
			time.Sleep(step.after)
			began := time.Now()
			ctx, done := p.limitFor(t.Context(), step.cluster)
			select {
			case <-ctx.Done():
			case <-time.After(step.takes):
			}
			done()
			if waited := time.Since(began); waited != step.want {
				t.Errorf("list %d waited %s for the %s cluster, want %s", i, waited, step.cluster, step.want)
			}
		}
	})
}
