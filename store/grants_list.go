package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// Grants lists a cluster's recorded grants in no order: those of a principal, or with "" everyone's.
func (q Queries) Grants(ctx context.Context, clusterID, principal string) ([]acl.Granted, error) {
	return collect(ctx, q, pgx.RowTo[acl.Granted],
		`SELECT granted FROM acl_grants WHERE cluster_id = $1 AND ($2 = '' OR principal = $2)`, clusterID, principal)
}

// MadeAmong returns those of the entries that a grant has created.
func (q Queries) MadeAmong(ctx context.Context, clusterID string, entries []acl.Entry) (map[acl.Entry]bool, error) {
	keys := make([][]byte, len(entries))
	for i, entry := range entries {
		keys[i] = entryKey(entry)
	}
	rows, err := collect(ctx, q, pgx.RowTo[acl.Entry], `SELECT entry FROM acl_made WHERE cluster_id = $1 AND key = ANY($2)`, clusterID, keys)
	made := make(map[acl.Entry]bool, len(rows))
	for _, entry := range rows {
		made[entry] = true
	}
	return made, err
}
