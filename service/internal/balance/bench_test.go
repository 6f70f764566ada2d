//go:build bench && linux

package balance

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// TestBench is the planner's part of "make bench", which cannot import this package.
// It fails on a wrong plan, never on a figure.
func TestBench(t *testing.T) {
	var rows benchtable.Table
	t.Run("planner", func(t *testing.T) {
		t.Run("speed", func(t *testing.T) { speed(t, &rows) }) // first, since it reads the peak memory of the process
		t.Run("bytes", func(t *testing.T) { bytesCopied(t, &rows) })
		t.Run("kafka", func(t *testing.T) { besideKafkasTool(t, &rows) })
	})
	rows.Print()
}

func usage(t *testing.T) (processor time.Duration, peakMB int64) {
	var u syscall.Rusage
	must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), u.Maxrss * 1024 / 1e6
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// processorTimes runs the works in turn, and returns the median of each, garbage collection included.
func processorTimes(t *testing.T, works ...func()) (medians []time.Duration) {
	const rounds = 7
	times := make([][]time.Duration, len(works))
	for range rounds {
		for i, work := range works {
			runtime.GC()
			before, _ := usage(t)
			work()
			after, _ := usage(t)
			times[i] = append(times[i], after-before)
		}
	}
	for _, all := range times {
		slices.Sort(all)
		medians = append(medians, all[rounds/2])
	}
	return medians
}

func speed(t *testing.T, rows *benchtable.Table) {
	build := func(racks string, partitions int) Cluster {
		return shape{racks: racks, added: 3, partitions: partitions, factors: []int{3}, empty: 0.3, sigma: 2, skew: 0.5}.build(seeded(1))
	}
	even := strings.Repeat("abc", 10)
	large, tenth := build(even, 100_000), build(even, 10_000)
	forced := build(strings.Repeat("aabbc", 6), 100_000)
	plan, _ := rebalanced(t, large)
	equal(t, "uneven brokers", plan.Uneven, nil)

	times := processorTimes(t,
		func() { Rebalance(large) },
		func() { Rebalance(forced) },
		func() { Drain(large, on(1)) },
		func() { Rebalance(tenth) },
	)
	for i, work := range []string{
		"Processor time to plan a rebalance of 100,000 partitions on 30 brokers",
		"The same where racks force a skew",
		"A drain of one of those brokers",
	} {
		rows.Add(work, benchtable.Millis(times[i]), "", "", "2000 ms", times[i] < 2*time.Second, "")
	}
	_, peak := usage(t)
	rows.Add("Peak memory for these", fmt.Sprintf("%d MB", peak), "", "", "300 MB", peak < 300, "")
	nLogN := math.Round(100*math.Log(100_000)/math.Log(10_000)) / 10
	rows.Compare("The first of these against n log n", times[0], "a tenth", times[3], benchtable.Within(nLogN), "")
}

// tally adds up the plans of one kind of cluster.
type tally struct {
	copied, least, forBytes    int64
	ratios                     []float64
	worstForBytes, worstExcess float64
}

func (s *tally) add(t *testing.T, c Cluster) {
	plan, after := rebalanced(t, c)
	copied := sum(copiedTo(c, after))
	l := newLayout(c, nil)
	for changed := true; changed; changed = l.endRound() {
		l.evenBytes(around(l.mean(), Tolerance*l.mean()))
	}
	forBytes := sum(copiedTo(c, carryOut(t, c, Plan{Moves: l.moves(c)})))
	s.copied += copied
	s.least += plan.LeastBytes
	s.forBytes += forBytes
	s.worstExcess = max(s.worstExcess, float64(copied-plan.LeastBytes)/float64(sum(bytesOf(c))))
	if plan.LeastBytes > 0 {
		s.ratios = append(s.ratios, float64(copied)/float64(plan.LeastBytes))
		s.worstForBytes = max(s.worstForBytes, float64(forBytes)/float64(plan.LeastBytes))
	}
}

func (s *tally) report(rows *benchtable.Table, clusters string) {
	const bound = 1.1
	add := func(work, ours, baseline string, ratio float64, beside string) {
		rows.Add(work, ours, baseline, fmt.Sprintf("%.3f×", ratio), "within 1.1×", ratio <= bound, beside)
	}
	add(fmt.Sprintf("Bytes copied on %d %s", len(s.ratios), clusters),
		fmt.Sprintf("%.0f GB", float64(s.copied)/1e9), fmt.Sprintf("bound %.0f GB", float64(s.least)/1e9),
		float64(s.copied)/float64(s.least), fmt.Sprintf("%.3f× for bytes alone", float64(s.forBytes)/float64(s.least)))
	worst := slices.Max(s.ratios)
	over := len(slices.DeleteFunc(slices.Clone(s.ratios), func(ratio float64) bool { return ratio <= bound }))
	add("The worst of them", "", "", worst, fmt.Sprintf("%.3f× for bytes alone; %d miss; no plan is over its bound by more than %.1f%% of the cluster",
		s.worstForBytes, over, math.Ceil(1000*s.worstExcess)/10))
}

func bytesCopied(t *testing.T, rows *benchtable.Table) {
	var grown, skewed, forced, lumpy tally
	for seed := range 1000 {
		r := seeded(seed)
		s := anyShape(r)
		s.partitions = pick(r, 30, 100, 300) * len(s.racks)
		s.added = pick(r, 0, max(1, s.added))
		s.empty = min(s.empty, 0.8)
		c := s.build(r)
		largest := slices.MaxFunc(c.Partitions, func(a, b Partition) int { return int(a.Bytes - b.Bytes) }).Bytes
		switch {
		case largest == 0:
		case float64(largest) > Tolerance*meanOf(c):
			lumpy.add(t, c)
		case len(Rebalance(c).Uneven) > 0:
			forced.add(t, c)
		case s.added > 0:
			grown.add(t, c)
		default:
			skewed.add(t, c)
		}
	}
	grown.report(rows, "seeded clusters with new brokers")
	skewed.report(rows, "with none")
	forced.report(rows, "whose racks force a skew")
	lumpy.report(rows, "with a partition above a tenth of the mean")
}
