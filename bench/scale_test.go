//go:build bench && linux

package bench

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	scaleTimes  = 10
	scaleRounds = 20
	scalePeakMB = 250
)

// scale compares ten times the size on kfake, whose own time says nothing. So it counts the service's processor time.
// The two sizes take turns, and a turn of the small one is ten lists, so that both meet the same noise for equally long.
func scale(t *testing.T, rows *benchtable.Table) {
	if *inProcess {
		t.Skip("the two services need a process each")
	}
	large, small := startSimulatedRig(t, rows, scaleTimes), startSimulatedRig(t, rows, 1)
	var largeSum, smallSum time.Duration
	var ratios []float64
	for round := -2; round < scaleRounds; round++ { // two to warm up
		ours, tenth := large.costOfListing(1), small.costOfListing(scaleTimes)
		if round >= 0 {
			largeSum += ours
			smallSum += tenth
			ratios = append(ratios, float64(ours)/float64(tenth))
		}
	}
	// Means, since a median would leave out the turns in which the garbage collector ran once more.
	rows.Compare("kfake, 50,000 topics and 10,000 groups: processor time to list all, fresh", largeSum/scaleRounds, "a tenth", smallSum/scaleRounds,
		benchtable.Within(11), fmt.Sprintf("±%.2f×, two standard errors of %d turns", 2*standardError(ratios), scaleRounds))

	peak := large.peakMB()
	rows.Add("Peak memory for that", fmt.Sprintf("%d MB", peak), "", "", fmt.Sprintf("%d MB", scalePeakMB), peak <= scalePeakMB,
		fmt.Sprintf("a tenth %d MB", small.peakMB()))

	small.service.Stop()
	large.service.Stop()
	latency(large)
}

// costOfListing lists all topics and groups afresh so many times, and returns the processor time for once.
// That includes what the service goes on to do with each snapshot.
func (r *rig) costOfListing(times int) time.Duration {
	before := r.service.Program.ProcessorTime()
	for range times {
		r.pages(apitest.Topics, "&fresh", fmt.Sprintf(`"total":%d,`, len(r.names)))()
		r.pages(groups, "&fresh", fmt.Sprintf(`"total":%d,`, len(r.names)*groupCount/topicCount))()
	}
	return (r.processorTimeAtRest() - before) / time.Duration(times)
}

// processorTimeAtRest waits until the service has used less than a twentieth of a core for a moment.
func (r *rig) processorTimeAtRest() time.Duration {
	const moment = 100 * time.Millisecond
	for {
		before := r.service.Program.ProcessorTime()
		time.Sleep(moment)
		if now := r.service.Program.ProcessorTime(); now-before < moment/20 {
			return now
		}
	}
}

// standardError is that of the mean of the samples.
func standardError(samples []float64) float64 {
	var sum, squares float64
	for _, sample := range samples {
		sum += sample
		squares += sample * sample
	}
	n := float64(len(samples))
	return math.Sqrt((squares - sum*sum/n) / (n - 1) / n)
}
