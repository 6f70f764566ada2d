package manifest

import (
	"iter"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// value is a node with its place. One that is absent has no node and the line of its parent, so calls can be chained.
type value struct {
	node    *yamldoc.Node
	key     string
	pointer string
	line    int // of its key, if it has one
}

func (v value) present() bool { return v.node != nil }

func (v value) kind() yamldoc.Kind {
	if v.node == nil {
		return yamldoc.Null
	}
	return v.node.Kind
}

// text is empty for anything but a scalar.
func (v value) text() string {
	if v.node == nil {
		return ""
	}
	return v.node.Text
}

func (v value) says(word string) bool { return strings.EqualFold(v.text(), word) }

func (v value) label() string {
	if v.key == "" {
		return "this entry"
	}
	return problem.Quote(v.key)
}

func (v value) child(field yamldoc.Field) value {
	return value{node: field.Value, key: field.Key, pointer: problem.Pointer(v.pointer, field.Key), line: field.Line}
}

func (v value) get(key string) value {
	if v.node != nil {
		for _, field := range v.node.Fields {
			if field.Key == key {
				return v.child(field)
			}
		}
	}
	return value{key: key, pointer: v.pointer, line: v.line}
}

func (v value) fields() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := 0; v.node != nil && i < len(v.node.Fields) && yield(v.child(v.node.Fields[i])); {
			i++
		}
	}
}

func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := 0; v.node != nil && i < len(v.node.Items); i++ {
			if item := v.node.Items[i]; !yield(value{node: item, pointer: v.pointer + "/" + strconv.Itoa(i), line: item.Line}) {
				return
			}
		}
	}
}

// sentence turns the end of a fault into a finding's remedy.
func sentence(hint string) string {
	if !strings.HasSuffix(hint, "?") {
		hint += "."
	}
	return strings.ToUpper(hint[:1]) + hint[1:]
}
