package placement

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// scene is a topic on a cluster of which some brokers are down.
type scene struct {
	topic   cluster.Topic
	factor  int
	brokers []cluster.Broker
	racks   map[int32]string // of the live brokers
	load    map[int32]int
}

func drawScene(t *rapid.T) scene {
	letters := rapid.StringMatching(`[abc]([abc]{0,7}|[abc-]{0,7})`).Draw(t, "racks")
	s := scene{brokers: inRacks(letters), racks: map[int32]string{}, factor: rapid.IntRange(1, min(len(letters), 5)).Draw(t, "factor")}
	for _, b := range s.brokers {
		s.racks[b.ID] = b.Rack
	}
	ids := []int32{1, 2, 3, 4, 5, 6, 7, 8}[:len(letters)]
	for id := range rapid.Int32Range(1, 12).Draw(t, "partitions") {
		p := cluster.Partition{ID: id, Leader: cluster.NoLeader}
		p.Replicas = rapid.Permutation(ids).Draw(t, "replicas")[:rapid.IntRange(1, len(ids)).Draw(t, "count")]
		if alive := s.alive(p.Replicas); len(alive) > 0 {
			p.Leader = rapid.SampledFrom(alive).Draw(t, "leader")
			p.ISR = slices.DeleteFunc(alive, func(b int32) bool { return b != p.Leader && rapid.IntRange(0, 4).Draw(t, "lag") == 4 })
		}
		s.topic.Partitions = append(s.topic.Partitions, p)
	}
	s.load = loadOf(s.topic)
	for _, id := range ids {
		s.load[id] += rapid.IntRange(0, 6).Draw(t, "other replicas")
	}
	return s
}

func (s scene) alive(brokers []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(brokers), func(b int32) bool { return s.racks[b] == "" })
}

func (s scene) impossible(p cluster.Partition) bool {
	alive := len(s.alive(p.Replicas))
	if len(p.Replicas) < s.factor {
		return alive < len(p.Replicas) || len(s.brokers) < s.factor
	}
	return len(p.Replicas) > s.factor && alive < s.factor
}

func without(all, some []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(all), func(b int32) bool { return slices.Contains(some, b) })
}

func TestProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		load, wantLoad := maps.Clone(s.load), maps.Clone(s.load)
		changed, err := Change(s.topic, int32(s.factor), s.brokers, load)
		if (err != nil) != slices.ContainsFunc(s.topic.Partitions, s.impossible) {
			t.Fatalf("error = %v", err)
		}
		again, _ := Change(s.topic, int32(s.factor), rapid.Permutation(s.brokers).Draw(t, "order"), maps.Clone(s.load))
		if !cmp.Equal(changed, again) {
			t.Fatalf("%v, and then %v", changed, again)
		}
		for _, p := range s.topic.Partitions {
			replicas, listed := changed[p.ID]
			if listed != (err == nil && len(p.Replicas) != s.factor) {
				t.Fatalf("partition %+v: listed = %t", p, listed)
			}
			if !listed {
				continue
			}
			s.checkReplicas(t, p, replicas)
			s.checkNoSwapIsBetter(t, p, replicas, load)
			for _, b := range p.Replicas {
				wantLoad[b]--
			}
			for _, b := range replicas {
				wantLoad[b]++
			}
		}
		if !maps.Equal(load, wantLoad) {
			t.Fatalf("load = %v, want %v", load, wantLoad)
		}
	})
}

func (s scene) checkReplicas(t *rapid.T, p cluster.Partition, replicas []int32) {
	added, dropped := without(replicas, p.Replicas), without(p.Replicas, replicas)
	preferredMayGo := len(dropped) > 0 && (s.factor == 1 || !slices.Contains(p.ISR, p.Replicas[0]))
	for property, holds := range map[string]bool{
		"that many distinct live brokers": len(replicas) == s.factor && len(slices.Compact(slices.Sorted(slices.Values(s.alive(replicas))))) == s.factor,
		"only adds or only drops":         len(added) == 0 || len(dropped) == 0,
		"keeps the leader":                slices.Contains(replicas, p.Leader),
		"the preferred leader is first":   replicas[0] == p.Replicas[0] || preferredMayGo && replicas[0] == p.Leader,
		"keeps those in sync":             len(without(p.ISR, dropped)) == min(len(p.ISR), s.factor),
	} {
		if !holds {
			t.Fatalf("%+v became %v, against: %s", p, replicas, property)
		}
	}
}

// checkNoSwapIsBetter tries every exchange of a freely chosen replica for one that could have been.
func (s scene) checkNoSwapIsBetter(t *rapid.T, p cluster.Partition, replicas []int32, load map[int32]int) {
	free, others := without(replicas, p.Replicas), slices.Collect(maps.Keys(s.racks))
	if s.factor < len(p.Replicas) {
		free, others = without(replicas, []int32{p.Leader, p.Replicas[0]}), s.alive(p.Replicas)
	}
	for _, out := range free {
		inRack := map[string]int{}
		for _, b := range without(replicas, []int32{out}) {
			inRack[s.racks[b]]++
		}
		for _, in := range without(others, replicas) {
			if slices.Contains(p.ISR, in) != slices.Contains(p.ISR, out) {
				continue
			}
			if crowding := inRack[s.racks[in]] - inRack[s.racks[out]]; crowding < 0 || crowding == 0 && load[in]+1 < load[out] {
				t.Fatalf("%+v became %v, but %d is better than %d at load %v", p, replicas, in, out, load)
			}
		}
	}
}
