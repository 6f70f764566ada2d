package config

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/policy"
	"github.com/topicgate/topicgate/service/rules"
)

var (
	policyCode = matching(`^[a-z][a-z0-9-]{0,62}$`, "up to 63 lower-case letters, digits and '-', starting with a letter, such as max-partitions")
	condition  = scalar[*policy.Expression]{"a CEL condition, such as topic.partitions <= 48", policy.Compile}
	severity   = scalar[change.Severity]{"critical, error, warning or info", func(text string) (change.Severity, error) {
		return accept(change.Severity(text), slices.Contains(change.Severities, change.Severity(text)))
	}}
	sentence = scalar[string]{"text of up to 1,000 bytes", func(text string) (string, error) {
		text = strings.Join(strings.Fields(text), " ")
		return accept(text, text != "" && len(text) <= 1000 && !strings.ContainsRune(text, 0))
	}}
)

func readPolicies(list value) policy.Set {
	if list.isEmpty() {
		return nil
	}
	var set policy.Set
	lines := map[string]int{}
	for _, entry := range list.entries("policy") {
		p := policy.Policy{Severity: change.Error}
		entry.mapping(keys{
			"code": func(v value) {
				code, ok := policyCode.read(v)
				switch first, taken := lines[code]; {
				case !ok:
				case rules.BuiltIn(code):
					v.fail("is that of a built-in rule; choose another")
				case taken:
					v.fail("is already that of the policy at line %d; give each its own", first)
				default:
					p.Code, lines[code] = code, v.line
				}
			},
			"when":     condition.into(&p.When),
			"require":  condition.into(&p.Require),
			"severity": severity.into(&p.Severity),
			"message":  sentence.into(&p.Message),
			"remedy":   sentence.into(&p.Remedy),
		}, "code", "require")
		set = append(set, p)
	}
	return set
}
