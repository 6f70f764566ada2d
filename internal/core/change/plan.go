package change

import (
	"slices"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// PlanVersion is the format of stored plans. An executor takes only plans that it understands.
const PlanVersion = 1

// Risk says how much harm a plan can do.
type Risk string

// The risks.
const (
	Low    Risk = "low"
	Medium Risk = "medium"
	High   Risk = "high"
)

// Risks lists the risks, lowest first.
var Risks = []Risk{Low, Medium, High}

// Exceeds reports whether the risk is higher than the other.
func (r Risk) Exceeds(other Risk) bool { return slices.Index(Risks, r) > slices.Index(Risks, other) }

// Max returns the higher of two risks.
func (r Risk) Max(other Risk) Risk {
	if other.Exceeds(r) {
		return other
	}
	return r
}

// Plan is what a change will do. It never changes once made.
type Plan struct {
	Version    int         `json:"version"`
	ClusterID  string      `json:"cluster_id"`
	Operations []Operation `json:"operations"`
	Actions    []Action    `json:"actions"`
}

// ActionKind is the kind of a primitive action.
type ActionKind string

// The actions.
const (
	Create         ActionKind = "create"
	SetConfigs     ActionKind = "set_configs"
	AddPartitions  ActionKind = "add_partitions"
	SetMetadata    ActionKind = "set_metadata"
	Delete         ActionKind = "delete"
	Reassign       ActionKind = "reassign"
	DeleteRecords  ActionKind = "delete_records"
	CommitOffsets  ActionKind = "commit_offsets"
	DeleteGroup    ActionKind = "delete_group"
	ResetConnector ActionKind = "reset_connector_offsets"
)

// ActionOrder is the order in which a plan runs its actions: what destroys comes last.
var ActionOrder = []ActionKind{Create, SetConfigs, Reassign, AddPartitions, SetMetadata, CommitOffsets, ResetConnector, DeleteGroup, DeleteRecords, Delete}

// Action is one write, with the state that it needs and the state that it leaves.
type Action struct {
	Kind      ActionKind      `json:"kind"`
	Topic     string          `json:"topic,omitempty"`
	Group     string          `json:"group,omitempty"`
	Connector *ConnectorReset `json:"connector,omitempty"`
	// Topics is what it takes rights on, where that is not just Topic.
	Topics []string `json:"topics,omitempty"`
	Risk   Risk     `json:"risk"`
	// Expect is what the plan relied on. If any of it has changed, the action is not run.
	Expect Fields `json:"expect"`
	// Target is what the action writes.
	Target Fields `json:"target"`
	Diff   []Diff `json:"diff"`
	// Throttle is the most bytes a second that a move copies to or from a broker; 0 for no limit.
	Throttle int64 `json:"throttle,omitempty"`
	// AfterMove holds configs back until the topic has its new replicas.
	AfterMove bool `json:"after_move,omitempty"`
	// Stake is an estimate from the time of planning. It moves all the time, so it is not in the digest.
	Stake *Stake `json:"stake,omitempty"`
	// Written is the sum of a doomed topic's end offsets at that time, if they could be read. It is not in the digest either.
	Written *int64 `json:"written,omitempty"`
}

// ConnectorRef names a connector.
type ConnectorRef struct {
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
}

// ConnectorReset is the target of a connector's reset.
type ConnectorReset struct {
	ConnectorRef
	Type string `json:"type"`
	// Offsets is what to write. None: remove all that the connector has.
	Offsets []cluster.ConnectorOffset `json:"offsets,omitempty"`
	// TopicIDs holds, by name, the topics in which a sink's offsets were chosen.
	TopicIDs map[string]string `json:"topic_ids,omitempty"`
}

// Stake is what an action would cost. A nil figure does not apply, or is unknown.
type Stake struct {
	Replayed     *int64     `json:"replayed,omitempty"`
	Skipped      *int64     `json:"skipped,omitempty"`
	Bytes        *int64     `json:"bytes,omitempty"`
	Records      *int64     `json:"records,omitempty"`
	LastWrite    *time.Time `json:"last_write,omitempty"`
	Groups       []string   `json:"groups,omitempty"`
	Connectors   []string   `json:"connectors,omitempty"`
	Applications []string   `json:"applications,omitempty"`
}

// OnTopic reports whether the action changes its topic, and not just a reader's place in it.
func (a Action) OnTopic() bool { return a.Group == "" && a.Connector == nil }

// Subject names what the action works on, for people.
func (a Action) Subject() string {
	switch {
	case a.Connector != nil:
		return "connector " + a.Connector.Name
	case a.Group != "":
		return "group " + a.Group
	}
	return a.Topic
}

// Rights lists the topics on which it takes rights to ask for, approve or see the action.
func (a Action) Rights() []string {
	if a.OnTopic() {
		return []string{a.Topic}
	}
	return a.Topics
}

// Destroys reports whether the action removes records at once.
func (a Action) Destroys() bool { return a.Kind == Delete || a.Kind == DeleteRecords }

// Truncation is the request for a delete_records action.
func (a Action) Truncation() cluster.Truncation {
	truncation := cluster.Truncation{Topic: a.Topic, Before: map[int32]int64{}}
	for partition, value := range a.Target.ByPartition(StartOffsetPrefix) {
		truncation.Before[partition], _ = strconv.ParseInt(value, 10, 64)
	}
	return truncation
}

// Commit is the request for a commit_offsets action.
func (a Action) Commit() cluster.Commit {
	commit := cluster.Commit{Group: a.Group, Topic: a.Topic, Offsets: map[int32]int64{}}
	for _, offset := range a.Target.Offsets() {
		commit.Offsets[offset.Partition] = offset.Offset
	}
	return commit
}

// Diff is one field's change, for people.
type Diff struct {
	Field  string  `json:"field"`
	Before *string `json:"before"` // for a config, the value in force
	After  *string `json:"after"`  // nil: removed
	// Inherited is the value that a config had without an override, or will have once it is removed.
	Inherited *string `json:"inherited,omitempty"`
}

// NewTopic is the request for a create action.
func (a Action) NewTopic() cluster.NewTopic {
	configs, _ := a.Target.Under(ConfigPrefix)
	return cluster.NewTopic{
		Name:              a.Topic,
		Partitions:        a.Target.Int32(FieldPartitions),
		ReplicationFactor: a.Target.Int32(FieldReplicationFactor),
		Configs:           configs,
	}
}

// ConfigEdit is the request for a set_configs action.
func (a Action) ConfigEdit() cluster.ConfigEdit {
	set, remove := a.Target.Under(ConfigPrefix)
	return cluster.ConfigEdit{Topic: a.Topic, Set: set, Remove: remove}
}

// Growth is the request for an add_partitions action.
func (a Action) Growth() cluster.Growth {
	return cluster.Growth{Topic: a.Topic, Partitions: a.Target.Int32(FieldPartitions)}
}

// Removal is the request for a delete action.
func (a Action) Removal() cluster.Removal {
	return cluster.Removal{Topic: a.Topic, ID: a.Expect.Text(FieldID)}
}

// Requests turns actions of one kind into the items of a Kafka request.
func Requests[T any](actions []Action, request func(Action) T) []T {
	requests := make([]T, len(actions))
	for i, action := range actions {
		requests[i] = request(action)
	}
	return requests
}
