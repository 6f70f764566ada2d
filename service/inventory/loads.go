package inventory

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// brokerBytes is what a topic's logs take on one broker.
type brokerBytes struct {
	broker int32
	bytes  int64
}

func bytesByBroker(partitions []cluster.Partition, sizes cluster.TopicSizes, measured func(broker int32) bool) (sums []brokerBytes) {
	for p, replicas := range sizes.ByPartition(partitions) {
		for r, broker := range p.Replicas {
			bytes := replicas[r].Value
			if bytes == 0 || !measured(broker) {
				continue
			}
			if i := slices.IndexFunc(sums, func(sum brokerBytes) bool { return sum.broker == broker }); i >= 0 {
				sums[i].bytes += bytes
			} else {
				sums = append(sums, brokerBytes{broker, bytes})
			}
		}
	}
	return sums
}

// loads adds topics up by broker. They can be taken off again, so a write costs only as much as the topics that it touches.
type loads map[int32]*cluster.Load

func (l loads) of(broker int32) *cluster.Load {
	load := l[broker]
	if load == nil {
		load = &cluster.Load{}
		l[broker] = load
	}
	return load
}

func (l loads) add(e *Entry)    { l.count(e, +1) }
func (l loads) remove(e *Entry) { l.count(e, -1) }

func (l loads) count(e *Entry, by int) {
	for _, p := range e.Partitions {
		for i, broker := range p.Replicas {
			load := l.of(broker)
			inSync := !p.Offline() && slices.Contains(p.ISR, broker)
			load.Replicas += by
			if !inSync {
				load.OutOfSync += by
			}
			if broker == p.Leader {
				load.Leaders += by
			}
			if i == 0 {
				load.Preferred += by
			}
			if i == 0 && inSync && broker != p.Leader {
				load.Electable += by
			}
		}
	}
	for _, sum := range e.onDisks {
		l.of(sum.broker).Bytes += int64(by) * sum.bytes
	}
}

// BrokersWith returns AllBrokers with the load of only the topics that match.
func (s *Snapshot) BrokersWith(matches func(topic string) bool) []cluster.BrokerState {
	matching := loads{}
	for _, entry := range s.Topics {
		if matches(entry.Name) {
			matching.add(entry)
		}
	}
	brokers := slices.Clone(s.AllBrokers)
	for i, b := range brokers {
		brokers[i].Load = *matching.of(b.ID)
	}
	return brokers
}
