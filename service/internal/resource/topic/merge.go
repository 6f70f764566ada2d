package topic

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// merge adds up two updates that do not contradict each other, as when several fixes are posted together.
func merge(first, second change.Operation) (_ change.Operation, compatible bool) {
	merged := first
	compatible = true
	merged.Partitions = agree(first.Partitions, second.Partitions, &compatible)
	merged.Throttle = agree(first.Throttle, second.Throttle, &compatible)
	merged.ReplicationFactor = agree(first.ReplicationFactor, second.ReplicationFactor, &compatible)
	for _, field := range change.TextFields {
		*merged.TextOf(field) = agree(*first.TextOf(field), *second.TextOf(field), &compatible)
	}
	merged.RemoveConfigs = resource.Distinct(slices.Concat(first.RemoveConfigs, second.RemoveConfigs))
	merged.RemoveLabels = resource.Distinct(slices.Concat(first.RemoveLabels, second.RemoveLabels))
	merged.Configs = union(first.Configs, second.Configs, merged.RemoveConfigs, topicconfig.Equal, &compatible)
	merged.Labels = union(first.Labels, second.Labels, merged.RemoveLabels, func(_, a, b string) bool { return a == b }, &compatible)
	fits := len(merged.Configs)+len(merged.RemoveConfigs) <= maxConfigs && max(len(merged.Labels), len(merged.RemoveLabels)) <= maxLabels
	return merged, compatible && fits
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
