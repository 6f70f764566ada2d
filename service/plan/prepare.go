package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// MaxOperations is how many operations one change may hold.
const MaxOperations = 10_000

// Prepare checks all that can be checked without facts, and writes values as Kafka takes them.
// What is at fault is dropped, so that planning can go on and find the remaining faults too.
func Prepare(operations []change.Operation) ([]change.Operation, []problem.Fault) {
	if len(operations) > MaxOperations {
		detail := fmt.Sprintf("the request has %d operations; split it into changes of at most %d", len(operations), MaxOperations)
		return nil, []problem.Fault{{Kind: problem.Invalid, Pointer: "/operations", Detail: detail}}
	}
	var faults resource.Faults
	var prepared []change.Operation
	position := map[resource.Subject]int{}
	for _, op := range operations {
		op, sound := check(&faults, op)
		if !sound {
			continue
		}
		subject := SubjectOf(op)
		if earlier, repeated := position[subject]; repeated {
			prepared[earlier] = merge(&faults, prepared[earlier], op)
			continue
		}
		position[subject] = len(prepared)
		prepared = append(prepared, op)
	}
	return prepared, faults
}

// SubjectOf returns what an operation is about. For one from a newer release, that is only its topic.
func SubjectOf(op change.Operation) resource.Subject {
	if kind, known := table.All.Op(op.Op); known {
		return kind.Subject(op)
	}
	return resource.Subject{Topic: op.Topic}
}

// check is false for an operation that cannot be planned at all.
func check(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	kind, known := table.All.Op(op.Op)
	if !known {
		noSuchOp(f, op)
		return op, false
	}
	before := len(*f)
	for _, field := range op.Given() {
		if !slices.Contains(kind.Fields, field) {
			f.Add(problem.UnknownField, op, "/"+field, "%s does not take %s; it takes %s", op.Op, field, strings.Join(kind.Fields, ", "))
		}
	}
	if len(*f) > before {
		return op, false
	}
	return kind.Check(f, op)
}

func noSuchOp(f *resource.Faults, op change.Operation) {
	var names []string
	for _, name := range table.All.OpNames() {
		names = append(names, string(name))
	}
	f.Add(problem.BadRequest, op, "/op", "there is no op %s; %s", problem.Quote(string(op.Op)), suggest.Hint(string(op.Op), names))
}

// merge joins two operations on one subject. Unless their kind can add them up, the second must repeat the first exactly.
func merge(f *resource.Faults, first, second change.Operation) change.Operation {
	same := second
	same.Origin = first.Origin
	if reflect.DeepEqual(first, same) {
		return first
	}
	if kind, _ := table.All.Op(first.Op); first.Op == second.Op && kind.Merge != nil {
		if merged, compatible := kind.Merge(first, second); compatible {
			return merged
		}
	}
	where := "at " + first.Origin.Pointer
	if first.Origin.Line > 0 {
		where = fmt.Sprintf("on line %d", first.Origin.Line)
	}
	if second.Access != nil && second.Op != first.Op {
		f.Invalid(second, "/op", "this %s undoes the %s %s; leave one of them out", second.Op, first.Op, where)
		return first
	}
	f.Invalid(second, resource.NameField(second), "%s is named twice, with different settings (first %s); say what it should be once",
		SubjectOf(second).Ref.Name, where)
	return first
}
