package localdb

import (
	"os"
	"strings"
	"testing"
	"time"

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

func wantRefusal(t *testing.T, dir string, phrases ...string) {
	t.Helper()
	s, err := Start(t.Context(), Options{Dir: dir, Throwaway: true})
	if err == nil {
		t.Fatal("started; Stop gives", s.Stop())
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("no %q in: %v", phrase, err)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// openTempDir can be entered by every user, unlike t.TempDir.
func openTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "localdb-test-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, sharedMode))
	return dir
}

// stopped returns a data folder with saved data and no server.
func stopped(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	s := start(t, dir)
	save(t, s.URL())
	must(t, s.Stop())
	return dir
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// skipIfShort marks a test that makes a database, which takes seconds.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs initdb, which -short leaves out")
	}
}
