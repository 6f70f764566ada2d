package move

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	// Window is the most partitions that a broker sends or receives at a time.
	Window = 5
	// reordersAtOnce bounds the partitions that only get another preferred leader, and so copy nothing.
	reordersAtOnce = 200
	topicsAtOnce   = 50
)

// Transfer is the move of one partition.
type Transfer struct {
	Partition     int32
	Before, After []int32
	Added         []int32
	// From sends the copies. It is the leader, or the preferred leader until the topic has been read.
	From int32
}

// TransfersOf lists an action's moves by partition.
func TransfersOf(action change.Action) []Transfer {
	before, after := action.Expect.Replicas(), action.Target.Replicas()
	var transfers []Transfer
	for _, id := range slices.Sorted(maps.Keys(after)) {
		transfers = append(transfers, Transfer{
			Partition: id,
			Before:    before[id],
			After:     after[id],
			Added:     cluster.Without(after[id], before[id]),
			From:      before[id][0],
		})
	}
	return transfers
}

// Receivers lists the brokers to which an action copies replicas. One that moves none has none.
func Receivers(action change.Action) (brokers []int32) {
	before := action.Expect.Replicas()
	for partition, after := range action.Target.Replicas() {
		brokers = append(brokers, cluster.Without(after, before[partition])...)
	}
	return union(brokers, nil)
}

// In finds the transfer's partition. It is false if the topic lacks it.
func (t Transfer) In(topic cluster.Topic) (cluster.Partition, bool) {
	if int(t.Partition) >= len(topic.Partitions) {
		return cluster.Partition{}, false
	}
	return topic.Partitions[t.Partition], true
}

// followLeaders notes who would send the transfers now.
func followLeaders(transfers []Transfer, topic cluster.Topic) {
	for i := range transfers {
		if p, exists := transfers[i].In(topic); exists {
			transfers[i].From = p.Leader
		}
	}
}

// slots counts the transfers under way at each broker.
type slots struct {
	used     map[int32]int
	reorders int
}

func (s slots) clone() slots { return slots{used: maps.Clone(s.used), reorders: s.reorders} }

func (s *slots) add(t Transfer) {
	if len(t.Added) == 0 {
		s.reorders++
		return
	}
	s.used[t.From]++
	for _, id := range t.Added {
		s.used[id]++
	}
}

// take adds the transfer if there is room for it.
func (s *slots) take(t Transfer) bool {
	isFull := func(id int32) bool { return s.used[id] >= Window }
	fits := s.reorders < reordersAtOnce
	if len(t.Added) > 0 {
		fits = !isFull(t.From) && !slices.ContainsFunc(t.Added, isFull)
	}
	if fits {
		s.add(t)
	}
	return fits
}

// takeAll returns those of the transfers for which there was room.
func (s *slots) takeAll(transfers []Transfer) (taken []Transfer) {
	for _, t := range transfers {
		if s.take(t) {
			taken = append(taken, t)
		}
	}
	return taken
}

// TargetDown says so if one of the transfers needs a broker that is down.
func TargetDown(view cluster.View, topic string, transfers ...Transfer) string {
	for _, t := range transfers {
		if down := HolderDown(view, topic, t.Added); down != "" {
			return down
		}
	}
	return ""
}

// HolderDown says so if one of the brokers that are to hold replicas of the topic is down.
func HolderDown(view cluster.View, topic string, brokers []int32) string {
	for _, id := range brokers {
		if !view.IsUp(id) {
			return fmt.Sprintf("broker %d, which is to hold replicas of %s, is down", id, topic)
		}
	}
	return ""
}

// whyStalled says why nothing can be copied for a transfer, or "" if something can.
func whyStalled(view cluster.View, topic cluster.Topic, t Transfer) string {
	if p, _ := t.In(topic); p.Offline() {
		return fmt.Sprintf("partition %d of %s has no leader to copy from", t.Partition, topic.Name)
	}
	return TargetDown(view, topic.Name, t)
}

// WhyWait says why a transfer should not start now, or "" if it may. A replica that stays and is catching up would be slowed
// by the throttle, so it goes first. One on a broker that is down does not hold the move up: the new copy is needed all the more.
func WhyWait(view cluster.View, topic cluster.Topic, t Transfer) string {
	if stalled := whyStalled(view, topic, t); stalled != "" {
		return stalled
	}
	p, _ := t.In(topic)
	for _, id := range cluster.Without(p.Replicas, p.ISR) {
		if view.IsUp(id) && slices.Contains(t.After, id) {
			return fmt.Sprintf("the replica of partition %d of %s on broker %d is out of sync", t.Partition, topic.Name, id)
		}
	}
	return ""
}

// ready returns the transfers that may start now, and why the first of the others may not.
func ready(view cluster.View, topic cluster.Topic, transfers []Transfer) (may []Transfer, wait string) {
	for _, t := range transfers {
		if why := WhyWait(view, topic, t); why == "" {
			may = append(may, t)
		} else if wait == "" {
			wait = why
		}
	}
	return may, wait
}
