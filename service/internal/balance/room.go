package balance

import (
	"math"
	"slices"
)

// lacks is how much more room a broker would need for a partition.
func (d *drain) lacks(p, b int) int64 {
	switch {
	case d.brokers[b].Room < 0:
		return math.MaxInt64
	case d.partitions[p].bytes == 0:
		return 0
	}
	return max(0, d.brokers[b].copied+d.partitions[p].bytes-d.brokers[b].Room)
}

// repack moves and swaps the copies until no broker has more of them than it has room for, if it can.
func (d *drain) repack() {
	// The room becomes the top of a band, and is no rule meanwhile, since a step on the way may have to exceed it.
	a := aim{d.layout, make([]band, len(d.brokers))}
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
	overfull := slices.DeleteFunc(slices.Clone(d.open), func(b int) bool { return d.brokers[b].copied <= d.brokers[b].Room })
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
		if to := d.bestPlace(r.p, r.from); d.hasRoom(r.p, to) {
			d.move(r.p, r.from, to)
		} else {
			d.refuse(r.p, r.from, NoRoom)
		}
	}
}
