package balance

import (
	"cmp"
	"math"
	"slices"
)

// reach tries to bring every broker into its band with few bytes, and reports whether it did.
// If not, it leaves the brokers as near as its moves and swaps came.
func (a aim) reach() bool {
	if a.reached() {
		return true
	}
	start := len(a.steps)
	a.approach()
	budget := int64(math.MaxInt64)
	if a.reached() {
		// The search minds neither topics nor leaders, so its plan has to be clearly cheaper.
		budget = a.copied() - a.copied()/20
	}
	approached := a.undo(start)
	if !a.search(budget) {
		a.redo(approached)
	}
	return a.reached()
}

// approach makes the moves that waste nothing before those that overshoot, and cheap moves and swaps before dear ones.
func (a aim) approach() {
	a.pour(func(gain, bytes int64) bool { return gain == 2*bytes }) // both brokers need every byte of it
	a.topUp(func(gain, bytes int64) bool { return gain > bytes })   // both need some
	a.pour(func(gain, bytes int64) bool { return gain >= bytes })   // one needs every byte
	// The price is the bytes copied for each byte gained. It is raised only when nothing is left at the lower one.
	for _, price := range []float64{2, 4, 8, 32, math.Inf(1)} {
		sawDearer := false
		affordable := func(gain, bytes int64) bool {
			dear := gain > 0 && float64(bytes) > price*float64(gain)
			sawDearer = sawDearer || dear
			return gain > 0 && !dear
		}
		for moved := true; moved && !a.reached(); {
			moved = a.topUp(affordable) || a.swapPairs(a.gain, a.toMiddle, affordable)
		}
		if !sawDearer {
			break
		}
	}
	a.takeBack(a.firstEmpty)
}

// worth says whether a move is worth its bytes.
type worth func(gain, bytes int64) bool

// pour makes all the moves that are worth it: the best grade first, and within a grade the largest partitions.
// The small ones come last, since evening the counts needs them.
func (a aim) pour(worth worth) {
	a.stockUp(worth)
	for _, span := range [][2]int{{0, a.firstSmall}, {a.firstSmall, a.firstEmpty}} {
		for grade := 0; grade <= worstGrade; {
			nextGrade := worstGrade + 1
			takers := a.helpfulTakers()
			for p := span[0]; p < span[1]; p++ {
				best, bestGrade := a.bestMove(p, takers, worth)
				for bestGrade <= grade {
					a.move(p, best.from, best.to)
					best, bestGrade = a.bestMove(p, takers, worth)
				}
				nextGrade = min(nextGrade, bestGrade)
			}
			grade = nextGrade
		}
	}
}

// stockUp gives a broker that lacks replicas as well as bytes most of its number first, from the smallest of the larger partitions.
// Otherwise a few large ones would fill it, and the small ones might be too few to make up its count.
func (a aim) stockUp(worth worth) {
	replicas := 0
	for _, p := range a.partitions[:a.firstSmall] {
		replicas += len(p.replicas)
	}
	enough := replicas * 4 / 5 / len(a.open) // the rest is left for the large ones that complete its bytes
	takers := a.helpfulTakers()
	dropStocked := func() {
		for from := range takers {
			takers[from] = slices.DeleteFunc(takers[from], func(to int) bool { return a.brokers[to].count >= enough })
		}
	}
	dropStocked()
	for p := a.firstSmall - 1; p >= 0; p-- {
		best, grade := a.bestMove(p, takers, worth)
		for grade < gathers {
			a.move(p, best.from, best.to)
			if a.brokers[best.to].count >= enough {
				dropStocked()
			}
			best, grade = a.bestMove(p, takers, worth)
		}
	}
}

// topUp makes the moves that are worth it, the smallest partitions first. It reports whether it made any.
func (a aim) topUp(worth worth) (moved bool) {
	takers := a.helpfulTakers()
	for p := a.firstEmpty - 1; p >= 0; p-- {
		if best, grade := a.bestMove(p, takers, worth); grade <= worstGrade {
			a.move(p, best.from, best.to)
			moved = true
		}
	}
	return moved
}

// helpfulTakers lists for each broker those with which it would gain by giving bytes. It saves looking at the others.
func (a aim) helpfulTakers() [][]int {
	takers := make([][]int, len(a.brokers))
	for _, from := range a.open {
		for _, to := range a.open {
			if from != to && a.gain(1, from, to) > 0 {
				takers[from] = append(takers[from], to)
			}
		}
	}
	return takers
}

// bestMove picks, among the moves of a partition that are worth its bytes, that of the best grade, then that
// between the brokers furthest apart. If there is none, the grade is beyond the worst.
func (a aim) bestMove(p int, takers [][]int, worth worth) (best step, bestGrade int) {
	bytes := a.partitions[p].bytes
	bestGrade = worstGrade + 1
	for _, from := range a.partitions[p].replicas {
		for _, to := range takers[from] {
			if a.leavesItsRack(p, from, to) || !worth(a.gain(bytes, from, to), bytes) || !a.canMove(p, from, to) {
				continue
			}
			grade := a.grade(p, from, to)
			if cmp.Or(bestGrade-grade, cmp.Compare(a.toMiddle(from, to), a.toMiddle(best.from, best.to))) > 0 {
				best, bestGrade = step{p, from, to}, grade
			}
		}
	}
	return best, bestGrade
}

// toMiddle is the bytes whose passing leaves two brokers equally far from the middles of their bands.
func (a aim) toMiddle(from, to int) int64 {
	above := func(b int) int64 { return a.brokers[b].bytes - a.bands[b].low/2 - a.bands[b].high/2 }
	return (above(from) - above(to)) / 2
}

// takeBack returns the copies that later moves have made needless, among the partitions before end.
// It reports whether there were any.
func (a aim) takeBack(end int) (taken bool) {
	for p := range end {
		part := &a.partitions[p]
		if !part.changed() {
			continue
		}
		for _, from := range part.replicas {
			if !a.isCopy(p, from) {
				continue
			}
			home := slices.IndexFunc(part.before, func(to int) bool { return a.brokers[to].open && a.harmless(p, from, to) })
			if home >= 0 {
				a.move(p, from, part.before[home])
				taken = true
			}
		}
	}
	return taken
}
