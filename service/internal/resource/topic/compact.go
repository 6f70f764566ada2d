package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Compact plans cleanup.policy=compact for a topic that has another policy, as a part of an operation on something else.
func Compact(p *resource.Planner, whole change.Operation, name string) {
	op := change.Operation{Op: change.OpUpdate, Topic: name, Configs: map[string]string{cleanupPolicy: "compact"}, Origin: whole.Origin}
	topic, exists := p.Topic(name)
	if !p.Readable(op) || !exists {
		return
	}
	if policy, _ := topic.Configs.Value(cleanupPolicy); topicconfig.Equal(cleanupPolicy, policy, "compact") {
		return
	}
	// Kafka takes one edit of a topic's configs in a request.
	other := slices.IndexFunc(p.Operations, func(o change.Operation) bool { return o.Topic == name && len(o.Configs)+len(o.RemoveConfigs) > 0 })
	switch {
	case other < 0:
		setConfigs(p, op, topic, false)
	case p.Operations[other].Configs[cleanupPolicy] != "compact":
		p.Invalid(whole, "", "%s sets cleanup.policy=compact on %s, whose configs the request changes too; add that setting to the other operation, or send it apart", whole.Op, name)
	}
}
