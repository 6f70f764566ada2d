package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

const (
	maxOwner       = 256
	maxDescription = 4096
	maxLabelKey    = 317 // as long as Kubernetes allows, so that its labels carry over
	maxLabelValue  = 1024
	maxLabels      = 64
	maxConfigs     = 256
)

func (f *faults) checkConfigs(op change.Operation) change.Operation {
	given, removals := op.Configs, op.RemoveConfigs
	op.Configs, op.RemoveConfigs = map[string]string{}, nil
	if n := len(given) + len(removals); n > maxConfigs {
		f.invalid(op, "/configs", "the operation names %d configs, far more than a topic has; give at most %d", n, maxConfigs)
		return op
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if err := topicconfig.CheckKey(key); err != nil {
			f.invalid(op, configField(key), "%s", err)
		} else if value, err := topicconfig.Normalize(key, given[key]); err != nil {
			f.invalid(op, configField(key), "%s", err)
		} else {
			op.Configs[key] = value
		}
	}
	for i, key := range removals {
		field := fmt.Sprintf("/remove_configs/%d", i)
		if err := topicconfig.CheckKey(key); err != nil {
			f.invalid(op, field, "%s", err)
		} else if _, both := given[key]; both {
			f.invalid(op, field, "%s is both set and removed; keep one of the two", key)
		} else if !slices.Contains(op.RemoveConfigs, key) {
			op.RemoveConfigs = append(op.RemoveConfigs, key)
		}
	}
	return op
}

func (f *faults) checkMetadata(op change.Operation) {
	if op.Owner != nil {
		f.checkLength(op, "/owner", "the owner", *op.Owner, maxOwner)
		if strings.ContainsFunc(*op.Owner, unicode.IsControl) {
			f.invalid(op, "/owner", "the owner %s holds a control character; write it on one line, as plain text", problem.Quote(*op.Owner))
		}
	}
	if op.Kind != nil && *op.Kind != "" && !cluster.Kind(*op.Kind).IsConnect() {
		f.invalid(op, "/kind", "kind cannot be %s; a change records only connect-configs, connect-offsets or connect-status, and the config's kinds sets the others", problem.Quote(*op.Kind))
	}
	if op.ConnectGroup != nil {
		f.checkLength(op, "/connect_group", "the Connect cluster's group", *op.ConnectGroup, maxGroupName)
	}
	if op.Description != nil {
		f.checkLength(op, "/description", "the description", *op.Description, maxDescription)
	}
	if n := max(len(op.Labels), len(op.RemoveLabels)); n > maxLabels {
		f.invalid(op, "/labels", "the operation names %d labels; give at most %d", n, maxLabels)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(op.Labels)) {
		field := problem.Pointer("/labels", key)
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r == '=' || unicode.IsControl(r) }) {
			f.invalid(op, field, "%s cannot be a label's key; use some text without '=' or control characters", problem.Quote(key))
		}
		f.checkLength(op, field, "a label's key", key, maxLabelKey)
		f.checkLength(op, field, "the label "+problem.Quote(key), op.Labels[key], maxLabelValue)
		if slices.Contains(op.RemoveLabels, key) {
			f.invalid(op, field, "the label %s is both set and removed; keep one of the two", problem.Quote(key))
		}
	}
}

func (f *faults) checkLength(op change.Operation, field, what, text string, limit int) {
	if n := utf8.RuneCountInString(text); n > limit {
		f.invalid(op, field, "%s has %d characters; shorten it to %d", what, n, limit)
	}
}

// checkKeys refuses near misses of known keys. Keys that the broker reports are a vendor's own,
// and one that resembles nothing is left to the broker.
func (f *faults) checkKeys(op change.Operation, reported func(key string) bool) (clean change.Operation) {
	isTypo := func(key, field string) bool {
		if topicconfig.Known(key) || reported != nil && reported(key) {
			return false
		}
		nearest, found := topicconfig.Suggest(key)
		if found {
			f.invalid(op, field, "there is no topic config %s; did you mean %q?", problem.Quote(key), nearest)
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
