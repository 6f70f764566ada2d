package balance

import (
	"cmp"
	"slices"
)

// Drain replaces the replicas on the brokers, and no others.
func Drain(c Cluster, brokers []int32) Plan {
	l := newLayout(c, brokers)
	var plan Plan
	counts := l.replicaCounts()
	var moved []int
	for p := range l.partitions {
		part := &l.partitions[p]
		for _, from := range part.before {
			if !slices.Contains(brokers, l.brokers[from].ID) {
				continue
			}
			plan.LeastBytes += part.bytes
			reason, best := TooFewBrokers, none
			unknown := l.brokers[from].RackUnknown
			for _, to := range l.open {
				switch {
				case l.brokers[to].held.has(p):
				case !unknown && !l.keepsRacks(p, from, to):
					reason = max(reason, FewerRacks)
				case !l.hasRoom(p, to):
					reason = NoRoom
				case best == none:
					best = to
				default:
					order := cmp.Compare(l.brokers[to].bytes, l.brokers[best].bytes)
					if p >= l.firstSmall {
						order = counts[to] - counts[best]
					}
					if unknown {
						order = cmp.Or(l.spreadWith(p, from, best).racks-l.spreadWith(p, from, to).racks, order)
					}
					if order < 0 {
						best = to
					}
				}
			}
			if best == none {
				plan.Obstacles = append(plan.Obstacles, Obstacle{part.index, l.brokers[from].ID, reason})
				continue
			}
			l.move(p, from, best)
			counts[best]++
		}
		if part.changed() {
			moved = append(moved, p)
			if i := slices.IndexFunc(part.before, func(b int) bool { return l.brokers[b].open }); i >= 0 && part.before[0] != part.replicas[0] {
				l.putFirst(p, part.before[i])
			}
		}
	}
	l.evenLeaders(moved)
	slices.SortStableFunc(plan.Obstacles, func(a, b Obstacle) int { return a.Partition - b.Partition })
	plan.Moves = l.moves()
	return plan
}
