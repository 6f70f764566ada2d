package change

import (
	"slices"

	"github.com/topicgate/topicgate/internal/cluster"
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
	Create        ActionKind = "create"
	SetConfigs    ActionKind = "set_configs"
	AddPartitions ActionKind = "add_partitions"
	SetMetadata   ActionKind = "set_metadata"
	Delete        ActionKind = "delete"
)

// ActionOrder is the order in which a plan runs its actions: what destroys comes last.
var ActionOrder = []ActionKind{Create, SetConfigs, AddPartitions, SetMetadata, Delete}

// Action is one write, with the state that it needs and the state that it leaves.
type Action struct {
	Kind  ActionKind `json:"kind"`
	Topic string     `json:"topic,omitempty"`
	Risk  Risk       `json:"risk"`
	// Expect is what the plan relied on. If any of it has changed, the action is not run.
	Expect Fields `json:"expect"`
	// Target is what the action writes.
	Target Fields `json:"target"`
	Diff   []Diff `json:"diff"`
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
