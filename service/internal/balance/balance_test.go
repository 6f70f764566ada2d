package balance

import (
	"slices"
	"strings"
	"testing"
)

var (
	ringOf3 = [][]int32{on(1, 2, 3), on(2, 3, 1), on(3, 1, 2)}
	ringOf4 = [][]int32{on(1, 2, 3), on(2, 3, 4), on(3, 4, 1), on(4, 1, 2)}
)

func TestWorsensRacks(t *testing.T) {
	for _, test := range []struct {
		name, racks   string
		before, after []int32
		worse         bool
	}{
		{"within a rack", "abca", on(1, 2, 3), on(4, 2, 3), false},
		{"to a new rack", "abcd", on(1, 2, 3), on(1, 2, 4), false},
		{"a rack lost", "abca", on(1, 2, 3), on(1, 2, 4), true},
		{"a rack gained", "abca", on(1, 2, 4), on(1, 2, 3), false},
		{"another rack doubled", "abab", on(1, 2, 3), on(1, 2, 4), false},
		{"a fuller rack", "ababa", on(1, 2, 3, 4), on(1, 2, 3, 5), true},
		{"a rack lost, the fullest as it was", "aabcb", on(1, 2, 3, 4), on(1, 2, 3, 5), true},
		{"no racks", "----", on(1, 2, 3), on(1, 2, 4), false},
		{"to the first broker without a rack", "abc-", on(1, 2, 3), on(1, 2, 4), false},
		{"to a second broker without a rack", "ab--", on(1, 2, 3), on(1, 3, 4), true},
		{"an unknown rack replaced anywhere", "ab?a", on(1, 2, 3), on(1, 2, 4), false},
		{"an unknown rack replaced, without racks", "--?-", on(1, 2, 3), on(1, 2, 4), false},
		{"a known rack lost with an unknown one", "ab?aa", on(1, 2, 3), on(1, 4, 5), true},
		{"a known rack lost beside an unknown one", "ab?a", on(1, 2, 3), on(1, 4, 3), true},
		{"a broker that is not listed", "aba", on(1, 2, 9), on(1, 2, 3), false},
		{"a replica added", "aba", on(1, 2), on(1, 2, 3), false},
		{"a replica dropped", "abc", on(1, 2, 3), on(1, 2), false},
		{"the wrong replica dropped", "aba", on(1, 2, 3), on(1, 3), true},
	} {
		equal(t, test.name, WorsensRacks(inRacks(test.racks), test.before, test.after), test.worse)
	}
}

func TestNothingToPlanOn(t *testing.T) {
	for _, c := range []Cluster{{}, {Brokers: inRacks("abc")}} {
		equal(t, "a rebalance", Rebalance(c), Plan{})
		equal(t, "a drain", Drain(c, on(1)), Plan{})
	}
}

func TestADrainLeavesBytesReplicasAndLeadersEven(t *testing.T) {
	c := Cluster{Brokers: inRacks("-----")}
	ring := [][]int32{on(1, 2), on(2, 3), on(3, 4), on(4, 5), on(5, 1)}
	c.add("orders", 20, 100, ring...)
	c.add("idle", 40, 0, ring...)
	_, after := drained(t, c, 5)
	equal(t, "bytes", bytesOf(after), []int64{1000, 1000, 1000, 1000, 0})
	equal(t, "replicas", replicasOf(after), []int64{30, 30, 30, 30, 0})
	equal(t, "leaders", leadersOf(after), []int64{15, 15, 15, 15, 0})
}

func TestADrainPutsALiveReplicaThatStaysFirst(t *testing.T) {
	c := Cluster{Brokers: inRacks("----")}
	c.Brokers[1].Down = true
	c.add("orders", 1, 100, on(1, 2, 3))
	plan, _ := drained(t, c, 1)
	equal(t, "the moves", plan.Moves, []Move{{To: on(3, 2, 4)}})
}

func TestADeadBrokerOfAnUnknownRackIsReplacedInTheLeastUsedOne(t *testing.T) {
	c := Cluster{Brokers: inRacks("ab?ac")}
	c.add("orders", 1, 100, on(1, 2, 3))
	c.add("ballast", 1, 1000, on(5))
	plan, _ := drained(t, c, 3)
	equal(t, "with rack c", plan.Moves, []Move{{To: on(1, 2, 5)}})

	c.Brokers[4].Room = 99
	plan, _ = drained(t, c, 3)
	equal(t, "with rack c full", plan.Obstacles, []Obstacle{{Broker: 3, Reason: NoRoom}})

	c.Brokers[4].Cordoned = true
	plan, _ = drained(t, c, 3)
	equal(t, "without rack c", plan.Moves, []Move{{To: on(1, 2, 4)}})
}

