package text

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/wire"
)

// Manifest writes a manifest as YAML that reads back as the same topics.
func Manifest(m wire.Manifest) string {
	var b strings.Builder
	for _, gap := range m.Unknown {
		fmt.Fprintf(&b, "# Left out: %s of %s\n", yamlText(gap.Field), strings.Trim(strconv.Quote(gap.Reason), `"`))
	}
	if len(m.Omitted) > 0 {
		fmt.Fprintf(&b, "x-omitted: [%s]\n", strings.Join(m.Omitted, ", "))
	}
	if len(m.Topics) == 0 {
		return b.String() + "topics: []\n"
	}
	b.WriteString("topics:\n")
	for _, t := range m.Topics {
		fmt.Fprintf(&b, "  - name: %s\n", yamlText(t.Name))
		if t.Partitions != nil {
			fmt.Fprintf(&b, "    partitions: %d\n", *t.Partitions)
		}
		if t.ReplicationFactor != nil {
			fmt.Fprintf(&b, "    replication_factor: %d\n", *t.ReplicationFactor)
		}
		if t.Owner != nil {
			fmt.Fprintf(&b, "    owner: %s\n", yamlText(*t.Owner))
		}
		if t.Description != nil {
			fmt.Fprintf(&b, "    description: %s\n", yamlText(*t.Description))
		}
		yamlMapping(&b, "labels", t.Labels)
		yamlMapping(&b, "configs", t.Configs)
	}
	return b.String()
}

func yamlMapping[T ~string](b *strings.Builder, name string, values map[string]T) {
	if len(values) > 0 {
		fmt.Fprintf(b, "    %s:\n", name)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(b, "      %s: %s\n", yamlText(key), yamlText(string(values[key])))
	}
}

var (
	// Longer numbers lose digits in tools that read them as floats.
	yamlPlain    = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9._/-]*|0|-?[1-9][0-9]{0,14})$`)
	yamlKeywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)

// yamlText quotes whatever another YAML tool might rewrite. Go's escapes are YAML's too, and keep control characters from the terminal.
func yamlText(text string) string {
	if yamlPlain.MatchString(text) && !slices.Contains(yamlKeywords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
