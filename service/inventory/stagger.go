package inventory

import "time"

const (
	// startPerCluster is the time that the start allows for each cluster's first read.
	startPerCluster = 100 * time.Millisecond
	// clustersAtOnce begin their first reads together, so that a few clusters wait for nothing.
	clustersAtOnce = 4
)

// stagger keeps the reads of many clusters from falling on one instant, where they would time each other out.
// Clusters share no queue, so a slow one delays no other. The zero value changes nothing.
type stagger struct {
	start    time.Duration // before the first read
	interval time.Duration // the usual pause
	lead     time.Duration // by which one such pause is cut short
	inPlace  bool
}

// Stagger spreads this cluster's reads among those of others. place counts from 0. Call it before Run.
func (inv *Inventory) Stagger(place, clusters int) {
	for _, reads := range []*rounds{inv.reads, inv.activityReads, inv.connectReads} {
		reads.stagger = newStagger(place, clusters, inv.Config.Refresh)
	}
}

func newStagger(place, clusters int, interval time.Duration) stagger {
	// The second reads begin once the first ones have, and cover a whole interval. No pause is longer than usual.
	firstReads := min(startPerCluster*time.Duration(clusters), interval/2)
	share := func(of time.Duration, n int) time.Duration { return of / time.Duration(clusters) * time.Duration(n) }
	return stagger{
		start:    share(firstReads, place-place%clustersAtOnce),
		interval: interval,
		lead:     share(interval-firstReads, clusters-1-place),
	}
}

// shorten cuts the first usual pause short. It does so again after a failure, since
// clusters that were away together come back together.
func (s *stagger) shorten(pause time.Duration, readErr error) time.Duration {
	switch {
	case readErr != nil:
		s.inPlace = false
	case !s.inPlace && pause == s.interval:
		s.inPlace = true
		return pause - s.lead
	}
	return pause
}
