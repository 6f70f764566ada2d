package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/topicgate/topicgate/internal/app/localdb"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

const (
	// A database that starts beside the service gets this long to come up.
	databasePatience = 10 * time.Second
	listingInterval  = 10 * time.Second
)

// openDatabase connects to the configured database, or starts the embedded one, and migrates it.
func (a *App) openDatabase(ctx context.Context, o *Options) (*store.Store, error) {
	url := o.Config.DatabaseURL.Reveal()
	if url == "" || url == "embedded" {
		if err := o.settleDataDir(); err != nil {
			return nil, err
		}
		server, err := localdb.Start(ctx, localdb.Options{Dir: cmp.Or(o.ThrowawayDir, o.DataDir), Throwaway: o.ThrowawayDir != "", Log: o.Log})
		if err != nil {
			return nil, err
		}
		a.onStop(func() {
			if err := server.Stop(); err != nil {
				o.Log.Warn("the embedded database did not stop cleanly", "error", err)
			}
		})
		url = server.URL()
	}
	db, err := store.Open(url)
	if err != nil {
		return nil, err
	}
	a.onStop(db.Close)

	for deadline := time.Now().Add(databasePatience); ; time.Sleep(250 * time.Millisecond) {
		if err = db.Migrate(ctx); !problem.DatabaseUnavailable.Is(err) {
			break
		}
		if time.Now().After(deadline) {
			if errors.Is(err, pgconn.ErrReadOnlyConnection) {
				return nil, fmt.Errorf("the database is read-only: %w; give the address of the primary, or list every host in the database URL", problem.As(err).Cause)
			}
			return nil, fmt.Errorf("cannot reach Postgres: %w; check the database URL, or leave it out to use the embedded database", problem.As(err).Cause)
		}
	}
	if err != nil {
		return nil, err
	}
	a.background(func(ctx context.Context) { listHistoryTopics(ctx, db, o.Log) })
	return db, registerClusters(ctx, db, o)
}

// listHistoryTopics keeps the list of the history's topics up to date. While it lags, a search only takes longer.
func listHistoryTopics(ctx context.Context, db *store.Store, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(listingInterval):
		}
		if err := db.ListHistoryTopics(ctx); err != nil && ctx.Err() == nil {
			log.Debug("cannot list the history's topics; trying again", "error", err)
		}
	}
}

func (o *Options) settleDataDir() (err error) {
	if o.DataDir == "" {
		o.DataDir, err = localdb.DefaultDir()
	}
	return err
}
