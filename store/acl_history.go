package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// ACLsChanged reports whether the history has a change of a cluster's ACLs between two positions.
// It knows the cluster under the same names as TopicsChanged.
func (q Queries) ACLsChanged(ctx context.Context, c Cluster, after, upTo int64) (bool, error) {
	_, found, err := first(ctx, q, pgx.RowTo[int64], `SELECT position FROM history h
		WHERE position > $2 AND position <= $3 AND (type LIKE 'access.%' OR type LIKE 'acl.%')
		AND (cluster = ANY(`+namesOfSameCluster+`) OR $4 <> '' AND $4 = (SELECT cluster_id FROM changes WHERE id = h.change_id COLLATE "C"))
		LIMIT 1`, c.Name, after, upTo, c.ID)
	return found, err
}
