//go:build bench && linux

package bench

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	groups       = apitest.Main + "/consumer-groups"
	searchedPage = apitest.Topics + "?q=events&sort=-size"
	allTopics    = `"total":5001` // with __consumer_offsets
	kafkaCalls   = "topicgate_kafka_requests_total"
)

func lists(r *rig) {
	fresh := medians(21, r.bare.readAll, r.pages(apitest.Topics, "&fresh", allTopics))
	floor, tool := fresh[0], "kafka-topics --describe "+benchtable.Millis(r.kafkaTopics("--describe"))
	r.rows.Compare("All topics from the snapshot, in pages of 1,000", medians(100, r.pages(apitest.Topics, "", allTopics))[0], "floor", floor, benchtable.Faster(30), tool)
	r.rows.Compare("A page of 100, searched and sorted, scoped", medians(1000, r.get(apitest.Scoped, searchedPage, `"total":334`))[0], "floor", floor, benchtable.Faster(300), "")
	r.rows.Compare("All topics with fresh=true", fresh[1], "floor", floor, benchtable.Within(1.3), tool)

	const logDirReads = kafkaCalls + `{api="DescribeLogDirs"`
	before := r.metric(logDirReads)
	together(slices.Repeat([]func(){r.get(apitest.Admin, apitest.Topics+"?fresh", allTopics)}, 16)...)
	reads := r.metric(logDirReads) - before
	r.rows.Add("The same, 16 callers at once", fmt.Sprintf("%.0f reads", reads), "", "", "2 reads", reads <= 2, "")
}

// crowd alternates seconds with no refresh and seconds of nothing but refreshes.
func crowd(r *rig) {
	var times [2][]time.Duration
	var mu sync.Mutex
	for round := range 8 {
		var over atomic.Bool
		caller := func() {
			var mine []time.Duration
			for page := r.get(apitest.Scoped, searchedPage, `"total":334`); !over.Load(); {
				mine = append(mine, timed(page))
			}
			mu.Lock()
			defer mu.Unlock()
			times[round%2] = append(times[round%2], mine...)
		}
		together(append(slices.Repeat([]func(){caller}, 16), func() {
			defer over.Store(true)
			if round%2 == 0 {
				time.Sleep(time.Second)
			} else {
				r.get(apitest.Admin, apitest.Topics+"?fresh&limit=1", allTopics)()
			}
		})...)
	}
	r.rows.Compare("That scoped page from 16 connections, p99 during a refresh", quantile(times[1], 0.99), "p99 without", quantile(times[0], 0.99), benchtable.Within(5),
		fmt.Sprintf("%d pages a second", len(times[0])/4))
}

func live(r *rig) {
	name := r.names[0]
	one := medians(1000, r.get(apitest.Admin, apitest.Topics+"/"+name, `"end_offset":1`), func() { r.bare.describe(name) })
	r.rows.Compare("One topic, live", one[0], "floor", one[1], benchtable.Within(3), "kafka-topics --describe "+benchtable.Millis(r.kafkaTopics("--describe", "--topic", name)))
	lag := medians(41, r.pages(groups, "&fresh", `"total":1000`), r.bare.lag)
	r.rows.Compare("Lag of all groups, fresh", lag[0], "floor", lag[1], benchtable.Within(1.5), "")
}

func memory(r *rig) {
	if r.service.Program != nil {
		peak := r.peakMB()
		r.rows.Add("Peak memory through these reads", fmt.Sprintf("%d MB", peak), "", "", "120 MB", peak <= 120, "")
	}
}

func rest(r *rig) {
	const refreshes = 3
	db, err := pgx.Connect(r.t.Context(), r.service.Options.Database)
	must(r.t, err)
	defer db.Close(r.t.Context())
	read := func() (cpu, requests, rows float64) {
		must(r.t, db.QueryRow(r.t.Context(), `SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables`).Scan(&rows))
		return r.metric("process_cpu_seconds_total"), r.metric(kafkaCalls), rows
	}
	time.Sleep(12 * time.Second) // Postgres reports an idle connection's writes within 10
	cpu, requests, rows := read()
	time.Sleep(refreshes * 30 * time.Second)
	cpuAfter, requestsAfter, rowsAfter := read()
	share, requests, rows := (cpuAfter-cpu)/(refreshes*30)*100, (requestsAfter-requests)/refreshes, (rowsAfter-rows)/refreshes
	r.rows.Add("At rest, refreshing every 30 s", fmt.Sprintf("%.1f%% of a core", share), "", "", "2%", share < 2, "")
	r.rows.Add("Each of those refreshes", fmt.Sprintf("%.0f requests, %.0f rows written", requests, rows), "", "", "none per topic or group", requests+rows < 100, "")
}

// latency counts round trips as the time that a delay on every reply adds, in units of that delay.
func latency(r *rig) {
	const delay = 50 * time.Millisecond
	var slow atomic.Bool
	proxy := apitest.NewProxy(r.t, r.brokers)
	for key := range kmsg.Key(kmsg.MaxKey) {
		proxy.Rewrite(key, func(kmsg.Response) {
			if slow.Load() {
				time.Sleep(delay)
			}
		})
	}
	r.service = r.start(proxy.Brokers, "1h")
	for _, c := range []struct {
		work, path string
		most       float64
	}{{"One topic, live", apitest.Topics + "/" + r.names[0], 3}, {"A refresh of topics", apitest.Topics + "?fresh&limit=1", 30}} {
		get := r.get(apitest.Admin, c.path, `"name"`)
		times := medians(5, func() { slow.Store(true); get() }, func() { slow.Store(false); get() })
		trips := float64(times[0]-times[1]) / float64(delay)
		r.rows.Add(fmt.Sprintf("%s, 50 ms from Kafka, at %d,000 topics", c.work, len(r.names)/1000), benchtable.Millis(times[0]), "no delay "+benchtable.Millis(times[1]), fmt.Sprintf("%.1f round trips", trips), fmt.Sprint(c.most), trips < c.most+0.5, "")
	}
}
