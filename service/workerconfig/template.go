package workerconfig

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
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

// othersTemplates returns the lines of a YAML file's blocks of text that have no bearing on a worker. Rendered
// manifests hold templates there for other tools, such as Vault and Prometheus.
func othersTemplates(text string) map[int]bool {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") {
		return nil
	}
	documents, _, _ := yamldoc.ParseForeign(text)
	lines, seen := map[int]bool{}, map[*node]bool{}
	var walk func(n *node)
	walk = func(n *node) {
		if seen[n] { // through an alias
			return
		}
		if seen[n] = true; n.Block && !propertyLine.in(n.Text) && !strings.Contains(strings.ToLower(n.Text), "storage") {
			for i := range strings.Count(strings.TrimSuffix(n.Text, "\n"), "\n") + 1 {
				lines[n.Line+1+i] = true
			}
		}
		for _, item := range n.Items {
			walk(item)
		}
		for _, field := range n.Fields {
			walk(field.Value)
		}
	}
	for _, document := range documents {
		walk(document)
	}
	return lines
}

// leaveOpen withdraws the defaults of workers whose file may gain settings when it is rendered.
func (r *reader) leaveOpen() {
	if !r.template.inserts {
		return
	}
	for _, s := range r.found {
		s.open = doubt{"may be inserted by the template", byTemplate.instead}
		maps.DeleteFunc(s.values, func(_ string, v value) bool { return v.implied })
	}
	r.findings = slices.DeleteFunc(r.findings, func(f change.Finding) bool { return f.Code == codeAssumed })
}

// maskTemplate turns a template into a plain file with the same lines. Those of others add nothing to a worker.
func maskTemplate(text string, others map[int]bool) (string, template) {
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
		if others[i+1] {
			continue
		}
		if strings.TrimSpace(strings.ReplaceAll(lines[i], templateMark, "")) != "" {
			// A whole block, as in "env: {{ toYaml .Values.env }}", or a key that is itself an expression.
			key, _, _ := strings.Cut(lines[i], ":")
			key, _, _ = strings.Cut(key, "=")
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
