// Package fresh lets callers share a costly read, without any of them getting an answer from before they asked.
package fresh

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
)

// Reads runs one read at a time for each key. Its zero value is ready.
type Reads[T any] struct{ flight singleflight.Group }

type result[T any] struct {
	began time.Time
	value T
}

// Do returns the result of a read that began after the call, or the error of one that was under way.
// The read may be another caller's, so its result must not be modified. No caller's leaving ends it.
func (r *Reads[T]) Do(ctx context.Context, key string, read func(context.Context) (T, error)) (value T, _ error) {
	asked := time.Now()
	timed := func() (any, error) {
		began := time.Now()
		value, err := read(context.WithoutCancel(ctx))
		return result[T]{began, value}, err
	}
	for {
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case done := <-r.flight.DoChan(key, timed):
			if last := done.Val.(result[T]); done.Err != nil || !last.began.Before(asked) {
				return last.value, done.Err
			}
		}
	}
}
