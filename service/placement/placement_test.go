package placement

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// inRacks returns brokers 1, 2, ..., one for each letter. A dash is a broker that is down.
func inRacks(racks string) (brokers []cluster.Broker) {
	for i, rack := range racks {
		if rack != '-' {
			brokers = append(brokers, cluster.Broker{ID: int32(i + 1), Rack: string(rack)})
		}
	}
	return brokers
}

func healthy(replicas ...int32) cluster.Partition {
	return cluster.Partition{Leader: replicas[0], Replicas: replicas, ISR: replicas}
}

func topicOf(partitions ...cluster.Partition) cluster.Topic {
	for i := range partitions {
		partitions[i].ID = int32(i)
	}
	return cluster.Topic{Partitions: partitions}
}

func loadOf(topics ...cluster.Topic) map[int32]int {
	load := map[int32]int{}
	for _, t := range topics {
		for _, p := range t.Partitions {
			for _, broker := range p.Replicas {
				load[broker]++
			}
		}
	}
	return load
}

func TestChoices(t *testing.T) {
	all := []int32{1, 2, 3}
	for name, test := range map[string]struct {
		partition cluster.Partition
		racks     string
		load      map[int32]int
		want      []int32
	}{
		"a new rack beats a light broker":  {healthy(1), "aab", map[int32]int{3: 99}, []int32{1, 3}},
		"the lighter broker":               {healthy(1), "abb", map[int32]int{2: 5}, []int32{1, 3}},
		"a broker that is down is no home": {healthy(1), "a-a", nil, []int32{1, 3}},
		"the doubled rack loses one":       {healthy(1, 2, 3), "aab", map[int32]int{3: 99}, []int32{1, 3}},
		"both leaders stay":                {cluster.Partition{Leader: 3, Replicas: all, ISR: all}, "aba", nil, []int32{1, 3}},
		"one replica is the leader":        {cluster.Partition{Leader: 3, Replicas: all, ISR: all}, "abc", nil, []int32{3}},
		"a lagging replica goes":           {cluster.Partition{Leader: 1, Replicas: all, ISR: []int32{1, 2}}, "aab", nil, []int32{1, 2}},
		"a dead preferred leader goes":     {cluster.Partition{Leader: 3, Replicas: all, ISR: []int32{3}}, "-bc", nil, []int32{3, 2}},
	} {
		got, err := Change(topicOf(test.partition), int32(len(test.want)), inRacks(test.racks), test.load)
		if diff := cmp.Diff(map[int32][]int32{0: test.want}, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestErrorsLeaveTheLoadAlone(t *testing.T) {
	for want, test := range map[string]struct {
		second cluster.Partition
		factor int32
		racks  string
	}{
		"partition 1 has no leader": {cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{3}}, 2, "ab-"},
		"broker 2, which is down":   {healthy(1, 2), 3, "a-cd"},
		"the cluster has 2":         {healthy(2), 3, "ab"},
		"use one from 1":            {healthy(2), 0, "ab"},
	} {
		topic := topicOf(healthy(1), test.second)
		load := loadOf(topic)
		if _, err := Change(topic, test.factor, inRacks(test.racks), load); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if !maps.Equal(load, loadOf(topic)) {
			t.Errorf("%s: the load became %v", want, load)
		}
	}
}

func TestTheTopicsOfAPlanSpread(t *testing.T) {
	load := map[int32]int{1: 6}
	for range 6 {
		if _, err := Change(topicOf(healthy(1)), 2, inRacks("abcd"), load); err != nil {
			t.Fatal(err)
		}
	}
	if want := map[int32]int{1: 6, 2: 2, 3: 2, 4: 2}; !maps.Equal(load, want) {
		t.Errorf("load = %v, want %v", load, want)
	}
}
