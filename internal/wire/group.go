package wire

import "time"

// Group is a group with how far it has come.
type Group struct {
	Name string `json:"name"`
	// classic, consumer, streams or share.
	Type string `json:"type"`
	// consumer, connect and so on; empty for a group that only holds offsets.
	ProtocolType string   `json:"protocol_type"`
	State        string   `json:"state"`
	Members      []Member `json:"members"`
	// The sum over its commits. Null if it has none, or one cannot be measured.
	Lag *int64 `json:"lag"`
	// The id of the broker that coordinates it.
	Coordinator *int32 `json:"coordinator"`
	// The partition of __consumer_offsets that holds it.
	OffsetsPartition *int32        `json:"offsets_partition"`
	Offsets          []GroupOffset `json:"offsets"`
	Unknown          []Unknown     `json:"unknown"`
}

// Member is a live member of a group.
type Member struct {
	ID         string           `json:"id"`
	InstanceID *string          `json:"instance_id"`
	ClientID   string           `json:"client_id"`
	Host       string           `json:"host"`
	Assigned   []TopicPartition `json:"assigned"`
}

// TopicPartition names a partition.
type TopicPartition struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

// GroupOffset is where a group stands in one partition.
type GroupOffset struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	// Null, like lag, if nothing is committed.
	Committed   *int64 `json:"committed"`
	StartOffset *int64 `json:"start_offset"`
	EndOffset   *int64 `json:"end_offset"`
	// What can still be read.
	Lag *int64 `json:"lag"`
	// What was removed before it was read.
	Skipped *int64 `json:"skipped"`
	// The commit lies past the end.
	Ahead bool `json:"ahead"`
}

// Usage is who uses a topic, and what it holds.
type Usage struct {
	ConsumerGroups []GroupUse     `json:"consumer_groups"`
	Connectors     []ConnectorUse `json:"connectors"`
	// Streams applications that read or own it.
	Applications []string `json:"applications"`
	// The newest record's timestamp. Null if it holds none.
	LastWrite *time.Time `json:"last_write"`
	SizeBytes *int64     `json:"size_bytes"`
	// The span of its offsets: it holds at most this many.
	Records *int64 `json:"records"`
	// A list that is named here may be incomplete.
	Unknown []Unknown `json:"unknown"`
}

// GroupUse is a group's use of one topic.
type GroupUse struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// A member is reading the topic now.
	Live bool   `json:"live"`
	Lag  *int64 `json:"lag"`
}

// ConnectorUse is a connector that reads or writes a topic.
type ConnectorUse struct {
	ConnectCluster *string `json:"connect_cluster"`
	Name           string  `json:"name"`
	Type           *string `json:"type"`
	State          string  `json:"state"`
}
