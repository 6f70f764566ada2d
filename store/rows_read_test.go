package store

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

// RowsReadAboutTopics is PostgreSQL's own count of the rows and index entries that it has read, in the tables that
// can have a row for each topic. Only its growth within one transaction means anything.
func (tx *Tx) RowsReadAboutTopics(t *testing.T) int {
	t.Helper()
	rows, _, err := first(t.Context(), tx.Queries, pgx.RowTo[int], `
		SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int FROM pg_class WHERE relname ~ '^(topic_|open_)'`)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
