package inventory

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const testInterval = 30 * time.Second

// readsOfFleet returns when each of a hundred clusters was read, on a clock that is not real. All reads fail while away is true.
func readsOfFleet(t *testing.T, away func(at time.Duration) bool) [][]time.Duration {
	reads := make([][]time.Duration, 100)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*testInterval)
		defer cancel()
		began := time.Now()
		var all sync.WaitGroup
		for place := range reads {
			r := newRounds()
			r.stagger = newStagger(place, len(reads), testInterval)
			all.Go(func() {
				r.run(ctx, func(context.Context) (time.Duration, error) {
					reads[place] = append(reads[place], time.Since(began))
					if away(time.Since(began)) {
						return retryWhileAway, errors.New("away")
					}
					return testInterval, nil
				})
			})
		}
		all.Wait()
	})
	return reads
}

// mostInASecond counts the reads of the busiest second from a moment on.
func mostInASecond(reads [][]time.Duration, from time.Duration) (most int) {
	bySecond := map[time.Duration]int{}
	for _, at := range slices.Concat(reads...) {
		if at >= from {
			bySecond[at/time.Second]++
			most = max(most, bySecond[at/time.Second])
		}
	}
	return most
}

func TestClustersAreNotReadAllAtOnce(t *testing.T) {
	reads := readsOfFleet(t, func(time.Duration) bool { return false })
	if atStart, atRest := mostInASecond(reads, 0), mostInASecond(reads, testInterval); atStart > 12 || atRest > 5 {
		t.Errorf("%d reads in one second of the start, and %d at rest", atStart, atRest)
	}
	for place, times := range reads {
		for i := 1; i < len(times); i++ {
			if pause := times[i] - times[i-1]; pause > testInterval || i > 1 && pause != testInterval {
				t.Fatalf("cluster %d was read at %v", place, times)
			}
		}
	}
}

func TestClustersSpreadOutAgainAfterAnOutage(t *testing.T) {
	reads := readsOfFleet(t, func(at time.Duration) bool { return at > 2*testInterval && at < 4*testInterval })
	if most := mostInASecond(reads, 5*testInterval); most > 10 {
		t.Errorf("%d reads in one second", most)
	}
}

func TestARequestDoesNotWaitForTheClustersTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRounds()
		r.stagger = newStagger(99, 100, testInterval)
		go r.run(t.Context(), func(context.Context) (time.Duration, error) { return testInterval, nil })
		began := time.Now()
		if err := r.request().wait(t.Context()); err != nil || time.Since(began) != 0 {
			t.Errorf("answered after %s: %v", time.Since(began), err)
		}
	})
}
