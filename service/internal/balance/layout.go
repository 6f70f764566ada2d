package balance

import (
	"cmp"
	"slices"
	"sort"
)

// layout is a cluster while a plan is made for it. Brokers and partitions are named by their index here.
type layout struct {
	brokers    []broker
	partitions []partition // the largest first
	open       []int       // the brokers that may get replicas
	// Partitions from firstSmall on are small, and from firstEmpty on empty.
	firstSmall, firstEmpty int
}

type broker struct {
	Broker
	rack    int
	open    bool
	held    set
	bytes   int64
	copied  int64   // the bytes that the plan so far copies to it
	ofTopic []int32 // how many replicas it holds of each topic
}

type partition struct {
	index    int // in the Cluster
	topic    int
	bytes    int64
	before   []int  // its replicas in the Cluster
	replicas []int  // its replicas in the plan so far
	limit    spread // it may not lie worse than this
}

// smallShare is the share of the cluster's bytes that its small partitions hold at most.
const smallShare = 0.01

func newLayout(c Cluster, draining []int32) *layout {
	l := &layout{partitions: make([]partition, len(c.Partitions))}
	indexOf := map[int32]int{}
	racks, _ := numberRacks(c.Brokers)
	for i, b := range c.Brokers {
		indexOf[b.ID] = i
		open := !b.Down && !b.Cordoned && !slices.Contains(draining, b.ID)
		l.brokers = append(l.brokers, broker{Broker: b, rack: racks[i], open: open})
		if open {
			l.open = append(l.open, i)
		}
	}

	topics := map[string]int{}
	for p, index := range largestFirst(c.Partitions) {
		given := c.Partitions[index]
		if _, seen := topics[given.Topic]; !seen {
			topics[given.Topic] = len(topics)
		}
		before := make([]int, len(given.Replicas))
		for i, id := range given.Replicas {
			before[i] = indexOf[id]
		}
		l.partitions[p] = partition{
			index:    index,
			topic:    topics[given.Topic],
			bytes:    max(0, given.Bytes),
			before:   before,
			replicas: slices.Clone(before),
		}
	}

	for b := range l.brokers {
		l.brokers[b].held = newSet(len(l.partitions))
		l.brokers[b].ofTopic = make([]int32, len(topics))
	}
	for p := range l.partitions {
		for _, b := range l.partitions[p].replicas {
			l.brokers[b].held.add(p)
			l.tally(p, b, 1)
		}
	}
	l.keepSpreads()
	l.firstEmpty = l.firstOfAtMost(0)
	l.firstSmall = l.findSmall()
	return l
}

// largestFirst sorts the partitions' indexes. Those of one size are ordered so that topics take turns.
func largestFirst(partitions []Partition) []int {
	type key struct {
		bytes  int64
		number int32
		index  int
	}
	keys := make([]key, len(partitions))
	for i, p := range partitions {
		keys[i] = key{p.Bytes, p.Partition, i}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.number, b.number), a.index-b.index)
	})
	order := make([]int, len(keys))
	for i, k := range keys {
		order[i] = k.index
	}
	return order
}

// findSmall depends on sizes alone, so the same partitions are small when the cluster is planned again.
func (l *layout) findSmall() int {
	var total int64
	for _, b := range l.brokers {
		total += b.bytes
	}
	left := int64(float64(total) * smallShare)
	for p := l.firstEmpty - 1; p >= 0; p-- {
		left -= l.partitions[p].bytes * int64(len(l.partitions[p].replicas))
		if left < 0 {
			return l.firstOfAtMost(l.partitions[p].bytes - 1)
		}
	}
	return 0
}

// firstOfAtMost returns the first partition that is no larger than the bytes, or the number of partitions.
func (l *layout) firstOfAtMost(bytes int64) int {
	return sort.Search(len(l.partitions), func(p int) bool { return l.partitions[p].bytes <= bytes })
}

// keepSpreads makes the way that each partition lies now the worst that it may.
func (l *layout) keepSpreads() {
	for p := range l.partitions {
		l.partitions[p].limit = l.spreadWith(p, none, none)
	}
}

// none stands for no broker or no partition.
const none = -1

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

// canMove holds every rule for moving a replica to an open broker.
func (l *layout) canMove(p, from, to int) bool {
	return !l.brokers[to].held.has(p) && l.keepsRacks(p, from, to) && l.hasRoom(p, to)
}

func (l *layout) keepsRacks(p, from, to int) bool {
	return l.brokers[from].rack == l.brokers[to].rack || !l.spreadWith(p, from, to).worseThan(l.partitions[p].limit)
}

func (l *layout) hasRoom(p, to int) bool {
	cost := l.cost(p, to)
	return cost == 0 || cost <= l.brokers[to].Room-l.brokers[to].copied
}

// cost is what must be copied for a broker to hold a partition.
func (l *layout) cost(p, b int) int64 {
	if slices.Contains(l.partitions[p].before, b) {
		return 0
	}
	return l.partitions[p].bytes
}

func (l *layout) move(p, from, to int) {
	replicas := l.partitions[p].replicas
	replicas[slices.Index(replicas, from)] = to
	l.brokers[from].held.remove(p)
	l.brokers[to].held.add(p)
	l.tally(p, from, -1)
	l.tally(p, to, 1)
}

func (l *layout) tally(p, b, by int) {
	l.brokers[b].bytes += int64(by) * l.partitions[p].bytes
	l.brokers[b].copied += int64(by) * l.cost(p, b)
	l.brokers[b].ofTopic[l.partitions[p].topic] += int32(by)
}

// worstGrade is the highest that grade returns.
const worstGrade = 5

// grade ranks moves that do as much for the balance; the lowest is best. A move that spreads its topic comes
// before one that leaves it as even, and that before one that gathers it. Then a follower comes before a leader.
func (l *layout) grade(p, from, to int) int {
	topic := l.partitions[p].topic
	ahead := l.brokers[from].ofTopic[topic] - l.brokers[to].ofTopic[topic]
	grade := 2 * int(2-min(2, max(0, ahead)))
	if l.partitions[p].replicas[0] == from {
		grade++
	}
	return grade
}

func (l *layout) replicaCounts() []int {
	counts := make([]int, len(l.brokers))
	for _, p := range l.partitions {
		for _, b := range p.replicas {
			counts[b]++
		}
	}
	return counts
}

// restoreOrder puts each replica that stays back in its old place in the list.
func (l *layout) restoreOrder() {
	for _, p := range l.partitions {
		for place, b := range p.before {
			if now := slices.Index(p.replicas, b); now >= 0 {
				p.replicas[place], p.replicas[now] = b, p.replicas[place]
			}
		}
	}
}

func (p *partition) changed() bool { return !slices.Equal(p.before, p.replicas) }

func (l *layout) moves() []Move {
	var moves []Move
	for _, p := range l.partitions {
		if !p.changed() {
			continue
		}
		to := make([]int32, len(p.replicas))
		for i, b := range p.replicas {
			to[i] = l.brokers[b].ID
		}
		moves = append(moves, Move{Partition: p.index, To: to})
	}
	slices.SortFunc(moves, func(a, b Move) int { return a.Partition - b.Partition })
	return moves
}
