package plan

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
	View         cluster.View // the topics asked for, with their configs and metadata
	Defaults     cluster.Defaults
	Reassigning  map[string]bool
	Moves        map[cluster.TopicPartition]cluster.Move // read with Reassigning
	MovesUnknown string                                  // why Kafka will not list them
	Disputed     map[string]bool                         // after a recheck: topics that the brokers do not all show alike
	Load         map[int32]int                           // replicas on each broker; read with Reassigning
	Support      cluster.Support                         // read for planning, and to recheck a delete
	Groups       map[string]cluster.Group                // those that exist
	Connectors   map[change.ConnectorRef]ConnectorFacts
	Logs         map[cluster.TopicPartition]cluster.Range
	// AtTime holds, for a time in Unix milliseconds, each partition's first offset from then on: its end if there is none.
	AtTime map[int64]map[cluster.TopicPartition]int64

	// What the guards need. It is read only for topics that a plan acts on, whose Class is then set too.
	Env   rules.Env
	Usage map[string]cluster.Usage // of topics that are deleted or purged
	// Stakes is what cuts in retention would drop and moves would copy. It is read for planning only.
	Stakes     map[StakeKey]*change.Stake
	NewClasses map[string]cluster.Class // what topics that do not exist yet would be
}

// ConnectorFacts is a connector as its workers report it.
type ConnectorFacts struct {
	cluster.Connector
	Offsets []cluster.ConnectorOffset
	Absent  *problem.Problem // why it cannot be reset, however often that is tried
}

// Needs says which facts to read. A group or a connector brings its topics and their logs with it.
type Needs struct {
	Topics     []string
	Creating   []string // topics that will be made unless they exist: that takes Defaults
	Reverts    []string // topics that lose an override: that takes Defaults too
	Growing    []string // topics that may get partitions or other replicas: that takes Reassigning
	Deleting   []string // topics to delete: that takes Support, and Reassigning where a move would hold a delete up
	Planning   bool     // a new plan takes Support, with the brokers' settings if it deletes
	Logs       []string
	Groups     []string
	Connectors []change.ConnectorRef
	Times      []time.Time // to look up in all the logs
}

// NeedsOf names the facts that planning these operations takes.
func NeedsOf(operations []change.Operation) Needs {
	n := Needs{Planning: true}
	for _, op := range operations {
		addIf(&n.Deleting, op.Topic, op.Op == change.OpDelete)
		addIf(&n.Topics, op.Topic, true)
		addIf(&n.Creating, op.Topic, op.Op == change.OpCreate || op.Op == change.OpEnsure)
		addIf(&n.Reverts, op.Topic, len(op.RemoveConfigs) > 0)
		addIf(&n.Growing, op.Topic, op.Op != change.OpCreate && (op.Partitions != nil || op.ReplicationFactor != nil))
		addIf(&n.Logs, op.Topic, !op.OnTopic() || op.Op == change.OpPurge)
		addIf(&n.Groups, op.Group, true)
		if op.Op == change.OpResetConnector {
			n.Connectors = append(n.Connectors, change.ConnectorRef{Cluster: op.ConnectCluster, Name: op.Connector})
		}
		if op.Time != nil && !slices.ContainsFunc(n.Times, op.Time.Equal) {
			n.Times = append(n.Times, *op.Time)
		}
	}
	return n.tidy()
}

// NeedsToObserve names the facts that show whether these actions took effect.
func NeedsToObserve(actions []change.Action) Needs {
	var n Needs
	for _, a := range actions {
		addIf(&n.Topics, a.Topic, true)
		addIf(&n.Groups, a.Group, true)
		addIf(&n.Logs, a.Topic, a.Kind == change.DeleteRecords)
	}
	return n.tidy()
}

// NeedsToRecheck names the facts that rechecking these actions takes.
func NeedsToRecheck(actions []change.Action) Needs {
	n := NeedsToObserve(actions)
	for _, a := range actions {
		addIf(&n.Creating, a.Topic, a.Kind == change.Create)
		addIf(&n.Deleting, a.Topic, a.Kind == change.Delete)
		addIf(&n.Reverts, a.Topic, a.Kind == change.SetConfigs && len(a.ConfigEdit().Remove) > 0)
		addIf(&n.Growing, a.Topic, a.Kind == change.AddPartitions || a.Kind == change.Reassign)
		for _, offset := range a.Target.Offsets() {
			addIf(&n.Logs, offset.Topic, true)
		}
		if a.Connector != nil {
			n.Connectors = append(n.Connectors, a.Connector.ConnectorRef)
		}
	}
	return n.tidy()
}

func addIf(names *[]string, name string, wanted bool) {
	if wanted && name != "" {
		*names = append(*names, name)
	}
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (n Needs) tidy() Needs {
	n.Logs, n.Groups = distinct(n.Logs), distinct(n.Groups)
	n.Topics = distinct(append(n.Topics, n.Logs...))
	return n
}

// WithLogs returns the needs with the logs of these topics too.
func (n Needs) WithLogs(topics []string) Needs {
	n.Topics, n.Logs = slices.Clone(n.Topics), slices.Concat(n.Logs, topics)
	return n.tidy()
}

// TopicsWritten lists the topics that the actions change.
func TopicsWritten(actions []change.Action) []string {
	var topics []string
	for _, a := range actions {
		addIf(&topics, a.Topic, a.OnTopic())
	}
	return distinct(topics)
}

// MoveLock is held by a change that moves replicas: the brokers' throttle rates are shared by all moves.
const MoveLock = "move"

// Locks lists what no other change may touch while these actions run. Names that collide share a lock.
func Locks(actions []change.Action) []string {
	var locks []string
	for _, action := range actions {
		addIf(&locks, MoveLock, action.Kind == change.Reassign)
		switch {
		case action.Connector != nil:
			locks = append(locks, "connector:"+action.Connector.Cluster+"/"+action.Connector.Name)
		case action.Group != "":
			locks = append(locks, "group:"+action.Group)
		default:
			locks = append(locks, "topic:"+cluster.CollisionKey(action.Topic))
		}
	}
	return distinct(locks)
}
