package balance

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// rebalanced checks what holds for every rebalance, and returns the plan and the cluster after it.
func rebalanced(t testing.TB, c Cluster) (Plan, Cluster) {
	t.Helper()
	plan := Rebalance(c)
	after := carryOut(t, c, plan)
	var uneven []int32
	for i, by := range outsideBy(after) {
		if by > 0 {
			uneven = append(uneven, c.Brokers[i].ID)
		}
	}
	equal(t, "the uneven brokers", plan.Uneven, uneven)
	equal(t, "obstacles", plan.Obstacles, nil)
	if copied := sum(copiedTo(c, after)); plan.LeastBytes > copied {
		t.Fatalf("the plan copies %d bytes, less than its lower bound of %d", copied, plan.LeastBytes)
	}
	return plan, after
}

func TestARebalanceKeepsTheRulesAndLeavesNothingToDo(t *testing.T) {
	eachSeed(t, 80, func(t *testing.T, r *rand.Rand) {
		c := anyShape(r).build(r)
		roomy := hinder(r, c)
		plan, after := rebalanced(t, c)
		equal(t, "the same plan again", Rebalance(c), plan)
		for i, b := range c.Brokers {
			if b.Cordoned {
				equal(t, "a cordoned broker's replicas", replicasOf(after)[i], replicasOf(c)[i])
				equal(t, "a cordoned broker's leaders", leadersOf(after)[i], leadersOf(c)[i])
			}
		}
		if roomy {
			equal(t, "planning again", Rebalance(after), Plan{Uneven: plan.Uneven})
		}
	})
}

func TestARebalanceReachesTheBandWheneverAnyLayoutDoes(t *testing.T) {
	eachSeed(t, 150, func(t *testing.T, r *rand.Rand) {
		c := tinyCluster(r)
		hinder(r, c)
		plan, after := rebalanced(t, c)
		keepsCordoned := func(before, after []int32) bool {
			return !slices.ContainsFunc(c.Brokers, func(b Broker) bool {
				return b.Cordoned && slices.Contains(before, b.ID) != slices.Contains(after, b.ID)
			})
		}
		if len(plan.Uneven) > 0 {
			_, possible := cheapest(c, keepsCordoned, func(other Cluster) bool { return sum(outsideBy(other)) == 0 })
			equal(t, "some layout is within the band", possible, false)
		}

		reached, ends := outsideBy(after), bytesOf(after)
		least, _ := cheapest(c, keepsCordoned, func(other Cluster) bool {
			bytes := bytesOf(other)
			for i, by := range outsideBy(other) {
				// Between the band and the plan's end, the two distances add up to the plan's.
				if by > 0 && by+max(bytes[i]-ends[i], ends[i]-bytes[i]) != reached[i] {
					return false
				}
			}
			return true
		})
		if plan.LeastBytes > least {
			t.Fatalf("the lower bound is %d, but a layout as even copies %d", plan.LeastBytes, least)
		}
		if copied := sum(copiedTo(c, after)); len(plan.Uneven) == 0 && float64(copied) > 1.1*float64(least) {
			t.Fatalf("the plan copies %d bytes where %d would do", copied, least)
		}
	})
}

func TestARebalanceOfEmptyPartitionsEvensReplicasAndLeadersExactly(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, r *rand.Rand) {
		s := anyShape(r)
		s.racks = string(slices.Repeat([]byte("-"), len(s.racks)))
		s.factors, s.empty = []int{3}, 1
		_, after := rebalanced(t, s.build(r))
		if span(replicasOf(after)) > 1 || span(leadersOf(after)) > 1 {
			t.Fatalf("replicas %v, leaders %v", replicasOf(after), leadersOf(after))
		}
	})
}

// anyDrained picks up to three brokers to drain. Some are dead, and the rack of some of those is unknown.
func anyDrained(r *rand.Rand, c Cluster) (ids []int32) {
	for _, i := range r.Perm(len(c.Brokers))[:pick(r, 1, 1, 1, 2, 3)] {
		b := &c.Brokers[i]
		b.Down = r.IntN(2) == 0
		if b.Down && r.IntN(2) == 0 {
			b.Rack, b.RackUnknown = "", true
		}
		ids = append(ids, b.ID)
	}
	return ids
}

