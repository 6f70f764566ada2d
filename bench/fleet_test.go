//go:build bench && linux

package bench

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

var fleetSize = flag.Int("clusters", 100, "how many clusters the fleet has")

// fleet runs many simulated clusters on two replicas and one PostgreSQL.
func fleet(t *testing.T, rows *benchtable.Table) {
	f := newFleetRig(t, rows, *fleetSize)
	f.measureStart()
	f.noteEveryTopic()
	f.measureRest()
	f.measureLists()
	f.measureBesideSlowClusters()
	f.measureMemory()
}

func (f *fleetRig) measureStart() {
	began := time.Now()
	f.startReplicas()
	answering := time.Since(began)
	f.await("every snapshot", func() bool { return len(f.samples("topicgate_topics{")) == len(f.replicas)*f.size })
	listed := time.Since(began)
	f.await("every first audit", func() bool {
		return int(f.number(`SELECT count(DISTINCT cluster) FROM open_findings`)) == f.size
	})
	warnings := f.warnings()
	f.rows.Add(fmt.Sprintf("%d clusters of 2,000 topics: from an empty database until both replicas list them all", f.size),
		seconds(listed), "", "", "no warning", warnings == 0,
		fmt.Sprintf("ready after %s, all audits recorded after %s; %d warnings", seconds(answering), seconds(time.Since(began)), warnings))
	f.t.Logf("the start took %.1f seconds of processor time, and %d and %d MiB at the peak",
		f.samples("process_cpu_seconds_total"), f.replicas[0].Program.PeakMemory(), f.replicas[1].Program.PeakMemory())
}

// measureRest watches two rounds of refreshes, with no request but the scrapes.
func (f *fleetRig) measureRest() {
	const rounds = 2
	time.Sleep(fleetRefresh + 15*time.Second) // the notes are read once, and Postgres reports that within 10 seconds
	before := f.counters()
	began := time.Now()
	var oldest, connections, busiest float64
	for last := before.refreshes; time.Since(began) < rounds*fleetRefresh; {
		time.Sleep(3 * time.Second)
		for _, age := range f.samples("topicgate_snapshot_age_seconds{") {
			oldest = max(oldest, age)
		}
		connections = max(connections, f.number(`SELECT count(*) - 1 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend'`))
		now := f.refreshes()
		busiest = max(busiest, now-last)
		last = now
	}
	after := f.counters()
	span := time.Since(began).Seconds()
	refreshes := after.refreshes - before.refreshes

	share := func(replica int) float64 { return (after.processor[replica] - before.processor[replica]) / span * 100 }
	f.rows.Add("Processor of each replica at rest, refreshing every 30 s", fmt.Sprintf("%.0f%% and %.0f%% of a core", share(0), share(1)),
		"", "", "50%", max(share(0), share(1)) <= 50, "")
	f.rows.Add("The oldest snapshot at rest", fmt.Sprintf("%.0f s", oldest), "", "", "35 s", oldest <= 35,
		fmt.Sprintf("at most %.0f of the %d refreshes of a round in 3 s", busiest, len(f.replicas)*f.size))
	onTopics := (after.topicRowsRead - before.topicRowsRead) / refreshes
	f.rows.Add("Rows about topics that PostgreSQL reads for a refresh, each topic having an owner and a file", fmt.Sprintf("%.0f", onTopics),
		"", "", "none", onTopics < 1, fmt.Sprintf("%.0f rows of any table", (after.rowsRead-before.rowsRead)/refreshes))
	f.rows.Add("PostgreSQL at rest", fmt.Sprintf("%.0f transactions a second", (after.transactions-before.transactions)/span),
		"", "", "20 connections", connections <= 20,
		fmt.Sprintf("%.0f rows written a second, %.0f connections", (after.rowsWritten-before.rowsWritten)/span, connections))
}

