package connectors

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Classes returns, by name, the storage topics of the configured Connect clusters and the topics in which
// connectors keep their offsets or schema history, as last read.
func (d *Directory) Classes() map[string]cluster.Class {
	classes := map[string]cluster.Class{}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range slices.Backward(d.clusters) {
		maps.Copy(classes, d.named[c.Name])
	}
	for _, c := range slices.Backward(d.configured) {
		for kind, topic := range c.Storage() {
			classes[topic] = cluster.Class{Kind: kind, Evidence: cluster.ByConfig, Application: c.GroupID}
		}
	}
	return classes
}

// Run keeps Classes current until ctx ends. Each Connect cluster is read on its own, so one that hangs delays no other.
func (d *Directory) Run(ctx context.Context) {
	var reads sync.WaitGroup
	var busy sync.Map
	defer func() {
		reads.Wait()
		for _, client := range d.clients {
			client.Close()
		}
	}()
	for {
		for _, c := range d.Clusters() {
			if _, running := busy.LoadOrStore(c.Name, true); !running {
				reads.Go(func() {
					defer busy.Delete(c.Name)
					if err := d.readNamed(ctx, c); err != nil && ctx.Err() == nil {
						d.log.Debug("cannot read the connectors; keeping what was known", "connect_cluster", c.Name, "error", err)
					}
				})
			}
		}
		d.configs.forgetIdle()
		d.statuses.forgetIdle()
		d.offsets.forgetIdle()
		select {
		case <-ctx.Done():
			return
		case <-d.changed:
		case <-time.After(max(d.settings.Refresh, shortestRefresh)):
		}
	}
}

const shortestRefresh = 250 * time.Millisecond

func (d *Directory) readNamed(ctx context.Context, c cluster.ConnectCluster) error {
	r, err := d.fromEither(ctx, c, noTracking)
	if err := cmp.Or(err, r.noSettings); err != nil {
		return err
	}
	view, err := d.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return err
	}
	named := map[string]cluster.Class{}
	for _, e := range r.entries {
		if e.offsets.topic != "" && !d.elsewhere(e.offsets.servers, view) {
			named[e.offsets.topic] = cluster.Class{Kind: cluster.ConnectOffsets, Evidence: cluster.ByConfig, Application: c.GroupID}
		}
		if e.history.topic != "" && !d.elsewhere(e.history.servers, view) {
			named[e.history.topic] = cluster.Class{Kind: cluster.DebeziumHistory, Evidence: cluster.ByConfig}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.named[c.Name] = named
	return nil
}
