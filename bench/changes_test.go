//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

const (
	firstRelease     = "5e6231f"
	callers          = 32
	mostTransactions = 12
	// settleTime takes in what a change leaves for the background.
	settleTime = 1500 * time.Millisecond
)

// editor makes small changes through one service: each raises the retention of one topic, and takes no approval.
type editor struct {
	*rig
	topics    []string // one for each caller
	retention atomic.Int64
}

// newEditor starts a service of its own, which does nothing unasked but poll.
func newEditor(r *rig, commit, database, poll string, topics []string) *editor {
	e := &editor{rig: r.in(r.t), topics: topics}
	e.retention.Store(time.Now().UnixMilli())
	e.service = apitest.Start(r.t, apitest.Options{
		Brokers:  r.brokers,
		Binary:   !*inProcess || commit != "",
		Commit:   commit,
		Database: database,
		Cluster:  "approvals: {low: 0, medium: 0, high: 1}",
		Config:   "rate_limit: 0\nexecutor: {poll: " + poll + "}",
	})
	// The usual client would hold an earlier release's reply against today's OpenAPI document.
	for range 3 { // each looks at the records of more topics
		e.get(apitest.Admin, apitest.Topics+"?fresh&limit=1", `"items"`)()
	}
	return e
}

// edit has some callers make so many changes each, one after another.
func (e *editor) edit(callers, each int) {
	var all sync.WaitGroup
	for _, topic := range e.topics[:callers] {
		all.Go(func() {
			for range each {
				body := fmt.Sprintf(`{"configs": {"retention.ms": %d}}`, e.retention.Add(1))
				call(e.t, e.service, apitest.Requester, http.MethodPatch, apitest.Topics+"/"+topic+"?wait=2m", body, `"state":"applied"`)
			}
		})
	}
	all.Wait()
}

// transactions counts those of a small change: alone, with time to settle after each, and among many.
func transactions(r *rig) {
	counts := func(commit string, topics []string) (alone, amongMany float64) {
		database, count := testenv.CountedDatabase(r.t)
		e := newEditor(r, commit, database, "1h", topics)
		defer e.service.Stop()
		perChange := func(callers, each, rounds int) float64 {
			before := count.Ended()
			for range rounds {
				e.edit(callers, each)
				time.Sleep(settleTime)
			}
			return float64(count.Ended()-before) / float64(callers*each*rounds)
		}
		perChange(callers, 3, 1) // a connection takes a transaction for its first sight of each statement
		amongMany = perChange(callers, 10, 1)
		return perChange(1, 1, 5), amongMany
	}
	alone, amongMany := counts("", r.names[:callers])
	wasAlone, wasAmongMany := counts(firstRelease, r.names[callers:2*callers])
	add := func(work string, ours, was float64) {
		r.rows.Add(work, fmt.Sprintf("%.1f", ours), fmt.Sprintf("%s %.1f", firstRelease, was), "", fmt.Sprint(mostTransactions), ours <= mostTransactions, "")
	}
	add("Transactions for one small change, from request to applied", alone, wasAlone)
	add("The same among 32 callers", amongMany, wasAmongMany)
}

// throughput compares the changes a second of many callers with those of the first release.
func throughput(r *rig) {
	const each = 8
	var times [2]time.Duration
	for side, commit := range []string{"", firstRelease} {
		e := newEditor(r, commit, "", "1s", r.names[side*callers:][:callers])
		times[side] = medians(5, func() { e.edit(callers, each) })[0]
		e.service.Stop()
	}
	rate := func(took time.Duration) float64 { return callers * each / took.Seconds() }
	ours, was := rate(times[0]), rate(times[1])
	r.rows.Add("Changes a second, 32 callers", fmt.Sprintf("%.0f", ours), fmt.Sprintf("%s %.0f", firstRelease, was),
		fmt.Sprintf("%.1f× as many", ours/was), "4× as many", ours >= 4*was, "")
}
