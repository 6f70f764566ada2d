package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	longestExpression = 4096
	// costLimit is in CEL's units, about one for each operation. A loop over every config takes a few hundred.
	costLimit = 50_000
)

var errTooCostly = fmt.Errorf("it takes more than %d steps; use fewer nested loops", costLimit)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.Variable(variable, topicType), cel.OptionalTypes(), ext.Strings(), cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(longestExpression), cel.ExtendedValidations(),
	}
	for name, q := range quantities {
		options = append(options, cel.Function(name, cel.Overload(name+"_string", []*cel.Type{cel.StringType}, cel.IntType, cel.UnaryBinding(q.call))))
	}
	return cel.NewEnv(append(options, func(env *cel.Env) (*cel.Env, error) {
		return cel.CustomTypeProvider(provider{env.CELTypeProvider()})(env)
	})...)
})

// Expression is a compiled condition on a topic.
type Expression struct {
	source  string
	tree    *cel.Ast
	program cel.Program
	traced  cel.Program // evaluates every part, and keeps the values
}

// Compile checks a condition's syntax, names, types and cost. Its error is one line.
func Compile(source string) (*Expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, firstIssue(source, issues)
	}
	if err := checkNames(tree.NativeRep()); err != nil {
		return nil, err
	}
	tree, issues = env.Check(tree)
	if issues.Err() != nil {
		return nil, firstIssue(source, issues)
	}
	if !tree.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("it gives a value of type %s, not true or false; compare it with something", tree.OutputType())
	}
	e := &Expression{source: strings.Join(strings.Fields(source), " "), tree: tree}
	if e.program, err = env.Program(tree, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize)); err != nil {
		return nil, err
	}
	if e.traced, err = env.Program(tree, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptExhaustiveEval)); err != nil {
		return nil, err
	}
	if _, err := e.holds(&subject{Topic: cluster.Topic{Name: "orders"}}); errors.Is(err, errTooCostly) {
		return nil, err
	}
	return e, nil
}

func firstIssue(source string, issues *cel.Issues) error {
	issue := issues.Errors()[0]
	message := strings.Join(strings.Fields(strings.Replace(issue.Message, " (in container '')", "", 1)), " ")
	switch {
	case strings.Contains(message, "undeclared reference"):
		message += "; write a field as topic.partitions, and put text in quotes"
	case strings.Contains(message, "no matching overload") && strings.Contains(source, "configs"):
		message += "; configs are text, so compare int(topic.configs['KEY']) with a number"
	}
	switch line, column := issue.Location.Line(), issue.Location.Column()+1; {
	case line < 1:
		return errors.New(message)
	case line > 1:
		return fmt.Errorf("at character %d of its line %d: %s", column, line, message)
	default:
		return fmt.Errorf("at character %d: %s", column, message)
	}
}

// String is the source, on one line.
func (e *Expression) String() string { return e.source }

// holds is false with every error.
func (e *Expression) holds(s *subject) (bool, error) {
	s.untestable = nil
	result, _, err := e.program.Eval(s)
	err = cmp.Or(err, s.untestable)
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stop.Cause == interpreter.CostLimitExceeded {
		return false, errTooCostly
	}
	return err == nil && result == types.True, err
}
