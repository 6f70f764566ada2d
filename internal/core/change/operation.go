// Package change holds the vocabulary of the write path: operations, plans, changes and events.
// The JSON tags here are the stored format; internal/wire holds the published one.
package change

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Where a reset goes.
const (
	ToEarliest      = "earliest"
	ToLatest        = "latest"
	ToTime          = "time"
	ToOffsets       = "offsets"
	ToShift         = "shift"
	ToSourceOffsets = "source_offsets"
)

// Operation is one thing that a caller asks for. Whatever is left out stays as it is.
// These fields are stored in plans, so they stay as they are. A new type of resource adds one typed object.
type Operation struct {
	Op                Op                `json:"op"`
	Topic             string            `json:"topic,omitempty"`
	Partitions        *int32            `json:"partitions,omitempty"`
	ReplicationFactor *int32            `json:"replication_factor,omitempty"`
	Configs           map[string]string `json:"configs,omitempty"`
	RemoveConfigs     []string          `json:"remove_configs,omitempty"`
	Owner             *string           `json:"owner,omitempty"`
	Description       *string           `json:"description,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	RemoveLabels      []string          `json:"remove_labels,omitempty"`
	Kind              *string           `json:"kind,omitempty"`
	ConnectGroup      *string           `json:"connect_group,omitempty"`

	Group          string                    `json:"group,omitempty"`
	ConnectCluster string                    `json:"connect_cluster,omitempty"`
	Connector      string                    `json:"connector,omitempty"`
	To             string                    `json:"to,omitempty"`
	Time           *time.Time                `json:"time,omitempty"`
	Offsets        []Offset                  `json:"offsets,omitempty"`
	SourceOffsets  []cluster.ConnectorOffset `json:"source_offsets,omitempty"`
	Throttle       *int64                    `json:"throttle,omitempty"`
	By             *int64                    `json:"by,omitempty"`
	OnlyPartitions []int32                   `json:"only_partitions,omitempty"`
	Create         bool                      `json:"create,omitempty"`
	OnlyFailed     *bool                     `json:"only_failed,omitempty"`
	Records        []OffsetRecord            `json:"records,omitempty"`

	Brokers     []int32     `json:"brokers,omitempty"`
	Replicas    []Placement `json:"replicas,omitempty"`
	Partition   *int32      `json:"partition,omitempty"`
	StartOffset *int64      `json:"start_offset,omitempty"`

	Access *Access `json:"access,omitempty"`

	Origin Origin `json:"-"`
}

// Placement is the brokers that a partition is to lie on, the preferred leader first.
type Placement struct {
	Partition int32   `json:"partition"`
	Brokers   []int32 `json:"brokers"`
}

// OffsetRecord is a record of Connect's offsets topic. Workers look an offset up by the bytes of its key,
// so both parts are kept as text: as JSON, an encoder or a database could reorder or escape them.
type OffsetRecord struct {
	Topic string  `json:"topic,omitempty"` // empty: each of the connector's offsets topics
	Key   string  `json:"key"`
	Value *string `json:"value"` // nil: a tombstone
}

// Given lists the JSON names of the fields that are set, in order, without "op". It reads the struct's tags,
// so that a new field cannot escape the check of which operations take it.
func (op Operation) Given() []string {
	given := fieldsSet(reflect.ValueOf(op))
	if op.Access != nil {
		given = append(given, fieldsSet(reflect.ValueOf(*op.Access))...)
	}
	slices.Sort(given)
	return slices.DeleteFunc(given, func(name string) bool { return name == "op" || name == "-" || name == "access" })
}

func fieldsSet(value reflect.Value) (names []string) {
	for i := range value.NumField() {
		field := value.Field(i)
		if empty := field.IsZero() || (field.Kind() == reflect.Map || field.Kind() == reflect.Slice) && field.Len() == 0; !empty {
			name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// Offset is a place in a partition. Topic is empty where the operation names it.
type Offset struct {
	Topic     string `json:"topic,omitempty"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// Origin says where in a request an operation was written, so that faults can point there.
type Origin struct {
	Pointer   string // JSON Pointer to the operation
	NameField string // the field that holds the topic's name, if not "topic"
	Line      int    // in a file; 0 otherwise
}

// Place returns the offset's partition.
func (o Offset) Place() cluster.TopicPartition {
	return cluster.TopicPartition{Topic: o.Topic, Partition: o.Partition}
}
