package balance

import (
	"cmp"
	"math"
	"slices"
)

// preference orders two brokers as places for a partition, the better first.
type preference func(p, a, b int) int

// emptiest prefers the broker with fewer bytes or, for a small partition, with fewer replicas.
func (d *drain) emptiest(p, i, j int) int {
	a, b := &d.brokers[i], &d.brokers[j]
	bytes := cmp.Compare(a.bytes, b.bytes)
	topic := cmp.Compare(a.ofTopic[d.partitions[p].topic], b.ofTopic[d.partitions[p].topic])
	if p >= d.firstSmall {
		return cmp.Or(a.count-b.count, topic, bytes)
	}
	return cmp.Or(bytes, topic, a.count-b.count)
}

// tightest prefers the broker with less room left, which saves the large gaps for the partitions that need them.
func (d *drain) tightest(_, i, j int) int {
	a, b := &d.brokers[i], &d.brokers[j]
	return cmp.Compare(a.Room-a.copied, b.Room-b.copied)
}

// pack places all the leaving replicas of the partitions afresh, and reports whether every broker has room for its part.
func (d *drain) pack(partitions []int, prefer preference) bool {
	d.undo(0)
	for _, p := range partitions {
		for _, from := range d.leaving(p) {
			d.move(p, from, d.bestPlace(p, from, prefer))
		}
	}
	d.repack()
	return len(d.overfull()) == 0
}

// bestPlace picks a broker that keeps the racks. It picks one without room only if none has room.
func (d *drain) bestPlace(p, from int, prefer preference) int {
	places := slices.DeleteFunc(d.spare(p), func(to int) bool { return d.bestSpread(p, from, to).worseThan(d.partitions[p].limit) })
	return slices.MinFunc(places, func(a, b int) int {
		return cmp.Or(cmp.Compare(d.lacks(p, a), d.lacks(p, b)), d.reluctance(a)-d.reluctance(b), prefer(p, a, b))
	})
}

func (d *drain) reluctance(b int) int {
	if d.brokers[b].LastResort {
		return 1
	}
	return 0
}

// overfull lists the brokers that have been given a copy without having room for it.
func (d *drain) overfull() []int {
	var overfull []int
	for _, s := range d.steps {
		if b := &d.brokers[s.to]; (b.copied > b.Room || d.tooLarge(s.p, s.to)) && b.held.has(s.p) && !slices.Contains(overfull, s.to) {
			overfull = append(overfull, s.to)
		}
	}
	return overfull
}

// lacks is how much more room a broker would need for a partition.
func (d *drain) lacks(p, b int) int64 {
	switch {
	case d.brokers[b].Room < 0 || d.tooLarge(p, b):
		return math.MaxInt64
	case d.partitions[p].bytes == 0:
		return 0
	}
	return max(0, d.brokers[b].copied+d.partitions[p].bytes-d.brokers[b].Room)
}

// repack moves and swaps the copies until no broker has more of them than it has room for, if it can.
func (d *drain) repack() {
	// The room becomes the top of a band, and is no rule meanwhile, since a step on the way may have to exceed it.
	a := d.aimAt(band{})
	rooms := make([]int64, len(d.brokers))
	for _, i := range d.open {
		b := &d.brokers[i]
		rooms[i] = b.Room
		a.bands[i].high = b.bytes - b.copied + min(max(0, b.Room), math.MaxInt64/4)
		b.Room = math.MaxInt64
	}
	if !a.reach() {
		// Sharing out the spare room can bring some to where it is needed.
		spare := func(b int) int64 { return a.bands[b].high - d.brokers[b].bytes }
		d.settle(d.firstEmpty, d.copied()/100_000, func(from, to int) int64 { return spare(to) - spare(from) })
		a.reach()
	}
	for _, b := range d.open {
		d.brokers[b].Room = rooms[b]
	}
}

// refuseOverflow places the copies on overfull brokers again, the largest first. Those that fit nowhere are obstacles.
func (d *drain) refuseOverflow() {
	overfull := d.overfull()
	var returned []step
	for p, part := range d.partitions {
		for place, b := range part.replicas {
			if slices.Contains(overfull, b) && d.isCopy(p, b) {
				d.move(p, b, part.before[place])
				returned = append(returned, step{p: p, from: part.before[place]})
			}
		}
	}
	for _, r := range returned {
		if to := d.bestPlace(r.p, r.from, d.tightest); d.hasRoom(r.p, to) {
			d.move(r.p, r.from, to)
		} else {
			d.refuse(r.p, r.from, NoRoom)
		}
	}
}
