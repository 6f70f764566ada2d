package store

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// A replica that freezes inside a transaction must not keep the history's head locked.
// And commit has to see PostgreSQL's warnings, whatever the role's settings are.
// Compiling a statement takes hundreds of milliseconds, and a table with no statistics is enough to set that off.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = '5s';
	SET LOCAL client_min_messages = warning;
	SET LOCAL jit = off;
	SELECT ` + hasStandby

// Tx is a transaction.
type Tx struct {
	Queries
	conn        *pgxpool.Conn
	synchronous bool // its commit waits for a standby
	commitSent  bool
	events      []change.Event
	queued      bool     // it has made a change ready to be claimed
	ended       []string // the ids of the changes that it has ended
}

// Transact runs work in a transaction and appends the events that it recorded, last of all.
// work must not wait for anything but the database. After a DatabaseUnavailable the transaction may still take effect.
func (s *Store) Transact(ctx context.Context, work func(*Tx) error) error {
	var readUnconfirmed bool
	err := s.asWriter(ctx, func(tx *Tx) error {
		readUnconfirmed = tx.synchronous
		if err := work(tx); err != nil {
			return err
		}
		if err := tx.appendEvents(ctx); err != nil {
			return err
		}
		written, marked, err := tx.moveMark(ctx)
		if err != nil {
			return err
		}
		if err := tx.commit(ctx); err != nil {
			return err
		}
		if marked {
			s.confirmed.add(written)
			readUnconfirmed = false
		}
		s.news.tell(tx)
		return nil
	})
	// A transaction that wrote nothing has not waited for the standby, yet its answer rests
	// on what it read: "there is no such token" may come from an unconfirmed revocation.
	if readUnconfirmed && !problem.DatabaseUnavailable.Is(err) {
		if unconfirmed := s.confirmVisible(ctx); unconfirmed != nil {
			return unconfirmed
		}
	}
	return err
}

// asWriter is inTransaction on one of the connections that writes may take.
func (s *Store) asWriter(ctx context.Context, work func(*Tx) error) error {
	err := bounded(ctx, func(ctx context.Context) error { return s.writers.Acquire(ctx, 1) })
	if err != nil {
		return err
	}
	defer s.writers.Release(1)
	return s.inTransaction(ctx, work)
}

// inTransaction rolls back unless work commits.
func (s *Store) inTransaction(ctx context.Context, work func(*Tx) error) (err error) {
	defer func() { s.noteFailure(err) }()
	tx := &Tx{}
	defer tx.close(ctx)
	err = bounded(ctx, func(ctx context.Context) (err error) {
		if tx.conn, err = s.pool.Acquire(ctx); err != nil {
			return err
		}
		tx.db = tx.conn
		results, err := tx.conn.Conn().PgConn().Exec(ctx, begin).ReadAll()
		if err != nil {
			return err
		}
		tx.synchronous = string(results[len(results)-1].Rows[0][0]) == "t"
		return nil
	})
	if err != nil {
		return err
	}
	if !tx.synchronous {
		return work(tx)
	}
	// Each commit that waits for the standby keeps a server process and its locks, so no more are added.
	away, err := tx.standbyIsAway(ctx)
	if err != nil {
		return err
	}
	if away {
		return standbyAway()
	}
	if err = work(tx); err != nil && !tx.commitSent {
		return s.blameStandby(ctx, err)
	}
	return err
}

// close rolls back what was not committed, and gives the connection back.
// The pool closes a connection that is still in a transaction.
func (tx *Tx) close(ctx context.Context) {
	if tx.conn == nil {
		return
	}
	if !tx.commitSent {
		_, _ = tx.exec(context.WithoutCancel(ctx), "ROLLBACK")
	}
	tx.conn.Release()
}
