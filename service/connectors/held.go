package connectors

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Held returns the connectors that the workers have in memory, sorted by name. It never turns to the topics.
// A source's OffsetsTopic is empty unless it is known to lie on this Kafka cluster. Its errors are problems.
func (d *Directory) Held(ctx context.Context, c cluster.ConnectCluster) ([]cluster.Connector, error) {
	r, err := d.fromWorkers(ctx, c, noTracking)
	if err != nil {
		return nil, d.explain(err, c.Name, "")
	}
	var held []cluster.Connector
	for _, name := range slices.Sorted(maps.Keys(r.entries)) {
		connector, err := d.held(ctx, c, r.entries[name])
		if err != nil {
			return nil, err
		}
		held = append(held, connector)
	}
	return held, nil
}

// HeldOne is Held for one connector.
func (d *Directory) HeldOne(ctx context.Context, c cluster.ConnectCluster, name string) (cluster.Connector, error) {
	client, _, err := d.attach(ctx, c)
	if err != nil {
		return cluster.Connector{}, d.explain(err, c.Name, name)
	}
	found, err := client.Connector(ctx, name)
	if connect.Refused(err, connect.CodeBadName) {
		found, err = findListed(ctx, client, name)
	}
	if err != nil {
		return cluster.Connector{}, d.explain(err, c.Name, name)
	}
	return d.held(ctx, c, entryOf(name, found))
}

func (d *Directory) held(ctx context.Context, c cluster.ConnectCluster, e entry) (cluster.Connector, error) {
	connector := e.connector(c, nil)
	away, err := d.isAway(ctx, e.offsets.servers)
	if away && e.offsets.topic != "" {
		connector.OffsetsTopic = ""
	}
	return connector, d.explain(err, c.Name, e.name)
}

// SetLossy says whether a Connect cluster's topics may lack connectors that its workers run.
// If so, the workers are asked who uses a topic, so that no guard misses one.
func (d *Directory) SetLossy(name string, lossy bool) {
	if !lossy {
		d.lossy.Delete(name)
	} else if _, known := d.lossy.LoadOrStore(name, true); !known {
		d.readAgain()
	}
}

// HasWritten reports whether a source has written to any topic, by the workers' topic tracking, which may be off.
func (d *Directory) HasWritten(ctx context.Context, c cluster.ConnectCluster, name string) (written, known bool) {
	client, _, err := d.attach(ctx, c)
	if err != nil {
		return false, false
	}
	topics, err := client.Topics(ctx, name)
	return len(topics) > 0, err == nil
}

// RewriteConfig has the workers store a connector's config again, as it is.
func (c *Controller) RewriteConfig(ctx context.Context, connectCluster, name string) error {
	return c.write(ctx, connectCluster, name, func(client *connect.Client) error { return client.RewriteConfig(ctx, name) })
}
