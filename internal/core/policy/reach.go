package policy

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// settings holds the fields that say how Kafka keeps a topic. The others only say what people call it.
var settings = []string{
	"partitions", "replication_factor", "configs", "own_configs", "retention_ms", "retention_bytes", "cleanup_policy",
}

var inequalities = []string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals}

// Left returns the codes of the policies out of whose reach an edit takes a topic, in whole or in part.
func (set Set) Left(before, after cluster.Topic) (codes []string) {
	was := &subject{Topic: before}
	now := &subject{Topic: after}
	for _, p := range set {
		if p.leftBy(was, now) {
			codes = append(codes, p.Code)
		}
	}
	return codes
}

func (p Policy) leftBy(was, now *subject) bool {
	if p.When != nil {
		before := p.When.coverageOf(was)
		if after := p.When.coverageOf(now); after < before {
			return true
		}
		if before == notCovered {
			return false
		}
	}
	return p.Require.exempts(was, now)
}

// coverage says how surely a policy is about a topic.
type coverage int

const (
	notCovered coverage = iota
	perhapsCovered
	covered
)

func (e *Expression) coverageOf(s *subject) coverage {
	switch holds, err := e.holds(s); {
	case err != nil:
		return perhapsCovered
	case holds:
		return covered
	}
	return notCovered
}

// exempts reports whether an edit gives a topic an exemption that is spelled out in a requirement,
// as removing the label does in "!has(topic.labels.tier) || topic.replication_factor >= 3".
func (e *Expression) exempts(was, now *subject) bool {
	root := ast.NavigateAST(e.tree.NativeRep())
	if !readsChanged(inputsOf(root), was, now) {
		return false
	}
	c := comparison{was: was, now: now, before: e.valuesOn(was), after: e.valuesOn(now)}
	return c.exempts(clause{root, true})
}

// valuesOn returns the value of each part. A part that cannot be evaluated is neither true nor false in it.
func (e *Expression) valuesOn(s *subject) interpreter.EvalState {
	if _, details, _ := e.traced.Eval(s); details != nil && details.State() != nil {
		return details.State()
	}
	return interpreter.NewEvalState()
}

// clause is a part of a condition, with the value that the condition asks of it.
type clause struct {
	part ast.NavigableExpr
	want types.Bool
}

// operator is empty for a part that is no call.
func (cl clause) operator() string {
	if cl.part.Kind() != ast.CallKind {
		return ""
	}
	return cl.part.AsCall().FunctionName()
}

// bare takes off any "!" in front.
func (cl clause) bare() clause {
	for cl.operator() == operators.LogicalNot {
		cl = clause{cl.part.Children()[0], !cl.want}
	}
	return cl
}

// alternatives returns the clauses of which one is enough: the sides of "a || b || c", and of "!(a && b)".
func (cl clause) alternatives() (all []clause) {
	cl = cl.bare()
	either := operators.LogicalAnd
	if cl.want {
		either = operators.LogicalOr
	}
	if cl.operator() != either {
		return []clause{cl}
	}
	for _, side := range cl.part.Children() {
		all = append(all, clause{side, cl.want}.alternatives()...)
	}
	return all
}

// demands returns the clauses of which all are needed: the sides of "a && b && c", and of "!(a || b)".
func (cl clause) demands() (all []clause) {
	for _, opposite := range (clause{cl.part, !cl.want}).alternatives() {
		all = append(all, clause{opposite.part, !opposite.want})
	}
	return all
}

// denies reports whether the clause says what a topic is not. "Is not empty" asks for a value, so it does not.
func (cl clause) denies() bool {
	operator := cl.operator()
	if operator != operators.Equals && operator != operators.NotEquals {
		return !bool(cl.want)
	}
	differs := (operator == operators.NotEquals) == bool(cl.want)
	return differs != slices.ContainsFunc(cl.part.Children(), isEmptyText)
}

func isEmptyText(e ast.NavigableExpr) bool {
	return e.Kind() == ast.LiteralKind && e.AsLiteral() == types.String("")
}

func (cl clause) readsSettings() bool { return slices.ContainsFunc(inputsOf(cl.part), input.isSetting) }

func (in input) isSetting() bool { return slices.Contains(settings, in.field) }

func (cl clause) isLimit() bool {
	return cl.readsSettings() && slices.Contains(inequalities, cl.operator())
}

// readsSameAs reports whether two clauses are about the same things, as those of "tier == 'gold' || tier == 'tin'" are.
func (cl clause) readsSameAs(other clause) bool {
	setOf := func(part ast.NavigableExpr) map[input]bool {
		set := map[input]bool{}
		for _, in := range inputsOf(part) {
			set[in] = true
		}
		return set
	}
	return maps.Equal(setOf(cl.part), setOf(other.part))
}

