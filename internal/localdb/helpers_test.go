package localdb

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

func start(t *testing.T, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), Options{Dir: dir, Throwaway: true})
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// query runs one statement and returns its first value, if any.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer func() { must(t, conn.Close(t.Context())) }()
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if len(results[0].Rows) == 0 {
		return ""
	}
	return string(results[0].Rows[0][0])
}

func save(t *testing.T, url string) {
	t.Helper()
	query(t, url, "create table kept as select 'naïve' as word")
}

func wantSaved(t *testing.T, url string) {
	t.Helper()
	if got := query(t, url, "select word from kept"); got != "naïve" {
		t.Fatalf("read back %q", got)
	}
}
