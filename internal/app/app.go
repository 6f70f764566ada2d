// Package app wires the service together. The binary and the tests start it the same way.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/topicgate/topicgate/api"
	"github.com/topicgate/topicgate/internal/app/metrics"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/connectors"
	"github.com/topicgate/topicgate/service/executor"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/observer"
	"github.com/topicgate/topicgate/store"
)

// Options is how to run the service.
type Options struct {
	Config  config.Config
	DataDir string // holds the embedded database and the local admins' tokens; empty for the default
	// ThrowawayDir, if set, holds the embedded database instead, which then need not survive a crash.
	ThrowawayDir string
	Log          *slog.Logger
}

// App is a running service.
type App struct {
	// URL is where it listens.
	URL string
	// TokensFile holds the local admins' tokens; empty when the config has an auth section.
	TokensFile string

	addresses   api.Addresses
	signIns     *auth.SignIns
	localPeople []localPerson // empty when the config has an auth section

	failed  chan error
	closers []func()
	stop    sync.Once
}

// Start returns once the service answers. It needs Postgres for that, but not Kafka. ctx bounds only the start.
func Start(ctx context.Context, o Options) (_ *App, err error) {
	a := &App{failed: make(chan error, 1)}
	defer func() {
		if err != nil {
			a.Stop()
		}
	}()
	if err := checkExposure(o.Config); err != nil {
		return nil, err
	}
	for _, warning := range o.Config.Warnings() {
		o.Log.Warn("the config may be unsafe", "warning", warning)
	}
	db, err := a.openDatabase(ctx, &o)
	if err != nil {
		return nil, err
	}
	gate, err := a.newGate(&o, db)
	if err != nil {
		return nil, err
	}
	server, listener, err := a.listen(ctx, o)
	if err != nil {
		return nil, err
	}
	a.addresses = addressesOf(o.Config, a.URL)
	if err := a.startWebhooks(ctx, o, db); err != nil {
		return nil, err
	}
	figures := metrics.New()
	svc, err := a.startLoops(o, db, figures)
	if err != nil {
		return nil, err
	}
	figures.Watch(svc, o.Config.Timing.Poll)
	a.signIns = auth.NewSignIns(gate, db, o.Config.SignInLifetime)
	server.Handler = (&api.Server{
		Service:      svc,
		Gate:         gate,
		Grants:       gate.Grants(),
		SignIns:      a.signIns,
		DefaultOwner: o.Config.DefaultOwner(),
		Addresses:    addressesOf(o.Config, ""),
		CORSOrigins:  o.Config.CORSOrigins,
		RateLimit:    o.Config.RateLimit,
		Metrics:      figures,
		Log:          o.Log,
	}).Handler()
	a.serve(server, listener, svc.Drain)
	return a, nil
}

// addressesOf takes ownURL where the config has no public one.
func addressesOf(c config.Config, ownURL string) api.Addresses {
	return api.Addresses{PublicURL: cmp.Or(c.PublicURL, ownURL), ChangeLink: c.ChangeLink, Console: c.Console}
}

// Failed reports the end of the HTTP server by any cause but Stop.
func (a *App) Failed() <-chan error { return a.failed }

// Stop answers the requests under way, lets running changes reach a safe point, and closes everything.
func (a *App) Stop() {
	a.stop.Do(func() {
		for i := len(a.closers) - 1; i >= 0; i-- {
			a.closers[i]()
		}
	})
}

func (a *App) onStop(closer func()) { a.closers = append(a.closers, closer) }

// background starts loops that Stop ends and waits for.
func (a *App) background(loops ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	a.onStop(func() {
		cancel()
		running.Wait()
	})
}

func (a *App) startLoops(o Options, db *store.Store, figures *metrics.Metrics) (*service.Service, error) {
	var inventories []*inventory.Inventory
	writable := map[string]executor.Cluster{}
	var loops []func(context.Context)
	for place, settings := range o.Config.Clusters {
		options, err := KafkaOptions(settings)
		if err != nil {
			return nil, err
		}
		options.Observe = figures.Kafka(settings.Name)
		client := kafka.New(options)
		a.onStop(client.Close)
		connect, err := connectors.New(settings, client, o.Log)
		if err != nil {
			return nil, err
		}
		inv := inventory.New(settings, client, connect, db, o.Log)
		inv.Stagger(place, len(o.Config.Clusters))
		loops = append(loops, inv.Run, inv.RunActivity, connect.Run)
		loops = append(loops, observer.New(inv, db, o.Log).Run, observer.NewPending(inv, db, o.Config.Timing.Poll, o.Log).Run)
		inventories = append(inventories, inv)
		writable[settings.Name] = executor.Cluster{Inventory: inv, Writer: client.Writer(), Connect: connect.Controller()}
	}
	a.background(loops...) // as one group, so that Stop waits for the slowest cluster and not for each in turn
	a.background(executor.New(db, writable, o.Config.Timing, o.Log).Run)
	return service.New(db, inventories, o.Config.Webhooks, o.Config.Timing.Poll), nil
}
