// Package change holds the vocabulary of the write path: operations, plans, changes and events.
// The JSON tags here are the stored format; internal/wire holds the published one.
package change

// Op is the kind of an operation.
type Op string

// The operations.
const (
	OpCreate Op = "create"
	OpUpdate Op = "update"
	OpEnsure Op = "ensure"
	OpDelete Op = "delete"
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

	Origin Origin `json:"-"`
}

// Origin says where in a request an operation was written, so that faults can point there.
type Origin struct {
	Pointer   string // JSON Pointer to the operation
	NameField string // the field that holds the topic's name, if not "topic"
	Line      int    // in a file; 0 otherwise
}
