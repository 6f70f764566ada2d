package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// RegisterClusters notes the names of the configured clusters.
func (q Queries) RegisterClusters(ctx context.Context, names []string) error {
	_, err := q.exec(ctx, `INSERT INTO clusters (name) SELECT name FROM unnest($1::text[]) name ORDER BY name ON CONFLICT DO NOTHING`, names)
	return err
}

// Clusters names every cluster that was ever configured.
func (q Queries) Clusters(ctx context.Context) ([]string, error) {
	return collect(ctx, q, pgx.RowTo[string], `SELECT name FROM clusters`)
}
