package balance

// closeEnough is the share of the mean below which a difference between two brokers' bytes is not worth a move.
const closeEnough = 0.005

// settleBytes makes the open brokers' bytes as even as it can with the partitions before end, whatever that copies.
func (l *layout) settleBytes(end int) {
	l.settle(end, int64(l.mean()*closeEnough), func(from, to int) int64 { return l.brokers[from].bytes - l.brokers[to].bytes })
}

// settle moves and swaps the partitions before end for as long as that narrows a gap that is wider than the slack.
// Bytes thus also flow between brokers that cannot trade with each other, through those that can trade with both.
func (l *layout) settle(end int, slack int64, gap func(from, to int) int64) {
	gain := func(bytes int64, from, to int) int64 {
		if gap(from, to) <= slack {
			return 0
		}
		return min(bytes, gap(from, to)-bytes)
	}
	half := func(from, to int) int64 { return gap(from, to) / 2 }

	for moved := true; moved; {
		moved = false
		// The smallest go first, so that a broker keeps a partition that is too large for any other as well.
		for p := end - 1; p >= 0; p-- {
			for _, from := range l.partitions[p].replicas {
				if !l.movable(p, from) {
					continue
				}
				lightest := from
				for _, to := range l.open {
					if gap(lightest, to) > 0 && gain(l.partitions[p].bytes, from, to) > 0 && l.canMove(p, from, to) {
						lightest = to
					}
				}
				if lightest != from {
					l.move(p, from, lightest)
					moved = true
				}
			}
		}
		moved = moved || l.swapPairs(gain, half, func(gained, _ int64) bool { return gained > 0 })
	}
}
