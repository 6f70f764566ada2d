package connectors

import (
	"cmp"
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// An offset's key names its connector, but not its Connect cluster. So a connector can move to another Connect cluster
// by keeping its name and its offsets topic, and what looks left behind in the first is in use in the second.

// markShared sets SharedWith on those of a Connect cluster's sources whose offsets another one's connector needs.
func (d *Directory) markShared(ctx context.Context, c cluster.ConnectCluster, sources map[string]cluster.SourceStanding) error {
	for _, other := range d.Clusters() {
		if other.Name == c.Name || haveSameWorkers(c, other) {
			continue
		}
		var names []string
		for name, source := range sources {
			if d.keepsOffsetsIn(other, source.OwnTopic) || d.keepsOffsetsIn(other, source.ClusterTopic) {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			continue
		}
		namesakes, err := d.sourcesIn(ctx, other, names)
		if err != nil {
			return err
		}
		for name, namesake := range namesakes {
			if source := sources[name]; needsOffsetsOf(namesake, source) {
				source.SharedWith = other.Name
				sources[name] = source
			}
		}
	}
	return nil
}

// haveSameWorkers allows for a config that lists one Connect cluster twice.
func haveSameWorkers(a, b cluster.ConnectCluster) bool {
	return a.GroupID != "" && a.GroupID == b.GroupID || a.ConfigTopic != "" && a.ConfigTopic == b.ConfigTopic
}

// keepsOffsetsIn goes by the connectors' configs as last read.
func (d *Directory) keepsOffsetsIn(c cluster.ConnectCluster, topic string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return topic != "" && (topic == c.OffsetTopic || d.named[c.Name][topic].Kind == cluster.ConnectOffsets)
}

// needsOffsetsOf is false if both connectors exist and the namesake is stopped, since each would otherwise block the other.
func needsOffsetsOf(namesake, source cluster.SourceStanding) bool {
	if !namesake.Exists || namesake.Type == cluster.SinkConnector || namesake.Stopped && source.Exists {
		return false
	}
	reads := cmp.Or(namesake.OwnTopic, namesake.ClusterTopic)
	return reads != "" && (reads == source.OwnTopic || reads == source.ClusterTopic)
}
