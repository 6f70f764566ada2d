package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Tally is the changes of one cluster that are in one state.
type Tally struct {
	Cluster string
	State   change.State
	Count   int64
	// Waited is the seconds since the oldest was requested or, once approved, could have begun.
	Waited float64
}

// TallyChanges counts the changes by cluster and state.
func (q Queries) TallyChanges(ctx context.Context) ([]Tally, error) {
	return collect(ctx, q, pgx.RowToStructByPos[Tally], `SELECT cluster, state, count(*),
		greatest(0, extract(epoch FROM now() - min(CASE WHEN state IN ('approved', 'applying')
			THEN greatest(created_at, not_before, (approvals -> -1 ->> 'at')::timestamptz) ELSE created_at END)))::float8
		FROM changes GROUP BY cluster, state`)
}
