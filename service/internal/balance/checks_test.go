package balance

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

// The checks count for themselves, and use nothing of the planner but WorsensRacks. A broker's index is its id less one.

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func sumByBroker(c Cluster, of func(p Partition, place int) int64) []int64 {
	sums := make([]int64, len(c.Brokers))
	for _, p := range c.Partitions {
		for place, id := range p.Replicas {
			sums[id-1] += of(p, place)
		}
	}
	return sums
}

func bytesOf(c Cluster) []int64 {
	return sumByBroker(c, func(p Partition, _ int) int64 { return p.Bytes })
}

func replicasOf(c Cluster) []int64 {
	return sumByBroker(c, func(Partition, int) int64 { return 1 })
}

func leadersOf(c Cluster) []int64 {
	return sumByBroker(c, func(_ Partition, place int) int64 { return int64(1 - min(1, place)) })
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}

func span(values []int64) int64 { return slices.Max(values) - slices.Min(values) }

func isOpen(b Broker) bool { return !b.Down && !b.Cordoned }

// ofOpen keeps the values of the brokers that may get replicas.
func ofOpen(c Cluster, values []int64) (kept []int64) {
	for i, b := range c.Brokers {
		if isOpen(b) {
			kept = append(kept, values[i])
		}
	}
	return kept
}

func meanOf(c Cluster) float64 {
	bytes := ofOpen(c, bytesOf(c))
	return float64(sum(bytes)) / float64(max(1, len(bytes)))
}

// outsideBy gives each open broker's distance from 10% around the mean, and 0 for the others.
func outsideBy(c Cluster) []int64 {
	bytes := bytesOf(c)
	open := ofOpen(c, bytes)
	total, tenths := sum(open), 10*int64(len(open))
	for i, b := range c.Brokers {
		if isOpen(b) {
			bytes[i] = max(0, (9*total+tenths-1)/tenths-bytes[i], bytes[i]-11*total/tenths)
		} else {
			bytes[i] = 0
		}
	}
	return bytes
}

// copiedTo gives the bytes that each broker has to copy to get from one layout to another.
func copiedTo(before, after Cluster) []int64 {
	copied := make([]int64, len(before.Brokers))
	for i, p := range after.Partitions {
		for _, id := range p.Replicas {
			if !slices.Contains(before.Partitions[i].Replicas, id) {
				copied[id-1] += p.Bytes
			}
		}
	}
	return copied
}

// carryOut checks what every plan must keep to, and returns the cluster after it.
func carryOut(t testing.TB, c Cluster, plan Plan) Cluster {
	t.Helper()
	after := Cluster{Brokers: slices.Clone(c.Brokers), Partitions: slices.Clone(c.Partitions)}
	for i, move := range plan.Moves {
		from := c.Partitions[move.Partition].Replicas
		fail := func(what string) {
			t.Fatalf("the move of partition %d from %v to %v %s", move.Partition, from, move.To, what)
		}
		switch {
		case i > 0 && plan.Moves[i-1].Partition >= move.Partition:
			fail("is out of order")
		case slices.Equal(from, move.To):
			fail("changes nothing")
		case len(from) != len(move.To):
			fail("changes the replication factor")
		case len(slices.Compact(slices.Sorted(slices.Values(move.To)))) != len(move.To):
			fail("repeats a broker")
		case len(plan.Obstacles) == 0 && WorsensRacks(c.Brokers, from, move.To):
			fail("worsens its racks")
		}
		for place, id := range move.To {
			if !isOpen(c.Brokers[id-1]) && (!slices.Contains(from, id) || place == 0 && from[0] != id) {
				fail("gives a replica or the lead to a broker that is down or cordoned")
			}
		}
		after.Partitions[move.Partition].Replicas = move.To
	}
	was, is := bytesOf(c), bytesOf(after)
	for i, copied := range copiedTo(c, after) {
		if copied > max(0, c.Brokers[i].Room) {
			t.Fatalf("broker %d gets %d bytes, and has room for %d", i+1, copied, c.Brokers[i].Room)
		}
		after.Brokers[i].Room -= is[i] - was[i]
	}
	return after
}

// cheapest tries every layout in which each partition's replicas are allowed and its racks no worse. It returns
// the least that one of them copies within the brokers' room and is accepted, and whether there is any.
func cheapest(c Cluster, allowed func(before, after []int32) bool, accepted func(Cluster) bool) (int64, bool) {
	choices := make([][][]int32, len(c.Partitions))
	for i, p := range c.Partitions {
		for mask := range 1 << len(c.Brokers) {
			var ids []int32
			for j, b := range c.Brokers {
				if mask&(1<<j) != 0 {
					ids = append(ids, b.ID)
				}
			}
			if len(ids) == len(p.Replicas) && allowed(p.Replicas, ids) && !WorsensRacks(c.Brokers, p.Replicas, ids) {
				choices[i] = append(choices[i], ids)
			}
		}
	}
	least := int64(math.MaxInt64)
	after := Cluster{Brokers: c.Brokers, Partitions: slices.Clone(c.Partitions)}
	var try func(i int)
	try = func(i int) {
		if i < len(choices) {
			for _, after.Partitions[i].Replicas = range choices[i] {
				try(i + 1)
			}
			return
		}
		if !accepted(after) {
			return
		}
		copied := copiedTo(c, after)
		if !slices.ContainsFunc(c.Brokers, func(b Broker) bool { return copied[b.ID-1] > b.Room }) {
			least = min(least, sum(copied))
		}
	}
	try(0)
	return least, least < math.MaxInt64
}
