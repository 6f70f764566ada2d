package balance

import "slices"

// evenBytes brings the open brokers into the wanted band or, if it cannot, near to their shares.
// It returns the bands that they should keep to from then on.
func (l *layout) evenBytes(wanted band) aim {
	atMean := l.aimAt(wanted)
	if atMean.reach() {
		return atMean
	}
	l.undo(0)

	// A broker's share is what it holds when all are as even as they can be.
	l.settleBytes(l.firstEmpty)
	shares := l.loads()
	settled := l.undo(0)

	// Shares differ a little from one planning to the next. Aiming nearer than is asked keeps that from causing moves.
	a := l.aimAtShares(shares, wanted, 0.9*Tolerance)
	if l.aimAtShares(shares, wanted, Tolerance).reached() {
		return a
	}
	all, large := l.deviation(l.firstEmpty), l.deviation(l.firstSmall)
	if !a.reach() && !a.relay() {
		l.undo(0)
		l.redo(settled)
		a.takeBack(l.firstEmpty)
	}
	if atMean.reached() {
		return atMean
	}
	// The moves must leave the brokers more even, and not through the small partitions alone,
	// which evening the counts could move back. So no later round undoes them.
	if l.deviation(l.firstEmpty) >= all || l.deviation(l.firstSmall) >= large {
		l.undo(0)
	}
	return a
}

// relay is for bands that no move between two brokers reaches. Aiming at narrower ones makes the brokers
// that are just inside theirs pass bytes on, and so lets them take those of others. It reports whether that was enough.
func (a aim) relay() bool {
	narrow := aim{a.layout, slices.Clone(a.bands)}
	for range 3 {
		for b, wide := range narrow.bands {
			quarter := (wide.high - wide.low) / 4
			narrow.bands[b] = band{wide.low + quarter, wide.high - quarter}
		}
		narrow.approach()
		a.approach()
		if a.reached() {
			return true
		}
	}
	return false
}

// aimAtShares gives a band of its own to each broker whose share is outside the wanted one.
func (l *layout) aimAtShares(shares []int64, wanted band, tolerance float64) aim {
	a := l.aimAt(wanted)
	for b, share := range shares {
		if wanted.distance(share) == 0 {
			continue
		}
		// Around a tiny share the band is wider, since such differences are not worth a move.
		own := around(float64(share), tolerance*max(float64(share), l.mean()/4))
		if own.low <= wanted.high && own.high >= wanted.low {
			// So near the mean, a broker that is in the wanted band need not move for its own sake.
			own = band{min(own.low, wanted.low), max(own.high, wanted.high)}
		}
		a.bands[b] = own
	}
	return a
}

// deviation adds up the squares of the open brokers' bytes, of the partitions before end. The more even, the lower.
func (l *layout) deviation(end int) (sum float64) {
	for _, b := range l.open {
		var bytes int64
		for p := range l.brokers[b].held.between(0, end) {
			bytes += l.partitions[p].bytes
		}
		sum += float64(float64(bytes) * float64(bytes)) // the outer conversion makes every processor round alike
	}
	return sum
}
