package balance

// Rebalance evens bytes, then replicas, then preferred leaders.
func Rebalance(c Cluster) Plan {
	l := newLayout(c, nil)
	if len(l.open) == 0 {
		return Plan{}
	}
	var total int64
	before := map[int]int64{}
	for _, b := range l.open {
		total += l.brokers[b].bytes
		before[b] = l.brokers[b].bytes
	}
	mean := float64(total) / float64(len(l.open))
	low, high := int64(mean*(1-Tolerance)+0.999), int64(mean*(1+Tolerance))
	outside := func(bytes int64) int64 { return max(0, low-bytes, bytes-high) }
	gain := func(p, from, to int) int64 {
		x, y, size := l.brokers[from].bytes, l.brokers[to].bytes, l.partitions[p].bytes
		return outside(x) + outside(y) - outside(x-size) - outside(y+size)
	}
	for again := true; again; {
		again = false
		for p := range l.firstEmpty {
			for _, from := range l.partitions[p].replicas {
				for _, to := range l.open {
					if l.brokers[from].open && gain(p, from, to) > 0 && l.canMove(p, from, to) {
						l.move(p, from, to)
						again = true
						break
					}
				}
			}
		}
		again = l.evenCounts(func(p, from, to int) bool { return gain(p, from, to) >= 0 && l.canMove(p, from, to) }) || again
	}
	l.restoreOrder()
	all := make([]int, len(l.partitions))
	for p := range all {
		all[p] = p
	}
	l.evenLeaders(all)
	plan := Plan{Moves: l.moves()}
	var in, out int64
	for _, b := range l.open {
		now := l.brokers[b].bytes
		in += max(0, min(low, now)-before[b])
		out += max(0, before[b]-max(high, now))
		if outside(now) > 0 {
			plan.Uneven = append(plan.Uneven, l.brokers[b].ID)
		}
	}
	plan.LeastBytes = max(in, out)
	return plan
}