// drained checks what holds for every drain, and returns the plan and the cluster after it.
func drained(t testing.TB, c Cluster, ids ...int32) (Plan, Cluster) {
	t.Helper()
	plan := Drain(c, ids)
	after := carryOut(t, c, plan)
	var held int64
	for i, p := range c.Partitions {
		now := after.Partitions[i].Replicas
		touched := false
		for _, id := range p.Replicas {
			stays := true
			if slices.Contains(ids, id) {
				held += p.Bytes
				touched = true
				stays = slices.ContainsFunc(plan.Obstacles, func(o Obstacle) bool { return o.Partition == i && o.Broker == id })
			}
			if kept := slices.Contains(now, id); kept != stays && (stays || len(plan.Obstacles) == 0) {
				t.Fatalf("draining %v takes partition %d from %v to %v", ids, i, p.Replicas, now)
			}
		}
		if !touched {
			equal(t, "a partition on no drained broker", now, p.Replicas)
		}
	}
	equal(t, "the least bytes", plan.LeastBytes, held)
	if len(plan.Obstacles) == 0 {
		equal(t, "the bytes copied", sum(copiedTo(c, after)), held)
		equal(t, "draining again", Drain(after, ids), Plan{})
	}
	return plan, after
}

func TestADrainCopiesExactlyWhatItsBrokersHeld(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, r *rand.Rand) {
		c := anyShape(r).build(r)
		hinder(r, c)
		ids := anyDrained(r, c)
		plan, _ := drained(t, c, ids...)
		equal(t, "the same plan again", Drain(c, ids), plan)
	})
}

func TestADrainIsRefusedOnlyIfNoLayoutWouldDoAndForTheTrueReason(t *testing.T) {
	eachSeed(t, 600, func(t *testing.T, r *rand.Rand) {
		c := tinyCluster(r)
		hinder(r, c)
		ids := anyDrained(r, c)
		unknown := slices.ContainsFunc(c.Brokers, func(b Broker) bool { return b.RackUnknown })
		for i := range c.Brokers {
			c.Brokers[i].Room = r.Int64N(200)
			if unknown { // a drain then insists on room in the best rack, which is more than the brute force asks
				c.Brokers[i].Room = plenty
			}
		}
		replacesDrained := func(before, after []int32) bool {
			return !slices.ContainsFunc(c.Brokers, func(b Broker) bool {
				was, is := slices.Contains(before, b.ID), slices.Contains(after, b.ID)
				if slices.Contains(ids, b.ID) {
					return is
				}
				return was && !is || is && !was && !isOpen(b)
			})
		}
		possible := func(c Cluster) bool {
			_, found := cheapest(c, replacesDrained, func(Cluster) bool { return true })
			return found
		}
		plan, _ := drained(t, c, ids...)
		equal(t, "the drain is planned", len(plan.Obstacles) == 0, possible(c))

		for _, o := range plan.Obstacles {
			alone := Cluster{Brokers: slices.Clone(c.Brokers), Partitions: c.Partitions[o.Partition : o.Partition+1]}
			for i := range alone.Brokers {
				alone.Brokers[i].Room = plenty
			}
			want := NoRoom
			if !possible(alone) {
				want = FewerRacks
			}
			for i := range alone.Brokers {
				alone.Brokers[i].Rack = ""
			}
			if !possible(alone) {
				want = TooFewBrokers
			}
			equal(t, "the reason", o.Reason, want)
		}
	})
}

// Each broker has 5% more room than it needs in one packing. That one is made with ballast, so it is not the planner's first choice.
func TestADrainFindsATightPacking(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, r *rand.Rand) {
		s := anyShape(r)
		s.partitions += 20 * len(s.racks)
		s.sigma = pick(r, 0.5, 1)
		c := s.build(r)
		upset := Cluster{Brokers: c.Brokers, Partitions: slices.Clone(c.Partitions)}
		for _, b := range c.Brokers[1:] {
			upset.add("ballast", 1, r.Int64N(1+int64(meanOf(c))/int64(len(c.Brokers))), on(b.ID))
		}
		known, after := drained(t, upset, 1)
		for i, copied := range copiedTo(upset, after) {
			c.Brokers[i].Room = copied + copied/20
		}
		plan, _ := drained(t, c, 1)
		equal(t, "the obstacles", plan.Obstacles, known.Obstacles)
	})
}
