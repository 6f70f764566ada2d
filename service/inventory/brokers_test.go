package inventory

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// largeSnapshot has topics of two partitions of 1 GiB, with three replicas on all the brokers but the last.
func largeSnapshot(topics int, brokers int32) (*Snapshot, []*Entry, cluster.ReplicaSizes) {
	s := &Snapshot{}
	sizes := cluster.ReplicaSizes{Directories: map[int32][]cluster.Directory{}}
	for id := range brokers {
		s.Brokers = append(s.Brokers, cluster.Broker{ID: id, Host: "host", Rack: fmt.Sprint(id % 3)})
		sizes.Directories[id] = nil
	}
	entries := make([]*Entry, topics)
	for i := range entries {
		topic := cluster.Topic{Name: fmt.Sprintf("topic-%06d", i)}
		for id := range int32(2) {
			first := int32(2*i) + id
			replicas := []int32{first % (brokers - 1), (first + 1) % (brokers - 1), (first + 2) % (brokers - 1)}
			topic.Partitions = append(topic.Partitions, cluster.Partition{ID: id, Leader: replicas[i%2], Replicas: replicas, ISR: replicas})
		}
		sizes.Topics = append(sizes.Topics, slices.Repeat([]cluster.Figure{cluster.Known(1 << 30)}, 6))
		entries[i] = withFiguresOf(topic, nil)
		entries[i].setSizes(sizes, i)
	}
	s.setBrokers(entries, sizes, nil, memory{})
	return s.withTopics(entries), entries, sizes
}

func TestARecountGivesWhatAWholeCountWould(t *testing.T) {
	s, entries, sizes := largeSnapshot(20, 5)
	recounted, counted := *s, *s
	if recounted.recountBrokers(s.Brokers, entries[:7], entries[:3]) {
		t.Error("a broker is said to have come or gone")
	}
	counted.setBrokers(slices.Concat(entries[:3], entries[7:]), sizes, nil, memory{})
	if !reflect.DeepEqual(recounted.AllBrokers, counted.AllBrokers) || reflect.DeepEqual(s.AllBrokers, counted.AllBrokers) {
		t.Errorf("before:    %+v\nrecounted: %+v\ncounted:   %+v", s.AllBrokers, recounted.AllBrokers, counted.AllBrokers)
	}
}

func TestAWriteShowsBrokersThatCameOrWentSinceTheRead(t *testing.T) {
	s, _, _ := largeSnapshot(20, 5)
	entry := &Entry{}
	entry.Partitions = []cluster.Partition{{Leader: 9, Replicas: []int32{9}, ISR: []int32{9}}}
	changed := s.recountBrokers(append(slices.Clone(s.Brokers[1:]), cluster.Broker{ID: 9, Host: "new"}), nil, []*Entry{entry})
	gone, _ := cluster.FindBroker(s.AllBrokers, 0)
	come, _ := cluster.FindBroker(s.AllBrokers, 9)
	if !changed || !gone.Down || gone.Rack != "0" || gone.Size().Known || come.Down || come.Replicas != 1 || come.Size().Known {
		t.Errorf("changed: %t\ngone: %+v\ncome: %+v", changed, gone, come)
	}
}

func BenchmarkBrokersOf50000Topics(b *testing.B) {
	s, entries, sizes := largeSnapshot(50_000, 31)
	b.Run("a read", func(b *testing.B) {
		for b.Loop() {
			for i, entry := range entries {
				entry.setSizes(sizes, i)
			}
			s.setBrokers(entries, sizes, nil, memory{})
		}
	})
	b.Run("a write", func(b *testing.B) {
		for b.Loop() {
			next := Snapshot{AllBrokers: s.AllBrokers, brokerEnv: s.brokerEnv}
			next.recountBrokers(s.Brokers, entries[:1], entries[:1])
			next.auditBrokers()
		}
	})
}
