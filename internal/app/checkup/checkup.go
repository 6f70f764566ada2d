// Package checkup tries what a config names, and says what the service could do with it. It writes nothing anywhere.
package checkup

import (
	"context"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/store"
)

const patience = 2 * time.Minute

// Run tries the database and the clusters side by side.
func Run(ctx context.Context, c config.Config) Report {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server, database := &Section{Title: "Config"}, &Section{Title: "Database"}
	if err := app.CheckServer(c); err != nil {
		server.add(Fault, "%v", err)
	} else {
		server.add(OK, "%s, to be served on %s", words.Count(len(c.Clusters), "cluster"), c.Listen)
	}
	for _, warning := range c.Warnings() {
		server.add(Warning, "%s", warning)
	}
	report := Report{server, database}
	var checks sync.WaitGroup
	checks.Go(func() { database.checkDatabase(ctx, c) })
	for _, settings := range c.Clusters {
		section := &Section{Title: "Cluster " + settings.Name}
		report = append(report, section)
		checks.Go(func() { section.checkCluster(ctx, settings) })
	}
	checks.Wait()
	return report
}

func (s *Section) checkDatabase(ctx context.Context, c config.Config) {
	url := c.DatabaseURL.Reveal()
	if url == "" || url == "embedded" {
		s.add(Note, "embedded, and not started for this check")
		return
	}
	db, err := store.Open(url)
	if err != nil {
		s.add(Fault, "%v", err)
		return
	}
	defer db.Close()
	found, err := db.Inspect(ctx)
	switch {
	case problem.DatabaseUnavailable.Is(err):
		s.add(Fault, "cannot reach Postgres: %v; check the database URL", problem.As(err).Cause)
	case err != nil:
		s.add(Fault, "cannot read the schema's version: %v; use the database user that owns the tables", err)
	case found.ReadOnly:
		s.add(Fault, "the database is read-only; give the address of the primary")
	case found.Schema > found.Current:
		s.add(Fault, "the database has schema version %d, but this release knows only %d; run the newer release that wrote it", found.Schema, found.Current)
	case found.Schema == found.Current:
		s.add(OK, "PostgreSQL %s, with the current schema", found.Server)
	case !found.CanCreate:
		s.add(Fault, "the schema must be migrated, and the database user cannot create tables; grant it CREATE on its schema")
	default:
		s.add(OK, "PostgreSQL %s; the service will migrate the schema from version %d to %d when it starts", found.Server, found.Schema, found.Current)
	}
	if err == nil && found.Schema > 0 && found.Schema <= found.Current {
		s.addWarnings(app.ChangesLeftOpen(ctx, db, c))
	}
	if err == nil && found.Schema == found.Current {
		s.addWarnings(app.RatesLeftOn(ctx, db, c))
	}
}

func (s *Section) addWarnings(warnings []string, err error) {
	for _, warning := range warnings {
		s.add(Warning, "%s", warning)
	}
	if err != nil {
		s.add(Fault, "cannot look for what removed clusters have left: %v", err)
	}
}
