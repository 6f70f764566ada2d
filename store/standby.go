package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	// standbyTimeout is how long a commit may wait for the synchronous standby before that counts as away.
	standbyTimeout = 5 * time.Second

	hasStandby = `current_setting('synchronous_standby_names') <> ''`
	// selectMark gives no row without a synchronous standby, since there is then nothing to wait for.
	selectMark = `SELECT pg_postmaster_start_time(), at FROM history_head WHERE ` + hasStandby
)

// mark says how far the writes on one server have come. Every Transact that writes moves the time
// in the history's head forwards, and holds that row until it commits. So marks are in commit order,
// and a standby that has one mark has all earlier ones.
type mark struct {
	ServerStarted time.Time // tells servers apart: after a failover, the old primary's marks are not the new one's
	At            time.Time
}

// confirmed is the newest mark that this process knows the standby to have.
type confirmed struct {
	mu     sync.Mutex
	newest mark
	flight singleflight.Group
}

func (c *confirmed) add(m mark) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !m.ServerStarted.Equal(c.newest.ServerStarted) || m.At.After(c.newest.At) {
		c.newest = m
	}
}

func (c *confirmed) covers(m mark) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return m.At.Equal(c.newest.At) || m.ServerStarted.Equal(c.newest.ServerStarted) && m.At.Before(c.newest.At)
}

// moveMark does nothing in a transaction that has not written.
func (tx *Tx) moveMark(ctx context.Context) (m mark, moved bool, err error) {
	if !tx.synchronous {
		return m, false, nil
	}
	return updateOne(ctx, tx.Queries, pgx.RowToStructByPos[mark], `
		UPDATE history_head SET at = greatest(at + interval '1 microsecond', clock_timestamp())
		WHERE pg_current_xact_id_if_assigned() IS NOT NULL RETURNING pg_postmaster_start_time(), at`)
}

// readConfirmed runs queries and returns once the standby has all that they saw.
// The mark is read after them, in the same round trip.
func (s *Store) readConfirmed(ctx context.Context, queries []query) error {
	var seen []mark
	err := s.unconfirmed().read(ctx, append(queries, into(&seen, pgx.RowToStructByPos[mark], selectMark))...)
	if err != nil || len(seen) == 0 {
		return err
	}
	return s.confirm(ctx, seen[0])
}

// confirmVisible returns once the standby has all that can be read now.
func (s *Store) confirmVisible(ctx context.Context) error {
	seen, found, err := first(ctx, s.unconfirmed(), pgx.RowToStructByPos[mark], selectMark)
	if err != nil || !found {
		return err
	}
	return s.confirm(ctx, seen)
}

// confirm returns once the standby has the mark. Callers share one round trip to it.
func (s *Store) confirm(ctx context.Context, seen mark) error {
	// The first round trip may have begun before the mark was written; the second has not.
	for range 2 {
		if s.confirmed.covers(seen) {
			return nil
		}
		if err := shared(ctx, &s.confirmed.flight, s.reachStandby); err != nil {
			return err
		}
	}
	if s.confirmed.covers(seen) {
		return nil
	}
	return problem.DatabaseUnavailable.New("the Postgres database changed servers during the call; try again")
}

// reachStandby commits a write that changes nothing. The standby takes the primary's log in order,
// so when it confirms this write it has everything that was visible before.
func (s *Store) reachStandby(ctx context.Context) error {
	return s.inTransaction(ctx, func(tx *Tx) error {
		// A row lock is logged like any write, and leaves no dead row. No other transaction locks this row.
		if _, err := tx.exec(ctx, `SELECT FROM topicgate_migrations ORDER BY id LIMIT 1 FOR UPDATE`); err != nil {
			return err
		}
		visible, _, err := first(ctx, tx.Queries, pgx.RowToStructByPos[mark], `SELECT pg_postmaster_start_time(), at FROM history_head`)
		if err != nil {
			return err
		}
		if err := tx.commit(ctx); errors.Is(err, context.DeadlineExceeded) {
			return standbyAway().Because(err)
		} else if err != nil {
			return explain(ctx, err)
		}
		s.confirmed.add(visible)
		return nil
	})
}

// standbyIsAway reports whether any commit of this database user, from any replica, has waited too long for the standby.
func (q Queries) standbyIsAway(ctx context.Context) (bool, error) {
	away, _, err := first(ctx, q.unconfirmed(), pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM pg_stat_get_activity(NULL)
		WHERE wait_event = 'SyncRep' AND query_start < clock_timestamp() - $1::interval)`, standbyTimeout)
	return away, err
}

// blameStandby names the cause when a statement has timed out behind the locks of a commit that waits for the standby.
func (s *Store) blameStandby(ctx context.Context, failure error) error {
	if !errors.Is(failure, context.DeadlineExceeded) {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if away, _ := s.standbyIsAway(ctx); away {
		return standbyAway().Because(failure)
	}
	return failure
}

func standbyAway() *problem.Problem {
	return problem.DatabaseUnavailable.New("the Postgres database is waiting for its synchronous standby, so the outcome of the last writes is not known yet; " +
		"try again once the standby is back or has taken over")
}

// shared runs work once for all who ask meanwhile. A caller who gives up does not end it for the others.
func shared(ctx context.Context, flight *singleflight.Group, work func(context.Context) error) error {
	done := flight.DoChan("", func() (any, error) { return nil, work(context.WithoutCancel(ctx)) })
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return explain(ctx, ctx.Err())
	}
}
