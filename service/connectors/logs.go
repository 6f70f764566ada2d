package connectors

import (
	"cmp"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/packedmap"
)

// configLog is what a config topic says, by connector. Like a worker, it skips records that do not parse.
type configLog struct {
	connectors map[string]settings
	targets    map[string]string
	// everSeen also holds deleted connectors, whose task records outlive them.
	everSeen map[string]settings
}

func (l *configLog) apply(record cluster.Record) {
	c, err := connectrecord.ParseConfig(record.Key, record.Value)
	if err != nil {
		return
	}
	switch c.Type {
	case connectrecord.ConnectorConfig:
		parsed := readSettings("", c.Properties)
		put(&l.connectors, c.Connector, parsed, c.Tombstone)
		if c.Tombstone {
			delete(l.targets, c.Connector)
		} else {
			put(&l.everSeen, c.Connector, parsed, false)
		}
	case connectrecord.TaskConfig:
		if _, seen := l.everSeen[c.Connector]; !seen && !c.Tombstone {
			put(&l.everSeen, c.Connector, readSettings("", c.Properties), false)
		}
	case connectrecord.TargetState:
		put(&l.targets, c.Connector, c.State, c.Tombstone)
	}
}

// target is the state that a connector was put in. Without a record, it runs.
func (l *configLog) target(name string) string {
	if state := l.targets[name]; state == cluster.ConnectorPaused || state == cluster.ConnectorStopped {
		return state
	}
	return cluster.ConnectorRunning
}

// statusLog is what a status topic says, by connector.
type statusLog struct {
	connectors map[string]report
	tasks      map[string]map[int]report
	topics     map[string]map[string]bool
}

type report struct {
	state, worker string
	errorClass    string
	generation    int
	offset        int64 // of its record
}

// outdates reports whether r makes a later record void: that of a worker which has since lost the work.
func (r report) outdates(later report) bool {
	return later.state == unassigned && later.worker != r.worker && later.generation < r.generation
}

func (l *statusLog) apply(record cluster.Record) {
	s, err := connectrecord.ParseStatus(record.Key, record.Value)
	if err != nil {
		return
	}
	said := report{
		state:      s.State,
		worker:     s.WorkerID,
		errorClass: connectrecord.ErrorClass(s.Trace),
		generation: s.Generation,
		offset:     record.Offset,
	}
	switch s.Type {
	case connectrecord.ConnectorStatus:
		put(&l.connectors, s.Connector, said, s.Tombstone)
	case connectrecord.TaskStatus:
		tasks := l.tasks[s.Connector]
		if !tasks[s.Task].outdates(said) {
			put(&tasks, s.Task, said, s.Tombstone)
		}
		put(&l.tasks, s.Connector, tasks, len(tasks) == 0)
	case connectrecord.TopicStatus:
		topics := l.topics[s.Connector]
		put(&topics, s.Topic, true, s.Tombstone)
		put(&l.topics, s.Connector, topics, len(topics) == 0)
	}
}

func (l *statusLog) used(name string) []string { return slices.Collect(maps.Keys(l.topics[name])) }

// offsets returns, by instance, the offset of its newest report; nil if the connector has none.
func (l *statusLog) offsets(name string) map[int]int64 {
	itself, exists := l.connectors[name]
	if !exists {
		return nil
	}
	offsets := map[int]int64{cluster.ConnectorItself: itself.offset}
	for id, task := range l.tasks[name] {
		offsets[id] = task.offset
	}
	return offsets
}

// entries returns what the workers last reported of each connector that is not deleted.
func (l *statusLog) entries() map[string]entry {
	entries := map[string]entry{}
	for name, said := range l.connectors {
		e := entry{name: name, state: said.state, errorClass: said.errorClass, worker: said.worker, used: l.used(name)}
		for id, task := range l.tasks[name] {
			e.tasks = append(e.tasks, cluster.Task{ID: id, State: task.state, Worker: task.worker, ErrorClass: task.errorClass})
		}
		entries[name] = e
	}
	return entries
}

// offsetLog is what an offsets topic holds: by connector, then by the partition's exact bytes.
// A connector whose offsets were all removed keeps an empty map.
type offsetLog struct {
	connectors map[string]*packedmap.Map
	// enveloped holds the keys of workers before Kafka 2.0, which current ones ignore.
	enveloped map[string]*packedmap.Map
}

func (l *offsetLog) apply(record cluster.Record) {
	o, err := connectrecord.ParseOffset(record.Key, record.Value)
	if err != nil || o.Partition == nil { // Connect's own listing leaves those out too
		return
	}
	all := &l.connectors
	if o.Enveloped {
		all = &l.enveloped
	}
	if (*all)[o.Connector] == nil {
		put(all, o.Connector, new(packedmap.Map), false)
	}
	(*all)[o.Connector].Set(string(o.Partition), string(o.Offset)) // a tombstone's offset is empty, which deletes
}

func sortOffsets(offsets []cluster.ConnectorOffset) []cluster.ConnectorOffset {
	slices.SortFunc(offsets, func(a, b cluster.ConnectorOffset) int { return cmp.Compare(string(a.Partition), string(b.Partition)) })
	return offsets
}
