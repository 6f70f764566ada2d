package balance

import "slices"

// WorsensRacks reports whether a partition lies on fewer racks after a move, or has more replicas in its fullest rack.
//
// Brokers without a rack count as one rack together, as they do for Kafka. A broker whose rack is unknown,
// or that is not among the brokers, counts as a rack of its own while it keeps its replica. If it gives
// the replica up, it counts as having been in the fullest rack, so that its replacement is never refused.
// A replica that is only added or only dropped is not held against the move.
func WorsensRacks(brokers []Broker, before, after []int32) bool {
	racks := numberRacks(brokers)
	racksOf := func(replicas []int32) []int {
		var result []int
		for _, id := range replicas {
			i := slices.IndexFunc(brokers, func(b Broker) bool { return b.ID == id })
			switch {
			case i >= 0 && !brokers[i].RackUnknown:
				result = append(result, racks[i])
			case slices.Contains(after, id):
				result = append(result, len(brokers)+slices.Index(after, id))
			}
		}
		return result
	}
	known := racksOf(before)
	limit := spreadOf(known).withUnknown(len(before) - len(known))
	limit.racks = min(limit.racks, len(after))
	limit.fullest += max(0, len(after)-len(before))
	return spreadOf(racksOf(after)).worseThan(limit)
}

// spread is how a partition lies across racks.
type spread struct {
	racks   int // how many it is on
	fullest int // the most replicas in one of them
}

// spreadOf takes the rack of each replica.
func spreadOf(racks []int) spread {
	var s spread
	for i, rack := range racks {
		same := 1
		for _, earlier := range racks[:i] {
			if earlier == rack {
				same++
			}
		}
		if same == 1 {
			s.racks++
		}
		s.fullest = max(s.fullest, same)
	}
	return s
}

// withUnknown adds replicas to the fullest rack.
func (s spread) withUnknown(replicas int) spread {
	s.fullest += replicas
	return s
}

func (s spread) worseThan(other spread) bool {
	return s.racks < other.racks || s.fullest > other.fullest
}

// numberRacks gives each broker the number of its rack, counting from 0. Each unknown rack has a number of its own.
func numberRacks(brokers []Broker) []int {
	var racks []int
	count := 0
	for i, b := range brokers {
		same := slices.IndexFunc(brokers[:i], func(other Broker) bool { return !other.RackUnknown && other.Rack == b.Rack })
		if same >= 0 && !b.RackUnknown {
			racks = append(racks, racks[same])
			continue
		}
		racks = append(racks, count)
		count++
	}
	return racks
}
