package observer

import (
	"fmt"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// BenchmarkQueueAtRest is one pass over 1,000 pending changes that hold, on a cluster of 50,000 topics.
func BenchmarkQueueAtRest(b *testing.B) {
	inherited := map[string]cluster.Setting{}
	for i := range 35 {
		inherited[fmt.Sprint("some.config.", i)] = cluster.Setting{Value: "604800000"}
	}
	partitions := make([]cluster.Partition, 6)
	for i := range partitions {
		partitions[i] = cluster.Partition{ID: int32(i), Replicas: []int32{1, 2, 3}, ISR: []int32{1, 2, 3}}
	}
	known := inventory.Known{Snapshot: &inventory.Snapshot{}}
	for i := range 50_000 {
		topic := cluster.Topic{Name: fmt.Sprintf("topic-%05d", i), Partitions: partitions, Configs: cluster.Configs{Inherited: inherited}}
		known.Snapshot.Topics = append(known.Snapshot.Topics, &inventory.Entry{Subject: rules.Subject{Topic: topic}})
	}
	queue := make([]watched, 1000)
	now := time.Now()
	for i := range queue {
		needs := resource.Needs{Topics: []string{known.Snapshot.Topics[50*i].Name}}
		queue[i].judged(needs, hashOf(known.Facts(needs, now)), 1, now)
	}
	for b.Loop() {
		for i := range queue {
			if queue[i].isDue(known, now) {
				b.Fatal("a plan would be read again")
			}
		}
	}
}
