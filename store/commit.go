package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// commit succeeds only if PostgreSQL has confirmed the commit, on the synchronous standby too.
// Once the commit is sent, the end of ctx does not interrupt it.
func (tx *Tx) commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return explain(ctx, err)
	}
	timeout, silent := statementTimeout, "the Postgres database"
	if tx.synchronous {
		timeout, silent = standbyTimeout, "the Postgres database or its synchronous standby"
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	tx.commitSent = true
	err := sendCommit(ctx, tx.conn.Conn().PgConn(), tx.synchronous)
	_, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pgx.ErrTxCommitRollback), refused && !isOutage(err):
		return err
	}
	return problem.DatabaseUnavailable.New("%s did not confirm a write, so its outcome is not known yet; "+
		"repeat the request shortly, with the same Idempotency-Key if it had one", silent).Because(err)
}

// sendCommit reads the reply message by message, because pgx's own Commit sends a cancel request when
// its context ends. PostgreSQL answers that by showing the transaction without waiting for the standby.
// Here a timeout only leaves the connection to be closed, and the server goes on waiting.
func sendCommit(ctx context.Context, conn *pgconn.PgConn, synchronous bool) error {
	conn.Frontend().Send(&pgproto3.Query{String: "COMMIT"})
	if err := conn.Frontend().Flush(); err != nil {
		return err
	}
	var failure error
	for {
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return errors.Join(failure, err)
		}
		switch m := message.(type) {
		case *pgproto3.NoticeResponse:
			// If somebody else cancels the wait, COMMIT succeeds with a warning that has no code of its own.
			if synchronous && m.SeverityUnlocalized == "WARNING" {
				failure = fmt.Errorf("the commit ended with a warning: %s", m.Message)
			}
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.CommandComplete:
			if string(m.CommandTag) == "ROLLBACK" {
				failure = pgx.ErrTxCommitRollback
			}
		case *pgproto3.ReadyForQuery:
			return failure
		}
	}
}
