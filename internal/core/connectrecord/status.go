package connectrecord

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// StatusType is the type of a record in the status topic. Its value is how the key starts.
type StatusType string

// The types of record in the status topic.
const (
	ConnectorStatus StatusType = "status-connector-"
	TaskStatus      StatusType = "status-task-"
	TopicStatus     StatusType = "status-topic-" // a topic that a connector has used
)

var states = []string{"UNASSIGNED", "RUNNING", "PAUSED", "FAILED", "RESTARTING", "STOPPED", "DESTROYED"}

// Status is a record of the status topic.
type Status struct {
	Type      StatusType
	Connector string
	Task      int    // of a TaskStatus; for a TopicStatus, the task that first used the topic
	Topic     string // of a TopicStatus
	Tombstone bool

	State      string
	Trace      Secret
	WorkerID   string
	Generation int
	Version    string // of the plugin; from Kafka 4.1

	DiscoveredMillis int64 // of a TopicStatus: Unix time of first use
}

// ParseStatus reads a record of the status topic. A nil value is a tombstone.
func ParseStatus(key, value []byte) (Status, error) {
	s, ok := parseStatusKey(string(key))
	if !ok || s.Connector == "" || !utf8.Valid(key) {
		return Status{}, ErrKey
	}
	s.Tombstone = value == nil
	if !s.Tombstone && !s.read(parseObject(value)) {
		return Status{}, ErrValue
	}
	return s, nil
}

func parseStatusKey(key string) (Status, bool) {
	if name, ok := strings.CutPrefix(key, string(ConnectorStatus)); ok {
		return Status{Type: ConnectorStatus, Connector: name}, true
	}
	if id, ok := strings.CutPrefix(key, string(TaskStatus)); ok {
		name, task, ok := splitTask(id)
		return Status{Type: TaskStatus, Connector: name, Task: task}, ok
	}
	rest, isTopic := strings.CutPrefix(key, string(TopicStatus))
	topic, rest, _ := strings.Cut(rest, ":") // a connector's name may hold a colon; a topic's cannot
	name, named := strings.CutPrefix(rest, "connector-")
	return Status{Type: TopicStatus, Connector: name, Topic: topic}, isTopic && named && topic != ""
}

func (s *Status) read(o object) bool {
	if s.Type == TopicStatus {
		use := parseObject(o["topic"])
		return use.need("name", new(string)) && use.need("connector", new(string)) &&
			use.need("task", &s.Task) && use.need("discoverTimestamp", &s.DiscoveredMillis)
	}
	return o.need("state", &s.State) && slices.Contains(states, s.State) && o.need("worker_id", &s.WorkerID) &&
		o.need("generation", &s.Generation) && o.may("trace", &s.Trace) && o.may("version", &s.Version)
}
