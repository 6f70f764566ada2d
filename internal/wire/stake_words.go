package wire

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/units"
)

// The text views and the console lay out a stake in their own ways. How sure its figures are is worded here for both.

// RecordsBound goes before the number of records that steps of these actions lose together.
// A cut in size takes records to be alike, so its number is an estimate. Any other is the most that can be lost.
func RecordsBound(actions ...string) string {
	if slices.Contains(actions, string(change.SetConfigs)) {
		return "about"
	}
	return "up to"
}

// FreedWords words the bytes that steps free together, by the least sure of their precisions.
func FreedWords(bytes int64, precisions ...string) string {
	var bound string
	switch {
	case slices.Contains(precisions, change.FreedAbout):
		bound = "about "
	case slices.Contains(precisions, change.FreedAtLeast):
		bound = "at least "
	}
	if bytes == 0 && bound != "" {
		return "possibly nothing"
	}
	return bound + units.FormatBytes(bytes)
}
