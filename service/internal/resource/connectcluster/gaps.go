package connectcluster

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// storedConfigs is which connectors a config topic holds, and in which states. It keeps no config.
type storedConfigs struct {
	connectors map[string]bool
	states     map[string]string
}

func (s *storedConfigs) add(record cluster.Record) {
	c, err := connectrecord.ParseConfig(record.Key, record.Value)
	switch {
	case err != nil:
	case c.Type == connectrecord.ConnectorConfig:
		s.connectors[c.Connector] = !c.Tombstone
	case c.Type != connectrecord.TargetState:
	case c.Tombstone:
		delete(s.states, c.Connector)
	case c.HaltedState() == "":
		s.states[c.Connector] = cluster.ConnectorRunning
	default:
		s.states[c.Connector] = c.HaltedState()
	}
}

// partitionID stands for one source partition of a connector, whatever the order of its members.
// The workers' REST API does not keep that order.
type partitionID [16]byte

func idOf(connector string, partition json.RawMessage) partitionID {
	text := connector + "\x00"
	if canonical := connectrecord.Canonical(partition); canonical != nil {
		text += *canonical
	}
	sum := sha256.Sum256([]byte(text))
	return partitionID(sum[:len(partitionID{})])
}

// parseOffset is false for a record that workers do not read as an offset.
func parseOffset(record cluster.Record) (connectrecord.Offset, bool) {
	o, err := connectrecord.ParseOffset(record.Key, record.Value)
	return o, err == nil && !o.Enveloped
}

// storedOffsets is the source partitions that an offsets topic has a record of. A tombstone counts: that offset was removed on purpose.
type storedOffsets struct {
	partitions map[partitionID]struct{}
	connectors map[string]bool
}

func (s storedOffsets) add(record cluster.Record) {
	if o, ok := parseOffset(record); ok {
		s.partitions[idOf(o.Connector, o.Partition)] = struct{}{}
		s.connectors[o.Connector] = true
	}
}

// lacks returns those of a source's offsets that the topic has no record of.
func (s storedOffsets) lacks(connector string, held []cluster.ConnectorOffset) []cluster.ConnectorOffset {
	return slices.DeleteFunc(slices.Clone(held), func(offset cluster.ConnectorOffset) bool {
		return s.has(idOf(connector, offset.Partition))
	})
}

func (s storedOffsets) has(id partitionID) bool {
	_, stored := s.partitions[id]
	return stored
}

// isGiven is false where a worker lists a source partition and gives no offset for it. It looks offsets up by
// a key of its own making, which misses if the connector orders the members otherwise, or has its own topic.
func isGiven(offset cluster.ConnectorOffset) bool {
	return len(offset.Offset) > 0 && !bytes.Equal(offset.Offset, []byte("null"))
}

// stateOf returns the state that a connector was put in, as far as its status shows; "" while it does not.
// One that has failed was running then: a connector that is paused or stopped is not started.
func stateOf(c cluster.Connector) string {
	states := []string{c.State}
	for _, task := range c.Tasks {
		states = append(states, task.State)
	}
	for _, state := range states {
		if cluster.IsTargetState(state) {
			return state
		}
	}
	if c.State == cluster.ConnectorFailed {
		return cluster.ConnectorRunning
	}
	return ""
}

// mustBeLeftAlone reports whether a source's running tasks are the last to know where it stands. A restore could restart
// them. And with its config back, the next start of the workers would have it begin anew, which is worse than its absence.
func mustBeLeftAlone(gap resource.Gap) bool {
	return gap.Uncached && gap.Unreadable && !gap.Forgotten()
}
