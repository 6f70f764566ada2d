package inventory

import (
	"github.com/topicgate/topicgate/store"
)

// Head says how much of the history, and of the topics' sources, the snapshot reflects.
func (s *Snapshot) Head() store.Head { return store.Head{Position: s.position, Sources: s.sources} }

// headOn is Head for a snapshot that may be of another Kafka cluster, whose sources have versions of their own.
func (s *Snapshot) headOn(clusterID string) store.Head {
	if clusterID != s.ClusterID {
		return store.Head{Position: s.position}
	}
	return s.Head()
}

func (inv *Inventory) storeCluster(clusterID string) store.Cluster {
	return store.Cluster{Name: inv.Config.Name, ID: clusterID}
}
