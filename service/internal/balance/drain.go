package balance

import (
	"cmp"
	"slices"
)

// Drain replaces the replicas on the brokers, live or dead, and no others. It leaves the open brokers' bytes,
// then their numbers of replicas, then those of preferred leaders, as even as it can with those replicas alone.
func Drain(c Cluster, brokers []int32) Plan {
	if !slices.ContainsFunc(c.Brokers, func(b Broker) bool { return b.LastResort }) {
		return drainOnto(c, brokers)
	}
	// The packing tries harder where it cannot spill onto a last resort.
	without := Cluster{Brokers: slices.Clone(c.Brokers), Partitions: c.Partitions}
	for i, b := range without.Brokers {
		without.Brokers[i].Cordoned = b.Cordoned || b.LastResort
	}
	if plan := drainOnto(without, brokers); len(plan.Obstacles) == 0 {
		return plan
	}
	return drainOnto(c, brokers)
}

func drainOnto(c Cluster, brokers []int32) Plan {
	d := &drain{layout: newLayout(c, brokers)}
	d.onlyCopies = true
	var plan Plan
	for _, b := range d.brokers {
		if b.leaving {
			plan.LeastBytes += b.bytes
		}
	}

	var free []int // the partitions that brokers and racks let go
	for p := range d.partitions {
		if leaving := d.leaving(p); len(leaving) > 0 && d.check(p, leaving) {
			free = append(free, p)
		}
	}
	if !d.pack(free, d.emptiest) && !d.pack(free, d.tightest) {
		d.refuseOverflow()
	}
	d.settleBytes(d.firstSmall)
	for changed := true; changed; {
		changed = d.evenCounts(d.canMove)
	}
	d.chooseLeaders()

	plan.Moves = d.moves(c)
	plan.Obstacles = d.obstacles
	slices.SortFunc(plan.Obstacles, func(a, b Obstacle) int {
		return cmp.Or(a.Partition-b.Partition, cmp.Compare(a.Broker, b.Broker))
	})
	return plan
}

type drain struct {
	*layout
	obstacles []Obstacle
}

func (d *drain) refuse(p, b int, reason Reason) {
	d.obstacles = append(d.obstacles, Obstacle{Partition: d.partitions[p].index, Broker: d.brokers[b].ID, Reason: reason})
}

// leaving lists the replicas of a partition that have yet to leave.
func (d *drain) leaving(p int) []int {
	var leaving []int
	for _, b := range d.partitions[p].replicas {
		if d.brokers[b].leaving {
			leaving = append(leaving, b)
		}
	}
	return leaving
}

// spare lists the open brokers that do not hold a partition.
func (d *drain) spare(p int) []int {
	return slices.DeleteFunc(slices.Clone(d.open), func(b int) bool { return d.brokers[b].held.has(p) })
}

// check reports whether brokers and racks let all the leaving replicas go, and notes the obstacles if not.
func (d *drain) check(p int, leaving []int) bool {
	spare := d.spare(p)
	if len(spare) < len(leaving) {
		for _, b := range leaving[len(spare):] {
			d.refuse(p, b, TooFewBrokers)
		}
		return false
	}

	part := &d.partitions[p]
	var known []int
	for _, b := range part.replicas {
		if !d.brokers[b].leaving || !d.brokers[b].RackUnknown {
			known = append(known, d.brokers[b].rack)
		}
	}
	unknown := len(part.replicas) - len(known)
	best := d.bestSpread(p, none, none)
	if !best.worseThan(spreadOf(known).withUnknown(unknown)) {
		if unknown > 0 {
			// Nobody knows how well the partition lay, so it has to lie as well as it can.
			d.setLimit(p, best)
		}
		return true
	}

	// The obstacles are the replicas whose own rack has no broker left for them.
	for _, b := range leaving {
		if i := slices.IndexFunc(spare, func(to int) bool { return d.brokers[to].rack == d.brokers[b].rack }); i >= 0 {
			spare = slices.Delete(spare, i, i+1)
		} else if !d.brokers[b].RackUnknown {
			d.refuse(p, b, FewerRacks)
		}
	}
	return false
}

// bestSpread is how a partition would lie with one replica moved, and each other that leaves in the least used rack.
func (d *drain) bestSpread(p, from, to int) spread {
	replicas := make([]int, 0, 8)
	for _, b := range d.partitions[p].replicas {
		if b == from {
			replicas = append(replicas, to)
		} else if !d.brokers[b].leaving {
			replicas = append(replicas, b)
		}
	}
	for len(replicas) < len(d.partitions[p].replicas) {
		spare := slices.DeleteFunc(d.spare(p), func(b int) bool { return slices.Contains(replicas, b) })
		replicas = append(replicas, slices.MinFunc(spare, func(a, b int) int {
			return d.inRack(replicas, d.brokers[a].rack) - d.inRack(replicas, d.brokers[b].rack)
		}))
	}
	for i, b := range replicas {
		replicas[i] = d.brokers[b].rack
	}
	return spreadOf(replicas)
}

// chooseLeaders reorders only the partitions that move. A replica that stays has the records already,
// so a new one is put first only where the preferred leaders do not come out even otherwise.
func (d *drain) chooseLeaders() {
	stays := func(p, b int) bool { return !d.isCopy(p, b) }
	var moved []int
	for p := range d.partitions {
		part := &d.partitions[p]
		if !part.changed() {
			continue
		}
		moved = append(moved, p)
		if first := part.replicas[0]; stays(p, first) && !d.brokers[first].Down {
			continue
		}
		next := slices.IndexFunc(part.replicas, func(b int) bool { return d.brokers[b].open && stays(p, b) })
		if next < 0 {
			next = slices.IndexFunc(part.replicas, func(b int) bool { return d.brokers[b].open })
		}
		d.putFirst(p, part.replicas[next])
	}
	d.evenLeaders(moved, stays)
	d.evenLeaders(moved, anyReplica)
}
