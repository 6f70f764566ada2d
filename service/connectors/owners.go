package connectors

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Owners lists the Connect clusters that keep state in the topic, their sources' own offsets included, or have one of the groups.
func (d *Directory) Owners(topic string, groups []string) []cluster.ConnectCluster {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.clusters), func(c cluster.ConnectCluster) bool {
		stores := slices.Contains(slices.Collect(maps.Values(c.Storage())), topic) || d.named[c.Name][topic].Kind.IsConnect()
		return !stores && !slices.Contains(groups, c.GroupID)
	})
}

// Reread learns of the topics that connectors have named since the last refresh. It keeps what it cannot read.
func (d *Directory) Reread(ctx context.Context) {
	var reads sync.WaitGroup
	for _, c := range d.Clusters() {
		reads.Go(func() { _ = d.readNamed(ctx, c) })
	}
	reads.Wait()
}

// Strangers lists the groups that have running workers, and belong to no known Connect cluster.
func (d *Directory) Strangers(ctx context.Context) (names []string, err error) {
	view, err := d.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return nil, err
	}
	groups, err := d.kafka.ListGroups(ctx, view.Brokers)
	for _, group := range groups {
		if group.ProtocolType == "connect" && group.Live() && len(d.Owners("", []string{group.Name})) == 0 {
			names = append(names, group.Name)
		}
	}
	return names, err
}
