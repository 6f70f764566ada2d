package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Queries holds the statements that work both inside and outside a transaction.
// They read with collect or first, or several at once with read, and write with exec, update or updateOne.
type Queries struct {
	db interface {
		Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
		SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	}
	// store is set where each statement has to wait for the standby by itself. A transaction does that when it ends.
	store *Store
}

// unconfirmed is for statements whose result no failover changes, or that must work before the first migration.
func (q Queries) unconfirmed() Queries { return Queries{db: q.db} }

// write gives a statement outside a transaction one of its own, so that a timeout
// can cancel the statement without cancelling its commit.
func (q Queries) write(ctx context.Context, statement func(Queries) error) error {
	if q.store == nil {
		return statement(q)
	}
	return q.store.asWriter(ctx, func(tx *Tx) error {
		if err := statement(tx.Queries); err != nil {
			return err
		}
		return tx.commit(ctx)
	})
}

func (q Queries) exec(ctx context.Context, sql string, args ...any) (affected int64, err error) {
	err = q.write(ctx, func(q Queries) error {
		return bounded(ctx, func(ctx context.Context) error {
			tag, err := q.db.Exec(ctx, sql, args...)
			affected = tag.RowsAffected()
			return err
		})
	})
	return affected, err
}

// update runs a statement that writes and returns rows.
func update[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (items []T, err error) {
	err = q.write(ctx, func(q Queries) (err error) {
		items, err = collect(ctx, q, scan, sql, args...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

func updateOne[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (item T, found bool, err error) {
	return firstOf(update(ctx, q, scan, sql, args...))
}

func collect[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (items []T, err error) {
	if err := q.read(ctx, into(&items, scan, sql, args...)); err != nil {
		return nil, err
	}
	return items, nil
}

func first[T any](ctx context.Context, q Queries, scan pgx.RowToFunc[T], sql string, args ...any) (item T, found bool, err error) {
	return firstOf(collect(ctx, q, scan, sql, args...))
}

func firstOf[T any](items []T, err error) (item T, found bool, _ error) {
	if err != nil || len(items) == 0 {
		return item, false, err
	}
	return items[0], true, nil
}

// query is a statement with what takes its rows.
type query struct {
	sql  string
	args []any
	take func(pgx.Rows) error
}

// into is the query that puts its rows in items.
func into[T any](items *[]T, scan pgx.RowToFunc[T], sql string, args ...any) query {
	take := func(rows pgx.Rows) (err error) {
		*items, err = pgx.CollectRows(rows, scan)
		return err
	}
	return query{sql, args, take}
}

// eachRow is the query that shows its rows to visit, one by one.
func eachRow(visit func(pgx.CollectableRow) error, sql string, args ...any) query {
	take := func(rows pgx.Rows) error {
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	}
	return query{sql, args, take}
}

// statement is the query whose rows, if it has any, are of no use.
func statement(sql string, args ...any) query {
	return eachRow(func(pgx.CollectableRow) error { return nil }, sql, args...)
}

// read runs the queries in order, in one round trip and one transaction. Each sees what was committed when it began.
func (q Queries) read(ctx context.Context, queries ...query) error {
	if q.store != nil {
		return q.store.readConfirmed(ctx, queries)
	}
	var batch pgx.Batch
	for _, each := range queries {
		batch.Queue(each.sql, each.args...).Query(each.take)
	}
	return bounded(ctx, func(ctx context.Context) error { return q.db.SendBatch(ctx, &batch).Close() })
}
