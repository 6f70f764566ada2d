package workerconfig

import (
	"regexp"
	"strings"
)

// templateMark stands for a {{ }} expression, which is not YAML.
const templateMark = "TEMPLATE0EXPRESSION"

// template is what a Helm or Jinja template leaves open.
type template struct {
	line        int          // of its first expression; 0 if the file is no template
	conditional map[int]bool // the lines inside an if, a range or a with
	inserts     bool         // it may add whole settings
}

var (
	expression = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)
	blockStart = regexp.MustCompile(`^\{[{%]-?\s*(?:if|range|with|for|define)\b`)
	blockEnd   = regexp.MustCompile(`^\{[{%]-?\s*end`)
	noOutput   = regexp.MustCompile(`^\{[{%]-?\s*(?:else|elif|/\*|\$\w+\s*:?=)`)
)

func (t template) decides(v value) bool {
	return t.conditional[v.line] || strings.Contains(v.text, templateMark)
}

// maskTemplate turns a template into YAML with the same lines.
func maskTemplate(text string) (string, template) {
	t, depth := template{conditional: map[int]bool{}}, 0
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if depth > 0 {
			t.conditional[i+1] = true
		}
		expressions := expression.FindAllString(line, -1)
		if expressions == nil || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if t.line == 0 {
			t.line = i + 1
		}
		lines[i] = expression.ReplaceAllString(line, templateMark)
		if strings.TrimSpace(strings.ReplaceAll(lines[i], templateMark, "")) != "" {
			// A whole block, as in "env: {{ toYaml .Values.env }}", or a key that is itself an expression.
			key, _, _ := strings.Cut(lines[i], ":")
			t.inserts = t.inserts || strings.Contains(line, "toYaml") || strings.Contains(line, "indent") || strings.Contains(key, templateMark) || depth > 0
			continue
		}
		lines[i] = ""
		for _, e := range expressions {
			switch {
			case blockStart.MatchString(e):
				depth++
			case blockEnd.MatchString(e):
				depth--
			case !noOutput.MatchString(e):
				t.inserts = true
			}
		}
	}
	return strings.Join(lines, "\n"), t
}
