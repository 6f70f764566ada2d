package plan

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// merge joins two operations on one topic. Updates that do not contradict each other add up, as
// when several fixes are posted together. Anything else must be an exact repeat.
func (f *faults) merge(first, second change.Operation) change.Operation {
	same := second
	same.Origin = first.Origin
	if reflect.DeepEqual(first, same) {
		return first
	}
	merged, compatible := first, first.Op == change.OpUpdate && second.Op == change.OpUpdate
	merged.Partitions = agree(first.Partitions, second.Partitions, &compatible)
	merged.Throttle = agree(first.Throttle, second.Throttle, &compatible)
	merged.ReplicationFactor = agree(first.ReplicationFactor, second.ReplicationFactor, &compatible)
	for _, field := range change.TextFields {
		*merged.TextOf(field) = agree(*first.TextOf(field), *second.TextOf(field), &compatible)
	}
	merged.RemoveConfigs = distinct(slices.Concat(first.RemoveConfigs, second.RemoveConfigs))
	merged.RemoveLabels = distinct(slices.Concat(first.RemoveLabels, second.RemoveLabels))
	merged.Configs = union(first.Configs, second.Configs, merged.RemoveConfigs, topicconfig.Equal, &compatible)
	merged.Labels = union(first.Labels, second.Labels, merged.RemoveLabels, func(_, a, b string) bool { return a == b }, &compatible)
	if compatible && len(merged.Configs)+len(merged.RemoveConfigs) <= maxConfigs && max(len(merged.Labels), len(merged.RemoveLabels)) <= maxLabels {
		return merged
	}
	where := "at " + first.Origin.Pointer
	if first.Origin.Line > 0 {
		where = fmt.Sprintf("on line %d", first.Origin.Line)
	}
	f.invalid(second, nameField(second), "%s is named twice, with different settings (first %s); say what it should be once", cmp.Or(second.Group, second.Connector, second.Topic), where)
	return first
}

func agree[T comparable](a, b *T, compatible *bool) *T {
	if a == nil {
		return b
	}
	*compatible = *compatible && (b == nil || *a == *b)
	return a
}

func union(a, b map[string]string, removed []string, equal func(key, a, b string) bool, compatible *bool) map[string]string {
	all := map[string]string{}
	maps.Copy(all, a)
	for key, value := range b {
		if earlier, ok := all[key]; ok && !equal(key, earlier, value) {
			*compatible = false
		}
		all[key] = value
	}
	for _, key := range removed {
		if _, ok := all[key]; ok {
			*compatible = false
		}
	}
	return all
}
