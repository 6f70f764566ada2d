// Package source compares topics with what their files want. It is pure.
//
// The removals of exact=true, the finding on a topic that has drifted and the warning on a change
// all come from one comparison, so they agree with each other.
package source

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/placeholder"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// WantsOf returns what a prepared operation of a manifest says of its topic.
func WantsOf(op change.Operation, exact cluster.Exact) cluster.Wants {
	wanted := change.Fields{}
	if op.Partitions != nil {
		wanted[change.FieldPartitions] = change.Number(*op.Partitions)
	}
	if op.ReplicationFactor != nil {
		wanted[change.FieldReplicationFactor] = change.Number(*op.ReplicationFactor)
	}
	for _, field := range change.TextFields {
		if text := *op.TextOf(field); text != nil {
			wanted[field] = change.Optional(strings.TrimSpace(*text))
		}
	}
	for key, value := range op.Configs {
		wanted[change.ConfigPrefix+key] = &value
	}
	for key, value := range op.Labels {
		wanted[change.LabelPrefix+key] = &value
	}
	for _, key := range op.RemoveConfigs {
		wanted[change.ConfigPrefix+key] = nil
	}
	for _, key := range op.RemoveLabels {
		wanted[change.LabelPrefix+key] = nil
	}
	return cluster.Wants{Fields: wanted, Exact: exact}
}

// Undoes reports whether applying the file would change a field that has this value, and to what.
func Undoes(wants cluster.Wants, field string, value *string) (wanted *string, undoes bool) {
	if wanted, given := wants.Fields[field]; given {
		return wanted, !fields.Equal(field, value, wanted)
	}
	if value == nil {
		return nil, false
	}
	switch prefix, key := fields.Split(field); prefix {
	case change.ConfigPrefix:
		// A file cannot have meant to leave out what it cannot say, such as a throttle.
		return nil, wants.Exact.Configs && !topicconfig.IsThrottle(key) && CanSet(key, *value)
	case change.LabelPrefix:
		return nil, wants.Exact.Labels && !slices.Contains(wants.Exact.UnreadLabels, key)
	}
	return nil, false
}

// Differences lists what applying the file would change, from the topic's value to the file's.
// Configs that Kafka does not show are left out: they are unknown, not absent.
func Differences(wants cluster.Wants, topic cluster.Topic) []change.Diff {
	have := change.Flatten(topic)
	before, after := change.Fields{}, change.Fields{}
	for _, names := range []change.Fields{have, wants.Fields} {
		for field := range names {
			if wanted, undoes := Undoes(wants, field, have[field]); undoes && isKnown(topic, field) {
				before[field] = have[field]
				after[field] = wanted
			}
		}
	}
	return fields.Compare(before, after)
}

func isKnown(topic cluster.Topic, field string) bool {
	key, isConfig := strings.CutPrefix(field, change.ConfigPrefix)
	setting, _ := topic.Configs.Get(key)
	return !isConfig || topic.Configs.Unknown == "" && !setting.Hidden
}

// Name words a file for a message.
func Name(file cluster.File) string {
	return "the file " + problem.Quote(file.Source) + " of " + file.Subject
}

// Describe words differences, such as "retention.ms is 1d, not 7d".
func Describe(differences []change.Diff) string {
	phrases := make([]string, len(differences))
	for i, d := range differences {
		phrases[i] = fields.Label(d.Field) + " is " + fields.Show(d.Field, d.Before) + ", not " + fields.Show(d.Field, d.After)
	}
	return fields.JoinSome(phrases)
}

// CanSet reports whether a manifest could give an override its present value. An export leaves out any other.
func CanSet(key, value string) bool {
	_, err := topicconfig.Normalize(key, value)
	return err == nil && topicconfig.CheckKey(key) == nil && !placeholder.In(value)
}
