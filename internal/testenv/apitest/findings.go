package apitest

import (
	"net/http"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/wire"
)

// Findings reads every page of the findings on "main" that match.
func (c Client) Findings(query string) []wire.Finding {
	c.t.Helper()
	return All[wire.Finding](c, Main+"/findings?"+query)
}

// AwaitFinding reads Kafka afresh until the topic has a finding with this code.
func (c Client) AwaitFinding(code, topic string) wire.Finding {
	c.t.Helper()
	var found []wire.Finding
	testenv.Eventually(c.t, code+" on "+topic, func() bool {
		found = c.Findings("fresh&code=" + code + "&topic=" + topic)
		return len(found) > 0
	})
	return found[0]
}

// AwaitKinds reads Kafka afresh until the list shows each topic as "KIND by EVIDENCE".
func (c Client) AwaitKinds(want map[string]string) {
	c.t.Helper()
	got := map[string]string{}
	defer func() { Equal(c.t, "kinds", got, want) }()
	testenv.Eventually(c.t, "the topics to be recognised", func() bool {
		c.Topics("fresh&limit=1")
		for _, topic := range All[wire.TopicSummary](c, Topics+"?limit=1000") {
			if _, wanted := want[topic.Name]; wanted {
				got[topic.Name] = topic.Kind + " by " + topic.Evidence
			}
		}
		for name, class := range want {
			if got[name] != class {
				return false
			}
		}
		return true
	})
}

// Blocked requires a refusal by the guards in which a finding has this code.
func (r Reply) Blocked(code string, phrases ...string) {
	r.t.Helper()
	findings := r.Problem(http.StatusUnprocessableEntity, "blocked", phrases...).Findings
	if !slices.ContainsFunc(findings, func(f wire.Finding) bool { return f.Code == code }) {
		r.t.Errorf("%s: want a finding %s\n%s", r.call, code, r.Body)
	}
}

// Fix posts a finding's fix as it is, has it approved, and returns the applied change.
func (s *Service) Fix(finding wire.Finding) wire.Change {
	s.t.Helper()
	return s.Approver.Approve(s.Requester.Post(Main+"/changes", Object{"operations": finding.Fix}).Change(202)).Change(200)
}

// Tables returns every row of every table in the service's database, as text.
func (s *Service) Tables() (rows string) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.Options.Database)
	must(s.t, err)
	defer conn.Close(s.t.Context())
	tables, err := conn.Query(s.t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)
	must(s.t, err)
	names, err := pgx.CollectRows(tables, pgx.RowTo[string])
	must(s.t, err)
	for _, name := range names {
		var text string
		must(s.t, conn.QueryRow(s.t.Context(), `SELECT coalesce(string_agg(t::text, E'\n'), '') FROM `+pgx.Identifier{name}.Sanitize()+` t`).Scan(&text))
		rows += text + "\n"
	}
	return rows
}
