package inventory

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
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

// addFiles fills in the files of the view's topics, whose ids are given.
func (inv *Inventory) addFiles(ctx context.Context, view cluster.View, ids []string) error {
	files, err := inv.store.FilesOf(ctx, inv.storeCluster(view.ClusterID), ids)
	for i, topic := range view.Topics {
		view.Topics[i].File = files[topic.ID]
	}
	return err
}

// changedSince names the topics that were written, or whose sources were, between the snapshot and a head.
// The latter are read from Kafka again too: a file that changes nothing may have been edited to match
// what someone has just done there, and would seem to differ from the snapshot's older configs.
func (inv *Inventory) changedSince(ctx context.Context, from *Snapshot, head store.Head) ([]string, error) {
	written, err := inv.store.TopicsChanged(ctx, inv.storeCluster(from.ClusterID), from.position, head.Position)
	if err != nil || head.Sources <= from.sources {
		return written, err
	}
	listed, err := inv.store.SourcesChanged(ctx, inv.storeCluster(from.ClusterID), from.sources)
	return slices.Compact(slices.Sorted(slices.Values(append(written, listed...)))), err
}
