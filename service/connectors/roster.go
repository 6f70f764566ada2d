package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	// patience is how long the workers get where the storage topics can answer instead.
	patience     = 5 * time.Second
	solePatience = 15 * time.Second // and where they cannot
	callsAtOnce  = 8
	unnamedTopic = "its %s is not known; set that or worker_config in the config"
)

// Source says where an answer came from.
type Source string

// The sources.
const (
	FromWorkers Source = "workers"
	FromTopics  Source = "topics"
)

// roster is the connectors of one Connect cluster.
type roster struct {
	entries map[string]entry
	version string // of the worker that answered
	// What is missing from the entries, and why.
	noSettings, noStatus, noTracking error
}

// fromWorkers asks the REST API. The topics that connectors have used cost a request each, and are read for those that track picks.
func (d *Directory) fromWorkers(ctx context.Context, c cluster.ConnectCluster, track func(entry) bool) (roster, error) {
	ctx, cancel := withPatience(ctx, c)
	defer cancel()
	client, server, err := d.attach(ctx, c)
	if err != nil {
		return roster{}, err
	}
	listed, err := client.Connectors(ctx)
	if err != nil {
		return roster{}, err
	}
	entries := make([]entry, 0, len(listed))
	for name, connector := range listed {
		entries = append(entries, entryOf(name, connector))
	}
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	failures := make([]error, len(entries))
	for i, e := range entries {
		if track(e) {
			calls.Go(func() error {
				if entries[i].used, failures[i] = client.Topics(ctx, e.name); cluster.AsRefusal(failures[i]) == nil {
					return failures[i]
				}
				return nil // a refusal leaves only this connector's topics unknown
			})
		}
	}
	if err := calls.Wait(); err != nil {
		return roster{}, err
	}
	r := roster{entries: map[string]entry{}, version: server.Version}
	for i, err := range failures {
		if connect.Refused(err, connect.CodeBadName) && c.StatusTopic != "" {
			err = d.statuses.read(ctx, d.kafka, c.StatusTopic, func(l *statusLog) { entries[i].used = l.used(entries[i].name) })
		}
		r.noTracking = cmp.Or(r.noTracking, err)
	}
	for _, e := range entries {
		r.entries[e.name] = e
	}
	return r, nil
}

func withPatience(ctx context.Context, c cluster.ConnectCluster) (context.Context, context.CancelFunc) {
	if c.ConfigTopic == "" && c.StatusTopic == "" {
		return context.WithTimeout(ctx, solePatience)
	}
	return context.WithTimeout(ctx, patience)
}

func needsTracking(e entry) bool { return e.kind != cluster.SinkConnector || e.unresolved }

func noTracking(entry) bool { return false }

func entryOf(name string, connector connect.Connector) entry {
	e := reported(name, connector.Status)
	e.settings = readSettings(connector.Info.Type, connector.Info.Config)
	return e
}

// reported returns an entry without settings.
func reported(name string, status connect.Status) entry {
	e := entry{
		name:       name,
		state:      cmp.Or(status.Connector.State, unassigned),
		errorClass: string(status.Connector.ErrorClass),
		worker:     status.Connector.Worker,
	}
	for _, task := range status.Tasks {
		e.tasks = append(e.tasks, cluster.Task{ID: task.ID, State: task.State, Worker: task.Worker, ErrorClass: string(task.ErrorClass)})
	}
	return e
}

// fromTopics reads the config and the status topic. It fails only if it can read neither.
func (d *Directory) fromTopics(ctx context.Context, c cluster.ConnectCluster) (roster, error) {
	r := roster{noSettings: fmt.Errorf(unnamedTopic, "config_topic"), noStatus: fmt.Errorf(unnamedTopic, "status_topic")}
	var defined map[string]settings
	if c.ConfigTopic != "" {
		r.noSettings = d.configs.read(ctx, d.kafka, c.ConfigTopic, func(l *configLog) { defined = maps.Clone(l.connectors) })
	}
	if c.StatusTopic != "" {
		r.noStatus = d.statuses.read(ctx, d.kafka, c.StatusTopic, func(l *statusLog) { r.entries = l.entries() })
	}
	r.noTracking = r.noStatus
	if r.noSettings != nil && r.noStatus != nil {
		if c.ConfigTopic == "" || errors.Is(r.noSettings, errNoTopic) && c.StatusTopic != "" {
			return r, r.noStatus
		}
		return r, r.noSettings
	}
	if r.noSettings == nil { // the config topic decides what exists: a status can outlive its connector
		recorded := r.entries
		r.entries = map[string]entry{}
		for name, s := range defined {
			e := recorded[name]
			if e.name, e.settings = name, s; r.noStatus == nil {
				e.state = cmp.Or(e.state, unassigned)
			}
			r.entries[name] = e
		}
	}
	return r, nil
}

// fromEither prefers the topics, which are as current as the workers and do not hang with them.
// They are the last resort with sampling off, and while they are known to have lost connectors.
func (d *Directory) fromEither(ctx context.Context, c cluster.ConnectCluster, track func(entry) bool) (roster, error) {
	askWorkers := sync.OnceValues(func() (roster, error) { return d.fromWorkers(ctx, c, track) })
	if _, lossy := d.lossy.Load(c.Name); lossy || !d.settings.Sampling {
		if live, err := askWorkers(); err == nil {
			return live, nil
		}
	}
	stored, err := d.fromTopics(ctx, c)
	if whole := err == nil && stored.noSettings == nil && stored.noStatus == nil; whole && len(stored.entries) > 0 {
		return stored, nil
	}
	live, workersErr := askWorkers()
	switch {
	case workersErr == nil:
		return live, nil
	case err == nil:
		return stored, nil
	case errors.Is(err, errNoTopic): // no worker has started yet
		return roster{}, nil
	case !c.HasURL:
		return roster{}, err
	}
	return roster{}, fmt.Errorf("%w, and %w", workersErr, err)
}
