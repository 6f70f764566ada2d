// Package resource is the contract between the two engines, plan and executor, and the things that they change.
//
// Each type of resource has a folder below this one, and the package table lists them all. A [Type] brings its
// operations ([Op]) and its kinds of action ([Step]). The engines know no kind by name: whatever differs between
// two kinds is a field here. The test in table holds every entry to this contract.
//
// Planning is pure. Only files named read*.go and write*.go, here and in the types' folders, may do I/O.
package resource

import (
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
)

// Type is one type of resource.
type Type struct {
	Name  change.ResourceType
	Ops   map[change.Op]Op
	Steps map[change.ActionKind]Step

	// Lock names what no other change may touch while one writes the resource. It is stored with the change.
	Lock func(change.Ref) string
	// Needs asks for the resource to be read.
	Needs func(change.Ref, *Needs)
	// Field reads one field of an action's resource; nil if it is absent.
	// It fails for a name that it does not know, and for a fact that could not be read.
	Field func(s *State, action change.Action, name string) (*string, error)
	// Replaced says so if the resource is not the one that the wanted fields describe, as after a deletion.
	// That one phrase then stands for all the fields that differ.
	Replaced func(s *State, action change.Action, want change.Fields) (string, error)
	// Read adds the resources in Needs to the facts. Only topics have none: they are read last, for every plan.
	Read Read

	// The rest is optional.

	// Estimate adds figures for the approver that take more reads than planning does.
	Estimate Estimate
	// BearsOn lists what an action changes for others besides its own resource. Their owners then have a say in it.
	// The topic access.WholeCluster stands for what no team can own. It gets the state before the action.
	BearsOn func(*State, change.Action) []change.Ref
	// Consults lists those of them whose teams must approve it themselves, whoever asks.
	Consults func(*State, change.Action) []change.Ref
	// Review looks at a new plan as a whole, once every operation is lowered without a fault.
	Review func(*Planner, []change.Action)
	// Judge returns the findings that the actions introduce or worsen.
	Judge func(before Facts, after *State, actions []change.Action) []change.Finding
	// Rewind returns the facts as they were before the applied actions, as far as Judge reads them.
	Rewind func(now Facts, applied []change.Action) Facts
	// Outgrown says where the actions would now cost more than the approvers were shown. findings are from Judge.
	Outgrown func(c change.Change, s *State, actions []change.Action, findings []change.Finding) ([]string, error)
	// Lasting says which reasons end a pending change before anyone approves it.
	Lasting Lasting
}

// Op is one kind of operation. Its functions are pure.
type Op struct {
	// Fields lists the JSON fields that it takes. Any other is a fault.
	Fields []string
	// Subject says what it is about. A request may hold one operation on each subject.
	Subject func(change.Operation) Subject
	// Check finds the faults that take no facts, and returns the operation with its values as Kafka takes them.
	// It is false if the operation cannot be planned at all.
	Check func(*Faults, change.Operation) (change.Operation, bool)
	// Lower emits the actions that bring the operation about, or reports why there can be none.
	// The actions may be on resources of another type.
	Lower func(*Planner, change.Operation)

	// The rest is optional.

	// Needs asks for the facts that Lower takes, besides those of its subject.
	Needs func(change.Operation, *Needs)
	// Merge joins two operations of this kind on one subject. It is false if they contradict each other.
	Merge func(first, second change.Operation) (change.Operation, bool)
	// Summary words the whole plan, for an operation that is alone in its request and whose steps do not show its aim.
	Summary func(change.Operation, []change.Action) string
	// Turn is for an operation whose action relies on the actions that run before it, on other subjects too. It is that action's Order.
	// Such operations are lowered after all others, in the order in which they will run.
	Turn Order
	// Rights says which role it takes to ask, and on which topics, where that is not the requester role on its topic.
	// A team that owns its subject may ask too, unless the role is a higher one.
	Rights func(change.Operation) (access.Role, []string)
	// Creates says that its topic need not exist, so a caller without rights is told "forbidden" and not "not found".
	Creates bool
	// ChecksVisible says that Lower itself hides a resource which the caller may not see. Without it, an operation
	// on anything but a topic takes rights on the whole cluster, which is checked before anything is read.
	ChecksVisible bool
}

// Subject is a resource, with the topic in which something is done to it: a group has offsets in several.
type Subject struct {
	Ref   change.Ref
	Topic string
	// Part tells a principal's grants and entries apart.
	Part string
}

// SubjectOf returns the subject of an action.
func SubjectOf(action change.Action) Subject {
	subject := Subject{Ref: action.Ref(), Topic: action.Topic}
	if action.ACLs != nil {
		subject.Part = action.ACLs.Key()
	}
	return subject
}
