package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// jsonReader reads the JSON that YAML's parser refuses: several values in a row, and surrogate pairs.
type jsonReader struct {
	text         string
	decoder      *json.Decoder
	offset, line int
}

// decodeJSON is false unless the whole text is objects and arrays, nested within the limit.
func decodeJSON(text string) (roots []*yaml.Node, ok bool) {
	r := jsonReader{text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	r.decoder.UseNumber()
	for r.decoder.More() {
		root, ok := r.value(0)
		if !ok || root.Kind == yaml.ScalarNode {
			return nil, false
		}
		roots = append(roots, root)
	}
	_, err := r.decoder.Token()
	return roots, errors.Is(err, io.EOF)
}

func (r *jsonReader) value(depth int) (*yaml.Node, bool) {
	token, err := r.decoder.Token()
	if err != nil || depth > maxDepth {
		return nil, false
	}
	end := int(r.decoder.InputOffset())
	r.line, r.offset = r.line+strings.Count(r.text[r.offset:end], "\n"), end
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Line: r.line}
	switch token {
	case nil:
		node.Tag = "!!null"
		return node, true
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	default:
		node.Value = fmt.Sprint(token)
		return node, true
	}
	for r.decoder.More() {
		child, ok := r.value(depth + 1)
		if !ok {
			return nil, false
		}
		node.Content = append(node.Content, child)
	}
	_, err = r.decoder.Token()
	return node, err == nil
}
