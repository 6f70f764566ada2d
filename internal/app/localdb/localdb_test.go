package localdb

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestAKeptDatabaseIsDurableAndPrivate(t *testing.T) {
	skipIfShort(t)
	dir := stopped(t)
	// Not even an edited configuration opens a port.
	write(t, filepath.Join(dir, "postgres", "postgresql.conf"), "listen_addresses = 'localhost'\n")
	s, err := Start(t.Context(), Options{Dir: dir})
	must(t, err)
	defer func() { must(t, s.Stop()) }()
	wantSaved(t, s.URL())
	for setting, want := range map[string]string{"fsync": "on", "listen_addresses": "", "server_encoding": "UTF8"} {
		if got := query(t, s.URL(), "show "+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	info, err := os.Stat(string(s.socket))
	must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder has mode %v", info.Mode())
	}
}

func TestTheServerOutlivesItsContextAndStopEndsSessions(t *testing.T) {
	skipIfShort(t)
	ctx, cancel := context.WithCancel(t.Context())
	s, err := Start(ctx, Options{Dir: t.TempDir(), Throwaway: true})
	cancel()
	must(t, err)
	if got := query(t, s.URL(), "select current_setting('fsync') || current_setting('max_connections')"); got != "off500" {
		t.Errorf("throwaway settings: %s", got)
	}
	conn, err := pgx.Connect(t.Context(), s.URL())
	must(t, err)
	must(t, s.Stop())
	must(t, s.Stop())
	if conn.Ping(t.Context()) == nil {
		t.Error("a session survived Stop")
	}
	if _, err := os.Stat(string(s.socket)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket's folder is left: %v", err)
	}
}

func TestAwkwardPathsAndEnvironment(t *testing.T) {
	skipIfShort(t)
	private := t.TempDir()
	must(t, os.Chmod(private, 0o700))
	t.Chdir(private)
	dir := filepath.Join(`it's a "föl,der" $HOME`, strings.Repeat("long", 50))
	must(t, os.MkdirAll(dir, 0o700))
	for name, value := range map[string]string{
		"LC_ALL": "xx_YY.bogus", "LANG": "tr_TR.ISO-8859-9", "TZ": "Nowhere/Land", "TMPDIR": filepath.Join(private, dir),
		"PGDATA": "elsewhere", "PGPORT": "1", "PGUSER": "other", "PGDATABASE": "other", "PGSSLMODE": "require",
	} {
		t.Setenv(name, value)
	}
	s := start(t, dir)
	save(t, s.URL())
	must(t, s.Stop())
	wantSaved(t, start(t, dir).URL())
	for _, path := range []string{private, dir} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != 0o700 {
			t.Errorf("%s was opened up to %v", path, info.Mode())
		}
	}
}

func TestASecondInstanceIsRefused(t *testing.T) {
	skipIfShort(t)
	dir := t.TempDir()
	first := start(t, dir)
	save(t, first.URL())
	wantRefusal(t, dir, ErrInUse.Error(), strconv.Itoa(os.Getpid()), "--data-dir")
	wantSaved(t, first.URL())
}

func TestADamagedDatabaseIsRefusedAndKept(t *testing.T) {
	skipIfShort(t)
	dir := stopped(t)
	for _, damage := range []struct{ file, text, phrase string }{
		{"PG_VERSION", "11\n", "made by PostgreSQL 11"},
		{"PG_VERSION", "", "no valid PG_VERSION"},
		{"postgresql.conf", "no_such_setting = 1\n", "no_such_setting"},
	} {
		path := filepath.Join(dir, "postgres", damage.file)
		original, err := os.ReadFile(path)
		must(t, err)
		write(t, path, damage.text)
		wantRefusal(t, dir, damage.phrase)
		write(t, path, string(original))
	}
	wantSaved(t, start(t, dir).URL())
}

func TestAnUnusableFolderNamesTheWayOut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	write(t, file, "")
	wantRefusal(t, file, "not a directory", "--data-dir")
	wantRefusal(t, "", "--data-dir")
}

func TestDefaultDir(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for xdg, parent := range map[string]string{"": home, "relative": home, "/srv/data": "/srv/data"} {
		t.Setenv("XDG_DATA_HOME", xdg)
		dir, err := DefaultDir()
		must(t, err)
		if !strings.HasPrefix(dir, parent) || filepath.Base(dir) != "topicgate" {
			t.Errorf("with XDG_DATA_HOME=%q: %s", xdg, dir)
		}
	}
}
