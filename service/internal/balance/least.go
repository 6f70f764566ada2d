package balance

import "slices"

// start is what the lower bound of a rebalance needs to know of the cluster before any move.
type start struct {
	bytes []int64
	held  []set
	// unconfined is the bytes of the replicas that might change their rack.
	unconfined int64
}

func newStart(l *layout) start {
	s := start{bytes: l.loads()}
	for _, b := range l.brokers {
		s.held = append(s.held, slices.Clone(b.held))
	}
	for p, part := range l.partitions {
		if !l.confined.has(p) {
			s.unconfined += part.bytes * int64(len(part.replicas))
		}
	}
	return s
}

// leastBytes bounds what any plan copies that leaves each open broker in the band, or between it and where the layout has it.
//
// Each copied byte leaves one broker and reaches one, so a plan copies at least what must leave, and at least what
// must arrive. That holds within each rack too, except that a byte which changes its rack can serve two of them.
func (s start) leastBytes(l *layout, wanted band) int64 {
	leaves := make([]int64, len(l.brokers)) // by rack
	arrives := make([]int64, len(l.brokers))
	for _, b := range l.open {
		end, rack := l.brokers[b].bytes, l.brokers[b].rack
		leaves[rack] += l.inWholePartitions(s.bytes[b]-max(wanted.high, end), s.held[b].has)
		arrives[rack] += l.inWholePartitions(min(wanted.low, end)-s.bytes[b], func(p int) bool { return !s.held[b].has(p) })
	}
	var allLeave, allArrive, byRack int64
	for rack := range leaves {
		allLeave += leaves[rack]
		allArrive += arrives[rack]
		byRack += max(leaves[rack], arrives[rack])
	}
	return max(allLeave, allArrive, byRack-s.unconfined)
}

// inWholePartitions returns the least that some of the usable partitions add up to, if that must be the bytes or more.
// If finding it takes too long, it returns the bytes.
func (l *layout) inWholePartitions(bytes int64, usable func(p int) bool) int64 {
	if bytes <= 0 {
		return 0
	}
	workLeft := 20_000
	least := int64(none)
	sums := []int64{0} // all that the partitions so far can add up to, below the bytes
	for p := range l.firstEmpty {
		if !usable(p) {
			continue
		}
		size := l.partitions[p].bytes
		for _, sum := range sums {
			if sum+size < bytes {
				sums = append(sums, sum+size)
			} else if least == none || sum+size < least {
				least = sum + size
			}
		}
		slices.Sort(sums)
		sums = slices.Compact(sums)
		workLeft -= len(sums) - 1
		if workLeft < 0 || least == bytes {
			return bytes
		}
	}
	return max(bytes, least)
}
