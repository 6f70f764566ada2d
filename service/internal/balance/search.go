package balance

import (
	"cmp"
	"slices"
)

// Packing whole partitions is hard in general, so the search is only for small cases, and gives up in the end.
const (
	searchReplicas = 64      // the most replicas with bytes that it takes on
	searchSteps    = 200_000 // the most placements that it tries
)

// searcher tries every place for every replica, the largest first, and leaves a branch as soon as it cannot win.
type searcher struct {
	aim
	replicas []step  // each replica that can move, from where it is
	fixed    []int64 // each broker's bytes that the branch will not move any more
	// For each of replicas, the bytes from it on: of all of them, and with each partition counted once.
	rest, restOnce []int64

	budget    int64 // a layout must copy less than this to be the best
	stepsLeft int
	branch    []step
	best      []step
}

// search looks for the cheapest layout that has every broker in its band and copies less than the budget.
// It makes those moves, and reports whether it found one.
func (a aim) search(budget int64) bool {
	s := &searcher{aim: a, fixed: a.loads(), budget: budget, stepsLeft: searchSteps}
	for p := range a.firstEmpty {
		for _, b := range a.partitions[p].replicas {
			if a.movable(p, b) {
				s.replicas = append(s.replicas, step{p: p, from: b})
				s.fixed[b] -= a.partitions[p].bytes
			}
		}
		if len(s.replicas) > searchReplicas {
			return false
		}
	}
	s.rest = make([]int64, len(s.replicas)+1)
	s.restOnce = make([]int64, len(s.replicas)+1)
	for i, r := range slices.Backward(s.replicas) {
		s.rest[i] = s.rest[i+1] + a.partitions[r.p].bytes
		s.restOnce[i] = s.restOnce[i+1]
		if i+1 == len(s.replicas) || s.replicas[i+1].p != r.p {
			s.restOnce[i] += a.partitions[r.p].bytes
		}
	}
	s.place(0)
	a.redo(s.best)
	return len(s.best) > 0
}

// place tries the places of one replica, and for each of them those of the replicas after it.
func (s *searcher) place(i int) {
	s.stepsLeft--
	over, under := s.gaps()
	if s.stepsLeft < 0 || s.copied() >= s.budget {
		return
	}
	if over == 0 && under == 0 {
		s.best, s.budget = slices.Clone(s.branch), s.copied()
		return
	}
	if i == len(s.replicas) || s.copied()+max(over, under) >= s.budget || !s.canFill(i) {
		return
	}
	p, from := s.replicas[i].p, s.replicas[i].from
	bytes := s.partitions[p].bytes
	for _, to := range s.places(p, from) {
		s.fixed[to] += bytes
		if to == from {
			s.place(i + 1)
		} else {
			s.shift(p, from, to)
			s.branch = append(s.branch, step{p, from, to})
			s.place(i + 1)
			s.branch = s.branch[:len(s.branch)-1]
			s.shift(p, to, from)
		}
		s.fixed[to] -= bytes
	}
}

// canFill reports whether the replicas from i on are enough to lift every broker into its band.
func (s *searcher) canFill(i int) bool {
	var lacking int64
	for _, b := range s.open {
		lacks := max(0, s.bands[b].low-s.fixed[b])
		if lacks > s.restOnce[i] {
			return false
		}
		lacking += lacks
	}
	return lacking <= s.rest[i]
}

// places lists where a replica fits, its own broker included, the most promising first.
func (s *searcher) places(p, from int) []int {
	bytes := s.partitions[p].bytes
	var places []int
	for _, to := range s.open {
		fits := s.fixed[to]+bytes <= s.bands[to].high
		if fits && (to == from || s.isCopy(p, to) && s.canMove(p, from, to)) {
			places = append(places, to)
		}
	}
	promise := func(to int) int64 {
		if to == from {
			return bytes - 1 // staying is free, so only a move that wastes nothing comes before it
		}
		return s.gain(bytes, from, to)
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(promise(b), promise(a)) })
	return places
}
