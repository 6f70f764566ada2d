package fields

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

const partsShown = 5

// DescribeDiff words each difference, such as "retention.ms 7d -> 1d".
func DescribeDiff(diffs []change.Diff) []string {
	phrases := make([]string, len(diffs))
	for i, diff := range diffs {
		before, after := Show(diff.Field, diff.Before), Show(diff.Field, diff.After)
		if diff.Inherited != nil && diff.After == nil {
			after = Show(diff.Field, diff.Inherited) + " (inherited)"
		} else if diff.Inherited != nil && before == after {
			before += " (inherited)"
		}
		phrases[i] = fmt.Sprintf("%s %s -> %s", Label(diff.Field), before, after)
	}
	return phrases
}

// Label names a field for people. A config's override and its value in force share one name.
func Label(field string) string {
	switch prefix, key := Split(field); {
	case prefix == change.DefaultPrefix:
		return "the default of " + key
	case isConfig(prefix):
		return key
	}
	return field
}

// Show writes a field's value for people.
func Show(field string, value *string) string {
	switch prefix, key := Split(field); {
	case value == nil:
		return "unset"
	case change.IsMetadata(field) || *value == "" || len(*value) > 80:
		return problem.Quote(*value)
	case isConfig(prefix):
		return topicconfig.Display(key, *value)
	}
	return *value
}

// JoinSome joins the first few parts, and counts the rest.
func JoinSome(parts []string) string {
	if more := len(parts) - partsShown; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(parts[:partsShown], "; "), more)
	}
	return strings.Join(parts, "; ")
}
