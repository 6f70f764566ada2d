package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// builder lowers a request's operations to actions, one operation after the other.
type builder struct {
	resource.Planner
	resources *resource.Table
	op        change.Operation // the one being lowered
	actions   []change.Action
	bearsOn   []change.Ref // of all the actions
	consulted []change.Ref
}

func newBuilder(resources *resource.Table, request Request, facts resource.Facts) *builder {
	b := &builder{resources: resources}
	b.Planner = resource.Planner{
		State:      resource.NewState(facts),
		Cluster:    request.Cluster,
		Operations: request.Operations,
		Visible:    request.Visible,
		Sees:       request.sees,
		Emit:       b.emit,
		Replicas:   map[int32]int{},
	}
	maps.Copy(b.Replicas, facts.Load)
	return b
}

// inTurn returns the operations in the order in which they are lowered: that of the request, and then those that have a Turn.
func (b *builder) inTurn() []change.Operation {
	type placed struct {
		op      change.Operation
		turn    resource.Order
		subject resource.Subject
	}
	var first []change.Operation
	var later []placed
	for _, op := range b.Operations {
		if kind, known := b.resources.Op(op.Op); known && kind.Turn != 0 {
			later = append(later, placed{op, kind.Turn, kind.Subject(op)})
		} else {
			first = append(first, op)
		}
	}
	slices.SortFunc(later, func(x, y placed) int {
		return cmp.Or(cmp.Compare(x.turn, y.turn), cmp.Compare(x.subject.Ref.Name, y.subject.Ref.Name), cmp.Compare(x.subject.Part, y.subject.Part))
	})
	for _, each := range later {
		first = append(first, each.op)
	}
	return first
}

func (b *builder) lower(op change.Operation) {
	kind, known := b.resources.Op(op.Op)
	if !known {
		noSuchOp(&b.Faults, op)
		return
	}
	b.op = op
	first := len(b.actions)
	kind.Lower(&b.Planner, op)
	for _, action := range b.actions[first:] {
		if !b.admit(action) {
			return // one such fault is enough for an operation
		}
	}
}

// admit refuses an action that the cluster could not carry out, so that nobody is asked to approve it.
func (b *builder) admit(action change.Action) bool {
	step, before := b.resources.Step(action.Kind), len(b.Faults)
	if b.Offers(b.op, "", step.Ability) && step.Admit != nil {
		step.Admit(&b.Planner, b.op, action)
	}
	return len(b.Faults) == before
}

// emit refuses an action that breaks the contract. That is a bug in its resource, and must not become a write that nobody checks.
func (b *builder) emit(action change.Action, reliesOn ...string) {
	if err := b.add(action, reliesOn); err != nil {
		b.Add(problem.Internal, b.op, "", "%s cannot be planned: %s; nothing was filed, and this is a bug in Topicgate", b.op.Op, err)
	}
}

func (b *builder) add(action change.Action, reliesOn []string) error {
	owner, err := b.resources.TypeOf(action)
	if err != nil {
		return err
	}
	step := b.resources.Step(action.Kind)
	if step.Rights == nil || len(step.Rights(action)) == 0 {
		return fmt.Errorf("the step %s names no rights, so anybody could approve it", action.Kind)
	}
	if action.Topic != "" {
		reliesOn = append(reliesOn, change.FieldID)
	}
	if !step.Overwrites {
		reliesOn = append(reliesOn, action.Target.Names()...)
	}
	if len(reliesOn) == 0 && !step.OnlyReads {
		return fmt.Errorf("the step %s relies on no fact, so it could never go stale", action.Kind)
	}
	action.Expect = change.Fields{}
	for _, name := range reliesOn {
		action.Expect[name], err = owner.Field(b.State, action, name)
		if err != nil {
			return err
		}
	}
	if owner.BearsOn != nil {
		b.bearsOn = append(b.bearsOn, owner.BearsOn(b.State, action)...)
	}
	if owner.Consults != nil {
		b.consulted = append(b.consulted, owner.Consults(b.State, action)...)
	}
	action.Stake = cmp.Or(action.Stake, b.Stakes[resource.KeyOf(action)])
	action.Risk = step.Apply(b.State, action)
	b.actions = append(b.actions, action)
	return nil
}

func (b *builder) review() {
	for _, each := range b.resources.Types {
		if each.Review != nil && len(b.Faults) == 0 {
			each.Review(&b.Planner, b.actions)
		}
	}
}

// sortActions puts the actions in the order in which they run. It does not depend on that of the request,
// and it keeps together those that can share a batch.
func (b *builder) sortActions() {
	order := func(action change.Action) resource.Order {
		step := b.resources.Step(action.Kind)
		if step.OrderOf != nil {
			return step.OrderOf(action)
		}
		return step.Order
	}
	slices.SortStableFunc(b.actions, func(x, y change.Action) int {
		return cmp.Or(
			cmp.Compare(x.Phase, y.Phase),
			cmp.Compare(order(x), order(y)),
			cmp.Compare(x.Kind, y.Kind),
			cmp.Compare(x.Throttle, y.Throttle),
			cmp.Compare(x.Ref().Name, y.Ref().Name),
			cmp.Compare(x.Topic, y.Topic),
		)
	})
}
