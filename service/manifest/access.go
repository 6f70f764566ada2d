package manifest

import (
	"maps"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// access is an operation on ACLs being read, in any format. What is not understood is always a fault,
// because a host or a denial that was passed over would give more than its author meant.
type access struct {
	*reader
	places []place
	before int // how many faults the file had without it
}

func (r *reader) beginAccess(v value) *access {
	return &access{reader: r, places: []place{{"", v.pointer, v.line}}, before: len(r.Faults)}
}

// end drops an operation with a fault, of which the planner would report the same field again, as missing.
func (a *access) end(op change.Operation) {
	if a.sound() {
		a.add(op, a.places, reading{})
	}
}

// sound reports whether all that has been read of the operation is without a fault. Past the limit, faults leave no trace.
func (a *access) sound() bool { return len(a.Faults) == a.before && a.before < problem.MaxFaults }

// word is empty for a value that is absent or at fault.
func (a *access) word(field string, v value) string {
	switch {
	case !v.present():
	case v.kind() == yamldoc.Null || v.kind() == yamldoc.Scalar && v.text() == "": // as an unset variable leaves it
		a.fault(problem.Invalid, v, "%s is empty; give it a value", v.label())
	case a.is(yamldoc.Scalar, v) && a.storable(v) && !a.unrendered(v):
		a.places = append(a.places, place{field, v.pointer, v.line})
		return v.text()
	}
	return ""
}

// words reads a list. A single word may stand alone.
func (a *access) words(field string, v value) (words []string) {
	if !v.present() {
		return nil
	}
	a.places = append(a.places, place{field, v.pointer, v.line})
	for i, item := range oneOrMany(v) {
		words = append(words, a.word(problem.Pointer(field, strconv.Itoa(i)), item))
	}
	return words
}

func oneOrMany(v value) []value {
	if v.kind() == yamldoc.List {
		return slices.Collect(v.items())
	}
	return []value{v}
}

func (a *access) flag(field string, v value) bool {
	if text := a.word(field, v); text != "" && !v.says("true") && !v.says("false") {
		a.fault(problem.Invalid, v, "%s cannot be %s; use true or false", v.label(), problem.Quote(text))
	}
	return v.says("true")
}

// choice returns what a word stands for, in whatever case it is written. It is zero for one that is absent or at fault.
func choice[T ~string](a *access, field string, v value, choices map[string]T) T {
	text := a.word(field, v)
	for name, meaning := range choices {
		if v.says(name) {
			return meaning
		}
	}
	if text != "" {
		a.fault(problem.Invalid, v, "%s cannot be %s; %s", v.label(), problem.Quote(text), suggest.Hint(text, slices.Sorted(maps.Keys(choices))))
	}
	return ""
}

// require reports a field that a mapping lacks.
func (a *access) require(v value, wayOut string) {
	if !v.present() {
		a.fault(problem.Invalid, v, "%s is missing; %s", v.label(), wayOut)
	}
}
