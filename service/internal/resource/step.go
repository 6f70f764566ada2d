package resource

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Order is a step's place in a plan: the lower runs first.
type Order int

// The order in which a plan runs. What destroys comes last, so that a change which fails halfway has lost nothing.
const (
	OrderCreate Order = iota + 1
	OrderCreateACL
	OrderGrant
	OrderConfigs
	OrderMove
	OrderAfterMove
	OrderDrained
	OrderElection
	OrderPartitions
	OrderMetadata
	OrderStorage
	OrderConnectorHalt // a pause or a stop
	OrderGroupOffsets
	OrderConnectorOffsets
	OrderConnectorStart // a resume or a restart
	OrderAbort
	OrderRevoke
	OrderDeleteACL
	OrderDeleteGroup
	OrderPurge
	OrderDelete
)

// Step is one kind of action. Its functions are pure, apart from those in Write.
type Step struct {
	// Since is the first version of plan that can hold it. A new step takes a version that no release has had,
	// so that older replicas leave its plans alone.
	Since int
	Order Order
	// Event records that it was applied.
	Event change.EventType
	// Verb fits "Kafka refuses to VERB orders".
	Verb string
	// Rights lists the topics on which it takes rights to ask for, approve or see the action.
	// access.WholeCluster stands for all of them. An action with no rights is refused.
	Rights func(change.Action) []string
	// Describe says what the action does, in phrases that follow the name of its resource.
	Describe func(change.Action) []string
	// Apply moves the state past the action, and returns the risk of doing so.
	Apply func(*State, change.Action) change.Risk
	Write Write

	// The rest is optional, unless its comment says otherwise. First, for planning:

	// OrderOf takes the place of Order where that depends on the action.
	OrderOf func(change.Action) Order
	// Ability is what the brokers must offer.
	Ability cluster.Ability
	// Admit reports a fault if the cluster could not carry the action out for any other reason.
	Admit func(*Planner, change.Operation, change.Action)
	// SharedLock is held besides the resource's own, by every change with such a step.
	SharedLock string
	// Locks lists any others that the action holds.
	Locks func(change.Action) []string
	// Overwrites says that the action does not rely on the present values of the fields that it writes.
	Overwrites bool
	// DiffMoves leaves the diff out of the digest, because its "before" changes all the time.
	DiffMoves bool
	// Unguarded says that it changes nothing of a topic that the guards or policies judge, so their facts are not read.
	Unguarded bool
	// OnlyReads says that it writes nothing, and reports what it finds. It relies on no fact, and runs even if a Rolling step has failed.
	OnlyReads bool
	// Destroys says that it removes a topic's records at once. It then waits out the delete grace, and the guards get the topic's usage.
	// The topic's Judge must know the step.
	Destroys bool
	// Loses reports whether the action costs records for good, in a step that does not count as one that Destroys.
	Loses func(change.Action) bool
	// MovesKeys says that it sends keys to other partitions. The guards then get every group and Streams application.
	MovesKeys bool
	// Compacts reports whether the action starts to compact its topic. The guards then get its keys.
	Compacts func(change.Action) bool
	// StakesHold reports whether an open change still shows what a later plan with its digest puts at stake.
	StakesHold func(earlier change.Change, later change.Plan) bool

	// For the recheck before a write:

	// NeedsToRecheck asks for facts besides those that observing takes.
	NeedsToRecheck func(change.Action, *Needs)
	// Recheck gives reasons not to run the action that its Expect does not cover. It fails if a fact is unknown.
	Recheck func(*State, change.Action) ([]string, error)
	// RecheckTarget is like Recheck, but is asked only if Expect holds.
	RecheckTarget func(*State, change.Action) ([]string, error)
	// Follow lets the target move between the plan and the write.
	Follow *Follow

	// For finding out what became of a write:

	// NeedsToObserve asks for facts besides those of the action's subject.
	NeedsToObserve func(change.Action, *Needs)
	// Sent returns the part of the target that goes to the cluster, if that is not all of it.
	Sent func(change.Action) change.Fields
	// Observe adds to what a comparison of the fields has found.
	Observe func(*State, change.Action, Sighting) Sighting
	// PartDone narrows the diff of an action that failed to what it has changed all the same.
	// shows reports whether the facts show an action's target.
	PartDone func(action change.Action, after Facts, shows func(change.Action) bool) change.Action
	// Diff returns the diff for the history, if the step has saved a truer one than the plan's.
	Diff func(change.Action, change.Step) []change.Diff
	// Baseline returns what the history knows of a topic once the action has written it; nil for no topic.
	// It takes from seen only what the action wrote, so that others' edits are still found. Every step on a topic has one.
	Baseline func(known, seen *cluster.Baseline, action change.Action) *cluster.Baseline
	// Abandoned says what an operator must check after a staged step is left as it stands. It may correct the step.
	// Every step with Carry has one.
	Abandoned func(*change.Step, change.Action) string
	// Afterwards says what is left for an operator to do once the change has ended, whatever the state of the step.
	// For a change that was not applied, it takes the place of the advice to repeat the request. It may be empty.
	Afterwards func(change.Change, change.Action, change.Step) string
	// Undo adds the operations that reverse the action.
	Undo func(*Undo, change.Action, change.Step)
}

// Follow describes a target that was asked for by a rule, such as "the first record", and not by value.
type Follow struct {
	// Asked reports whether the operation asks for such a target.
	Asked func(change.Operation) bool
	// Moved returns the fields of the target that have another value now.
	Moved func(change.Action, Facts) change.Fields
	// Retarget returns the action with these values in its target, and its diff and stake to match.
	Retarget func(change.Action, change.Fields) change.Action
}

// Sighting is what the cluster shows of an action whose write may have been sent.
type Sighting struct {
	Done      bool   // the target state
	Untouched bool   // the original state
	Instead   string // neither: what is there
	// Besides is what is there beyond the target state, and was not written by the action: a sign of someone else's hand.
	Besides string
}

// AlwaysHigh is the Apply of a step that changes no topic, and that can make a reader skip or repeat records.
func AlwaysHigh(*State, change.Action) change.Risk { return change.High }

// Undo gathers the operations that reverse a change.
type Undo struct {
	Operations []change.Operation
	updates    map[string]int
}

// Add adds an operation.
func (u *Undo) Add(op change.Operation) { u.Operations = append(u.Operations, op) }

// Update returns the topic's one update, for all its steps to fill in. The pointer holds until the next call.
func (u *Undo) Update(topic string) *change.Operation {
	if u.updates == nil {
		u.updates = map[string]int{}
	}
	if _, exists := u.updates[topic]; !exists {
		u.updates[topic] = len(u.Operations)
		u.Add(change.Operation{Op: change.OpUpdate, Topic: topic})
	}
	return &u.Operations[u.updates[topic]]
}

// Always is true of every action of a step.
func Always(change.Action) bool { return true }
