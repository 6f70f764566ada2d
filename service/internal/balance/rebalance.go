package balance

import "slices"

// Rebalance brings each broker's bytes within Tolerance of the mean, then evens the numbers of replicas,
// then those of preferred leaders. No broker that holds a replica may be down.
//
// A cordoned broker is left out altogether: it neither gets nor gives a replica or a lead, does not count
// towards the mean, and is never Uneven. Emptying it is the job of Drain.
func Rebalance(c Cluster) Plan {
	l := newLayout(c, nil)
	wanted := around(l.mean(), Tolerance*l.mean())
	start := newStart(l)

	// A round sees nothing of those before it. So after one that changes nothing, neither does planning again.
	// Rounds end, since each other one reaches the band for good, or else evens the large partitions' bytes,
	// or else the numbers of replicas, or else those of leaders.
	for changed := true; changed; changed = l.endRound() {
		l.rebalance(wanted)
	}

	return Plan{Moves: l.moves(c), LeastBytes: start.leastBytes(l, wanted), Uneven: l.uneven(wanted)}
}

func (l *layout) uneven(wanted band) (ids []int32) {
	for _, b := range l.open {
		if wanted.distance(l.brokers[b].bytes) > 0 {
			ids = append(ids, l.brokers[b].ID)
		}
	}
	return ids
}

func (l *layout) rebalance(wanted band) {
	a := l.evenBytes(wanted)
	for again := true; again; {
		// The small partitions bring bytes too, which can spare larger ones their move into the wanted band.
		again = a.evenCounts(a.harmless) && l.aimAt(wanted).reached() && l.aimAt(wanted).takeBack(l.firstSmall)
	}
	l.restoreOrder()
	l.evenLeaders(l.movedLast(), anyReplica)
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
			l.setLimit(p, l.spreadWith(p, none, none))
			changed = true
		}
	}
	for _, b := range l.open {
		l.brokers[b].Room -= l.brokers[b].copied
		l.brokers[b].copied = 0
		copy(l.brokers[b].had, l.brokers[b].held)
	}
	l.steps = l.steps[:0]
	return changed
}
