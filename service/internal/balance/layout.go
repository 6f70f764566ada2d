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
	openRacks  []int       // their racks
	// Partitions from firstSmall on are small, and from firstEmpty on empty.
	firstSmall, firstEmpty int
	// confined holds the partitions whose replicas can move only within their racks.
	confined set
	// onlyCopies says that a replica may move only if the plan has put it where it is, as in a drain.
	onlyCopies bool
	steps      []step // the moves so far, so that they can be undone
}

// step hands a partition's replica, or its lead, from one broker to another.
type step struct{ p, from, to int }

type broker struct {
	Broker
	rack    int
	open    bool
	leaving bool // it is being drained
	held    set
	had     set // what it held when this round of planning began
	count   int // of replicas
	bytes   int64
	copied  int64   // the bytes that the plan so far copies to it
	ofTopic []int32 // how many replicas it holds of each topic
}

type partition struct {
	index    int // in the Cluster
	topic    int
	bytes    int64
	before   []int  // its replicas when this round of planning began
	replicas []int  // its replicas in the plan so far
	limit    spread // it may not lie worse than this
}

// smallShare is the share of the cluster's bytes that its small partitions hold at most.
const smallShare = 0.01

func newLayout(c Cluster, draining []int32) *layout {
	l := &layout{partitions: make([]partition, len(c.Partitions)), confined: newSet(len(c.Partitions))}
	indexOf := map[int32]int{}
	racks := numberRacks(c.Brokers)
	for i, b := range c.Brokers {
		indexOf[b.ID] = i
		leaving := slices.Contains(draining, b.ID)
		open := !b.Down && !b.Cordoned && !leaving
		l.brokers = append(l.brokers, broker{Broker: b, rack: racks[i], open: open, leaving: leaving})
		if open {
			l.open = append(l.open, i)
		}
		if open && !slices.Contains(l.openRacks, racks[i]) {
			l.openRacks = append(l.openRacks, racks[i])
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
		l.brokers[b].had = newSet(len(l.partitions))
		l.brokers[b].ofTopic = make([]int32, len(topics))
	}
	for p := range l.partitions {
		for _, b := range l.partitions[p].replicas {
			l.brokers[b].held.add(p)
			l.brokers[b].had.add(p)
			l.tally(p, b, 1)
		}
		l.setLimit(p, l.spreadWith(p, none, none))
	}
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

// setLimit sets the worst that a partition may lie. It is confined if no rack may then take another of its replicas.
func (l *layout) setLimit(p int, limit spread) {
	part := &l.partitions[p]
	part.limit = limit
	l.confined.add(p)
	if slices.ContainsFunc(l.openRacks, func(rack int) bool { return l.inRack(part.replicas, rack) < limit.fullest }) {
		l.confined.remove(p)
	}
}

func (l *layout) inRack(replicas []int, rack int) (count int) {
	for _, b := range replicas {
		if l.brokers[b].rack == rack {
			count++
		}
	}
	return count
}

func (l *layout) copied() (bytes int64) {
	for _, b := range l.open {
		bytes += l.brokers[b].copied
	}
	return bytes
}

// mean is that of the open brokers' bytes.
func (l *layout) mean() float64 {
	var total int64
	for _, b := range l.open {
		total += l.brokers[b].bytes
	}
	return float64(total) / float64(max(1, len(l.open)))
}

// loads returns each broker's bytes.
func (l *layout) loads() []int64 {
	loads := make([]int64, len(l.brokers))
	for b := range loads {
		loads[b] = l.brokers[b].bytes
	}
	return loads
}

func (p *partition) changed() bool { return !slices.Equal(p.before, p.replicas) }

// moves lists what differs from the cluster that the layout was made of.
func (l *layout) moves(c Cluster) []Move {
	var moves []Move
	var to []int32
	for _, p := range l.partitions {
		to = to[:0]
		for _, b := range p.replicas {
			to = append(to, l.brokers[b].ID)
		}
		if !slices.Equal(to, c.Partitions[p.index].Replicas) {
			moves = append(moves, Move{Partition: p.index, To: slices.Clone(to)})
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return a.Partition - b.Partition })
	return moves
}
