package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// chooser picks the replicas of one partition at a time.
type chooser struct {
	factor int
	live   []int32          // sorted
	racks  map[int32]string // of the live brokers; those without a rack count as sharing one
	load   map[int32]int

	cordoned []int32
}

func newChooser(factor int, brokers []cluster.Broker, load map[int32]int) *chooser {
	c := &chooser{factor: factor, racks: make(map[int32]string, len(brokers)), load: make(map[int32]int, len(brokers))}
	for _, b := range brokers {
		c.racks[b.ID] = b.Rack
	}
	c.live = slices.Sorted(maps.Keys(c.racks))
	maps.Copy(c.load, load)
	return c
}

// choose returns fewer than factor replicas if the brokers run out. The load must leave the partition out.
func (c *chooser) choose(p cluster.Partition) []int32 {
	if len(p.Replicas) < c.factor {
		return c.fill(slices.Clone(p.Replicas), cluster.Without(c.ringAfter(p.Replicas[0]), c.cordoned), func(int32) int { return 0 })
	}
	kept := c.fill([]int32{p.Leader}, p.Replicas, func(broker int32) int { return c.expendable(p, broker) })
	first := p.Leader
	if slices.Contains(kept, p.Replicas[0]) {
		first = p.Replicas[0]
	}
	followers := slices.DeleteFunc(slices.Clone(p.Replicas), func(broker int32) bool { return broker == first || !slices.Contains(kept, broker) })
	return append([]int32{first}, followers...)
}

// fill adds candidates one by one: that of the lowest rank, then of the emptiest rack, then of the lightest load, then the earliest.
func (c *chooser) fill(replicas, candidates []int32, rank func(int32) int) []int32 {
	inRack := map[string]int{}
	for _, broker := range replicas {
		inRack[c.racks[broker]]++
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(broker int32) bool { return slices.Contains(replicas, broker) })
	for len(replicas) < c.factor && len(candidates) > 0 {
		best := slices.MinFunc(candidates, func(a, b int32) int {
			return cmp.Or(rank(a)-rank(b), inRack[c.racks[a]]-inRack[c.racks[b]], c.load[a]-c.load[b])
		})
		replicas = append(replicas, best)
		inRack[c.racks[best]]++
		candidates = slices.DeleteFunc(candidates, func(broker int32) bool { return broker == best })
	}
	return replicas
}

// expendable ranks a replica: the higher, the sooner it is dropped.
func (c *chooser) expendable(p cluster.Partition, broker int32) int {
	rank := 0
	switch {
	case !c.alive(broker):
		rank = 4
	case !slices.Contains(p.ISR, broker):
		rank = 2
	}
	if broker != p.Replicas[0] {
		rank++
	}
	return rank
}

// ringAfter lists the live brokers from the one after a leader, so that ties do not all fall to the lowest id.
func (c *chooser) ringAfter(leader int32) []int32 {
	i, _ := slices.BinarySearch(c.live, leader+1)
	return slices.Concat(c.live[i:], c.live[:i])
}

func (c *chooser) alive(broker int32) bool {
	_, alive := c.racks[broker]
	return alive
}

func (c *chooser) count(replicas []int32, by int) {
	for _, broker := range replicas {
		c.load[broker] += by
	}
}

func (c *chooser) weight(replicas []int32) (sum int) {
	for _, broker := range replicas {
		sum += c.load[broker]
	}
	return sum
}