func (f *fleetRig) measureLists() {
	scrape := func() { f.replicas[0].Admin.AtRoot().Get("/metrics").Want(http.StatusOK) }
	times := medians(11, f.get("/clusters?limit=1000", `"name":"main"`), scrape)
	f.rows.Add("The list of all those clusters", benchtable.Millis(times[0]), "", "", "250 ms", times[0] <= 250*time.Millisecond,
		fmt.Sprintf("/metrics %s, with %d series", benchtable.Millis(times[1]), len(f.samples("topicgate_"))/len(f.replicas)))
}

// measureBesideSlowClusters times work on a healthy cluster while callers keep reading and changing the slow ones.
// There is a calm spell before the slow ones and one after, so that both kinds meet the same noise.
func (f *fleetRig) measureBesideSlowClusters() {
	const callerPace = 5 * time.Second
	var retention atomic.Int64
	retention.Store(1e9)
	longerRetention := func() string { return fmt.Sprintf(`{"configs": {"retention.ms": %d}}`, retention.Add(1)) }
	topic := "/topics/" + f.topics[0]
	works := []struct {
		name string
		run  func()
	}{
		{"A page of a healthy cluster's topics", f.get(apitest.Topics, `"name"`)},
		{"One of its topics, live", f.get(apitest.Main+topic, `"name"`)},
		{"A small change there", func() {
			call(f.t, f.replicas[0], apitest.Requester, http.MethodPatch, apitest.Main+topic+"?wait=5m", longerRetention(), `"state":"applied"`)
		}},
		{"The list of clusters", f.get("/clusters?limit=1000", `"name":"main"`)},
	}
	calm, beside := make([][]time.Duration, len(works)), make([][]time.Duration, len(works))
	spell := func(into [][]time.Duration) {
		for began := time.Now(); time.Since(began) < 10*time.Second; time.Sleep(100 * time.Millisecond) {
			for i, work := range works {
				into[i] = append(into[i], timed(work.run))
			}
		}
	}
	stop := inBackground(f.t, 3*len(f.slowNames), func(ctx context.Context, i int) {
		url := f.replicas[i%2].URL + apitest.Prefix + "/clusters/" + f.slowNames[i/3]
		// The callers keep their pace, so that the calm spells have the same work and lack only the delay.
		time.Sleep(callerPace / time.Duration(3*len(f.slowNames)) * time.Duration(i))
		for pace := time.Tick(callerPace); ctx.Err() == nil; <-pace {
			switch i % 3 {
			case 0:
				getAndDiscard(ctx, url+topic, apitest.Token(apitest.Admin))
			case 1:
				getAndDiscard(ctx, url+"/topics?fresh", apitest.Token(apitest.Admin))
			default:
				patchAndDiscard(ctx, url+topic+"?wait=1m", longerRetention())
			}
		}
	})
	defer stop()
	spell(calm)
	f.slow.Store(true)
	for range 3 { // long enough for the slow clusters' changes to be planned, claimed and applied
		spell(beside)
	}
	f.slow.Store(false)
	spell(calm)
	for i, work := range works {
		f.rows.Compare(fmt.Sprintf("%s, while %d clusters take %s for each reply", work.name, len(f.slowNames), seconds(slowReply)),
			quantile(beside[i], 0.5), "with none", quantile(calm[i], 0.5), benchtable.Within(2),
			fmt.Sprintf("the slowest %s against %s", benchtable.Millis(quantile(beside[i], 1)), benchtable.Millis(quantile(calm[i], 1))))
	}
}

func (f *fleetRig) measureMemory() {
	peak := func(replica int) int { return f.replicas[replica].Program.PeakMemory() << 20 / 1e6 }
	most := 10 * f.size // 5 kB a topic, as 250 MB is for 50,000
	f.rows.Add("Peak memory of each replica through all that", fmt.Sprintf("%d MB and %d MB", peak(0), peak(1)),
		"", "", fmt.Sprintf("%d MB", most), max(peak(0), peak(1)) <= most, "")
}

func patchAndDiscard(ctx context.Context, url, body string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPatch, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+apitest.Token(apitest.Requester))
	if response, err := crowdClient.Do(request); err == nil {
		_ = response.Body.Close()
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
