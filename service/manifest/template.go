package manifest

import (
	"regexp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/placeholder"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

const renderFirst = "this is a template that has not been rendered; post the output of helm template, oc process, jikkou prepare, envsubst or whatever fills it in"

// longestExamined bounds the part of a line in which a template is looked for, once a file is refused anyway.
const longestExamined = 4096

// bareExpression starts a line or an unquoted value, where it breaks the YAML.
var bareExpression = regexp.MustCompile(`^[\s-]*(?:[^"'#]*:\s+|"[^"]*":\s*)?(?:\{\{|\{%|<%)`)

func hasPlaceholder(text string) bool { return placeholder.In(text) }

// firstPlaceholder returns the first scalar at or below a node that holds one, or nil.
func firstPlaceholder(n *yamldoc.Node) *yamldoc.Node {
	if n == nil || hasPlaceholder(n.Text) {
		return n
	}
	for _, item := range n.Items {
		if found := firstPlaceholder(item); found != nil {
			return found
		}
	}
	for _, field := range n.Fields {
		if found := firstPlaceholder(field.Value); found != nil {
			return found
		}
	}
	return nil
}

// unrendered records a fault if a value holds a placeholder.
func (r *reader) unrendered(v value) bool {
	found := hasPlaceholder(v.text())
	if found {
		r.fault(problem.UnreadableFile, v, "%s holds %s: %s", v.label(), problem.Quote(v.text()), renderFirst)
	}
	return found
}

// syntaxFaults names a template as the cause where it is one: what the parser makes of it would only mislead.
func syntaxFaults(text string, flaws []yamldoc.Fault) []problem.Fault {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = line[:min(len(line), longestExamined)]
		opens := strings.Contains(line, "{{") || strings.Contains(line, "{%") || strings.Contains(line, "<%")
		if opens && bareExpression.MatchString(line) || number == flaws[0].Line && hasPlaceholder(line) {
			return []problem.Fault{{Kind: problem.UnreadableFile, Line: number, Detail: renderFirst}}
		}
	}
	faults := make([]problem.Fault, min(len(flaws), problem.MaxFaults))
	for i := range faults {
		faults[i] = problem.Fault{Kind: problem.UnreadableFile, Line: flaws[i].Line, Detail: flaws[i].Message}
		if strings.Contains(flaws[i].Message, `"apiVersion" is already set`) || strings.Contains(flaws[i].Message, `"meta" is already set`) {
			faults[i].Detail += ", or put a line with --- between the two documents"
		}
	}
	if number == 1 && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		faults[0].Detail += ". " + oneLine
	}
	return faults
}
