package balance

import "slices"

// none stands for no broker or no partition.
const none = -1

// canMove holds every rule for moving a replica to an open broker.
func (l *layout) canMove(p, from, to int) bool {
	return !l.leavesItsRack(p, from, to) &&
		!l.brokers[to].held.has(p) &&
		!l.brokers[to].LastResort &&
		l.movable(p, from) &&
		l.keepsRacks(p, from, to) &&
		l.hasRoom(p, to)
}

func (l *layout) movable(p, from int) bool {
	return l.brokers[from].open && (!l.onlyCopies || l.isCopy(p, from))
}

// isCopy reports whether a partition must be copied for the broker to hold it.
func (l *layout) isCopy(p, b int) bool {
	return !l.brokers[b].had.has(p)
}

// leavesItsRack is a quick test for most of the moves that keepsRacks refuses.
func (l *layout) leavesItsRack(p, from, to int) bool {
	return l.confined.has(p) && l.brokers[from].rack != l.brokers[to].rack
}

func (l *layout) keepsRacks(p, from, to int) bool {
	return l.brokers[from].rack == l.brokers[to].rack || !l.spreadWith(p, from, to).worseThan(l.partitions[p].limit)
}

// spreadWith is how a partition would lie with one replica moved.
func (l *layout) spreadWith(p, from, to int) spread {
	racks := make([]int, 0, 8)
	for _, b := range l.partitions[p].replicas {
		if b == from {
			b = to
		}
		racks = append(racks, l.brokers[b].rack)
	}
	return spreadOf(racks)
}

func (l *layout) hasRoom(p, to int) bool {
	return l.brokers[to].copied+l.partitions[p].bytes <= l.brokers[to].Room && !l.tooLarge(p, to) || !l.isCopy(p, to)
}

func (l *layout) tooLarge(p, b int) bool {
	return l.brokers[b].Largest > 0 && l.partitions[p].bytes > l.brokers[b].Largest
}

func (l *layout) move(p, from, to int) {
	l.shift(p, from, to)
	l.steps = append(l.steps, step{p, from, to})
}

// undo takes back all but the first moves, and returns those that it took back.
func (l *layout) undo(keep int) []step {
	undone := slices.Clone(l.steps[keep:])
	for _, s := range slices.Backward(undone) {
		l.shift(s.p, s.to, s.from)
	}
	l.steps = l.steps[:keep]
	return undone
}

func (l *layout) redo(steps []step) {
	for _, s := range steps {
		l.move(s.p, s.from, s.to)
	}
}

// shift moves a replica without noting the step.
func (l *layout) shift(p, from, to int) {
	replicas := l.partitions[p].replicas
	replicas[slices.Index(replicas, from)] = to
	l.brokers[from].held.remove(p)
	l.brokers[to].held.add(p)
	l.tally(p, from, -1)
	l.tally(p, to, 1)
}

// tally counts a replica in or out of a broker's sums.
func (l *layout) tally(p, b, by int) {
	bytes := int64(by) * l.partitions[p].bytes
	l.brokers[b].bytes += bytes
	if l.isCopy(p, b) {
		l.brokers[b].copied += bytes
	}
	l.brokers[b].count += by
	l.brokers[b].ofTopic[l.partitions[p].topic] += int32(by)
}

// The grades of moves that do as much for the balance, by what they do to their topic. The lowest is best.
// Moving the preferred leader is one grade worse than moving a follower.
const (
	spreads    = 0
	neutral    = 2
	gathers    = 4
	worstGrade = gathers + 1
)

func (l *layout) grade(p, from, to int) int {
	topic := l.partitions[p].topic
	grade := neutral
	if ahead := l.brokers[from].ofTopic[topic] - l.brokers[to].ofTopic[topic]; ahead > 1 {
		grade = spreads
	} else if ahead < 1 {
		grade = gathers
	}
	if l.partitions[p].replicas[0] == from {
		grade++
	}
	return grade
}
