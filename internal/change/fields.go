package change

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/cluster"
)

// Names of a topic's fields, as preconditions, diffs and the history use them.
const (
	FieldID                = "id"
	FieldPartitions        = "partitions"
	FieldReplicationFactor = "replication_factor"
	FieldOwner             = "owner"
	FieldDescription       = "description"
	LabelPrefix            = "labels."
	ConfigPrefix           = "configs."   // the topic's own override
	EffectivePrefix        = "effective." // the value in force
	DefaultPrefix          = "default."   // the value without an override
)

// Fields is part of a state, flattened. A nil value says that the field is absent.
type Fields map[string]*string

// Names returns the fields' names in order.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Text returns a field's value, or "" if it is absent.
func (f Fields) Text(name string) string {
	if value := f[name]; value != nil {
		return *value
	}
	return ""
}

// Int32 returns a count, or 0 if it is absent.
func (f Fields) Int32(name string) int32 {
	n, _ := strconv.ParseInt(f.Text(name), 10, 32)
	return int32(n)
}

// Under splits the fields with a prefix into those with a value and those that are absent.
func (f Fields) Under(prefix string) (present map[string]string, absent []string) {
	present = map[string]string{}
	for name, value := range f {
		if key, ok := strings.CutPrefix(name, prefix); ok && value != nil {
			present[key] = *value
		} else if ok {
			absent = append(absent, key)
		}
	}
	slices.Sort(absent)
	return present, absent
}

// Patch returns the metadata with these fields written to it.
func (f Fields) Patch(m cluster.Metadata) cluster.Metadata {
	if _, ok := f[FieldOwner]; ok {
		m.Owner = f.Text(FieldOwner)
	}
	if _, ok := f[FieldDescription]; ok {
		m.Description = f.Text(FieldDescription)
	}
	set, remove := f.Under(LabelPrefix)
	labels := map[string]string{}
	maps.Copy(labels, m.Labels)
	maps.Copy(labels, set)
	for _, key := range remove {
		delete(labels, key)
	}
	m.Labels = labels
	return m
}

// IsMetadata reports whether Topicgate keeps the field, rather than Kafka.
func IsMetadata(field string) bool {
	return field == FieldOwner || field == FieldDescription || strings.HasPrefix(field, LabelPrefix)
}

// Number is a field's value for an integer.
func Number[T int | int32 | int64](n T) *string { return new(strconv.FormatInt(int64(n), 10)) }

// Optional is a field's value for a text in which empty means absent.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Flatten returns the fields that make up a topic, less its id.
func Flatten(t cluster.Topic) Fields {
	fields := Fields{FieldPartitions: Number(len(t.Partitions)), FieldReplicationFactor: Number(t.ReplicationFactor())}
	for key, value := range t.Configs.Overrides {
		fields[ConfigPrefix+key] = &value
	}
	for key, value := range t.Metadata.Labels {
		fields[LabelPrefix+key] = &value
	}
	if t.Metadata.Owner != "" {
		fields[FieldOwner] = &t.Metadata.Owner
	}
	if t.Metadata.Description != "" {
		fields[FieldDescription] = &t.Metadata.Description
	}
	return fields
}
