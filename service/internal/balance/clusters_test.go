package balance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const plenty = 1 << 60

// eachSeed runs a property on several seeds, and on more under the tag long. -run 'TestName/seed=7$' repeats one.
func eachSeed(t *testing.T, seeds int, property func(*testing.T, *rand.Rand)) {
	for seed := range seeds * seedFactor {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { property(t, seeded(seed)) })
	}
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// inRacks makes a broker for each letter, with ids from 1. A dash is no rack, and a question mark a dead broker's unknown one.
func inRacks(letters string) []Broker {
	var brokers []Broker
	for i, letter := range letters {
		b := Broker{ID: int32(i + 1), Room: plenty}
		switch letter {
		case '-':
		case '?':
			b.Down, b.RackUnknown = true, true
		default:
			b.Rack = string(letter)
		}
		brokers = append(brokers, b)
	}
	return brokers
}

// add appends partitions of one size to a topic. They take turns at the lists of replicas.
func (c *Cluster) add(topic string, partitions int, bytes int64, replicas ...[]int32) {
	for i := range partitions {
		c.Partitions = append(c.Partitions, Partition{
			TopicPartition: cluster.TopicPartition{Topic: topic, Partition: int32(i)},
			Replicas:       slices.Clone(replicas[i%len(replicas)]),
			Bytes:          bytes,
		})
	}
}

func on(ids ...int32) []int32 { return ids }

// shape is what a seeded cluster is made from.
type shape struct {
	racks      string // as for inRacks
	added      int    // how many of the last brokers hold nothing
	partitions int
	factors    []int
	empty      float64 // the share of topics without records
	sigma      float64 // of the logarithm of the topics' sizes
	skew       float64 // the share of partitions that favour the first brokers
	careless   float64 // the share of partitions that were placed without regard to racks
}

// anyRacks gives brokers no racks, racks in turn, uneven racks, or a rack only to some.
func anyRacks(r *rand.Rand, brokers int) string {
	letters := pick(r, "-", "ab", "abc", "abc", "abcde", "aabc-")
	inTurn := r.IntN(3) > 0
	racks := make([]byte, brokers)
	for i := range racks {
		racks[i] = letters[i%len(letters)]
		if !inTurn {
			racks[i] = letters[r.IntN(len(letters))]
		}
	}
	return string(racks)
}

func anyShape(r *rand.Rand) shape {
	brokers := 3 + r.IntN(pick(r, 4, 28))
	return shape{
		racks:      anyRacks(r, brokers),
		added:      r.IntN(1 + brokers/3),
		partitions: 1 + r.IntN(pick(r, 3, 15, 40)*brokers),
		factors:    pick(r, []int{3}, []int{3}, []int{2}, []int{1, 2, 3, 3, 4}),
		empty:      pick(r, 0, 0.3, 0.8, 1),
		sigma:      pick(r, 0, 1, 2, 3.0),
		skew:       pick(r, 0, 0.5),
		careless:   pick(r, 0, 0, 0.3),
	}
}

// build makes topics of up to 50 partitions, whose sizes have a heavy tail. Partitions of one topic are near in size.
func (s shape) build(r *rand.Rand) Cluster {
	c := Cluster{Brokers: inRacks(s.racks)}
	old := c.Brokers[:len(c.Brokers)-s.added]
	for topic := 0; len(c.Partitions) < s.partitions; topic++ {
		size := 1e8 * math.Exp(s.sigma*r.NormFloat64())
		if r.Float64() < s.empty {
			size = 0
		}
		factor := min(len(old), pick(r, s.factors...))
		for i := range min(pick(r, 1, 1, 3, 6, 12, 50), s.partitions-len(c.Partitions)) {
			c.Partitions = append(c.Partitions, Partition{
				TopicPartition: cluster.TopicPartition{Topic: fmt.Sprint("t", topic), Partition: int32(i)},
				Replicas:       s.place(r, old, factor),
				Bytes:          int64(size * math.Exp(s.sigma/10*r.NormFloat64())),
			})
		}
	}
	return c
}

func (s shape) place(r *rand.Rand, brokers []Broker, factor int) []int32 {
	order := r.Perm(len(brokers))
	if r.Float64() < s.skew {
		slices.Sort(order[:min(len(order), 2*factor)])
	}
	careless := r.Float64() < s.careless
	var replicas []int32
	inRack := map[string]int{}
	for most := 1; len(replicas) < factor; most++ {
		for _, i := range order {
			b := brokers[i]
			if len(replicas) < factor && !slices.Contains(replicas, b.ID) && (careless || inRack[b.Rack] < most) {
				replicas = append(replicas, b.ID)
				inRack[b.Rack]++
			}
		}
	}
	return replicas
}

// hinder cordons some brokers of one cluster in three, and leaves little room on some of another.
// It reports whether there is still plenty of room.
func hinder(r *rand.Rand, c Cluster) (roomy bool) {
	switch r.IntN(6) {
	case 0, 1:
		c.Brokers[r.IntN(len(c.Brokers))].Cordoned = true
		c.Brokers[r.IntN(len(c.Brokers))].Cordoned = true
	case 2:
		for i := range c.Brokers {
			c.Brokers[i].Room = int64(pick(r, 0, 0.1, 0.5, 2) * meanOf(c))
		}
		return false
	}
	return true
}

// tinyCluster has so few partitions that every layout can be tried.
func tinyCluster(r *rand.Rand) Cluster {
	brokers := 3 + r.IntN(3)
	s := shape{
		racks:      anyRacks(r, brokers),
		added:      r.IntN(2),
		partitions: 3 + r.IntN(9-brokers),
		factors:    pick(r, []int{1}, []int{2}, []int{3}, []int{1, 2, 3}),
		skew:       0.5,
		careless:   0.3,
	}
	c := s.build(r)
	for i := range c.Partitions {
		c.Partitions[i].Bytes = 10 + r.Int64N(pick[int64](r, 30, 100))
	}
	return c
}
