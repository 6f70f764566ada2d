package baseline

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/store"
)

// Advance moves the baselines past actions that took effect. It takes from the view only what they
// wrote, so that anything else that has changed meanwhile is still found. It does so under every name
// of the Kafka cluster, so that no name records the actions as done outside.
func Advance(ctx context.Context, tx *store.Tx, clusterName string, actions []change.Action, after cluster.View) error {
	names := resource.TopicsWritten(actions)
	if len(names) == 0 {
		return nil
	}
	c := store.Cluster{Name: clusterName, ID: after.ClusterID}
	sights, err := tx.LockAllBaselines(ctx, c)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sights)) {
		if err := advanceUnder(ctx, tx, name, sights[name], names, actions, after); err != nil {
			return err
		}
	}
	var gone []string
	for _, action := range actions {
		if action.Kind == change.Delete {
			gone = append(gone, action.Removal().ID)
		}
	}
	return tx.ForgetNotes(ctx, c, gone)
}

// advanceUnder moves the baselines that one name has of the written topics.
func advanceUnder(ctx context.Context, tx *store.Tx, clusterName string, sight store.Sight, names []string, actions []change.Action, after cluster.View) error {
	baselines, err := tx.Baselines(ctx, clusterName, names)
	if err != nil {
		return err
	}
	for _, action := range actions {
		if !action.Ref().IsTopic() {
			continue
		}
		var seen *cluster.Baseline
		if topic, exists := after.Topic(action.Topic); exists {
			seen = topic.Baseline()
		}
		known := baselines[action.Topic]
		if known == nil && sight.ClusterID != after.ClusterID { // before the first sight, nothing counts as done outside
			known = seen
		}
		baselines[action.Topic] = table.All.Step(action.Kind).Baseline(known, seen, action)
	}
	return tx.SaveBaselines(ctx, clusterName, baselines)
}
