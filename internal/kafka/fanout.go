package kafka

import (
	"slices"

	"golang.org/x/sync/errgroup"
)

// brokersAtOnce bounds the brokers that one read asks side by side.
const brokersAtOnce = 32

// sideBySide calls do for every item, brokersAtOnce at a time, and waits for all of them.
func sideBySide[T any](items []T, do func(int, T)) {
	var group errgroup.Group
	group.SetLimit(brokersAtOnce)
	for i, item := range items {
		group.Go(func() error {
			do(i, item)
			return nil
		})
	}
	_ = group.Wait() // none fails
}

// batchesBy gathers the items that have the same key, in their order, into batches of at most size.
func batchesBy[T any, K comparable](items []T, size int, key func(T) K) [][]T {
	counts := map[K]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	alike := make(map[K][]T, len(counts))
	for k, count := range counts {
		alike[k] = make([]T, 0, count)
	}
	for _, item := range items {
		k := key(item)
		alike[k] = append(alike[k], item)
	}
	var batches [][]T
	for _, all := range alike {
		batches = slices.AppendSeq(batches, slices.Chunk(all, size))
	}
	return batches
}
