// Package placement chooses the replicas of partitions whose replication factor changes.
package placement

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Change returns the new replicas of each partition that does not have replicationFactor of them.
// Raising only adds replicas and lowering only drops them. The topic must not be moving.
//
// Lowering keeps the current leader, then replicas in sync, then the preferred leader. The preferred
// leader stays first; if it has to go, the current one takes its place. After that, replicas cover as
// many racks as they can, and lie on the brokers that hold the fewest.
//
// brokers are those alive. load counts each one's replicas, this topic's included. Unless there is
// an error, it is brought up to date, so that the topics of one plan spread.
func Change(topic cluster.Topic, replicationFactor int32, brokers []cluster.Broker, load map[int32]int) (map[int32][]int32, error) {
	return ChangeAvoiding(topic, replicationFactor, brokers, nil, load)
}

// ChangeAvoiding is Change, and adds no replica to the cordoned brokers. They keep those that they have.
func ChangeAvoiding(topic cluster.Topic, replicationFactor int32, brokers []cluster.Broker, cordoned []int32, load map[int32]int,
) (map[int32][]int32, error) {
	if replicationFactor < 1 {
		return nil, fmt.Errorf("the replication factor is %d; use one from 1 to the number of brokers", replicationFactor)
	}
	c := newChooser(int(replicationFactor), brokers, load)
	c.cordoned = cordoned
	changing := slices.DeleteFunc(slices.Clone(topic.Partitions), func(p cluster.Partition) bool { return len(p.Replicas) == c.factor })
	chosen := make(map[int32][]int32, len(changing))
	for _, p := range changing {
		if p.Offline() {
			return nil, fmt.Errorf("partition %d has no leader to copy from; bring back one of its brokers %v, then try again", p.ID, p.Replicas)
		}
		c.count(p.Replicas, -1)
		chosen[p.ID] = c.choose(p)
		c.count(chosen[p.ID], +1)
		if err := c.check(p, chosen[p.ID]); err != nil {
			return nil, err
		}
	}
	c.even(changing, chosen)
	if load != nil {
		maps.Copy(load, c.load)
	}
	return chosen, nil
}

// check refuses replicas with which the move could not finish.
func (c *chooser) check(p cluster.Partition, replicas []int32) error {
	for _, broker := range replicas {
		if !c.alive(broker) {
			return fmt.Errorf("partition %d would keep a replica on broker %d, which is down, so the move might never finish; "+
				"bring the broker back, or move its replicas away with kafka-reassign-partitions, then try again", p.ID, broker)
		}
	}
	if len(replicas) < c.factor && len(c.live) >= c.factor {
		return fmt.Errorf("partition %d can get only %d replicas, since the brokers %v are cordoned; add a broker, lift a cordon, or ask for fewer replicas",
			p.ID, len(replicas), c.cordoned)
	}
	if len(replicas) < c.factor {
		return fmt.Errorf("a replication factor of %d needs as many live brokers, and the cluster has %d; start more brokers, or ask for fewer replicas",
			c.factor, len(c.live))
	}
	return nil
}

// even chooses again for each partition, now that the others are placed, until none can do better.
// Every change lowers the sum of the loads' squares, so it ends.
func (c *chooser) even(partitions []cluster.Partition, chosen map[int32][]int32) {
	for improved := true; improved; {
		improved = false
		for _, p := range partitions {
			c.count(chosen[p.ID], -1)
			if other := c.choose(p); c.weight(other) < c.weight(chosen[p.ID]) {
				chosen[p.ID], improved = other, true
			}
			c.count(chosen[p.ID], +1)
		}
	}
}
