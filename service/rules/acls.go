package rules

import (
	"github.com/topicgate/topicgate/internal/core/change"
)

// The codes that the audit of entries shares with the guard on changing them.
const (
	ConfigTopicReadable  = "config-topic-readable"
	SpecialTopicWritable = "special-topic-writable"
)

var aclRules = []rule{
	{Rule: Rule{
		Code:     ConfigTopicReadable,
		Severity: change.Error,
		Summary:  "A principal may read a Connect cluster's config topic.",
		Why:      "That topic holds every connector's config, with its passwords.",
	}},
	{Rule: Rule{
		Code:     SpecialTopicWritable,
		Severity: change.Error,
		Summary:  "A principal may write or delete a special topic.",
		Why:      "One stray record or purge there breaks the system that depends on it.",
	}},
}
