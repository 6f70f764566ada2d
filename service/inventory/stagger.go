package inventory

import "time"

// At the start, so many clusters begin their first read in each step.
const (
	clustersPerStep = 4
	startStep       = 400 * time.Millisecond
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
	start := min(startStep*time.Duration(place/clustersPerStep), interval)
	// Each cluster has its own moment in the interval. One that starts later is part of the way there.
	moment := interval / time.Duration(clusters) * time.Duration(place)
	return stagger{start: start, interval: interval, lead: (interval + start - moment) % max(interval, 1)}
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
