//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// fillHistory writes COUNT events, four to a change, straight into the tables and with no true hashes. At either size just
// 200 changes, spread evenly, have the rare topic, actor, field, type, origin, break-glass, state and risk, so a filter cannot get by on a scan.
const fillHistory = `
CREATE TEMP TABLE made AS SELECT i, 'chg_' || lpad(i::text, 26, '0') AS id, timestamptz '2020-01-01' + i * interval '1 minute' AS at, rare,
	CASE WHEN rare THEN 'rare' ELSE 'user-' || i % 40 END AS actor,
	CASE WHEN rare THEN 'rare.orders' ELSE 'team-' || lpad((i % 50)::text, 2, '0') || '.topic-' || i % 5000 END AS topic,
	CASE WHEN rare THEN 'configs.cleanup.policy' ELSE 'configs.retention.ms' END AS field,
	CASE WHEN rare THEN 'failed' ELSE 'applied' END AS state
	FROM generate_series(0, COUNT / 4 - 1) i, LATERAL (SELECT i % (COUNT / 800) = 0 AS rare) r;
INSERT INTO changes (id, cluster, state, summary, requested_by, via, reason, source, overrides, break_glass, digest, risk, approvals_required,
	topics, locks, findings, plan_version, plan, created_at, expires_at)
	SELECT id, 'main', state, topic || ': an update', actor, '', '', '', '{}', false, md5(id), CASE WHEN rare THEN 'high' ELSE 'low' END, 1,
	ARRAY[topic], '{}', '[]', 1, '{}', at, at FROM made;
INSERT INTO change_topics SELECT topic, id FROM made;
INSERT INTO history (position, at, type, actor, cluster, change_id, topics, payload, hash)
	SELECT 4 * i + n, at, type, actor, 'main', id, ARRAY[topic], json_strip_nulls(json_build_object('position', 4 * i + n, 'at', at, 'type', type, 'actor', actor,
		'cluster', 'main', 'topics', ARRAY[topic], 'origin', CASE WHEN rare THEN 'outside' ELSE 'change' END, 'summary', topic || ': an update',
		'change_id', id, 'digest', md5(id), 'break_glass', nullif(rare, false))), md5(id)
	FROM made, unnest(ARRAY['change.requested', 'change.approved', 'topic.updated', 'change.' || state]) WITH ORDINALITY AS e (type, n);
INSERT INTO history_terms SELECT 'topic:' || topic, 4 * i + n FROM made, generate_series(1, 4) n UNION ALL SELECT 'field:' || field, 4 * i + 3 FROM made;
INSERT INTO history_topics SELECT DISTINCT topic FROM made;
UPDATE history_head SET position = COUNT;
UPDATE history_topics_head SET position = COUNT;
ANALYZE`

type scopedViewer struct{ subject, pattern, frequency string }

// suffixViewers have a leading wildcard. The common one sees 500 of the 5,000 topics.
var suffixViewers = []scopedViewer{{"suffix", "*.orders", "rare"}, {"many", "*7", "common"}}

// scopedViewers returns their part of the config's auth section, with a viewer of a rare prefix.
func scopedViewers() string {
	var tokens, grants string
	for _, viewer := range append([]scopedViewer{{"narrow", "rare.*", "rare"}}, suffixViewers...) {
		tokens += fmt.Sprintf("\n    - {subject: %s, token: %s}", viewer.subject, apitest.Token(viewer.subject))
		grants += fmt.Sprintf("\n    - {to: [%s], role: viewer, topics: [%q]}", viewer.subject, viewer.pattern)
	}
	return "\n  tokens:" + tokens + "\n  grants:" + grants
}

func history(t *testing.T, rows *benchtable.Table) {
	var services []*apitest.Service
	for _, events := range []int{1_000_000, 10_000} {
		o := apitest.Options{Brokers: apitest.Simulated(t).Brokers, Binary: true, Scope: scope, Config: `
rate_limit: 0
auth:` + scopedViewers()}
		empty := apitest.Start(t, o)
		empty.Stop()
		db, err := pgx.Connect(t.Context(), empty.Options.Database)
		must(t, err)
		_, err = db.Exec(t.Context(), "TRUNCATE history, history_terms, history_topics;"+strings.ReplaceAll(fillHistory, "COUNT", fmt.Sprint(events)))
		must(t, err)
		_, err = db.Exec(t.Context(), "VACUUM")
		must(t, err)
		must(t, db.Close(t.Context()))
		services = append(services, empty.Replica())
	}
	csvMemory(t, services[0], 1_000_000, rows)
	page := func(service int, subject, path string) func() {
		return func() { call(t, services[service], subject, http.MethodGet, path, "", `"next_cursor":"`) }
	}
	for _, viewer := range suffixViewers {
		times := medians(31, page(0, viewer.subject, "/history"), page(1, viewer.subject, "/history"))
		work := fmt.Sprintf("A page of history at 1,000,000 events, for the %s scope %s", viewer.frequency, viewer.pattern)
		rows.Compare(work, times[0], "at 10,000", times[1], benchtable.Within(3), "")
	}
	for list, queries := range map[string][]string{
		"history": {"topic=rare.orders", "actor=rare", "type=change.failed", "type=change.failed,change.stale", "field=cleanup.policy",
			"cluster=main&until=2020-01-02", "after=0&actor=rare", "origin=outside", "break_glass", "origin=outside&break_glass&cluster=main", "a common scope", "a rare scope"},
		"changes": {"topic=rare.orders", "requested_by=rare", "state=failed", "state=failed,stale", "risk=high",
			"until=2020-01-01T03:00:00Z", "since=2020-01-02&until=2020-01-02T03:00:00Z", "a common scope", "a rare scope"},
	} {
		var worst []time.Duration
		var worstQuery string
		for _, query := range queries {
			subject, path := apitest.Admin, "/"+list+"?"+query
			if scoped, ok := map[string]string{"a common scope": apitest.Scoped, "a rare scope": "narrow"}[query]; ok {
				subject, path = scoped, "/"+list
			}
			times := medians(31, page(0, subject, path), page(1, subject, path))
			t.Logf("%s, %s: %s against %s", list, query, benchtable.Millis(times[0]), benchtable.Millis(times[1]))
			if worst == nil || times[0].Seconds()/times[1].Seconds() > worst[0].Seconds()/worst[1].Seconds() {
				worst, worstQuery = times, query
			}
		}
		rows.Compare(fmt.Sprintf("A page of %s at 1,000,000 events, the worst of %d filters", list, len(queries)), worst[0], "at 10,000", worst[1], benchtable.Within(2), worstQuery)
	}
}
