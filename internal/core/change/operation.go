// Package change holds the vocabulary of the write path: operations, plans, changes and events.
// The JSON tags here are the stored format; internal/wire holds the published one.
package change

import (
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Op is the kind of an operation.
type Op string

// The operations.
const (
	OpCreate Op = "create"
	OpUpdate Op = "update"
	OpEnsure Op = "ensure"
	OpDelete Op = "delete"
	OpPurge  Op = "purge"

	OpResetOffsets   Op = "reset_offsets"
	OpDeleteGroup    Op = "delete_group"
	OpResetConnector Op = "reset_connector_offsets"
)

// Where a reset goes.
const (
	ToEarliest      = "earliest"
	ToLatest        = "latest"
	ToTime          = "time"
	ToOffsets       = "offsets"
	ToSourceOffsets = "source_offsets"
)

// Operation is one thing that a caller asks for. Whatever is left out stays as it is.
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

	Origin Origin `json:"-"`
}

// Offset is a place in a partition. Topic is empty where the operation names it.
type Offset struct {
	Topic     string `json:"topic,omitempty"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

// OnTopic reports whether the operation changes its topic, and not just a reader's place in it.
func (op Operation) OnTopic() bool {
	return op.Op != OpResetOffsets && op.Op != OpDeleteGroup && op.Op != OpResetConnector
}

// Origin says where in a request an operation was written, so that faults can point there.
type Origin struct {
	Pointer   string // JSON Pointer to the operation
	NameField string // the field that holds the topic's name, if not "topic"
	Line      int    // in a file; 0 otherwise
}
