//go:build bench && linux

// Package bench measures the built service over HTTP against the bare Kafka requests that its answers need.
// It fails on a wrong answer, never on a time. Run it with "make bench".
package bench

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

var inProcess = flag.Bool("in-process", false, "run the service inside the test, so that -cpuprofile sees it")

func TestMain(m *testing.M) { testenv.Main(m) }

func TestBench(t *testing.T) {
	var rows benchtable.Table
	t.Run("real", func(t *testing.T) {
		r := startRig(t, &rows)
		for _, part := range []struct {
			name string
			run  func(*rig)
		}{
			{"lists", lists},
			{"crowd", crowd},
			{"live", live},
			{"dry-run", dryRun},
			{"memory", memory},
			{"rest", rest},
			{"latency", latency},
			{"creates", creates},
			{"transactions", transactions},
			{"throughput", throughput},
		} {
			t.Run(part.name, func(t *testing.T) { part.run(r.in(t)) })
		}
	})
	t.Run("waiters", func(t *testing.T) { waiters(t, &rows) })
	t.Run("flood", func(t *testing.T) { flood(t, &rows) })
	t.Run("history", func(t *testing.T) { history(t, &rows) })
	t.Run("scale", func(t *testing.T) { scale(t, &rows) })
	t.Run("teams", func(t *testing.T) { teams(t, &rows) })
	t.Run("acls", func(t *testing.T) { acls(t, &rows) })
	t.Run("console", func(t *testing.T) { console(t, &rows) })
	t.Run("fleet", func(t *testing.T) { fleet(t, &rows) })
	rows.Print()
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func quantile(times []time.Duration, q float64) time.Duration {
	slices.Sort(times)
	return times[int(float64(len(times)-1)*q)]
}

// medians runs the works in turn, so that each meets the same noise. A fifth as many rounds go first, to warm up.
func medians(rounds int, works ...func()) []time.Duration {
	times := make([][]time.Duration, len(works))
	for round := -1 - rounds/5; round < rounds; round++ {
		for i, work := range works {
			if took := timed(work); round >= 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	result := make([]time.Duration, len(works))
	for i := range works {
		result[i] = quantile(times[i], 0.5)
	}
	return result
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
