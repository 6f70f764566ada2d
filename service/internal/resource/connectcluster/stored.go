package connectcluster

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// storedConfigs is what a starting worker would learn from a config topic. It keeps no config.
type storedConfigs struct {
	connectors map[string]bool
	states     map[string]string
	tasks      map[storedTask]bool
	committed  map[string]bool // the connectors whose tasks it could run
}

type storedTask struct {
	connector string
	id        int
}

func newStoredConfigs() storedConfigs {
	return storedConfigs{
		connectors: map[string]bool{},
		states:     map[string]string{},
		tasks:      map[storedTask]bool{},
		committed:  map[string]bool{},
	}
}

func (s storedConfigs) add(record cluster.Record) {
	c, err := connectrecord.ParseConfig(record.Key, record.Value)
	switch {
	case err != nil:
	case c.Type == connectrecord.ConnectorConfig:
		s.connectors[c.Connector] = !c.Tombstone
	case c.Type == connectrecord.TaskConfig:
		s.tasks[storedTask{c.Connector, c.Task}] = !c.Tombstone
	case c.Type == connectrecord.Commit:
		s.committed[c.Connector] = s.canCommit(c)
	case c.Type != connectrecord.TargetState:
	case c.Tombstone:
		delete(s.states, c.Connector)
	case c.HaltedState() == "":
		s.states[c.Connector] = cluster.ConnectorRunning
	default:
		s.states[c.Connector] = c.HaltedState()
	}
}

// canCommit is false for a commit that workers ignore: one that comes before the connector's config, or before that of a task.
func (s storedConfigs) canCommit(commit connectrecord.Config) bool {
	for id := range commit.Tasks {
		if !s.tasks[storedTask{commit.Connector, id}] {
			return false
		}
	}
	return s.connectors[commit.Connector] && !commit.Tombstone
}

// jsonID stands for a source partition or an offset, whatever the order of its members.
// The workers' REST API does not keep that order.
type jsonID [16]byte

func idOf(value json.RawMessage) jsonID {
	var text string
	if canonical := connectrecord.Canonical(value); canonical != nil {
		text = *canonical
	}
	sum := sha256.Sum256([]byte(text))
	return jsonID(sum[:len(jsonID{})])
}

// parseOffset is false for a record that workers do not read as an offset.
func parseOffset(record cluster.Record) (connectrecord.Offset, bool) {
	o, err := connectrecord.ParseOffset(record.Key, record.Value)
	return o, err == nil && !o.Enveloped
}

// storedOffsets is the newest record in an offsets topic, by connector and source partition.
// A tombstone counts: that offset was removed on purpose.
type storedOffsets map[string]map[jsonID]storedOffset

type storedOffset struct {
	value     jsonID
	millis    int64
	partition int32
	listed    bool // workers list it: it is no tombstone, and its source partition is not null
	strayed   bool // this or an earlier record of it lies away from its home
}

func (s storedOffsets) add(record cluster.Record, partitions int) {
	o, ok := parseOffset(record)
	if !ok {
		return
	}
	if s[o.Connector] == nil {
		s[o.Connector] = map[jsonID]storedOffset{}
	}
	id := idOf(o.Partition)
	newest, seen := s[o.Connector][id]
	if !seen || newest.partition == record.Partition || newest.millis < record.Millis {
		newest.value = idOf(record.Value)
		newest.millis = record.Millis
		newest.partition = record.Partition
		newest.listed = record.Value != nil && id != idOf(nil)
	}
	newest.strayed = newest.strayed || record.Partition != connectrecord.Home(record.Key, partitions)
	s[o.Connector][id] = newest
}

// lacks returns those of a source's offsets that the topic has no record of.
func (s storedOffsets) lacks(connector string, held []cluster.ConnectorOffset) []cluster.ConnectorOffset {
	return slices.DeleteFunc(slices.Clone(held), func(offset cluster.ConnectorOffset) bool {
		return s.has(connector, idOf(offset.Partition))
	})
}

func (s storedOffsets) has(connector string, partition jsonID) bool {
	_, stored := s[connector][partition]
	return stored
}

func (s storedOffsets) hasAny(connector string) bool { return len(s[connector]) > 0 }
