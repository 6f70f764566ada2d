package baseline

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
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
		topic, exists := after.Topic(action.Topic)
		seen, b := topic.Baseline(), baselines[action.Topic]
		switch {
		case action.Kind == change.Delete:
			baselines[action.Topic] = nil
		case !exists || !action.Ref().IsTopic():
		case action.Kind == change.Create:
			asked := action.NewTopic().Configs
			maps.DeleteFunc(seen.Configs, func(key, _ string) bool { _, ours := asked[key]; return !ours })
			baselines[action.Topic] = seen
		case b == nil && sight.ClusterID != after.ClusterID:
			baselines[action.Topic] = seen
		case b == nil || b.ID != seen.ID: // created outside, which the observer has yet to record
		case action.Kind == change.SetConfigs && b.Configs != nil:
			for field := range action.Target {
				key := strings.TrimPrefix(field, change.ConfigPrefix)
				delete(b.Configs, key)
				if value, set := seen.Configs[key]; set {
					b.Configs[key] = value
				}
			}
		case action.Kind == change.AddPartitions:
			b.Replicas = append(b.Replicas, seen.Replicas[min(len(b.Replicas), len(seen.Replicas)):]...)
		case action.Kind == change.Reassign:
			for partition := range action.Target.Replicas() {
				if int(partition) < min(len(b.Replicas), len(seen.Replicas)) {
					b.Replicas[partition] = seen.Replicas[partition]
				}
			}
		}
	}
	return tx.SaveBaselines(ctx, clusterName, baselines)
}
