package connectors

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Classes returns, by name, the storage topics of the configured Connect clusters and the topics in which
// connectors keep their offsets or schema history, or that carry Debezium's heartbeats and signals, as last read.
func (d *Directory) Classes() map[string]cluster.Class {
	classes := map[string]cluster.Class{}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range slices.Backward(d.clusters) {
		for topic, class := range d.named[c.Name] {
			claim(classes, topic, class)
		}
	}
	for _, c := range slices.Backward(d.configured) {
		for kind, topic := range c.Storage() {
			classes[topic] = cluster.Class{Kind: kind, Evidence: cluster.ByConfig, Application: c.GroupID}
		}
	}
	return classes
}

// claimOrder lists the kinds that connectors' configs can give a topic, the least guarded first.
var claimOrder = []cluster.Kind{cluster.DebeziumHeartbeat, cluster.DebeziumSignal, cluster.ConnectOffsets, cluster.DebeziumHistory}

// claim gives a topic a class, unless some config has given it a better guarded one.
func claim(classes map[string]cluster.Class, topic string, class cluster.Class) {
	if slices.Index(claimOrder, class.Kind) >= slices.Index(claimOrder, classes[topic].Kind) {
		classes[topic] = class
	}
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
	add := func(p place, class cluster.Class) {
		if p.topic != "" && !d.elsewhere(p.servers, view) {
			class.Evidence = cluster.ByConfig
			claim(named, p.topic, class)
		}
	}
	for _, e := range r.entries {
		add(e.offsets, cluster.Class{Kind: cluster.ConnectOffsets, Application: c.GroupID})
		add(e.history, cluster.Class{Kind: cluster.DebeziumHistory})
		add(e.debezium.signals, cluster.Class{Kind: cluster.DebeziumSignal, Yields: true})
		add(e.debezium.heartbeats, cluster.Class{Kind: cluster.DebeziumHeartbeat, Yields: true})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.named[c.Name] = named
	return nil
}
