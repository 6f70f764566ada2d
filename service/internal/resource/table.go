package resource

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Table finds types, operations and steps by name. It is never modified.
type Table struct {
	Types []Type

	ops    map[change.Op]*Op
	steps  map[change.ActionKind]*Step
	owners map[change.ActionKind]*Type
}

// NewTable indexes the types. Their facts are read in the order given.
func NewTable(types ...Type) *Table {
	t := &Table{
		Types:  types,
		ops:    map[change.Op]*Op{},
		steps:  map[change.ActionKind]*Step{},
		owners: map[change.ActionKind]*Type{},
	}
	for i := range types {
		for name, op := range types[i].Ops {
			t.ops[name] = &op
		}
		for kind, step := range types[i].Steps {
			t.steps[kind] = &step
			t.owners[kind] = &types[i]
		}
	}
	return t
}

// Op finds an operation.
func (t *Table) Op(name change.Op) (*Op, bool) {
	op, known := t.ops[name]
	return op, known
}

// OpNames lists the operations by name.
func (t *Table) OpNames() []change.Op { return slices.Sorted(maps.Keys(t.ops)) }

// Kinds lists the kinds of action, in the order in which a plan runs them.
func (t *Table) Kinds() []change.ActionKind {
	return slices.SortedFunc(maps.Keys(t.steps), func(a, b change.ActionKind) int {
		return cmp.Or(cmp.Compare(t.steps[a].Order, t.steps[b].Order), cmp.Compare(a, b))
	})
}

// Step finds a kind of action. One from a newer release can be shown and nothing more: it has no rights and no write.
func (t *Table) Step(kind change.ActionKind) *Step { return cmp.Or(t.steps[kind], &unknownStep) }

var unknownStep = Step{
	Since:    math.MaxInt,
	Rights:   func(change.Action) []string { return nil },
	Describe: func(action change.Action) []string { return []string{string(action.Kind)} },
}

// Type finds a type of resource.
func (t *Table) Type(name change.ResourceType) (*Type, bool) {
	for i := range t.Types {
		if t.Types[i].Name == name {
			return &t.Types[i], true
		}
	}
	return nil, false
}

// TypeOf finds the type that has the action's kind. It fails unless the action names a resource of that type.
func (t *Table) TypeOf(action change.Action) (*Type, error) {
	owner, ref := t.owners[action.Kind], action.Ref()
	switch {
	case owner == nil:
		return nil, fmt.Errorf("this release of Topicgate knows no step %q", action.Kind)
	case ref.Type != owner.Name || ref.Name == "" || ref.IsTopic() && ref.Name != action.Topic:
		return nil, fmt.Errorf("the step %s names no %s", action.Kind, owner.Name)
	}
	return owner, nil
}

// Any reports whether the step of any of the actions passes the test.
func (t *Table) Any(actions []change.Action, test func(*Step) bool) bool {
	return slices.ContainsFunc(actions, func(action change.Action) bool { return test(t.Step(action.Kind)) })
}

// Guarded leaves out the actions that the guards do not judge.
func (t *Table) Guarded(actions []change.Action) []change.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(action change.Action) bool { return t.Step(action.Kind).Unguarded })
}

// Understands reports whether this release can recheck and apply the plan.
func (t *Table) Understands(p change.Plan) bool {
	return p.Version <= change.PlanVersion && !t.Any(p.Actions, func(step *Step) bool { return step == &unknownStep })
}