// exemptionsAmong tells the alternatives that excuse a topic from those that it is meant to meet. In logic "a || b" has
// no such order, so this goes by how people write: the requirement denies nothing, is on a setting, and comes last.
// A limit on a setting is always one, since "at most 30 days, or at most 1 GiB" can be met in either way.
// So is another value for what the requirement reads.
func exemptionsAmong(alternatives []clause) []clause {
	likely := preferring(alternatives, func(cl clause) bool { return !cl.denies() })
	likely = preferring(likely, clause.readsSettings)
	requirement := likely[len(likely)-1]
	return slices.DeleteFunc(slices.Clone(alternatives), func(cl clause) bool {
		isAnotherValue := !cl.denies() && cl.readsSameAs(requirement)
		return cl.part.ID() == requirement.part.ID() || isAnotherValue || slices.ContainsFunc(cl.demands(), clause.isLimit)
	})
}

// preferring returns the clauses that pass the test, or all if none does.
func preferring(all []clause, test func(clause) bool) []clause {
	if !slices.ContainsFunc(all, test) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(cl clause) bool { return !test(cl) })
}

// exempts follows !, &&, || and ?: down to the parts that decide what is asked of a topic.
func (c comparison) exempts(cl clause) bool {
	cl = cl.bare()
	if alternatives := cl.alternatives(); len(alternatives) > 1 {
		return c.exemptsAmong(alternatives)
	}
	switch operands := cl.part.Children(); cl.operator() {
	case operators.LogicalAnd, operators.LogicalOr:
		return slices.ContainsFunc(operands, func(operand ast.NavigableExpr) bool { return c.exempts(clause{operand, cl.want}) })
	case operators.Conditional:
		return c.leavesBranch(operands[0], clause{operands[1], cl.want}, clause{operands[2], cl.want})
	}
	// Where labels or an owner choose a setting's limit, nothing says which way an edit of them moves it.
	others := slices.DeleteFunc(inputsOf(cl.part), input.isSetting)
	return cl.readsSettings() && readsChanged(others, c.was, c.now)
}

func (c comparison) exemptsAmong(alternatives []clause) bool {
	exemptions := exemptionsAmong(alternatives)
	isExempt := func(values interpreter.EvalState) bool {
		return slices.ContainsFunc(exemptions, func(cl clause) bool { return cl.holdsIn(values) })
	}
	if isExempt(c.before) {
		return false
	}
	return isExempt(c.after) || c.opensAnother(alternatives) || slices.ContainsFunc(alternatives, c.exempts)
}

// opensAnother reports whether an edit lets a topic choose another alternative on its settings, as adding the label does in
// "topic.partitions <= 48 || has(topic.labels.big) && topic.partitions <= 200". A topic that had no choice comes into reach.
func (c comparison) opensAnother(alternatives []clause) bool {
	var hadChoice, opens bool
	for _, cl := range alternatives {
		if cl.readsSettings() {
			hadChoice = hadChoice || cl.isOpenIn(c.before)
			opens = opens || cl.isOpenIn(c.after) && !cl.isOpenIn(c.before)
		}
	}
	return hadChoice && opens
}

// isOpenIn reports whether the clause's demands hold, apart from those on settings.
func (cl clause) isOpenIn(values interpreter.EvalState) bool {
	return !slices.ContainsFunc(cl.demands(), func(demand clause) bool { return !demand.readsSettings() && !demand.holdsIn(values) })
}

// leavesBranch judges "test ? then : otherwise". To leave a branch that is just true is to come into reach,
// and to leave one that is just false is to meet the policy.
func (c comparison) leavesBranch(test ast.NavigableExpr, then, otherwise clause) bool {
	for value, branch := range map[types.Bool]clause{true: then, false: otherwise} {
		taken := clause{test, value}
		avoided := clause{test, !value}
		switch {
		case avoided.holdsIn(c.before):
		case branch.part.Kind() == ast.LiteralKind:
		case avoided.holdsIn(c.after), taken.holdsIn(c.after) && c.exempts(branch):
			return true
		}
	}
	return false
}

func (cl clause) holdsIn(values interpreter.EvalState) bool {
	value, _ := values.Value(cl.part.ID())
	return value == cl.want
}

func readsChanged(inputs []input, was, now *subject) bool {
	return slices.ContainsFunc(inputs, func(in input) bool { return in.differs(was, now) })
}
