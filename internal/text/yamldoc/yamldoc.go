// Package yamldoc reads YAML or JSON into a tree that knows its lines, with anchors and merges
// resolved and limits on what a small text can expand to. It does no I/O.
package yamldoc

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kind is the shape of a node.
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
)

// Node is a value. Aliases share the nodes of their anchor, so a tree is only for reading.
type Node struct {
	Kind   Kind
	Line   int
	Text   string  // of a scalar, as written: a number keeps every digit
	Block  bool    // a scalar after "|": its lines are those of the file, from the next one on
	Anchor bool    // it has a name for aliases
	Tag    string  // another tool's tag, such as !Ref: that tool decides what the value comes to
	Items  []*Node // of a list
	Fields []Field // of a mapping: its own in order, then those merged in; no key is there twice
}

// Field is a key of a mapping with its value.
type Field struct {
	Key   string
	Line  int
	Value *Node
}

// Get returns the value of a mapping's key, or nil. Calls can be chained.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, field := range n.Fields {
		if field.Key == key {
			return field.Value
		}
	}
	return nil
}

// Fault is something wrong at a line. Its message repeats no value, since any may be a secret.
type Fault struct {
	Line    int
	Message string
}

// Parse returns the documents of a text that are not empty, and its faults. After a fault in the
// syntax or a limit there are no documents; after any other the caller can go on and find more.
func Parse(text string) ([]*Node, []Fault) { return parse(text, &builder{}) }

// ParseForeign is Parse for a file that belongs to another tool, of which the caller needs only a part.
// Tags are kept in Tag, and of a repeated key the last counts; repeats holds the lines of those.
func ParseForeign(text string) (documents []*Node, repeats []int, faults []Fault) {
	b := builder{foreign: true}
	documents, faults = parse(text, &b)
	return documents, b.repeats, faults
}

// ParseEmbedded is ParseForeign for the text of a scalar. The lines of its nodes are those of the file that holds the scalar.
func ParseEmbedded(holder *Node) ([]*Node, []Fault) {
	return parse(holder.Text, &builder{foreign: true, holder: holder})
}

// LineOf returns where a line of a scalar's text, counted from 1, lies in the file.
func (n *Node) LineOf(line int) int {
	if n.Block {
		return n.Line + line
	}
	return n.Line
}

func parse(text string, b *builder) ([]*Node, []Fault) {
	if faults := checkSize(text); faults != nil {
		return nil, faults
	}
	roots, isJSON := decodeJSON(text)
	if !isJSON {
		var err error
		if roots, err = decode(text); err != nil {
			return nil, []Fault{syntaxFault(text, err)}
		}
	}
	b.anchors = map[*yaml.Node]built{}
	var documents []*Node
	for _, root := range roots {
		document := b.build(root, 0).node
		if b.stopped {
			return nil, b.faults
		}
		if document.Kind != Null {
			documents = append(documents, document)
		}
	}
	return documents, b.faults
}

func decode(text string) ([]*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var roots []*yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}
