package cluster

import (
	"encoding/json"
	"slices"
)

// SinkGroupPrefix and a sink's name make its consumer group, unless its settings name another.
const SinkGroupPrefix = "connect-"

// ConnectCluster is a Kafka Connect cluster that stores its state in this Kafka cluster.
// Whatever is not known of it is empty.
type ConnectCluster struct {
	Name        string
	GroupID     string
	ConfigTopic string
	OffsetTopic string
	StatusTopic string
	HasURL      bool // its workers can be asked
	Provisioned bool // it is known from its topics' records in Topicgate, not from the config file
}

// Storage returns the names of its storage topics, by kind.
func (c ConnectCluster) Storage() map[Kind]string {
	storage := map[Kind]string{}
	for kind, name := range map[Kind]string{ConnectConfigs: c.ConfigTopic, ConnectOffsets: c.OffsetTopic, ConnectStatus: c.StatusTopic} {
		if name != "" {
			storage[kind] = name
		}
	}
	return storage
}

// The types of connector.
const (
	SourceConnector = "source"
	SinkConnector   = "sink"
)

// The states in which a connector can be put.
const (
	ConnectorRunning = "RUNNING"
	ConnectorPaused  = "PAUSED"
	ConnectorStopped = "STOPPED"
)

// The other states that Connect reports of a connector or a task.
const (
	ConnectorFailed     = "FAILED"
	ConnectorUnassigned = "UNASSIGNED"
	ConnectorRestarting = "RESTARTING"
)

// ConnectorStates lists every state.
var ConnectorStates = []string{ConnectorRunning, ConnectorPaused, ConnectorStopped, ConnectorFailed, ConnectorUnassigned, ConnectorRestarting}

// Connector is a connector, less its config and traces, which hold secrets.
type Connector struct {
	ConnectCluster string // empty if only its storage topics were recognised
	Name           string
	Type           string // empty if unknown
	State          string // as Connect reports it: also UNASSIGNED, FAILED and RESTARTING
	ErrorClass     string // of the exception with which it has failed itself; empty if unknown
	Tasks          []Task
	Topics         []string // those that it has used or is set to read; sorted
	Group          string   // a sink's consumer group
	OffsetsTopic   string   // where a source's offsets live
}

// Running reports whether the connector is at work, or is about to be. Tasks outlive a failure of their connector.
func (c Connector) Running() bool {
	return c.State != ConnectorPaused && c.State != ConnectorStopped && c.State != ConnectorFailed ||
		slices.ContainsFunc(c.Tasks, func(t Task) bool { return t.State == ConnectorRunning })
}

// Task is one task of a connector.
type Task struct {
	ID         int
	State      string
	Worker     string
	ErrorClass string // of the exception with which it has failed; empty if unknown
}

// ConnectorOffset is a position in Connect's own form. The JSON is passed on untouched, since numbers
// must keep every digit and workers look partitions up by their exact bytes. A null offset clears it.
type ConnectorOffset struct {
	Partition json.RawMessage `json:"partition"`
	Offset    json.RawMessage `json:"offset"`
}
