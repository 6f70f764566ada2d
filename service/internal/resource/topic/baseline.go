package topic

import (
	"maps"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

func createdBaseline(known, seen *cluster.Baseline, action change.Action) *cluster.Baseline {
	if seen == nil {
		return known
	}
	maps.DeleteFunc(seen.Configs, func(key, _ string) bool { return action.Target[change.ConfigPrefix+key] == nil })
	return seen
}

func deletedBaseline(_, _ *cluster.Baseline, _ change.Action) *cluster.Baseline { return nil }

// sameBaseline is for a step that writes nothing which a baseline holds.
func sameBaseline(known, _ *cluster.Baseline, _ change.Action) *cluster.Baseline { return known }

// isSameTopic is false for a topic that is gone, or that was created outside and which the observer has yet to record.
func isSameTopic(known, seen *cluster.Baseline) bool {
	return known != nil && seen != nil && known.ID == seen.ID
}

func configsBaseline(known, seen *cluster.Baseline, action change.Action) *cluster.Baseline {
	if !isSameTopic(known, seen) || known.Configs == nil {
		return known
	}
	for name := range action.Target {
		_, key := fields.Split(name)
		if value, set := seen.Configs[key]; set {
			known.Configs[key] = value
		} else {
			delete(known.Configs, key)
		}
	}
	return known
}

func partitionsBaseline(known, seen *cluster.Baseline, _ change.Action) *cluster.Baseline {
	if isSameTopic(known, seen) && len(seen.Replicas) > len(known.Replicas) {
		known.Replicas = append(known.Replicas, seen.Replicas[len(known.Replicas):]...)
	}
	return known
}

func movedBaseline(known, seen *cluster.Baseline, action change.Action) *cluster.Baseline {
	if !isSameTopic(known, seen) {
		return known
	}
	for partition := range action.Target.Replicas() {
		if int(partition) < min(len(known.Replicas), len(seen.Replicas)) {
			known.Replicas[partition] = seen.Replicas[partition]
		}
	}
	return known
}
