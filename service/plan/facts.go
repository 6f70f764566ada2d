package plan

import (
	"slices"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// Facts is what was read live for a plan.
type Facts struct {
	View        cluster.View // the topics asked for, with their configs and metadata
	Defaults    cluster.Defaults
	Reassigning map[string]bool

	// What the guards need. It is read only for topics that a plan acts on, whose Class is then set too.
	Env        rules.Env
	NewClasses map[string]cluster.Class // what topics that do not exist yet would be
}

// Needs says which facts to read.
type Needs struct {
	Topics   []string
	Creating []string // topics that will be made unless they exist: that takes Defaults
	Reverts  []string // topics that lose an override: that takes Defaults too
	Growing  []string // topics that may get partitions: that takes Reassigning
}

// NeedsOf names the facts that planning these operations takes.
func NeedsOf(operations []change.Operation) Needs {
	var n Needs
	for _, op := range operations {
		n.note(op.Topic, op.Op == change.OpCreate || op.Op == change.OpEnsure, len(op.RemoveConfigs) > 0, op.Op != change.OpCreate && op.Partitions != nil)
	}
	return n.sorted()
}

// NeedsToRecheck names the facts that rechecking these actions takes.
func NeedsToRecheck(actions []change.Action) Needs {
	var n Needs
	for _, a := range actions {
		n.note(a.Topic, a.Kind == change.Create, a.Kind == change.SetConfigs && len(a.ConfigEdit().Remove) > 0, a.Kind == change.AddPartitions)
	}
	return n.sorted()
}

// NeedsToObserve names the facts that show whether these actions took effect.
func NeedsToObserve(actions []change.Action) Needs {
	return Needs{Topics: NeedsToRecheck(actions).Topics}
}

func (n *Needs) note(topic string, creating, reverts, growing bool) {
	n.Topics = append(n.Topics, topic)
	if creating {
		n.Creating = append(n.Creating, topic)
	}
	if reverts {
		n.Reverts = append(n.Reverts, topic)
	}
	if growing {
		n.Growing = append(n.Growing, topic)
	}
}

func (n Needs) sorted() Needs {
	slices.Sort(n.Topics)
	n.Topics = slices.Compact(n.Topics)
	return n
}

// Topics lists what a caller needs rights on to ask for, see or approve these operations.
func Topics(operations []change.Operation) []string { return NeedsOf(operations).Topics }

// Locks lists what no other change may touch while these actions run. Names that collide share a lock.
func Locks(actions []change.Action) []string {
	var locks []string
	for _, action := range actions {
		locks = append(locks, "topic:"+cluster.CollisionKey(action.Topic))
	}
	slices.Sort(locks)
	return slices.Compact(locks)
}
