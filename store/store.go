// Package store keeps changes, history and topic metadata in PostgreSQL. Nothing here relies on
// session state, so it works through a pooler in transaction mode.
//
// With synchronous replication, a store shows nothing that a failover can take back:
//
//   - A write succeeds only once the standby has confirmed its commit. A commit is never cancelled,
//     because PostgreSQL would then stop waiting for the standby and show the write (commit.go).
//   - A restart of the primary or an ended session shows such a write all the same. So a read
//     returns only once the standby is known to have everything that it saw (standby.go).
//
// The second rule covers what Transact writes. Single statements outside it hold only what is safe to lose:
// leases, how far a webhook or a clean-up has come, and kinds that were recognised from records.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"
)

const (
	connectTimeout  = 3 * time.Second
	defaultPoolSize = 10
)

// Store is a connection pool. Its methods each run by themselves; Transact groups writes.
type Store struct {
	Queries
	pool *pgxpool.Pool
	// writers keeps some connections for reads while writes wait for a lock or for the standby.
	writers   *semaphore.Weighted
	confirmed confirmed
	health    health
	news      news
}

// Open prepares a pool; it connects on first use. Of the URL's hosts it takes the first that accepts writes.
func Open(url string) (*Store, error) {
	s, err := open(url, pgconn.ValidateConnectTargetSessionAttrsReadWrite)
	if err != nil {
		return nil, err
	}
	s.store = s
	return s, nil
}

// OpenToRead is Open for a command that never writes. It takes a standby too, and its reads
// return what that server has, confirmed or not.
func OpenToRead(url string) (*Store, error) { return open(url, nil) }

func open(url string, accept pgconn.ValidateConnectFunc) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || splitsPassword(&config.ConnConfig.Config) {
		// The parser's message can repeat the password, and so can that of a failed connection.
		return nil, errors.New("the database URL cannot be read; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ValidateConnect == nil {
		config.ConnConfig.ValidateConnect = accept
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, fmt.Errorf("prepare the database pool: %w", err)
	}
	return &Store{
		Queries: Queries{db: pool},
		pool:    pool,
		writers: semaphore.NewWeighted(max(1, int64(config.MaxConns)*2/3)),
	}, nil
}

// splitsPassword reports whether an unescaped '@' or '/' has put part of the password into a host or the database's name.
func splitsPassword(c *pgconn.Config) bool {
	inHost := func(host string) bool { return strings.Index(host, "@") > 0 && !strings.HasPrefix(host, "/") }
	return inHost(c.Host) || strings.Contains(c.Database, "@") || slices.ContainsFunc(c.Fallbacks, func(f *pgconn.FallbackConfig) bool { return inHost(f.Host) })
}

// Close waits for running statements and closes the pool.
func (s *Store) Close() { s.pool.Close() }
