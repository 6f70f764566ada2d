package balance

import "slices"

// maxRounds only guards against planning without end. Nearly every cluster needs two or three.
const maxRounds = 32

// Rebalance brings each broker's bytes within Tolerance of the mean, then evens the numbers of replicas,
// then those of preferred leaders. No broker that holds a replica may be down.
//
// A cordoned broker is left out altogether: it neither gets nor gives a replica or a lead, does not count
// towards the mean, and is never Uneven. Emptying it is the job of Drain.
func Rebalance(c Cluster) Plan {
	l := newLayout(c, nil)
	wanted := around(l.mean(), Tolerance)
	start := newStart(l)

	// A round sees nothing of those before it. So after one that changes nothing, neither does planning again.
	for range maxRounds {
		l.rebalance(wanted)
		if !l.endRound() {
			break
		}
	}

	plan := Plan{Moves: l.moves(c), LeastBytes: start.leastBytes(l, wanted)}
	for _, b := range l.open {
		if wanted.distance(l.brokers[b].bytes) > 0 {
			plan.Uneven = append(plan.Uneven, l.brokers[b].ID)
		}
	}
	return plan
}

func (l *layout) rebalance(wanted band) {
	a := l.evenBytes(wanted)
	// The small partitions bring bytes too, which can spare larger ones their move.
	for a.evenCounts(a.harmless) && a.takeBack(l.firstSmall) {
		continue
	}
	l.restoreOrder()
	l.evenLeaders(l.movedLast(), anyReplica)
}

// evenBytes brings the brokers into the wanted band or, if it cannot, near to their shares. It returns the bands that hold.
func (l *layout) evenBytes(wanted band) aim {
	a := aim{l, slices.Repeat([]band{wanted}, len(l.brokers))}
	if a.reach() {
		return a
	}
	l.undo(0)

	// A broker's share is what it holds when all are as even as they can be.
	l.settleBytes(l.firstEmpty)
	shares := l.loads()
	settled := l.undo(0)

	// Shares differ a little from one planning to the next. Aiming nearer than is asked keeps that from causing moves.
	asked := l.aimAtShares(shares, wanted, Tolerance)
	a = l.aimAtShares(shares, wanted, 0.9*Tolerance)
	if !asked.reached() && !a.reach() {
		l.undo(0)
		l.redo(settled)
		a.takeBack(l.firstEmpty)
	}
	return a
}

// aimAtShares gives a band of its own to each broker whose share is outside the wanted one.
func (l *layout) aimAtShares(shares []int64, wanted band, tolerance float64) aim {
	a := aim{l, make([]band, len(shares))}
	for b, share := range shares {
		a.bands[b] = wanted
		if wanted.distance(share) > 0 {
			a.bands[b] = around(float64(share), tolerance)
		}
	}
	return a
}

// restoreOrder puts each replica that stays back in its old place in the list.
func (l *layout) restoreOrder() {
	for _, p := range l.partitions {
		for place, b := range p.before {
			if now := slices.Index(p.replicas, b); now >= 0 {
				p.replicas[place], p.replicas[now] = b, p.replicas[place]
			}
		}
	}
}

// movedLast lists all partitions. Those that move anyway come last, so that they are the first to be reordered.
func (l *layout) movedLast() []int {
	var kept, moved []int
	for p := range l.partitions {
		if l.partitions[p].changed() {
			moved = append(moved, p)
		} else {
			kept = append(kept, p)
		}
	}
	return append(kept, moved...)
}

// endRound takes the moves so far as made, and reports whether there were any.
func (l *layout) endRound() (changed bool) {
	for p := range l.partitions {
		if part := &l.partitions[p]; part.changed() {
			copy(part.before, part.replicas)
			part.limit = l.spreadWith(p, none, none)
			changed = true
		}
	}
	for _, b := range l.open {
		l.brokers[b].Room -= l.brokers[b].copied
		l.brokers[b].copied = 0
	}
	l.steps = l.steps[:0]
	return changed
}
