package policy

import (
	"sync"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/topicgate/topicgate/internal/text/units"
)

// quantity is a function that reads a number with a unit.
type quantity struct {
	parse    func(string) (int64, error)
	literals sync.Map // read once, when they are compiled; a topic's own texts are never kept
}

var quantities = map[string]*quantity{"millis": {parse: units.ParseMillis}, "byte_size": {parse: units.ParseBytes}}

func (q *quantity) compile(literal string) error {
	number, err := q.parse(literal)
	if err == nil {
		q.literals.Store(literal, types.Int(number))
	}
	return err
}

func (q *quantity) call(argument ref.Val) ref.Val {
	text, _ := argument.Value().(string)
	if number, ok := q.literals.Load(text); ok {
		return number.(ref.Val)
	}
	number, err := q.parse(text)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Int(number)
}
