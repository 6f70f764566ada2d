package store

import (
	"context"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"github.com/topicgate/topicgate/migrations"
)

// Inspection is what a database shows without being written to.
type Inspection struct {
	Server          string // PostgreSQL's version
	ReadOnly        bool   // as a standby is
	CanCreate       bool   // tables, in the user's schema
	Schema, Current int64  // the last migration applied, or 0; and the last of this release
}

// Inspect looks at the database and, unlike Migrate, changes nothing.
func (s *Store) Inspect(ctx context.Context) (Inspection, error) {
	var migrated bool
	found, _, err := first(ctx, s.Queries, func(row pgx.CollectableRow) (i Inspection, err error) {
		err = row.Scan(&i.Server, &i.ReadOnly, &i.CanCreate, &migrated)
		return i, err
	}, `SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('transaction_read_only')::boolean,
		coalesce(has_schema_privilege(current_schema(), 'CREATE'), false), to_regclass('topicgate_migrations') IS NOT NULL`)
	if err == nil && migrated {
		found.Schema, _, err = first(ctx, s.Queries, pgx.RowTo[int64], `SELECT coalesce(max(version_id), 0) FROM topicgate_migrations`)
	}
	if err != nil {
		return found, err
	}
	files, err := fs.Glob(migrations.FS, "*.sql")
	if err == nil {
		found.Current, err = goose.NumericComponent(files[len(files)-1])
	}
	return found, err
}
