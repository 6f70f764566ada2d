package balance

// evenCounts evens the open brokers' numbers of replicas by the allowed moves of small partitions.
// It reports whether it moved any.
func (l *layout) evenCounts(allowed func(p, from, to int) bool) bool {
	t := &replicaTrade{layout: l, allowed: allowed, cursors: byPair[*cursor](l)}
	counts := make([]int, len(l.brokers))
	for b := range counts {
		counts[b] = l.brokers[b].count
	}
	return level(l.open, counts, t)
}

// replicaTrade offers the smallest replicas first, and among those of one size the best grade first.
type replicaTrade struct {
	*layout
	allowed func(p, from, to int) bool
	cursors [][]*cursor
}

// cursor is how far the search has come for one giver and one taker. It never goes back, which keeps the search linear.
type cursor struct {
	start, end int // the partitions of the size that it has reached
	grade      int // the worst that it takes in this pass over them
	nextGrade  int // the best of those that it has passed over
	at         int
}

func (t *replicaTrade) offer(from, to int) int {
	c := t.cursors[from][to]
	if c == nil {
		end := len(t.partitions)
		c = &cursor{start: end, end: end, at: end, nextGrade: worstGrade + 1}
		t.cursors[from][to] = c
	}
	for {
		for p := range t.brokers[from].held.between(c.at, c.end) {
			if !t.allowed(p, from, to) {
				continue
			}
			grade := t.grade(p, from, to)
			if grade <= c.grade {
				c.at = p
				return p
			}
			c.nextGrade = min(c.nextGrade, grade)
		}
		c.at = c.end
		if c.nextGrade <= worstGrade {
			c.grade = c.nextGrade
		} else if !t.nextSize(c, from) {
			return none
		}
		c.at = c.start
		c.nextGrade = worstGrade + 1
	}
}

// nextSize takes a cursor to the giver's next larger partitions, and reports whether it has any that are small.
func (t *replicaTrade) nextSize(c *cursor, from int) bool {
	last := t.brokers[from].held.previous(t.firstSmall, c.start)
	if last == none {
		c.start = t.firstSmall
		return false
	}
	c.start = last
	if bytes := t.partitions[last].bytes; last > 0 && t.partitions[last-1].bytes == bytes {
		c.start = t.firstOfAtMost(bytes)
	}
	c.end = last + 1
	c.grade = 0
	return true
}

func (t *replicaTrade) hand(p, from, to int) { t.move(p, from, to) }
