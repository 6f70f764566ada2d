package storage

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// copiedTypes lists the records that are copied for each connector, in their order. The state comes first, so that
// a paused connector never starts. Without the third, exactly-once workers would not fence its old producers.
// The workers make the tasks' records and their session key anew.
var copiedTypes = []connectrecord.ConfigType{connectrecord.TargetState, connectrecord.ConnectorConfig, connectrecord.TaskFencing}

// isCopied also leaves out the records that workers would skip because they cannot read them.
func isCopied(record cluster.Record) bool {
	c, err := connectrecord.ParseConfig(record.Key, record.Value)
	return err == nil && slices.Contains(copiedTypes, c.Type)
}

// configWords names a record that is copied, and shows nothing of a config.
func configWords(record cluster.Record) (key, value string) {
	c, _ := connectrecord.ParseConfig(record.Key, record.Value)
	name := problem.Quote(c.Connector)
	switch c.Type {
	case connectrecord.TargetState:
		return "the state of " + name, c.State
	case connectrecord.TaskFencing:
		return "the count of the tasks of " + name, fmt.Sprint(c.Tasks)
	}
	return "the config of " + name, "the one written"
}

// configs gathers the winning records of a config topic, by connector.
type configs map[string]map[connectrecord.ConfigType]cluster.Record

func (all configs) add(winner cluster.Record) {
	c, _ := connectrecord.ParseConfig(winner.Key, winner.Value)
	if all[c.Connector] == nil {
		all[c.Connector] = map[connectrecord.ConfigType]cluster.Record{}
	}
	winner.Key = bytes.Clone(winner.Key)
	winner.Value = bytes.Clone(winner.Value)
	all[c.Connector][c.Type] = winner
}

// connectors lists those that are not deleted.
func (all configs) connectors() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name][connectrecord.ConnectorConfig].Value == nil })
}

// records returns what the new topic must hold, each record still with its place in the old one.
func (all configs) records() (records []cluster.Record) {
	for _, name := range all.connectors() {
		for _, kind := range copiedTypes {
			if record := all[name][kind]; record.Value != nil {
				records = append(records, record)
			}
		}
	}
	return records
}

func (all configs) checksum() string {
	hash := sha256.New()
	for _, record := range all.records() {
		fmt.Fprintln(hash, record.Partition, record.Offset)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// diff gives the state in which each connector will come back.
func (all configs) diff() (diffs []change.Diff) {
	names := all.connectors()
	for _, name := range names[:min(len(names), mostListed)] {
		state := cluster.ConnectorRunning
		if record := all[name][connectrecord.TargetState]; record.Value != nil {
			target, _ := connectrecord.ParseConfig(record.Key, record.Value)
			state = cmp.Or(target.HaltedState(), state)
		}
		diffs = append(diffs, change.Diff{Field: change.ConnectorPrefix + name, After: &state})
	}
	return diffs
}

// unread lists the connectors whose config or state, or their deletion, lies outside the one partition that workers have read.
func (all configs) unread() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return all[name][connectrecord.ConnectorConfig].Partition == 0 && all[name][connectrecord.TargetState].Partition == 0
	})
	return names[:min(len(names), mostListed)]
}

// notYetCopied returns the wanted records that the new topic lacks, for its one partition.
// It is false if that topic has a record which is not one of them.
func notYetCopied(wanted, have []cluster.Record) (missing []cluster.Record, ok bool) {
	copied := map[string]bool{}
	values := map[string][]byte{}
	for _, record := range wanted {
		values[string(record.Key)] = record.Value
	}
	for _, record := range have {
		if value, isWanted := values[string(record.Key)]; !isWanted || !bytes.Equal(value, record.Value) {
			return nil, false
		}
		copied[string(record.Key)] = true
	}
	for _, record := range wanted {
		if !copied[string(record.Key)] {
			missing = append(missing, cluster.Record{Key: record.Key, Value: record.Value})
		}
	}
	return missing, true
}
