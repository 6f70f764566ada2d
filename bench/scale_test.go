//go:build bench && linux

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// scale compares ten times the size on kfake, whose own time says nothing. So it counts the service's processor time.
func scale(t *testing.T, rows *benchtable.Table) {
	type cost struct {
		cpu  time.Duration
		peak int
	}
	var costs []cost
	for _, times := range []int{10, 1} {
		t.Run(fmt.Sprint(times), func(t *testing.T) {
			r := startSimulatedRig(t, rows, times)
			const rounds = 5
			before := r.metric("process_cpu_seconds_total")
			for range rounds {
				r.pages(apitest.Topics, "&fresh", fmt.Sprintf(`"total":%d,`, times*topicCount))()
				r.pages(groups, "&fresh", fmt.Sprintf(`"total":%d,`, times*groupCount))()
			}
			spent := (r.metric("process_cpu_seconds_total") - before) / rounds
			costs = append(costs, cost{time.Duration(spent * float64(time.Second)), r.service.Program.PeakMemory() << 20 / 1e6})
			if times > 1 {
				r.service.Stop()
				latency(r)
			}
		})
	}
	if len(costs) == 2 {
		large, small := costs[0], costs[1]
		rows.Compare("kfake, 50,000 topics and 10,000 groups: processor time to list all, fresh", large.cpu, "a tenth", small.cpu, benchtable.Within(10), "")
		rows.Add("Peak memory for that", fmt.Sprintf("%d MB", large.peak), fmt.Sprintf("a tenth %d MB", small.peak),
			fmt.Sprintf("%.2f×", float64(large.peak)/float64(small.peak)), "within 10×", large.peak <= 10*small.peak, "")
	}
}
