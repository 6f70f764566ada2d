// Package store keeps changes, history and topic metadata in PostgreSQL. Nothing here relies on
// session state, so it works through a pooler in transaction mode.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/problem"
)

const (
	connectTimeout   = 3 * time.Second
	statementTimeout = 8 * time.Second
	defaultPoolSize  = 10
	// A replica that freezes inside a transaction must not keep the history's head locked.
	begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'"
)

// Store is a connection pool. Its methods each run by themselves; Transact groups writes.
type Store struct {
	Queries
	pool *pgxpool.Pool

	mu      sync.Mutex
	changed chan struct{}
}

// Queries holds the statements that work both inside and outside a transaction.
type Queries struct {
	db interface {
		Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	}
}

// Tx is a transaction.
type Tx struct {
	Queries
	events []change.Event
}

// Open prepares a pool; it connects on first use.
func Open(url string) (*Store, error) {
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
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, fmt.Errorf("prepare the database pool: %w", err)
	}
	return &Store{Queries: Queries{pool}, pool: pool, changed: make(chan struct{})}, nil
}

// splitsPassword reports whether an unescaped '@' or '/' has put part of the password into a host or the database's name.
func splitsPassword(c *pgconn.Config) bool {
	inHost := func(host string) bool { return strings.Index(host, "@") > 0 && !strings.HasPrefix(host, "/") }
	return inHost(c.Host) || strings.Contains(c.Database, "@") || slices.ContainsFunc(c.Fallbacks, func(f *pgconn.FallbackConfig) bool { return inHost(f.Host) })
}

// Close waits for running statements and closes the pool.
func (s *Store) Close() { s.pool.Close() }

// Changed is closed when this process next adds to the history. Other replicas' writes are found by polling.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Transact runs work in a transaction and appends the events that it recorded, last of all.
// work must not wait for anything but the database.
func (s *Store) Transact(ctx context.Context, work func(*Tx) error) error {
	var conn pgx.Tx
	err := bounded(ctx, func(ctx context.Context) (err error) {
		conn, err = s.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = bounded(context.WithoutCancel(ctx), conn.Rollback) }()

	tx := &Tx{Queries: Queries{conn}}
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.appendEvents(ctx); err != nil {
		return err
	}
	if err := bounded(ctx, conn.Commit); err != nil {
		return err
	}
	if len(tx.events) > 0 {
		s.mu.Lock()
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
	return nil
}

func (q Queries) exec(ctx context.Context, sql string, args ...any) (affected int64, err error) {
	err = bounded(ctx, func(ctx context.Context) error {
		tag, err := q.db.Exec(ctx, sql, args...)
		affected = tag.RowsAffected()
		return err
	})
	return affected, err
}

func collect[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (items []T, err error) {
	err = bounded(ctx, func(ctx context.Context) error {
		rows, err := q.db.Query(ctx, sql, args...)
		if err != nil {
			return err
		}
		items, err = pgx.CollectRows(rows, scan)
		return err
	})
	return items, err
}

func first[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (item T, found bool, err error) {
	items, err := collect(ctx, q, scan, sql, args...)
	if err != nil || len(items) == 0 {
		return item, false, err
	}
	return items[0], true, nil
}

// bounded gives one exchange with the database its deadline, and tells an outage from a bug.
func bounded(ctx context.Context, exchange func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	err := exchange(limited)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) || !isOutage(err) {
		return err
	}
	return problem.DatabaseUnavailable.New("the Postgres database is not answering; try again shortly, and see the service's log for the cause").Because(err)
}

func isOutage(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if _, ok := errors.AsType[pgx.ScanArgError](err); ok {
		return false
	}
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, transaction state (a read-only standby), resources, operator intervention, system.
		return slices.Contains([]string{"08", "25", "53", "57", "58"}, answer.Code[:2])
	}
	return true
}
