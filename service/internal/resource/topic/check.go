package topic

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

// check serves every operation on a topic. Fields that the operation does not take have been refused before.
func check(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	named := f.CheckTopicName(op)
	op.Partitions = checkCount(f, op, "partitions", op.Partitions)
	op.ReplicationFactor = checkCount(f, op, "replication_factor", op.ReplicationFactor)
	if op.Throttle != nil && (*op.Throttle < 1 || op.ReplicationFactor == nil) {
		f.Invalid(op, "/throttle", "throttle limits a change of replication_factor, in bytes a second; give both, with a throttle of 1 or more")
	}
	offsets.CheckTime(f, op)
	op = checkConfigs(f, op)
	checkMetadata(f, op)
	if op.Owner != nil {
		op.Owner = new(cluster.TidyOwner(*op.Owner))
	}
	if !named {
		checkKeys(f, op, nil) // it will not be lowered, which is where keys are checked otherwise
	}
	return op, named
}

// checkCount reads -1 as Kafka does: the cluster's default, which is the same as leaving the field out.
func checkCount(f *resource.Faults, op change.Operation, field string, count *int32) *int32 {
	if count == nil || *count >= 1 {
		return count
	}
	if *count != -1 {
		f.Invalid(op, "/"+field, "%s is %d; give 1 or more, or leave it out", field, *count)
	}
	return nil
}

const (
	maxOwner       = 256
	maxDescription = 4096
	maxLabelKey    = 317 // as long as Kubernetes allows, so that its labels carry over
	maxLabelValue  = 1024
	maxLabels      = 64
	maxConfigs     = 256
)

func checkConfigs(f *resource.Faults, op change.Operation) change.Operation {
	given, removals := op.Configs, op.RemoveConfigs
	op.Configs = map[string]string{}
	op.RemoveConfigs = nil
	if n := len(given) + len(removals); n > maxConfigs {
		f.Invalid(op, "/configs", "the operation names %d configs, far more than a topic has; give at most %d", n, maxConfigs)
		return op
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if err := topicconfig.CheckKey(key); err != nil {
			f.Invalid(op, configField(key), "%s", err)
		} else if value, err := topicconfig.Normalize(key, given[key]); err != nil {
			f.Invalid(op, configField(key), "%s", err)
		} else {
			op.Configs[key] = value
		}
	}
	for i, key := range removals {
		field := fmt.Sprintf("/remove_configs/%d", i)
		if err := topicconfig.CheckKey(key); err != nil {
			f.Invalid(op, field, "%s", err)
		} else if _, both := given[key]; both {
			f.Invalid(op, field, "%s is both set and removed; keep one of the two", key)
		} else if !slices.Contains(op.RemoveConfigs, key) {
			op.RemoveConfigs = append(op.RemoveConfigs, key)
		}
	}
	return op
}

func checkMetadata(f *resource.Faults, op change.Operation) {
	if op.Owner != nil {
		f.CheckLength(op, "/owner", "the owner", *op.Owner, maxOwner)
		if strings.ContainsFunc(*op.Owner, unicode.IsControl) {
			f.Invalid(op, "/owner", "the owner %s holds a control character; write it on one line, as plain text", problem.Quote(*op.Owner))
		}
	}
	if op.Kind != nil && *op.Kind != "" && !cluster.Kind(*op.Kind).IsConnect() {
		f.Invalid(op, "/kind", "kind cannot be %s; a change records only connect-configs, connect-offsets or connect-status, and the config's kinds sets the others", problem.Quote(*op.Kind))
	}
	if op.ConnectGroup != nil {
		f.CheckLength(op, "/connect_group", "the Connect cluster's group", *op.ConnectGroup, resource.MaxGroupName)
	}
	if op.Description != nil {
		f.CheckLength(op, "/description", "the description", *op.Description, maxDescription)
	}
	if n := max(len(op.Labels), len(op.RemoveLabels)); n > maxLabels {
		f.Invalid(op, "/labels", "the operation names %d labels; give at most %d", n, maxLabels)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(op.Labels)) {
		field := problem.Pointer("/labels", key)
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r == '=' || unicode.IsControl(r) }) {
			f.Invalid(op, field, "%s cannot be a label's key; use some text without '=' or control characters", problem.Quote(key))
		}
		f.CheckLength(op, field, "a label's key", key, maxLabelKey)
		f.CheckLength(op, field, "the label "+problem.Quote(key), op.Labels[key], maxLabelValue)
		if slices.Contains(op.RemoveLabels, key) {
			f.Invalid(op, field, "the label %s is both set and removed; keep one of the two", problem.Quote(key))
		}
	}
}

// checkKeys refuses near misses of known keys. Keys that the broker reports are a vendor's own,
// and one that resembles nothing is left to the broker.
func checkKeys(f *resource.Faults, op change.Operation, reported func(key string) bool) (clean change.Operation) {
	isTypo := func(key, field string) bool {
		if topicconfig.Known(key) || reported != nil && reported(key) {
			return false
		}
		nearest, found := topicconfig.Suggest(key)
		if found {
			f.Invalid(op, field, "there is no topic config %s; did you mean %q?", problem.Quote(key), nearest)
		}
		return found
	}
	clean = op
	clean.Configs = maps.Clone(op.Configs)
	for _, key := range slices.Sorted(maps.Keys(op.Configs)) {
		if isTypo(key, configField(key)) {
			delete(clean.Configs, key)
		}
	}
	clean.RemoveConfigs = slices.DeleteFunc(slices.Clone(op.RemoveConfigs), func(key string) bool { return isTypo(key, "/remove_configs") })
	return clean
}

func configField(key string) string { return problem.Pointer("/configs", key) }
