package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// racks holds each broker's rack. Brokers without one share a rack, as they do for Kafka.
type racks map[int32]string

func racksOf(brokers []cluster.BrokerState) racks {
	byID := make(racks, len(brokers))
	for _, b := range brokers {
		byID[b.ID] = b.Rack
	}
	return byID
}

// allow reports whether a replica can pass from one broker to another, and leave its partition no worse spread across racks.
func (r racks) allow(replicas []int32, from, to int32) bool {
	if slices.Contains(replicas, to) {
		return false
	}
	left, entered := r[from], r[to]
	if left == entered {
		return true
	}
	lead := 0
	for _, broker := range replicas {
		switch r[broker] {
		case left:
			lead++
		case entered:
			lead--
		}
	}
	return lead > 0
}

// room is how much may be copied to a broker before its disk counts as filling. A disk of unknown size sets no limit.
func room(b cluster.BrokerState) int64 {
	if !b.Disk.Usable.Known {
		return math.MaxInt64
	}
	return max(0, b.Disk.Usable.Value-b.Disk.Total.Value/100*freePercent)
}

// roomIsUnknown reports whether a broker could be given replicas without anyone knowing that they fit. Such a plan is blocked.
func roomIsUnknown(b cluster.BrokerState) bool { return b.Open() && !b.Disk.Usable.Known }

// drainObstacle says why a broker that is down might not be drained, or is empty if each of its replicas has a place.
// It errs on the side of an obstacle, since a fix that is refused is worse than none.
func drainObstacle(dead cluster.BrokerState, brokers []cluster.BrokerState, topics []*Subject) string {
	var open []int32
	rooms := map[int32]int64{}
	for _, b := range brokers {
		if isMissed(b) && b.ID != dead.ID {
			return fmt.Sprintf("broker %d is down too", b.ID)
		}
		if !dead.Identified() && b.Rack != "" {
			return "its rack is unknown"
		}
		if roomIsUnknown(b) {
			return fmt.Sprintf("the free disk of broker %d is unknown", b.ID)
		}
		if b.Open() {
			open = append(open, b.ID)
			rooms[b.ID] = room(b)
		}
	}
	racks := racksOf(brokers)
	if dead.Rack != "" && !slices.ContainsFunc(open, func(id int32) bool { return racks[id] == dead.Rack }) {
		return "no other broker of its rack can take replicas"
	}
	for _, s := range topics {
		for i, p := range s.Partitions {
			if !slices.Contains(p.Replicas, dead.ID) {
				continue
			}
			if p.Offline() {
				return "some of its partitions have no leader to copy from"
			}
			if len(p.ISR) < len(p.Replicas)-1 {
				return "other replicas of its partitions are being moved, or are catching up"
			}
			taker, found := int32(0), false
			for _, id := range open {
				if (!found || rooms[id] > rooms[taker]) && racks.allow(p.Replicas, dead.ID, id) {
					taker, found = id, true
				}
			}
			if !found {
				return "for some of its replicas there is no other broker, or none in a fitting rack"
			}
			rooms[taker] -= partitionBytes(s, i)
			if rooms[taker] < 0 {
				return "the other brokers have too little disk"
			}
		}
	}
	return ""
}

// partitionBytes is the size of one copy of the i-th partition, or 0 if that is unknown.
func partitionBytes(s *Subject, i int) int64 {
	if i >= len(s.Sizes) {
		return 0
	}
	return s.Sizes[i].Value
}
