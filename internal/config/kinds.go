package config

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

var kind = scalar[cluster.Kind]{"a kind of topic, such as debezium-history or application", func(text string) (cluster.Kind, error) {
	if slices.Contains(cluster.Kinds, cluster.Kind(text)) {
		return cluster.Kind(text), nil
	}
	names := make([]string, len(cluster.Kinds))
	for i, known := range cluster.Kinds {
		names[i] = string(known)
	}
	return "", fmt.Errorf("there is no kind %.64q; %s", text, suggest.Hint(text, names))
}}

func readKinds(v value) map[string]cluster.Kind {
	if v.node.Kind != yamldoc.Mapping && v.node.Kind != yamldoc.Null {
		v.fail("must hold TOPIC: KIND pairs, such as orders-ddl: debezium-history")
	}
	kinds := map[string]cluster.Kind{}
	for _, field := range v.node.Fields {
		if err := cluster.CheckName(field.Key); err != nil {
			v.fault(field.Line, "kinds: %v", err)
		} else if given, ok := kind.read(value{reader: v.reader, node: field.Value, key: field.Key, line: field.Line}); ok {
			kinds[field.Key] = given
		}
	}
	return kinds
}
