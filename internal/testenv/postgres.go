package testenv

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/topicgate/topicgate/internal/app/localdb"
)

// Postgres is a throwaway server that does not sync to disk.
type Postgres struct {
	dir    string
	server *localdb.Server
}

// LaunchPostgres starts a server outside any test. The caller closes it.
func LaunchPostgres(ctx context.Context) (*Postgres, error) {
	dir, err := os.MkdirTemp("", "topicgate-pg-")
	if err != nil {
		return nil, err
	}
	// Under root the server runs as another user, who must be able to pass through.
	if err := os.Chmod(dir, 0o711); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	server, err := localdb.Start(ctx, localdb.Options{
		Dir:       filepath.Join(dir, "db"),
		Throwaway: true,
		Log:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Postgres{dir: dir, server: server}, nil
}

// URL connects as a user who may create databases.
func (p *Postgres) URL() string { return p.server.URL() }

// Close stops the server and removes its data.
func (p *Postgres) Close() error { return errors.Join(p.server.Stop(), os.RemoveAll(p.dir)) }

var sharedPostgres = sync.OnceValues(func() (string, error) {
	if server := os.Getenv(PostgresVariable); server != "" {
		return server, nil
	}
	p, err := LaunchPostgres(context.Background())
	if err != nil {
		return "", err
	}
	stopAfterTests(p.Close)
	return p.URL(), nil
})

// Database returns the URL of a new, empty database that is dropped when the test ends.
func Database(t testing.TB) string {
	t.Helper()
	server, err := sharedPostgres()
	must(t, err)
	u, err := url.Parse(server)
	must(t, err)

	name := "test_" + randomID()
	must(t, execute(server, "CREATE DATABASE "+name+" TEMPLATE template0"))
	t.Cleanup(func() { must(t, execute(server, "DROP DATABASE "+name+" WITH (FORCE)")) })

	u.Path = "/" + name
	dropParameters(u, "dbname")
	return u.String()
}

// ProxiedDatabase is Database behind a Proxy, for tests in which Postgres goes away.
func ProxiedDatabase(t testing.TB) (string, *Proxy) {
	t.Helper()
	return ProxyDatabase(t, Database(t))
}

// ProxyDatabase returns a URL that reaches the given database through a new Proxy.
// The test can go on using the direct URL while the proxy is cut.
func ProxyDatabase(t testing.TB, databaseURL string) (string, *Proxy) {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	must(t, err)
	u, err := url.Parse(databaseURL)
	must(t, err)

	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	proxy := NewProxy(t, network, address)
	u.Host = proxy.Addr
	dropParameters(u, "host", "port")
	return u.String(), proxy
}

func dropParameters(u *url.URL, names ...string) {
	query := u.Query()
	for _, name := range names {
		query.Del(name)
	}
	u.RawQuery = query.Encode()
}

func execute(databaseURL, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
