package balance

import "sort"

// gainFunc judges the bytes that pass from one broker to another on balance.
type gainFunc func(bytes int64, from, to int) int64

// swapPairs lets each two open brokers exchange the two replicas that gain the most, among those that are worth it.
// The gain must be highest at ideal. It reports whether any swapped.
func (l *layout) swapPairs(gain gainFunc, ideal func(from, to int) int64, worth worth) (swapped bool) {
	for _, from := range l.open {
		for _, to := range l.open {
			if from == to || gain(1, from, to) <= 0 {
				continue
			}
			give, take := l.bestSwap(from, to, ideal(from, to), gain, worth)
			if give != none {
				l.move(give, from, to)
				l.move(take, to, from)
				swapped = true
			}
		}
	}
	return swapped
}

// bestSwap returns the smallest of the pairs that gain the most, or none.
func (l *layout) bestSwap(from, to int, ideal int64, gain gainFunc, worth worth) (give, take int) {
	give, take = none, none
	gives := l.movables(from, to)
	if len(gives) == 0 {
		return none, none
	}
	takes := l.movables(to, from)
	best := int64(1)
	for _, p := range gives {
		bytes := l.partitions[p].bytes
		// Only the two that are nearest to the ideal size can be the best.
		near := sort.Search(len(takes), func(i int) bool { return l.partitions[takes[i]].bytes <= bytes-ideal })
		for _, q := range takes[max(0, near-1):min(len(takes), near+1)] {
			gained := gain(bytes-l.partitions[q].bytes, from, to)
			if gained >= best && worth(gained, bytes+l.partitions[q].bytes) {
				give, take, best = p, q, gained
			}
		}
	}
	return give, take
}

// movables lists the partitions with bytes that can move between two brokers, the largest first.
func (l *layout) movables(from, to int) []int {
	var list []int
	for p := range l.brokers[from].held.between(0, l.firstEmpty) {
		if l.canMove(p, from, to) {
			list = append(list, p)
		}
	}
	return list
}
