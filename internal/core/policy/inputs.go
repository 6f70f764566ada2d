package policy

import (
	"fmt"
	"reflect"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

// input is what an expression reads of a topic.
type input struct {
	field string // empty: the topic itself
	key   string // of a map, where the expression spells it out; empty for the whole field
}

func inputsOf(part ast.NavigableExpr) (inputs []input) {
	for _, name := range ast.MatchDescendants(part, ast.KindMatcher(ast.IdentKind)) {
		if name.AsIdent() != variable {
			continue
		}
		var in input
		if selection, ok := name.Parent(); ok && selection.Kind() == ast.SelectKind {
			in = input{selection.AsSelect().FieldName(), keyOf(selection)}
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// keyOf finds the key in m.key, m['key'], 'key' in m, and their optional forms.
func keyOf(m ast.NavigableExpr) string {
	use, ok := m.Parent()
	switch {
	case !ok:
	case use.Kind() == ast.SelectKind:
		return use.AsSelect().FieldName()
	case use.Kind() == ast.CallKind:
		switch call := use.AsCall(); call.FunctionName() {
		case operators.Index, operators.OptIndex, operators.OptSelect:
			return textOf(call.Args()[1])
		case operators.In:
			return textOf(call.Args()[0])
		}
	}
	return ""
}

// textOf is empty for anything but a string literal.
func textOf(e ast.Expr) string {
	if e.Kind() != ast.LiteralKind {
		return ""
	}
	text, _ := e.AsLiteral().Value().(string)
	return text
}

// checkNames finds the slips that CEL would word badly, or notice only on a topic.
func checkNames(tree *ast.AST) error {
	root := ast.NavigateAST(tree)
	for _, in := range inputsOf(root) {
		switch _, exists := fields[in.field]; {
		case in.field == "":
			return fmt.Errorf("%s must be followed by a field, as in topic.name", variable)
		case !exists:
			return fmt.Errorf("a topic has no field %.64q; %s", in.field, suggest.Hint(in.field, fieldNames))
		case in.key != "" && (in.field == "configs" || in.field == "own_configs"):
			if err := topicconfig.CheckKey(in.key); err != nil {
				return err
			}
		}
	}
	for _, call := range ast.MatchDescendants(root, ast.KindMatcher(ast.CallKind)) {
		q, args := quantities[call.AsCall().FunctionName()], call.AsCall().Args()
		if q != nil && len(args) == 1 && textOf(args[0]) != "" {
			if err := q.compile(textOf(args[0])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in input) differs(a, b *subject) bool { return !reflect.DeepEqual(in.of(a), in.of(b)) }

// of is nil for what is absent or unknown.
func (in input) of(s *subject) any {
	value, err := fields[in.field].read(s)
	if err != nil {
		return nil
	}
	values, isMap := value.(map[string]string)
	if !isMap || in.key == "" {
		return value
	}
	if entry, ok := values[in.key]; ok {
		return entry
	}
	return nil
}

// alike reports whether no expression could tell two topics apart.
func alike(a, b *subject) bool {
	return !slices.ContainsFunc(fieldNames, func(name string) bool { return input{field: name}.differs(a, b) })
}
