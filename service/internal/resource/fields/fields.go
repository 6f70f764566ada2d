// Package fields compares the flat fields of actions, and words them for people. It is pure.
package fields

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// Split cuts a field's name after its first dot, as "configs." and "retention.ms".
func Split(name string) (prefix, key string) {
	dot := strings.IndexByte(name, '.')
	return name[:dot+1], name[dot+1:]
}

func isConfig(prefix string) bool {
	return prefix == change.ConfigPrefix || prefix == change.EffectivePrefix || prefix == change.DefaultPrefix
}

// Equal compares two values of a field: lists as sets, numbers as numbers.
func Equal(field string, a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	if prefix, key := Split(field); isConfig(prefix) {
		return topicconfig.Equal(key, *a, *b)
	}
	return *a == *b
}

// Compare lists the fields in which two states differ: counts, then configs, then metadata.
func Compare(before, after change.Fields) []change.Diff {
	all := change.Fields{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var diffs []change.Diff
	for name := range all {
		if !Equal(name, before[name], after[name]) {
			diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: after[name]})
		}
	}
	slices.SortFunc(diffs, func(a, b change.Diff) int {
		return cmp.Or(cmp.Compare(section(a.Field), section(b.Field)), cmp.Compare(a.Field, b.Field))
	})
	return diffs
}

func section(field string) int {
	switch prefix, _ := Split(field); {
	case change.IsMetadata(field):
		return 2
	case isConfig(prefix):
		return 1
	}
	return 0
}

// Only returns the values that all has for the fields of names.
func Only(all, names change.Fields) change.Fields {
	picked := change.Fields{}
	for name := range names {
		picked[name] = all[name]
	}
	return picked
}
