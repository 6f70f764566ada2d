package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func drain(brokers ...int32) object { return object{"op": "drain_brokers", "brokers": brokers} }

func rebalance(pattern string) object { return object{"op": "rebalance", "topic": pattern} }

func elect(topic string) object { return object{"op": "elect_leaders", "topic": topic} }

// moveTo places the first partitions of a topic.
func moveTo(topic string, partitions ...[]int32) object {
	var replicas []object
	for i, brokers := range partitions {
		replicas = append(replicas, object{"partition": i, "brokers": brokers})
	}
	return object{"op": "move_replicas", "topic": topic, "replicas": replicas}
}

func dryRun(c apitest.Client, operations ...object) apitest.Reply {
	return c.Post(apitest.Main+"/changes?dry_run", object{"operations": operations})
}

// place moves a topic's partitions as another tool would, and returns once they have arrived.
func place(t *testing.T, kafka *apitest.Kafka, topic string, partitions ...[]int32) {
	t.Helper()
	for i, brokers := range partitions {
		placeFromOutside(t, kafka, topic, int32(i), brokers...)
	}
	awaitPlacement(t, kafka, topic, partitions)
	testenv.Eventually(t, topic+" to be in sync", func() bool {
		return !slices.ContainsFunc(kafka.Client.SeedBrokers(), func(broker *kgo.Broker) bool {
			return slices.ContainsFunc(placementOn(t, broker, topic), func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < len(p.Replicas) })
		})
	})
}

// misleadWith leaves a topic of one partition preferring one broker, and led by the other.
func misleadWith(t *testing.T, kafka *apitest.Kafka, topic string, preferred, leader int32) {
	t.Helper()
	place(t, kafka, topic, []int32{leader})
	place(t, kafka, topic, []int32{preferred, leader})
}

func replicasOf(t *testing.T, kafka *apitest.Kafka, topic string) [][]int32 {
	t.Helper()
	return replicaLists(placementOn(t, kafka.Client.SeedBrokers()[0], topic))
}

func leadersOf(t *testing.T, kafka *apitest.Kafka, topic string) []int32 {
	t.Helper()
	return wire.Each(placementOn(t, kafka.Client.SeedBrokers()[0], topic), func(p kmsg.MetadataResponseTopicPartition) int32 { return p.Leader })
}

// stepOn returns the step that writes a topic.
func stepOn(t *testing.T, c wire.Change, topic string) wire.Step {
	t.Helper()
	i := slices.IndexFunc(c.Steps, func(step wire.Step) bool { return step.Resource.Name == topic })
	if i < 0 {
		t.Fatalf("no step is on %s: %s", topic, c.Summary)
	}
	return c.Steps[i]
}

// awaitChange returns the change once it passes the test.
func awaitChange(t *testing.T, s *apitest.Service, c wire.Change, what string, holds func(wire.Change) bool) wire.Change {
	t.Helper()
	testenv.Eventually(t, what, func() bool {
		c = s.Viewer.Get(apitest.Path(c)).Change(200)
		return holds(c)
	})
	return c
}

// The rows of crashActions.
var (
	moveCrash = crashAction{
		name: "move_replicas", key: kmsg.AlterPartitionAssignments, event: "topic.updated",
		prepare: func(c *crashScene) { place(c.t, c.kafka, c.topic, []int32{1}) },
		op:      func(c *crashScene) object { return moveTo(c.topic, []int32{2}) },
		done:    func(c *crashScene) bool { return fmt.Sprint(replicasOf(c.t, c.kafka, c.topic)) == "[[2]]" },
	}
	electionCrash = crashAction{
		name: "elect_leaders", key: kmsg.ElectLeaders, event: "topic.leaders_elected",
		prepare: func(c *crashScene) { misleadWith(c.t, c.kafka, c.topic, 1, 2) },
		op:      func(c *crashScene) object { return elect(c.topic) },
		done:    func(c *crashScene) bool { return leadersOf(c.t, c.kafka, c.topic)[0] == 1 },
	}
)

// The rows of releaseActions.
var (
	moveRelease = releaseAction{
		op:   func(name string) object { return withField(moveTo(name, []int32{2}), "throttle", 10<<20) },
		done: func(r *releaseScene, name string) bool { return fmt.Sprint(replicasOf(r.t, r.kafka, name)) == "[[2]]" },
	}
	drainRelease = releaseAction{
		after: "move_replicas",
		op: func(name string) object {
			if strings.HasPrefix(name, "applied.") {
				return drain(3)
			}
			return drain(4)
		},
		done: func(r *releaseScene, name string) bool { return slices.Contains(replicasOf(r.t, r.kafka, name)[0], 2) },
	}
	electionRelease = releaseAction{
		op:   elect,
		done: func(r *releaseScene, name string) bool { return leadersOf(r.t, r.kafka, name)[0] == 1 },
	}
)
