// Package headroom bounds how far a large heap may grow before its garbage is collected.
//
// By default Go lets the heap grow to twice what was in use at the last collection. If that fell in the middle of
// a refresh, the refresh's working memory is doubled too. So the bound goes by what is in use between refreshes.
// It is a share of that, and no fixed figure, so that a large heap is not collected more often for its size.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
)

const (
	// restingPercent is how far the heap may grow past the least that recent collections found in use.
	restingPercent = 75
	recent         = 30
	// Whatever that gives, the heap may grow this far past what is in use now, so that real growth is never choked.
	// A heap smaller than leastBytes therefore keeps Go's default.
	leastPercent = 20
	leastBytes   = 16 << 20
)

// Limit keeps Go's soft memory limit in step with the heap, for as long as the process runs.
// It does nothing if GOGC or GOMEMLIMIT is set, since the operator has then chosen.
func Limit() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		adjust(nil)
	}
}

// adjust sets the limit, and has itself called again after the next collection. inUse holds what the earlier ones found.
func adjust(inUse []uint64) {
	live, overhead := measure()
	inUse = append(inUse[max(0, len(inUse)+1-recent):], live)
	debug.SetMemoryLimit(int64(heapBound(inUse) + overhead))
	runtime.AddCleanup(new(*byte), adjust, inUse) // a pointer, since garbage that is small and has none may be freed late
}

// heapBound takes the bytes in use at recent collections, the latest last.
func heapBound(inUse []uint64) uint64 {
	resting, now := slices.Min(inUse), inUse[len(inUse)-1]
	return max(resting+resting*restingPercent/100, now+now*leastPercent/100, now+leastBytes)
}

// measure returns the heap in use, and what else counts against Go's limit: stacks, the runtime's tables and gaps between objects.
func measure() (live, overhead uint64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	overhead = samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		overhead -= heap.Value.Uint64()
	}
	return samples[0].Value.Uint64(), overhead
}
