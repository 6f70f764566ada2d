package balance

import "slices"

// trade is a way in which brokers hand each other something that is counted.
type trade interface {
	// offer returns a partition that can be handed over now, or none.
	offer(from, to int) int
	hand(p, from, to int)
}

// byPair makes a table with a cell for each giver and taker.
func byPair[T any](l *layout) [][]T {
	table := make([][]T, len(l.brokers))
	for from := range table {
		table[from] = make([]T, len(l.brokers))
	}
	return table
}

// level evens the brokers' counts, and reports whether it changed any. The broker with the most hands one to the
// broker with the fewest that it can reach, through others if need be, until none reaches one with two fewer.
func level(brokers, counts []int, t trade) (changed bool) {
	givers := slices.Clone(brokers)
	for len(givers) > 0 {
		giver := slices.MaxFunc(givers, func(a, b int) int { return counts[a] - counts[b] })
		path := pathToFewest(giver, brokers, counts, t)
		if len(path) == 0 || !handAlong(path, t) {
			givers = slices.DeleteFunc(givers, func(b int) bool { return b == giver })
			continue
		}
		counts[giver]--
		counts[path[0]]++
		changed = true
	}
	return changed
}

// pathToFewest searches breadth first. It returns the brokers from the taker back to the giver, or nothing.
func pathToFewest(giver int, brokers, counts []int, t trade) []int {
	unseen := slices.DeleteFunc(slices.Clone(brokers), func(b int) bool { return b == giver })
	slices.SortStableFunc(unseen, func(a, b int) int { return counts[a] - counts[b] })
	cameFrom := make([]int, len(counts))
	taker := giver
	canDoBetter := func() bool {
		return len(unseen) > 0 && counts[unseen[0]] < min(counts[taker], counts[giver]-1)
	}
	for queue := []int{giver}; len(queue) > 0 && canDoBetter(); queue = queue[1:] {
		for i := 0; i < len(unseen) && canDoBetter(); {
			b := unseen[i]
			if t.offer(queue[0], b) == none {
				i++
				continue
			}
			unseen = slices.Delete(unseen, i, i+1)
			cameFrom[b] = queue[0]
			queue = append(queue, b)
			if counts[b] < counts[taker] {
				taker = b
			}
		}
	}
	if counts[taker] >= counts[giver]-1 {
		return nil
	}
	path := []int{taker}
	for b := taker; b != giver; b = cameFrom[b] {
		path = append(path, cameFrom[b])
	}
	return path
}

// handAlong makes all the steps of a path, or none if one of them spoils another.
func handAlong(path []int, t trade) bool {
	var done []step
	for i, to := range path[:len(path)-1] {
		from := path[i+1]
		p := t.offer(from, to)
		if p == none {
			for _, s := range slices.Backward(done) {
				t.hand(s.p, s.to, s.from)
			}
			return false
		}
		t.hand(p, from, to)
		done = append(done, step{p, from, to})
	}
	return true
}
