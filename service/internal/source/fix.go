package source

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Fix returns the update that ends all the differences, or nil if that is not safe to post unread.
// Whoever raised a retention at night may have done so to save records, and counts move keys or data.
func Fix(topic cluster.Topic, differences []change.Diff) *change.Operation {
	target := change.Fields{}
	op := &change.Operation{Op: change.OpUpdate, Topic: topic.Name}
	for _, d := range differences {
		switch d.Field {
		case change.FieldPartitions, change.FieldReplicationFactor:
			return nil
		case change.FieldOwner, change.FieldDescription:
			*op.TextOf(d.Field) = new(change.Fields{d.Field: d.After}.Text(d.Field))
		}
		target[d.Field] = d.After
	}
	op.Configs, op.RemoveConfigs = target.Under(change.ConfigPrefix)
	op.Labels, op.RemoveLabels = target.Under(change.LabelPrefix)
	// Without the brokers' defaults, the value after a removal is unknown. That passes only for a harmless key.
	after := topic.Configs.With(op.Configs, op.RemoveConfigs, nil)
	for field := range target {
		if prefix, key := fields.Split(field); prefix == change.ConfigPrefix && fields.ConfigRisk(key, topic.Configs, after) == change.High {
			return nil
		}
	}
	return op
}
