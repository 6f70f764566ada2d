package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// States reads the states of a Connect cluster's connectors and tasks, sorted by name. It asks the workers, and
// if they do not answer, the status topic. It costs less than Connectors, since it asks for no config.
func (d *Directory) States(ctx context.Context, c cluster.ConnectCluster) ([]cluster.Connector, error) {
	entries, workersErr := d.statesFromWorkers(ctx, c)
	if workersErr != nil {
		r, err := d.fromTopics(ctx, c)
		if errors.Is(r.noStatus, errNoTopic) && !c.HasURL { // no worker has started yet
			return nil, nil
		}
		if err := cmp.Or(r.noStatus, err); err != nil {
			return nil, fmt.Errorf("neither its workers (%w) nor its status topic (%w) can be read", workersErr, err)
		}
		entries = r.entries
	}
	var connectors []cluster.Connector
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		connectors = append(connectors, entries[name].states(c))
	}
	return connectors, nil
}

func (d *Directory) statesFromWorkers(ctx context.Context, c cluster.ConnectCluster) (map[string]entry, error) {
	ctx, cancel := withPatience(ctx, c)
	defer cancel()
	client, _, err := d.attach(ctx, c)
	if err != nil {
		return nil, err
	}
	listed, err := client.Statuses(ctx)
	entries := map[string]entry{}
	for name, connector := range listed {
		entries[name] = reported(name, connector.Status)
	}
	return entries, err
}
