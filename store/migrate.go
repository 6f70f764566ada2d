package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/topicgate/topicgate/migrations"
)

const migrationLock = 0x746f706963676174 // "topicgat"

// Migrate brings the schema up to date. Replicas that start together take turns.
func (s *Store) Migrate(ctx context.Context) error {
	config := s.pool.Config().ConnConfig
	// The lock lives in a transaction on a connection of its own: that survives a pooler, and a crash frees it.
	var guard *pgx.Conn
	err := bounded(ctx, func(ctx context.Context) (err error) {
		guard, err = pgx.ConnectConfig(ctx, config)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = guard.Close(ctx) }()
	if _, err := guard.Exec(ctx, fmt.Sprintf("BEGIN; SELECT pg_advisory_xact_lock(%d)", migrationLock)); err != nil {
		return fmt.Errorf("wait for other replicas' migrations: %w", err)
	}

	db := stdlib.OpenDB(*config)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS, goose.WithTableName("topicgate_migrations"))
	if err != nil {
		return fmt.Errorf("load the migrations: %w", err)
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if current > latest {
		return fmt.Errorf("the database has schema version %d, but this release knows only %d; run the newer release that wrote it", current, latest)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}
