package store_test

import (
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func TestFindingsOnConnectorsPassToANewNameAndStayHiddenFromOlderReplicas(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	db.run(`INSERT INTO clusters (name, baseline_of, observed_at) VALUES ('first', 'K1', '2020-01-01'), ('second', '', NULL);
		INSERT INTO topic_baselines VALUES ('first', 'a', '', '{"id": "A"}')`)
	failed := func(name string) change.Finding {
		return change.Finding{Code: "connector-failed", Severity: change.Error, Resource: new(change.ConnectorRef{Cluster: "etl", Name: name}.Ref())}
	}
	db.transact(func(tx *store.Tx) error {
		return tx.SaveFindings(t.Context(), "first", []change.Finding{failed("c"), failed("b"), failed("a")}, nil)
	})
	db.transact(func(tx *store.Tx) error {
		return tx.SaveFindings(t.Context(), "first", nil, []change.Finding{failed("b")})
	})
	db.transact(func(tx *store.Tx) error {
		return tx.InheritBaselines(t.Context(), store.Cluster{Name: "second", ID: "K1"}, []string{"A"}, time.Now())
	})

	open, err := db.OpenFindings(t.Context(), "second")
	must(t, err)
	requireEqual(t, "open", open, []change.Finding{failed("a"), failed("c")})
	var rows int
	must(t, db.connect().QueryRow(t.Context(), `SELECT count(*) FROM open_findings`).Scan(&rows))
	requireEqual(t, "rows that an older replica would resolve", rows, 0)
}
