package connectors

import (
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestACopyOfConfigsMakesNoConnectClusterKnown(t *testing.T) {
	copied := cluster.Topic{Name: "copy", Partitions: make([]cluster.Partition, 1)}
	copied.Metadata = cluster.Metadata{Kind: cluster.ConnectConfigs, ConnectGroup: "etl", Replaces: "grown"}
	status := cluster.Topic{Name: "status", Metadata: cluster.Metadata{Kind: cluster.ConnectStatus, ConnectGroup: "etl"}}

	if got := provisioned(inUse([]cluster.Topic{copied})); len(got) > 0 {
		t.Errorf("by the copy alone: %v", got)
	}
	want := []cluster.ConnectCluster{{Name: "etl", GroupID: "etl", Provisioned: true, ConfigTopic: "copy", StatusTopic: "status"}}
	if got := provisioned(inUse([]cluster.Topic{copied, status})); !slices.Equal(got, want) {
		t.Errorf("with a provisioned topic: got %v, want %v", got, want)
	}
}
