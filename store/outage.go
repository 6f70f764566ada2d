package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/topicgate/topicgate/internal/core/problem"
)

const statementTimeout = 8 * time.Second

// PostgreSQL's error codes.
const (
	readOnlyTransaction = "25006"
	diskFull            = "53100"
	tooManyConnections  = "53300"
)

// bounded gives one exchange with the database its deadline, and tells an outage from a bug.
func bounded(ctx context.Context, exchange func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	return explain(ctx, exchange(limited))
}

// explain turns an outage into a problem that names it, and leaves other errors as they are.
func explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(ctx.Err(), context.Canceled) || !isOutage(err) {
		return err
	}
	detail := "the Postgres database is not answering; try again shortly, and see the service's log for the cause"
	switch {
	case hasCode(err, diskFull):
		detail = "the Postgres database is full; free some of its disk, or give it more"
	case hasCode(err, tooManyConnections):
		detail = "the Postgres database is full, with no connection to spare; try again shortly, or raise its max_connections"
	case isReadOnly(err):
		detail = "the Postgres database is read-only, and no host in the database URL accepts writes; try again once a primary is up"
	}
	return problem.DatabaseUnavailable.New("%s", detail).Because(err)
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

func isReadOnly(err error) bool {
	return errors.Is(err, pgconn.ErrReadOnlyConnection) || hasCode(err, readOnlyTransaction)
}

func hasCode(err error, code string) bool {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	return ok && answer.Code == code
}
