package connectrecord

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// ConfigType is the type of a record in the config topic. Its value is how the key starts.
type ConfigType string

// The types of record in the config topic.
const (
	ConnectorConfig ConfigType = "connector-"
	TaskConfig      ConfigType = "task-"
	Commit          ConfigType = "commit-" // makes the task records before it effective
	TargetState     ConfigType = "target-state-"
	TaskFencing     ConfigType = "tasks-fencing-"
	Restart         ConfigType = "restart-connector-"
	LoggerLevel     ConfigType = "logger-cluster-"
	SessionKey      ConfigType = "session-key"
)

var (
	namedConfigTypes = []ConfigType{ConnectorConfig, TaskConfig, Commit, TargetState, TaskFencing, Restart, LoggerLevel}
	targetStates     = []string{"STARTED", "PAUSED", "STOPPED"}
)

// Config is a record of the config topic. The key that signs the workers' requests is never kept.
type Config struct {
	Type      ConfigType
	Connector string // empty for LoggerLevel and SessionKey
	Task      int    // of a TaskConfig
	Tombstone bool

	Properties map[string]Secret // of a ConnectorConfig or TaskConfig; a null value is empty
	Tasks      int               // of a Commit or TaskFencing
	State      string            // of a TargetState: STARTED, PAUSED or STOPPED
}

// ParseConfig reads a record of the config topic. A nil value is a tombstone.
func ParseConfig(key, value []byte) (Config, error) {
	c, ok := parseConfigKey(string(key))
	if !ok {
		return Config{}, ErrKey
	}
	c.Tombstone = value == nil
	if !c.Tombstone && !c.read(parseObject(value)) {
		return Config{}, ErrValue
	}
	return c, nil
}

func parseConfigKey(key string) (Config, bool) {
	if key == string(SessionKey) {
		return Config{Type: SessionKey}, true
	}
	for _, t := range namedConfigTypes {
		name, ok := strings.CutPrefix(key, string(t))
		if !ok || name == "" || !utf8.ValidString(name) {
			continue
		}
		c := Config{Type: t}
		if t == TaskConfig {
			c.Connector, c.Task, ok = splitTask(name)
		} else if t != LoggerLevel {
			c.Connector = name
		}
		return c, ok
	}
	return Config{}, false
}

func (c *Config) read(o object) bool {
	switch c.Type {
	case ConnectorConfig, TaskConfig:
		return o.need("properties", &c.Properties)
	case Commit:
		return o.need("tasks", &c.Tasks) && c.Tasks >= 0
	case TaskFencing:
		return o.need("task-count", &c.Tasks) && c.Tasks >= 0
	case TargetState:
		// state.v2 wins: for older workers, state calls a stopped connector paused.
		return o.need("state", &c.State) && o.may("state.v2", &c.State) && slices.Contains(targetStates, c.State)
	case Restart:
		return o.need("include-tasks", new(bool)) && o.need("only-failed", new(bool))
	case LoggerLevel:
		return o.need("level", new(string))
	default:
		return o.need("key", new(Secret)) && o.need("algorithm", new(string)) && o.need("creation-timestamp", new(int64))
	}
}

// HaltedState returns PAUSED or STOPPED for a target state that is one of these, and otherwise nothing.
func (c Config) HaltedState() string {
	if c.State == "STARTED" {
		return ""
	}
	return c.State
}
