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
	// The sum over all partitions of the topics in which it has commits. Null if it has none, or one cannot be measured.
	Lag *int64 `json:"lag"`
	// The age of its oldest unread record. Null if that is unknown, and in lists.
	LagSeconds *int64 `json:"lag_seconds"`
	// When its commits were seen to move with no member reading, if that was in the last five minutes.
	CommitsMovedAt *time.Time `json:"commits_moved_at"`
	// The id of the broker that coordinates it.
	Coordinator *int32 `json:"coordinator"`
	// The partition of __consumer_offsets that holds it.
	OffsetsPartition *int32        `json:"offsets_partition"`
	Offsets          []GroupOffset `json:"offsets"`
	// What holds it up. They are looked for in a single group only, and left out if there is none.
	Findings []Finding `json:"findings,omitempty"`
	Unknown  []Unknown `json:"unknown"`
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
	// Null if nothing is committed.
	Committed   *int64 `json:"committed"`
	StartOffset *int64 `json:"start_offset"`
	EndOffset   *int64 `json:"end_offset"`
	// Where read_committed readers stop: the start of the oldest open transaction, or else end_offset.
	StableOffset *int64 `json:"stable_offset"`
	// What can still be read; with no commit here, all that the partition holds. Null if the group has no commit in the topic.
	Lag *int64 `json:"lag"`
	// The age of the oldest unread record. Null if that is unknown, and anywhere but in a single group.
	LagSeconds *int64 `json:"lag_seconds"`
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
	// Who can read, write or delete it by Kafka's ACLs, those that can write first.
	Principals []PrincipalUse `json:"principals"`
	// The newest record's timestamp. Null if it holds none, or if its timestamps cannot be true.
	LastWrite *time.Time `json:"last_write"`
	// That timestamp as the producer wrote it, which should be milliseconds since 1970.
	NewestTimestamp *int64 `json:"newest_timestamp"`
	// The last write that was seen and that no timestamp shows now: it was stamped wrongly, or is gone. That outranks last_write.
	EndMovedAt *time.Time `json:"end_moved_at"`
	SizeBytes  *int64     `json:"size_bytes"`
	// The span of its offsets: it holds at most this many.
	Records *int64 `json:"records"`
	// A list that is named here may be incomplete.
	Unknown []Unknown `json:"unknown"`
}

// GroupUse is a group's use of one topic.
type GroupUse struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// A member is reading the topic now, or commits_moved_at is set.
	Live bool `json:"live"`
	// When its commits in the topic were seen to move with no member reading, if that was in the last five minutes.
	CommitsMovedAt *time.Time `json:"commits_moved_at"`
	Lag            *int64     `json:"lag"`
}

// ConnectorUse is a connector that reads or writes a topic.
type ConnectorUse struct {
	ConnectCluster *string `json:"connect_cluster"`
	Name           string  `json:"name"`
	Type           *string `json:"type"`
	// As Connect reports it, but FAILED if any of its tasks has failed.
	State string `json:"state"`
}
