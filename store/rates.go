package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/change"
)

// LeftoverRate is a throttle rate that is still to be put back.
type LeftoverRate struct {
	ID      int64
	Cluster string
	Rates   change.RateChange
}

// LeaveRates notes throttle rates that could not be put back.
func (tx *Tx) LeaveRates(ctx context.Context, cluster string, rates []change.RateChange) error {
	if len(rates) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, `INSERT INTO leftover_rates (cluster, rates) SELECT $1, value FROM jsonb_array_elements($2)`, cluster, rates)
	return err
}

// LeftoverRates lists them, newest first, for the clusters on which nobody holds the named lock.
func (q Queries) LeftoverRates(ctx context.Context, unlessLocked string) ([]LeftoverRate, error) {
	return collect(ctx, q, pgx.RowToStructByPos[LeftoverRate], `SELECT id, cluster, rates FROM leftover_rates r
		WHERE NOT EXISTS (SELECT FROM change_locks l WHERE l.cluster = r.cluster AND resource = $1) ORDER BY id DESC`, unlessLocked)
}

// ForgetRate removes a leftover that has been put back.
func (q Queries) ForgetRate(ctx context.Context, id int64) error {
	_, err := q.exec(ctx, `DELETE FROM leftover_rates WHERE id = $1`, id)
	return err
}
