package kafka

import (
	"context"
	"time"
)

const (
	firstDelay = 20 * time.Millisecond
	maxDelay   = 400 * time.Millisecond
)

// patience paces the tries of something that should soon succeed.
type patience struct {
	until time.Time
	delay time.Duration
}

// newPatience lasts for limit, but leaves the caller a part of its time to use what it has.
func newPatience(ctx context.Context, limit time.Duration) *patience {
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*4/5)
	}
	return &patience{until: time.Now().Add(limit), delay: firstDelay}
}

// wait sleeps before the next try, and reports whether there should be one.
func (p *patience) wait(ctx context.Context, atLeast time.Duration) bool {
	delay := max(p.delay, atLeast)
	p.delay = min(2*p.delay, maxDelay)
	return time.Until(p.until) > delay && pause(ctx, delay)
}

// pause sleeps, and reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
