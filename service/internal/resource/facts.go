package resource

import (
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/rules"
)

// Facts is what was read live for a plan.
type Facts struct {
	View            cluster.View // the topics asked for, with their configs and metadata
	Defaults        cluster.Defaults
	Reassigning     map[string]bool
	Moves           map[cluster.TopicPartition]cluster.Move // read with Reassigning
	MovesUnknown    string                                  // why Kafka will not list them
	Disputed        map[string]bool                         // after a recheck: topics that the brokers do not all show alike
	Load            map[int32]int                           // replicas on each broker; read with Reassigning
	Support         cluster.Support                         // read for planning, and to recheck a delete
	Groups          map[string]cluster.Group                // those that exist
	Connectors      map[change.ConnectorRef]ConnectorFacts
	Sources         map[change.ConnectorRef]SourceFacts // read in place of Connectors
	Storage         map[string]StorageFacts             // by topic
	ConnectClusters map[string]ConnectClusterFacts
	Layout          *Layout
	Targets         Targets
	Transactions    map[cluster.TopicPartition]TransactionFacts
	ACLs            ACLFacts
	Logs            map[cluster.TopicPartition]cluster.Range
	// AtTime holds, for a time in Unix milliseconds, each partition's first offset from then on: its end if there is none.
	AtTime map[int64]map[cluster.TopicPartition]int64

	// What the guards need. It is read only for topics that a plan acts on, whose Class is then set too.
	Env   rules.Env
	Usage map[string]cluster.Usage // of topics that are deleted or purged
	Keys  map[string]cluster.Keys  // of topics that become compacted
	// Stakes is what the actions would drop, free and copy. It is read for planning only.
	Stakes     map[StakeKey]*change.Stake
	NewClasses map[string]cluster.Class // what topics that do not exist yet would be
}

// ConnectorFacts is a connector as its workers report it.
type ConnectorFacts struct {
	cluster.Connector
	Offsets []cluster.ConnectorOffset
	Status  cluster.ConnectorStatus // read in place of the offsets, for those in Needs.Statuses
	Absent  *problem.Problem        // why it cannot be reset, however often that is tried
}

// SinkTopics lists the topics that a sink reads or has offsets for.
func (c ConnectorFacts) SinkTopics() []string {
	if c.Type != cluster.SinkConnector {
		return nil
	}
	topics := slices.Clone(c.Topics)
	for _, offset := range c.Offsets {
		if partition, _, ok := offset.OfSink(); ok {
			topics = append(topics, partition.Topic)
		}
	}
	return slices.DeleteFunc(Distinct(topics), func(name string) bool { return cluster.CheckName(name) != nil })
}

// StakeKey names an action among those of a plan.
type StakeKey struct {
	Kind      change.ActionKind
	Topic     string
	AfterMove bool
}

// KeyOf returns the action's key in Facts.Stakes.
func KeyOf(action change.Action) StakeKey {
	return StakeKey{Kind: action.Kind, Topic: action.Topic, AfterMove: action.AfterMove}
}

// Needs says which facts to read. A sink brings its topics and their logs with it.
type Needs struct {
	Topics          []string
	Creating        []string // topics that will be made unless they exist: that takes Defaults
	Reverts         []string // topics that lose an override: that takes Defaults too
	Growing         []string // topics that may get partitions or other replicas: that takes Reassigning
	Deleting        []string // topics to delete: that takes Support, and Reassigning where a move would hold a delete up
	Planning        bool     // a new plan takes Support, with the brokers' settings if it deletes
	OnlyKafka       bool     // the topics may lack their teams, and what PostgreSQL holds about them
	Logs            []string
	Groups          []string
	Connectors      []change.ConnectorRef
	Statuses        []change.ConnectorRef // those of Connectors whose state is to change, and not their offsets
	Sources         []change.ConnectorRef // connectors whose offsets are written straight to Kafka
	Emptied         []change.ConnectorRef // connectors reset to earliest: those that the workers cannot reset are read as Sources
	Storage         []StorageNeed
	ConnectClusters []string
	Transactions    []cluster.TopicPartition
	Times           []time.Time // to look up in all the logs
	Brokers         BrokerNeeds
	ACLs            ACLNeeds
}

// WithLogs returns the needs with the logs of these topics too, and with each topic and group once.
func (n Needs) WithLogs(topics []string) Needs {
	n.Logs = Distinct(slices.Concat(n.Logs, topics))
	n.Topics = Distinct(slices.Concat(n.Topics, n.Logs))
	n.Groups = Distinct(n.Groups)
	return n
}

// Distinct returns the names in order, each once.
func Distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// TopicsWritten lists the topics that the actions change.
func TopicsWritten(actions []change.Action) []string {
	var topics []string
	for _, action := range actions {
		if ref := action.Ref(); ref.IsTopic() {
			topics = append(topics, ref.Name)
		}
	}
	return Distinct(topics)
}

// Narrow returns the view with the named topics only.
func Narrow(view cluster.View, names []string) cluster.View {
	var topics []cluster.Topic
	for _, name := range Distinct(names) {
		if topic, exists := view.Topic(name); exists {
			topics = append(topics, topic)
		}
	}
	view.Topics = topics
	return view
}
