package manifest

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const cleanupPolicy = "cleanup.policy"

// configs reads a mapping of configs over those read so far. Their values are the planner's to judge.
func (t *topic) configs(v value) {
	t.doubtIfEmpty(v)
	if !t.is(yamldoc.Mapping, v) {
		return
	}
	t.note("/configs", v)
	var previous value
	for config := range v.fields() {
		// Between braces, YAML splits an unquoted compact,delete into a value and a key that has none.
		split := previous.key == cleanupPolicy && config.kind() == yamldoc.Null && (config.key == "delete" || config.key == "compact")
		if policy, read := t.op.Configs[cleanupPolicy]; split && read {
			t.op.Configs[cleanupPolicy] = policy + "," + config.key
		} else if text, ok := t.configText(config); ok {
			t.setConfig(config.key, text, config)
		}
		previous = config
	}
}

func (t *topic) setConfig(key, text string, at value) {
	if t.op.Configs == nil {
		t.op.Configs = map[string]string{}
	}
	// Only Jikkou's ConfigMaps can bring a key twice, and its releases differ in which value counts.
	if earlier, set := t.op.Configs[key]; set && earlier != text {
		t.warn(fieldIgnored, t.subject(), at, fmt.Sprintf("A ConfigMap sets %s to %s, which is ignored in favour of %s here. Jikkou may choose otherwise.", problem.Quote(key), problem.Quote(earlier), problem.Quote(text)),
			"Set it in one place.")
	}
	t.op.Configs[key] = text
	t.note(problem.Pointer("/configs", key), at)
}

func (t *topic) configText(v value) (text string, ok bool) {
	switch v.kind() {
	case yamldoc.Null:
		wayOut := "leave it out"
		if t.strict {
			wayOut = "name it in remove_configs to remove the override"
		}
		t.fault(problem.Invalid, v, "the config %s has no value; give it one after a colon and a space, or %s", v.label(), wayOut)
		return "", false
	case yamldoc.Mapping:
		t.fault(problem.Invalid, v, `the config %s must be a single value or a list; write nested keys with dots, as in "retention.ms"`, v.label())
		return "", false
	case yamldoc.Scalar:
		return v.text(), t.storable(v) && !t.unrendered(v)
	}
	var members []string
	for item := range v.items() {
		if item.kind() != yamldoc.Scalar {
			t.fault(problem.Invalid, item, "the list of the config %s may hold only single values; write it like [compact, delete]", v.label())
			return "", false
		}
		if !t.storable(item) || t.unrendered(item) {
			return "", false
		}
		members = append(members, item.text())
	}
	return strings.Join(members, ","), t.storable(v)
}
