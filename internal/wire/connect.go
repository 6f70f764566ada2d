package wire

import (
	"encoding/json"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// ConnectClusterSummary is a Kafka Connect cluster in a list.
type ConnectClusterSummary struct {
	Name    string  `json:"name"`
	GroupID *string `json:"group_id"`
	// Its workers can be asked, and so its connectors' offsets reset.
	HasURL bool `json:"has_url"`
	// It is known from provisioning, not from the config file.
	Provisioned bool `json:"provisioned"`
	// Those whose names are known.
	StorageTopics []ConnectTopic `json:"storage_topics"`
	// On the storage topics and the connectors, worst first.
	Findings []Finding `json:"findings"`
}

// ConnectTopic is a topic that a Connect cluster keeps its state in.
type ConnectTopic struct {
	// connect-configs, connect-offsets or connect-status.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Exists bool   `json:"exists"`
	// Null if it does not exist.
	Partitions        *int32 `json:"partitions"`
	ReplicationFactor *int32 `json:"replication_factor"`
}

// ConnectCluster is a Kafka Connect cluster.
type ConnectCluster struct {
	ConnectClusterSummary
	// Where the connectors were read: workers or topics.
	Source *string `json:"source"`
	// Why the workers did not give the answer.
	SourceReason *string `json:"source_reason"`
	// Of the worker that answered.
	Version *string `json:"version"`
	// How many there are.
	Connectors *int `json:"connectors"`
	// The members of its group.
	Workers []ConnectWorker `json:"workers" extensions:"x-nullable"`
	Unknown []Unknown       `json:"unknown"`
}

// ConnectWorker is a live worker.
type ConnectWorker struct {
	// Its advertised host and port, or else its client.id.
	ID string `json:"id"`
	// How many it runs; null if it cannot be matched with the statuses.
	Connectors *int64 `json:"connectors"`
	Tasks      *int64 `json:"tasks"`
}

// ConnectSource says where an answer about connectors came from.
type ConnectSource struct {
	// workers, or topics: then states are those that the workers last recorded.
	Source string `json:"source"`
	// Why the workers did not give the answer.
	SourceReason *string   `json:"source_reason"`
	Unknown      []Unknown `json:"unknown"`
}

// ConnectorList is part of a Connect cluster's connectors.
type ConnectorList struct {
	Items []Connector `json:"items"`
	// Pass it as cursor for the next page; null on the last.
	NextCursor *string `json:"next_cursor"`
	// How many there are, on all pages.
	Total int `json:"total"`
	ConnectSource
}

// Connector is a connector, without its config and traces.
type Connector struct {
	Name string `json:"name"`
	// source or sink.
	Type *string `json:"type"`
	// RUNNING, PAUSED, STOPPED, FAILED, UNASSIGNED or RESTARTING; null for a deleted one. It says nothing of its tasks.
	State *string `json:"state"`
	// The class of the exception with which it has failed itself; null if it has not, or if its trace names none.
	ErrorClass *string         `json:"error_class"`
	Tasks      []ConnectorTask `json:"tasks"`
	// Those that a source has written to, or that a sink is set to read.
	Topics   []string     `json:"topics"`
	StoredIn *OffsetStore `json:"stored_in"`
	// It was deleted, and has left offsets.
	Orphaned bool `json:"orphaned"`
}

// ConnectorTask is one task of a connector.
type ConnectorTask struct {
	ID     int    `json:"id"`
	State  string `json:"state"`
	Worker string `json:"worker"`
	// The class of the exception with which it has failed; null if it has not, or if its trace names none.
	ErrorClass *string `json:"error_class"`
}

// OffsetStore is where a connector's offsets live.
type OffsetStore struct {
	// topic or group.
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// ConnectorOffsets is where a connector's offsets live, and what they are.
type ConnectorOffsets struct {
	Connector string `json:"connector"`
	// source or sink.
	Type     string       `json:"type"`
	State    *string      `json:"state"`
	StoredIn *OffsetStore `json:"stored_in"`
	// For a source with an offsets topic of its own: the cluster's, which holds copies.
	CopiedTo *string `json:"copied_to"`
	// The connector was deleted. A new one of the same name would go on from these offsets.
	Orphaned *bool `json:"orphaned"`
	// In Connect's own form; a sink's have kafka_topic, kafka_partition and kafka_offset.
	Offsets []ConnectOffset `json:"offsets"`
	// Found in the offsets topic in the envelope of workers before Kafka 2.0, which current ones do not read.
	IgnoredOffsets []ConnectOffset `json:"ignored_offsets"`
	// A sink's offsets as those of a consumer group, with the lag of each partition.
	GroupOffsets []GroupOffset `json:"group_offsets"`
	// Pass it as cursor for more of these three lists; null on the last page, and when they are whole.
	NextCursor *string `json:"next_cursor"`
	// A sink's total, over all pages; null for a source, and while nothing is committed.
	Lag *int64 `json:"lag"`
	ConnectSource
}

// ConnectOffset is a position as Connect writes it. Numbers keep every digit.
type ConnectOffset struct {
	Partition json.RawMessage `json:"partition"`
	Offset    json.RawMessage `json:"offset"`
}

// FromConnectOffset converts an offset.
func FromConnectOffset(o cluster.ConnectorOffset) ConnectOffset { return ConnectOffset(o) }

// FromConnector converts a connector.
func FromConnector(c cluster.Connector) Connector {
	connector := Connector{
		Name:       c.Name,
		Type:       Optional(c.Type),
		State:      Optional(c.State),
		ErrorClass: Optional(c.ErrorClass),
		Topics:     Array(c.Topics),
		Tasks:      Each(c.Tasks, fromTask),
	}
	if c.Group != "" {
		connector.StoredIn = &OffsetStore{Kind: "group", Name: c.Group}
	} else if c.OffsetsTopic != "" {
		connector.StoredIn = &OffsetStore{Kind: "topic", Name: c.OffsetsTopic}
	}
	return connector
}

func fromTask(t cluster.Task) ConnectorTask {
	return ConnectorTask{ID: t.ID, State: t.State, Worker: t.Worker, ErrorClass: Optional(t.ErrorClass)}
}
