package headroom

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

const mebibyte = 1 << 20

func TestHeapBound(t *testing.T) {
	for name, test := range map[string]struct{ resting, now, want uint64 }{
		"a small heap":       {10, 10, 26},
		"a large one":        {100, 100, 175},
		"during a refresh":   {100, 120, 175},
		"one that has grown": {100, 1000, 1200},
	} {
		if got := heapBound([]uint64{test.now * mebibyte, test.resting * mebibyte, test.now * mebibyte}); got != test.want*mebibyte {
			t.Errorf("%s: got %d MiB, want %d", name, got/mebibyte, test.want)
		}
	}
}

func TestTheLimitFollowsTheHeapUnlessTheOperatorHasChosen(t *testing.T) {
	limit := func() int64 { return debug.SetMemoryLimit(-1) / mebibyte }
	await := func(least, most int64) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); limit() < least || limit() > most; runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit stays at %d MiB, want %d to %d", limit(), least, most)
			}
		}
	}
	before := limit()
	for _, chosen := range [][2]string{{"200", ""}, {"", "1GiB"}} {
		t.Setenv("GOGC", chosen[0])
		t.Setenv("GOMEMLIMIT", chosen[1])
		if Limit(); limit() != before {
			t.Fatalf("with GOGC and GOMEMLIMIT %q the limit became %d MiB", chosen, limit())
		}
	}
	t.Setenv("GOMEMLIMIT", "")
	Limit()
	large := make([]byte, 200*mebibyte)
	await(350, 450)
	runtime.KeepAlive(large)
	await(16, 116)
}
