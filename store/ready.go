package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/singleflight"

	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	// Anyone may ask for readiness, so the checks that write are not repeated sooner than this.
	writeCheckInterval = time.Second
	// A write that found no room counts for this long. The check for room cannot see a quota or another tablespace.
	fullFor = 10 * time.Second
)

// health is what recent writes have shown.
type health struct {
	flight singleflight.Group

	mu         sync.Mutex
	writableAt time.Time // when the checks that write last passed
	fullAt     time.Time
	full       error
}

// Ready fails unless the database would take a write now. Its error says whether the database
// is away, read-only, full or waiting for its synchronous standby.
func (s *Store) Ready(ctx context.Context) error {
	type server struct{ ReadOnly, Synchronous bool }
	found, _, err := first(ctx, s.unconfirmed(), pgx.RowToStructByPos[server],
		`SELECT current_setting('transaction_read_only')::boolean, `+hasStandby+` FROM history_head`)
	if err != nil {
		return err
	}
	if found.ReadOnly {
		s.pool.Reset()
		return explain(ctx, pgconn.ErrReadOnlyConnection)
	}
	if known, err := s.health.recent(); known {
		return err
	}
	return shared(ctx, &s.health.flight, func(ctx context.Context) error {
		if err := s.checkRoom(ctx); err != nil {
			return err
		}
		if found.Synchronous {
			if err := shared(ctx, &s.confirmed.flight, s.reachStandby); err != nil {
				return err
			}
		}
		s.health.mu.Lock()
		defer s.health.mu.Unlock()
		s.health.writableAt = time.Now()
		return nil
	})
}

func (h *health) recent() (known bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.fullAt) < fullFor {
		return true, h.full
	}
	return time.Since(h.writableAt) < writeCheckInterval, nil
}

// checkRoom has the server spill rows to a temporary file of about 140 kB. An update would not do:
// it fits in a page that a table already has, even on a full disk.
func (s *Store) checkRoom(ctx context.Context) error {
	return s.inTransaction(ctx, func(tx *Tx) error {
		const tempFileLimit = "53400"
		_, err := tx.exec(ctx, `SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = ''; SELECT count(*) FROM generate_series(1, 10000)`)
		if hasCode(err, tempFileLimit) {
			return nil
		}
		return err
	})
}

// noteFailure learns from a transaction that failed.
func (s *Store) noteFailure(err error) {
	switch {
	case hasCode(err, readOnlyTransaction):
		// The server has become a standby. New connections look for the primary among the URL's hosts.
		s.pool.Reset()
	case hasCode(err, diskFull) && problem.DatabaseUnavailable.Is(err):
		s.health.mu.Lock()
		defer s.health.mu.Unlock()
		s.health.fullAt, s.health.full = time.Now(), err
	}
}
