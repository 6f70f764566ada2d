package policy

import (
	"math/big"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
)

// furtherOff reports whether a condition that is false before and after a plan is further from true after it.
// Without this, a topic over a cap could either grow without bound or never be changed at all.
func (e *Expression) furtherOff(was, now *subject) bool {
	_, before, errBefore := e.traced.Eval(was)
	_, after, errAfter := e.traced.Eval(now)
	if errBefore != nil || errAfter != nil {
		return true
	}
	return comparison{was, now, before.State(), after.State()}.worse(ast.NavigateAST(e.tree.NativeRep()), true)
}

// comparison holds the value of every part of an expression, before and after.
type comparison struct {
	was, now      *subject
	before, after interpreter.EvalState
}

// worse follows &&, || and ! down to the parts that do not have the wanted value. An inequality is worse if its
// sides are further apart. Any other part has no direction, so it is worse if anything that it reads has changed.
func (c comparison) worse(part ast.NavigableExpr, want types.Bool) bool {
	if value, _ := c.after.Value(part.ID()); value == want {
		return false
	}
	if value, _ := c.before.Value(part.ID()); value == want {
		return true
	}
	if part.Kind() == ast.CallKind {
		switch operands := part.Children(); part.AsCall().FunctionName() {
		case operators.LogicalNot:
			return c.worse(operands[0], !want)
		case operators.LogicalAnd, operators.LogicalOr:
			return slices.ContainsFunc(operands, func(operand ast.NavigableExpr) bool { return c.worse(operand, want) })
		case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
			if before, after := gap(c.before, operands), gap(c.after, operands); before != nil && after != nil {
				return after.Cmp(before) > 0
			}
		}
	}
	return readsChanged(inputsOf(part), c.was, c.now)
}

// gap is the exact distance between two numbers, and nil for anything else.
func gap(values interpreter.EvalState, sides []ast.NavigableExpr) *big.Rat {
	var numbers [2]*big.Rat
	for i := range numbers {
		value, _ := values.Value(sides[i].ID())
		switch number := value.(type) {
		case types.Int:
			numbers[i] = new(big.Rat).SetInt64(int64(number))
		case types.Double:
			numbers[i] = new(big.Rat).SetFloat64(float64(number))
		}
		if numbers[i] == nil {
			return nil
		}
	}
	return numbers[0].Abs(numbers[0].Sub(numbers[0], numbers[1]))
}
