package text

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/text/shell"
	"github.com/topicgate/topicgate/internal/wire"
)

// Links has the views that print commands.
type Links struct {
	Changes string // the URL that takes a cluster's changes
}

// findings lists findings and, given where to post them, the commands that ask for their fixes.
func (p *page) findings(findings []wire.Finding, changesURL string) {
	for _, f := range findings {
		p.endTable()
		if p.out.Len() > 0 {
			p.gap()
		}
		title := strings.TrimSpace(strings.ToUpper(f.Severity) + " " + f.Code + " " + subjectOf(f))
		if f.Line > 0 {
			title += fmt.Sprintf(" (line %d)", f.Line)
		}
		p.line("%s", title)
		p.line("  %s", f.Message)
		if f.Remedy != "" {
			p.line("  Remedy: %s", f.Remedy)
		}
		if f.Fix != nil && changesURL != "" {
			body, _ := json.Marshal(wire.ChangeRequest{Operations: f.Fix, ChangeOptions: wire.ChangeOptions{Reason: "fix " + f.Code}})
			p.line("  To ask for the fix:")
			p.line("  %s -d %s", shell.Curl("$TOPICGATE_TOKEN", changesURL+"?format=text"), shell.Quote(string(body)))
		}
	}
}

// subjectOf names what a finding is on: "orders" for a topic, and "connector to-s3" for anything else.
func subjectOf(f wire.Finding) string {
	if f.Topic == nil && f.Resource != nil {
		return f.Resource.Type + " " + f.Resource.Name
	}
	return or(f.Topic, "")
}

// Findings shows a list of findings.
func (l Links) Findings(findings wire.List[wire.Finding]) string {
	var p page
	p.findings(findings.Items, l.Changes)
	if len(findings.Items) == 0 {
		p.line("No findings.")
	}
	p.footer(len(findings.Items), "findings", findings.Freshness, findings.NextCursor)
	return p.String()
}

// Rules shows the rules.
func Rules(rules wire.Page[wire.Rule]) string {
	var p page
	p.row("CODE", "UP TO", "SUMMARY")
	for _, rule := range rules.Items {
		p.row(rule.Code, rule.Severity, rule.Summary)
	}
	p.more(rules.NextCursor)
	return p.String()
}

// Kinds shows the kinds of topic.
func Kinds(kinds wire.Page[wire.Kind]) string {
	var p page
	for _, kind := range kinds.Items {
		p.line("%s (%s)", kind.Kind, kind.Owner)
		p.field("  For", kind.Purpose)
		p.field("  Needs", kind.Needs)
		p.field("  Breaks", kind.Breaks)
		p.field("  Known by", kind.RecognisedBy)
		p.gap()
	}
	p.more(kinds.NextCursor)
	return p.String()
}
