//go:build bench && linux

package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
	"github.com/topicgate/topicgate/internal/testenv/issuer"
)

// crowdClient has a connection for each of thousands of callers, and no deadline.
var crowdClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// getAndDiscard makes a GET whose reply does not matter.
func getAndDiscard(ctx context.Context, url, token string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	if response, err := crowdClient.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

// inBackground runs n callers until stop is called.
func inBackground(t *testing.T, n int, caller func(ctx context.Context, i int)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for i := range n {
		callers.Go(func() { caller(ctx, i) })
	}
	return func() {
		cancel()
		callers.Wait()
	}
}

// waiters compares two services on one simulated cluster, whose quick writes hide no cost.
// Each has 2,000 pending changes, and on one of them each change has a caller waiting.
func waiters(t *testing.T, rows *benchtable.Table) {
	const count = 2000
	kafka := apitest.Simulated(t)
	var writes []func()
	for side, waiting := range []int{count, 0} {
		s := apitest.Start(t, apitest.Options{
			Brokers: kafka.Brokers, Binary: true, Cluster: "approvals: {low: 0, medium: 0, high: 1}", Config: "rate_limit: 0\nexecutor: {poll: 1s}",
		})
		topic, retention := fmt.Sprint("written-", side), int64(1e9)
		kafka.Create(topic, 1, 3, nil)
		var urls []string
		for range count {
			cut := apitest.Object{"configs": apitest.Object{"retention.ms": "1d"}} // of high risk, so it stays pending
			urls = append(urls, *s.Requester.Patch(apitest.Topics+"/"+topic, cut).Change(202).URL)
		}
		defer inBackground(t, waiting, func(ctx context.Context, i int) {
			getAndDiscard(ctx, urls[i]+"/wait?wait=10m", apitest.Token(apitest.Viewer))
		})()
		r := &rig{t: t, service: s}
		testenv.Eventually(t, "all to wait", func() bool { return int(r.metric("topicgate_waiting_calls")) == waiting })
		writes = append(writes, func() {
			for range 50 { // enough to take in the watcher's polls
				retention++
				body := fmt.Sprintf(`{"configs": {"retention.ms": %d}}`, retention)
				call(t, s, apitest.Requester, http.MethodPatch, apitest.Topics+"/"+topic+"?wait=1m", body, `"state":"applied"`)
			}
		})
	}
	times := medians(11, writes...)
	rows.Compare("50 changes one after another, while 2,000 callers wait for others", times[0], "with none", times[1], benchtable.Within(1.2), "")
}

// flood times a valid caller's reads of the database while 64 connections send bad tokens as fast as they are answered.
func flood(t *testing.T, rows *benchtable.Table) {
	provider := issuer.Start(t)
	s := apitest.Start(t, apitest.Options{
		Brokers: apitest.Simulated(t).Brokers, Binary: true,
		Config: fmt.Sprintf("rate_limit: 0\nauth: {oidc: [{issuer: %q, audience: %q}]}", provider.URL, issuer.Audience),
	})
	signed := provider.Token("mallory", nil)
	read := func() {
		for range 500 {
			call(t, s, apitest.Viewer, http.MethodGet, "/changes", "", `"items"`)
		}
	}
	for _, kind := range []struct {
		name  string
		token func() string
	}{
		{"no token", func() string { return "" }},
		{"made-up minted tokens", func() string { return "tgm_" + rand.Text() + rand.Text() }},
		{"JWTs with a wrong signature", func() string { return signed[:len(signed)-12] + rand.Text()[:8] + signed[len(signed)-4:] }},
	} {
		var calm, flooded []time.Duration
		var answered atomic.Int64
		var span time.Duration
		for range 5 {
			calm = append(calm, medians(3, read)[0])
			span += timed(func() {
				defer inBackground(t, 64, func(ctx context.Context, _ int) {
					for ctx.Err() == nil {
						getAndDiscard(ctx, s.URL+apitest.Prefix+"/me", kind.token())
						answered.Add(1)
					}
				})()
				flooded = append(flooded, medians(3, read)[0])
			})
		}
		rows.Compare("500 reads while 64 connections send "+kind.name, quantile(flooded, 0.5), "with none", quantile(calm, 0.5), benchtable.Within(1.5),
			fmt.Sprintf("%.0f bad calls a second", float64(answered.Load())/span.Seconds()))
	}
}
