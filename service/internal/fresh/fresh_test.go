package fresh

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestThoseWhoAskDuringAReadShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads Reads[int64]
		var begun atomic.Int64
		read := func(ctx context.Context) (int64, error) {
			number := begun.Add(1)
			time.Sleep(time.Second)
			return number, ctx.Err()
		}
		impatient, leave := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer leave()
		var callers sync.WaitGroup
		callers.Go(func() {
			if _, err := reads.Do(impatient, "key", read); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the caller who left got %v", err)
			}
		})
		for range 5 {
			time.Sleep(100 * time.Millisecond)
			callers.Go(func() {
				if number, err := reads.Do(t.Context(), "key", read); number != 2 || err != nil {
					t.Errorf("a caller who came during read 1 got read %d (%v)", number, err)
				}
			})
		}
		callers.Wait()
	})
}
