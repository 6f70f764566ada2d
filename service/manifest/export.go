package manifest

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/source"
)

// Omittable lists the fields that an export can leave out.
var Omittable = []string{"partitions", "replication_factor", "configs", "owner", "description", "labels"}

const wouldBeRefused = "a manifest with its present value would be refused"

// Export is topics as operations that plan as no change.
type Export struct {
	Operations []change.Operation
	// Unknown names what the topics have and a manifest cannot state.
	Unknown []cluster.Unknown
}

// Add appends a topic, less the fields in omit. moving says that its replicas are being moved.
func (e *Export) Add(t cluster.Topic, moving bool, omit []string) {
	wanted := func(field string) bool { return !slices.Contains(omit, field) }
	op := change.Operation{Op: change.OpEnsure, Topic: t.Name}
	if wanted("partitions") {
		op.Partitions = new(int32(len(t.Partitions)))
	}
	if wanted("replication_factor") {
		op.ReplicationFactor = e.replicationFactor(t, moving)
	}
	if wanted("configs") {
		op.Configs = e.configs(t)
	}
	if wanted("owner") && hasPlaceholder(t.Metadata.Owner) {
		e.leaveOut(t, "owner", wouldBeRefused)
	} else if wanted("owner") {
		op.Owner = change.Optional(t.Metadata.Owner)
	}
	if wanted("description") {
		op.Description = change.Optional(t.Metadata.Description)
	}
	if wanted("labels") {
		op.Labels = t.Metadata.Labels
	}
	e.Operations = append(e.Operations, op)
}

func (e *Export) leaveOut(t cluster.Topic, field, why string) {
	e.Unknown = append(e.Unknown, cluster.Unknown{Field: field, Reason: t.Name + ": " + why})
}

// replicationFactor is nil where any figure would plan a move, now or once the one under way has ended.
func (e *Export) replicationFactor(t cluster.Topic, moving bool) *int32 {
	factor := t.ReplicationFactor()
	switch {
	case moving:
		e.leaveOut(t, "replication_factor", "its replicas are being moved, which inflates their count")
	case slices.ContainsFunc(t.Partitions, func(p cluster.Partition) bool { return len(p.Replicas) != int(factor) }):
		e.leaveOut(t, "replication_factor", "its partitions have different numbers of replicas")
	default:
		return &factor
	}
	return nil
}

func (e *Export) configs(t cluster.Topic) map[string]string {
	configs := make(map[string]string, len(t.Configs.Overrides))
	for _, key := range slices.Sorted(maps.Keys(t.Configs.Overrides)) {
		// A throttle belongs to one move on one cluster's brokers. Applied later, it would come back for good.
		if topicconfig.IsThrottle(key) {
			continue
		}
		text := t.Configs.Overrides[key]
		if !source.CanSet(key, text) {
			e.leaveOut(t, change.ConfigPrefix+key, wouldBeRefused)
			continue
		}
		configs[key] = text
	}
	var hidden []string
	for key, setting := range t.Configs.Inherited {
		if setting.Hidden && setting.Source == cluster.SourceTopic {
			hidden = append(hidden, key)
		}
	}
	slices.Sort(hidden)
	for _, key := range hidden {
		e.leaveOut(t, change.ConfigPrefix+key, "Kafka withholds its value")
	}
	return configs
}