func TestADrainNamesOnlyTheReplicasInTheWay(t *testing.T) {
	c := Cluster{Brokers: inRacks("abca")}
	for i := range c.Brokers {
		c.Brokers[i].Room = 100
	}
	c.add("everywhere", 1, 1, on(1, 2, 3, 4))
	c.add("in-three-racks", 1, 1, on(1, 2, 3))
	c.add("huge", 1, 101, on(3))
	c.add("fits", 5, 50, on(3))
	plan, _ := drained(t, c, 3)
	equal(t, "the obstacles", plan.Obstacles, []Obstacle{{0, 3, TooFewBrokers}, {1, 3, FewerRacks}, {2, 3, NoRoom}})
}

func TestNotEvenAnEmptyPartitionGoesToADiskThatIsTooFull(t *testing.T) {
	c := Cluster{Brokers: inRacks("--")}
	c.Brokers[1].Room = -1
	c.add("idle", 2, 0, on(1))
	equal(t, "a rebalance", Rebalance(c), Plan{})
	equal(t, "a drain's obstacles", Drain(c, on(1)).Obstacles, []Obstacle{{0, 1, NoRoom}, {1, 1, NoRoom}})
}

func TestANewBrokerGetsItsPartOfEachTopicFromFollowers(t *testing.T) {
	c := Cluster{Brokers: inRacks("----")}
	for _, topic := range []string{"a", "b", "c", "d", "e"} {
		c.add(topic, 12, 100, ringOf3...)
	}
	c.add("hot", 12, 1000, ringOf3...)
	c.add("idle", 12, 0, ringOf3...)
	plan, after := rebalanced(t, c)
	equal(t, "uneven brokers", plan.Uneven, nil)
	equal(t, "leaders", leadersOf(after), []int64{21, 21, 21, 21})
	taken := map[string]int{}
	for _, p := range after.Partitions {
		if slices.Contains(p.Replicas, 4) {
			taken[p.Topic]++
		}
	}
	if taken["hot"] > 9 || len(taken) != 7 {
		t.Errorf("the new broker holds %v, and its part of each topic is 9", taken)
	}
	leaders := 0
	for _, move := range plan.Moves {
		if !slices.Contains(move.To, c.Partitions[move.Partition].Replicas[0]) {
			leaders++
		}
	}
	if leaders > len(plan.Moves)/10 {
		t.Errorf("%d of %d moves take the replica of the preferred leader", leaders, len(plan.Moves))
	}
}

func TestANewBrokerGetsItsNumberOfReplicasWhereNoneIsEmpty(t *testing.T) {
	c := shape{racks: "------", added: 1, partitions: 600, factors: []int{3}, sigma: 1}.build(seeded(1))
	plan, after := rebalanced(t, c)
	equal(t, "uneven brokers", plan.Uneven, nil)
	if replicas := replicasOf(after); span(replicas) > 15 {
		t.Errorf("the brokers hold %v replicas", replicas)
	}
}

func TestReplicasAreEvenedWithSmallPartitionsOnly(t *testing.T) {
	c := Cluster{Brokers: inRacks("--")}
	c.add("large", 1, 100_000, on(1))
	c.add("medium", 20, 5000, on(2))
	c.add("small", 4, 10, on(2))
	_, after := rebalanced(t, c)
	equal(t, "bytes copied", copiedTo(c, after), []int64{40, 0})
}

func TestLeadersAreEvenedByReorderingAlone(t *testing.T) {
	c := Cluster{Brokers: inRacks("abc")}
	c.add("orders", 9, 100, on(1, 2, 3))
	plan, after := rebalanced(t, c)
	equal(t, "leaders", leadersOf(after), []int64{3, 3, 3})
	equal(t, "lists reordered", len(plan.Moves), 6)
}

func TestWhereRacksForceASkewEachRackIsEvened(t *testing.T) {
	c := Cluster{Brokers: inRacks("abca")}
	c.add("orders", 300, 10, ringOf3...)
	plan, after := rebalanced(t, c)
	equal(t, "uneven brokers", plan.Uneven, on(1, 2, 3, 4))
	equal(t, "bytes", bytesOf(after), []int64{1630, 3000, 3000, 1370})
	equal(t, "the least bytes", plan.LeastBytes, 1370)
	equal(t, "leaders", leadersOf(after), []int64{75, 75, 75, 75})
}

