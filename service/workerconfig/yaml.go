package workerconfig

import (
	"regexp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

type node = yamldoc.Node

func textOf(n *node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

func itemsOf(n *node) []*node {
	if n == nil {
		return nil
	}
	return n.Items
}

func fieldsOf(n *node) []yamldoc.Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// wordsOf joins commands, each a string or a list.
func wordsOf(commands ...*node) string {
	var words []string
	for _, command := range commands {
		words = append(words, textOf(command))
		for _, item := range itemsOf(command) {
			words = append(words, item.Text)
		}
	}
	return strings.Join(words, " ")
}

func valueOf(f yamldoc.Field) value { return value{name: f.Key, text: f.Value.Text, line: f.Line} }

func (r *reader) readYAML(text string) error {
	text = r.untab(text)
	text, r.template = maskTemplate(text, othersTemplates(text))
	documents, repeats, faults := yamldoc.ParseForeign(text)
	if len(faults) == 0 {
		if err := r.readDocuments(documents); err != nil && (r.template.line == 0 || len(r.found) > 0) {
			return err
		}
	}
	switch {
	case len(r.found) == 0 && r.template.line > 0:
		return unreadable(r.template.line, "this is a template, so its workers are unknown. %s", byTemplate.instead)
	case len(faults) > 0:
		var all []problem.Fault
		for _, fault := range faults {
			all = append(all, problem.Fault{Kind: problem.UnreadableFile, Line: fault.Line, Detail: fault.Message})
		}
		return problem.Of(all)
	case len(r.found) == 0:
		return unreadable(1, noWorker+"there is no service or container with a Connect image, CONNECT_GROUP_ID or a *_STORAGE_TOPIC, no KafkaConnect or "+
			"KafkaMirrorMaker2, and no ConfigMap with a worker's properties. A connector's config is not a worker's; for a Helm chart, send the output of `helm template`")
	}
	for _, line := range repeats {
		if !r.template.conditional[line] {
			r.note(change.Warning, codeRepeated, line).says("This key is already set above. The last one is read here, but Compose and strict YAML readers refuse the file.").
				remedy("Keep one of them.")
		}
	}
	return nil
}

var (
	leadingTabs  = regexp.MustCompile(`(?m)^\t+`)
	leadingSpace = regexp.MustCompile(`(?m)^ +\S`)
)

// untab reads a file that is indented with tabs throughout. Mixed with spaces, a tab's width would be a guess.
func (r *reader) untab(text string) string {
	first := leadingTabs.FindStringIndex(text)
	if first == nil || leadingSpace.MatchString(text) || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return text
	}
	r.note(change.Warning, codeMisread, 1+strings.Count(text[:first[0]], "\n")).
		says("The file is indented with tabs, which Compose and kubectl refuse.").remedy("Indent with spaces.")
	return leadingTabs.ReplaceAllStringFunc(text, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
}

func (r *reader) readDocuments(documents []*node) error {
	var objects []*node
	for _, document := range documents {
		var err error
		switch {
		case document.Get("items") != nil:
			objects = append(objects, document.Get("items").Items...)
		case document.Get("kind") != nil || document.Get("apiVersion") != nil:
			objects, err = append(objects, document), checkKind(document)
		default:
			err = r.readCompose(document)
		}
		if err != nil {
			return err
		}
	}
	return r.readObjects(objects)
}

// embedded adds the workers of a properties file that a YAML value holds, and reports whether it has any.
func (r *reader) embedded(name string, content *node, text, mode string) (bool, error) {
	if !propertyLine.in(text) || strings.HasSuffix(name, ".sh") {
		return false, nil
	}
	inner := &reader{template: r.template, typos: r.typos}
	first := content.Line + 1
	if !content.Block {
		first, inner.template = 1, template{}
	}
	s, err := inner.propertiesFile(text, first, true)
	if err != nil {
		if !content.Block {
			err = unreadable(content.Line, "in the file that this value holds, %s", err)
		}
		return false, err
	}
	if !content.Block { // its lines are not those of the file
		s.line = content.Line
		for key, v := range s.values {
			v.line = content.Line
			s.values[key] = v
		}
		for i := range inner.findings {
			inner.findings[i].Line = content.Line
		}
	}
	// Beside other files, a group.id alone is more likely a consumer's.
	if inferMode(s) == "" || !workerWord.MatchString(text) {
		return false, nil
	}
	s.name, r.findings = shown(name), append(r.findings, inner.findings...)
	return r.addProperties(s, mode)
}

var workerWord = regexp.MustCompile(`\.storage\.|\.converter|clusters`)
