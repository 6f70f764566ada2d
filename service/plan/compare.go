package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

func isConfig(prefix string) bool {
	return prefix == change.ConfigPrefix || prefix == change.EffectivePrefix || prefix == change.DefaultPrefix
}

// equal compares two values of a field: lists as sets, numbers as numbers.
func equal(field string, a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	if prefix, key := splitField(field); isConfig(prefix) {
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
		if !equal(name, before[name], after[name]) {
			diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: after[name]})
		}
	}
	slices.SortFunc(diffs, func(a, b change.Diff) int {
		return cmp.Or(cmp.Compare(section(a.Field), section(b.Field)), cmp.Compare(a.Field, b.Field))
	})
	return diffs
}

func section(field string) int {
	switch prefix, _ := splitField(field); {
	case change.IsMetadata(field):
		return 2
	case isConfig(prefix):
		return 1
	}
	return 0
}

// only returns the values in all of the fields that names has.
func only(all, names change.Fields) change.Fields {
	picked := change.Fields{}
	for name := range names {
		picked[name] = all[name]
	}
	return picked
}