func TestTheLowerBoundAddsUpRacksThatCannotTrade(t *testing.T) {
	// Rack a has a broker with too much, and rack b one with too little. Neither can help the other.
	c := Cluster{Brokers: inRacks("aaabbb")}
	c.add("t", 80, 1, on(1, 4))
	c.add("u", 40, 1, on(1, 5))
	c.add("v", 70, 1, on(2, 5))
	c.add("w", 20, 1, on(2, 6))
	c.add("x", 90, 1, on(3, 6))
	equal(t, "bytes", bytesOf(c), []int64{120, 90, 90, 80, 110, 110})
	plan, after := rebalanced(t, c)
	equal(t, "the least bytes", plan.LeastBytes, 20)
	equal(t, "uneven brokers", plan.Uneven, nil)
	equal(t, "bytes copied to rack b", sum(copiedTo(c, after)[3:]), 10)
}

func TestAPartitionTooLargeForAnyBrokerStaysAndTheRestIsEvened(t *testing.T) {
	c := Cluster{Brokers: inRacks("----")}
	c.add("huge", 1, 10_000, on(1))
	c.add("orders", 90, 100, on(1), on(2), on(3))
	plan, after := rebalanced(t, c)
	equal(t, "the huge partition", after.Partitions[0].Replicas, on(1))
	equal(t, "uneven brokers", plan.Uneven, on(1, 2, 3, 4))
	if bytes := bytesOf(after); bytes[0] > 11_000 || slices.Min(bytes) < 2700 {
		t.Errorf("the brokers hold %v", bytes)
	}
}

func TestASwapReachesWhatNoMoveDoes(t *testing.T) {
	c := Cluster{Brokers: inRacks(strings.Repeat("-", 40))} // too many replicas for the search
	for id := int32(1); id < 40; id += 2 {
		c.add("large", 2, 60, on(id))
		c.add("lesser", 2, 40, on(id+1))
	}
	plan, after := rebalanced(t, c)
	equal(t, "uneven brokers", plan.Uneven, nil)
	equal(t, "bytes copied", sum(copiedTo(c, after)), 20*100)
}

func TestACordonedBrokerIsLeftOutOfARebalance(t *testing.T) {
	c := Cluster{Brokers: inRacks("-----")}
	c.Brokers[4].Cordoned = true
	c.add("orders", 8, 100, ringOf4...)
	equal(t, "beside an empty one", Rebalance(c), Plan{})
	c.add("ballast", 10, 1000, on(5))
	equal(t, "beside a full one", Rebalance(c), Plan{})
}

func TestADrainMindsEachBrokersOwnLimits(t *testing.T) {
	receivers := func(c Cluster) (to []int32, obstacles int) {
		plan := Drain(c, on(4))
		for _, m := range plan.Moves {
			to = append(to, slices.DeleteFunc(slices.Clone(m.To), func(id int32) bool { return slices.Contains(c.Partitions[m.Partition].Replicas, id) })...)
		}
		return to, len(plan.Obstacles)
	}
	c := Cluster{Brokers: inRacks("-----"), Partitions: []Partition{
		{Replicas: on(1, 2, 3, 4), Bytes: 1}, {Replicas: on(4, 1, 2), Bytes: 100}, {Replicas: on(4, 1, 2), Bytes: 100}, {Replicas: on(3), Bytes: 900},
	}}
	c.Brokers[4].LastResort = true
	to, _ := receivers(c)
	equal(t, "with a last resort", to, on(5, 3, 3))

	c.Brokers[4].LastResort = false
	c.Brokers[4].Largest = 30
	to, _ = receivers(c)
	equal(t, "with small disks", to, on(5, 3, 3))
	c.Brokers[2].Largest = 99
	_, obstacles := receivers(c)
	equal(t, "partitions that fit on no disk", obstacles, 2)

	c = Cluster{Brokers: inRacks("----"), Partitions: []Partition{{Replicas: on(4), Bytes: 36}, {Replicas: on(4), Bytes: 47}, {Replicas: on(4), Bytes: 42}}}
	c.Brokers[0].Room, c.Brokers[1].Room, c.Brokers[2].LastResort = 78, 65, true
	to, _ = receivers(c)
	equal(t, "with just enough room beside a last resort", to, on(1, 2, 1))
}
