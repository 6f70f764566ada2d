package store

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// These methods are for callers who know only a cluster's name. They take it for the Kafka cluster that was last seen
// under that name. The service itself passes the id that Kafka has just given.

// TopicNotes is NotesOn by the cluster's name.
func (q Queries) TopicNotes(ctx context.Context, clusterName string, ids []string) (map[string]Notes, error) {
	sight, err := q.Sight(ctx, clusterName)
	if err != nil {
		return nil, err
	}
	return q.NotesOn(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, ids)
}

// RememberClasses is SaveClasses by the cluster's name.
func (q Queries) RememberClasses(ctx context.Context, clusterName string, byID map[string]cluster.Class) error {
	sight, err := q.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return q.SaveClasses(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, byID)
}

// SaveTopicMetadata is SaveMetadata by the cluster's name.
func (tx *Tx) SaveTopicMetadata(ctx context.Context, clusterName string, byID map[string]cluster.Metadata) error {
	sight, err := tx.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return tx.SaveMetadata(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, byID)
}

// ForgetTopics is ForgetNotes by the cluster's name.
func (tx *Tx) ForgetTopics(ctx context.Context, clusterName string, ids []string) error {
	sight, err := tx.Sight(ctx, clusterName)
	if err != nil {
		return err
	}
	return tx.ForgetNotes(ctx, Cluster{Name: clusterName, ID: sight.ClusterID}, ids)
}
