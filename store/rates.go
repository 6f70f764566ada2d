package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// LeftoverRate is a throttle rate that is still to be put back.
type LeftoverRate struct {
	ID        int64
	Rates     change.RateChange
	HeldUntil time.Time
	// ClusterName is the name in the config under which the rate was set.
	ClusterName string
}

// LeaveRatesUnder notes throttle rates that were set under a name, and could not be put back.
// In this file a cluster is given by its key, as in Claim.ClusterKey.
func (tx *Tx) LeaveRatesUnder(ctx context.Context, cluster, name string, rates []change.RateChange) error {
	if len(rates) == 0 {
		return nil
	}
	_, err := tx.exec(ctx, `INSERT INTO leftover_rates (cluster, cluster_name, rates) SELECT $1, $2, value FROM jsonb_array_elements($3)`, cluster, name, rates)
	return err
}

// HoldRates leases a cluster's leftovers, newest first, unless another replica has or a change holds the named lock.
// A move takes that lock and then asks RatesHeld; this takes the lease and then asks for the lock. So one sees the other.
func (s *Store) HoldRates(ctx context.Context, cluster, unlessLocked string, lease time.Duration) ([]LeftoverRate, error) {
	const locked = `EXISTS (SELECT FROM change_locks WHERE cluster = $1 AND resource = $2)`
	rates, err := update(ctx, s.Queries, pgx.RowToStructByPos[LeftoverRate], `
		WITH taken AS (UPDATE leftover_rates SET held_until = now() + $3::interval
			WHERE cluster = $1 AND held_until <= now() AND NOT `+locked+` AND NOT `+ratesHeld+`
			RETURNING id, rates, held_until, coalesce(cluster_name, cluster))
		SELECT * FROM taken ORDER BY id DESC`, cluster, unlessLocked, lease)
	if err != nil || len(rates) == 0 {
		return nil, err
	}
	moving, _, err := first(ctx, s.Queries, pgx.RowTo[bool], `SELECT `+locked, cluster, unlessLocked)
	if err != nil {
		return nil, err
	}
	if moving {
		return nil, s.ReleaseRates(ctx, cluster, rates[0].HeldUntil)
	}
	return rates, nil
}

const ratesHeld = `EXISTS (SELECT FROM leftover_rates WHERE cluster = $1 AND held_until > now())`

// RatesHeld reports whether a replica may be putting back a rate on the cluster.
func (q Queries) RatesHeld(ctx context.Context, cluster string) (bool, error) {
	held, _, err := first(ctx, q, pgx.RowTo[bool], `SELECT `+ratesHeld, cluster)
	return held, err
}

// ReleaseRates ends the lease that was to last until heldUntil, and no later one.
func (q Queries) ReleaseRates(ctx context.Context, cluster string, heldUntil time.Time) error {
	_, err := q.exec(ctx, `UPDATE leftover_rates SET held_until = DEFAULT WHERE cluster = $1 AND held_until = $2`, cluster, heldUntil)
	return err
}

// Leftovers is the rates that one cluster has yet to get back.
type Leftovers struct {
	ClusterKey string
	ClusterID  string // or the cluster's name, if schema 11 left the rates and never learned its id
	Rates      []change.RateChange
}

// AllLeftovers lists the rates that are still to be put back, oldest first. It takes no lease.
func (q Queries) AllLeftovers(ctx context.Context) ([]Leftovers, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Leftovers], `
		SELECT cluster, coalesce(cluster_id, nullif(baseline_of, ''), cluster), jsonb_agg(rates ORDER BY id)
		FROM leftover_rates LEFT JOIN cluster_keys ON key = cluster LEFT JOIN clusters ON name = cluster GROUP BY 1, 2 ORDER BY 1`)
}

// ForgetRate removes a leftover that has been put back.
func (q Queries) ForgetRate(ctx context.Context, id int64) error {
	_, err := q.exec(ctx, `DELETE FROM leftover_rates WHERE id = $1`, id)
	return err
}
