package change

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Names of a topic's fields, as preconditions, diffs and the history use them.
const (
	FieldID                = "id"
	FieldPartitions        = "partitions"
	FieldReplicationFactor = "replication_factor"
	FieldOwner             = "owner"
	FieldDescription       = "description"
	FieldKind              = "kind" // recorded for a Connect cluster's storage topic
	FieldConnectGroup      = "connect_group"
	ReplicasPrefix         = "replicas." // then a partition
	LeaderPrefix           = "leader."
	StartOffsetPrefix      = "start_offset."
	LabelPrefix            = "labels."
	ConfigPrefix           = "configs."   // the topic's own override
	EffectivePrefix        = "effective." // the value in force
	DefaultPrefix          = "default."   // the value without an override
)

// Names of the fields of a group or a connector.
const (
	FieldGroup     = "group" // GroupIdle or GroupLive
	FieldTopics    = "topics"
	FieldConnector = "connector" // its type
	OffsetPrefix   = "offsets."  // then TOPIC.PARTITION, or a source's own partition
)

// Names of the fields of Connect's storage.
const (
	EndOffsetPrefix  = "end_offset." // then a partition
	FieldConfigTopic = "config_topic"
	FieldOffsetTopic = "offset_topic"
	ConnectorPrefix  = "connectors."       // then a name; only in diffs
	DoubtfulPrefix   = "offsets_in_doubt." // in place of OffsetPrefix; only in diffs
)

// The values of FieldGroup.
const (
	GroupIdle = "idle"
	GroupLive = "live"
)

// TextFields lists the metadata that is one text each.
var TextFields = []string{FieldOwner, FieldDescription, FieldKind, FieldConnectGroup}

// TextOf returns where the metadata keeps one of TextFields.
func TextOf(m *cluster.Metadata, field string) *string {
	switch field {
	case FieldOwner:
		return &m.Owner
	case FieldDescription:
		return &m.Description
	case FieldKind:
		return (*string)(&m.Kind)
	}
	return &m.ConnectGroup
}

// TextOf returns where the operation keeps one of TextFields.
func (op *Operation) TextOf(field string) **string {
	switch field {
	case FieldOwner:
		return &op.Owner
	case FieldDescription:
		return &op.Description
	case FieldKind:
		return &op.Kind
	}
	return &op.ConnectGroup
}

// OffsetField names a reader's place in a partition.
func OffsetField(p cluster.TopicPartition) string {
	return OffsetPrefix + p.Topic + "." + strconv.Itoa(int(p.Partition))
}

// ParseOffsetField is the reverse of OffsetField.
func ParseOffsetField(name string) (p cluster.TopicPartition, ok bool) {
	rest, ok := strings.CutPrefix(name, OffsetPrefix)
	dot := strings.LastIndexByte(rest, '.')
	partition, err := strconv.ParseInt(rest[dot+1:], 10, 32)
	if !ok || dot < 0 || err != nil {
		return p, false
	}
	return cluster.TopicPartition{Topic: rest[:dot], Partition: int32(partition)}, true
}

// Offsets returns the offsets that have a value, in order.
func (f Fields) Offsets() []Offset {
	var offsets []Offset
	for name, value := range f {
		if p, ok := ParseOffsetField(name); ok && value != nil {
			n, _ := strconv.ParseInt(*value, 10, 64)
			offsets = append(offsets, Offset{p.Topic, p.Partition, n})
		}
	}
	slices.SortFunc(offsets, func(a, b Offset) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return offsets
}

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

// PartitionField names a field of one partition.
func PartitionField(prefix string, partition int32) string {
	return prefix + strconv.Itoa(int(partition))
}

// ByPartition returns the values of the fields that PartitionField names.
func (f Fields) ByPartition(prefix string) map[int32]string {
	values, _ := f.Under(prefix)
	byPartition := make(map[int32]string, len(values))
	for key, value := range values {
		partition, _ := strconv.ParseInt(key, 10, 32)
		byPartition[int32(partition)] = value
	}
	return byPartition
}

// Replicas returns the replica lists among the fields.
func (f Fields) Replicas() map[int32][]int32 {
	lists := map[int32][]int32{}
	for partition, value := range f.ByPartition(ReplicasPrefix) {
		for id := range strings.SplitSeq(value, ",") {
			broker, _ := strconv.ParseInt(id, 10, 32)
			lists[partition] = append(lists[partition], int32(broker))
		}
	}
	return lists
}

// BrokerList is a field's value for a list of replicas.
func BrokerList(ids []int32) *string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(int(id))
	}
	return new(strings.Join(texts, ","))
}

// Patch returns the metadata with these fields written to it.
func (f Fields) Patch(m cluster.Metadata) cluster.Metadata {
	for _, field := range TextFields {
		if _, ok := f[field]; ok {
			*TextOf(&m, field) = f.Text(field)
		}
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
	return slices.Contains(TextFields, field) || strings.HasPrefix(field, LabelPrefix)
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
	for _, field := range TextFields {
		if text := TextOf(&t.Metadata, field); *text != "" {
			fields[field] = text
		}
	}
	return fields
}
