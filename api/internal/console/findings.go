package console

import (
	"html/template"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

const findingsInList = 50

type findingRow struct {
	Severity string
	Code     string
	Subject  link
	Message  string
	Remedy   string
	Fix      string // leads to the fix's plan
}

// findingRowsOf offers fixes only for what is wrong now. A plan's findings are about a cluster that may never be.
func (v *visit) findingRowsOf(cluster string, findings []wire.Finding, live bool) []findingRow {
	offersFixes := live && v.mayRequest(cluster)
	return wire.Each(findings, func(f wire.Finding) findingRow {
		row := findingRow{Severity: f.Severity, Code: f.Code, Subject: v.resourceLink(cluster, f.Resource), Message: f.Message, Remedy: f.Remedy}
		if offersFixes && f.Fix != nil {
			row.Fix = v.requestAddress(cluster, "fix "+f.Code, f.Fix...)
		}
		return row
	})
}

// liveFindings writes the findings of the page's cluster.
func (v *visit) liveFindings(findings []wire.Finding) (template.HTML, error) {
	return v.findingRows.render(v, "finding", v.findingRowsOf(v.cluster(), findings, true)...)
}

func showFindings(v *visit) error {
	worstFirst := slices.Clone(change.Severities)
	slices.Reverse(worstFirst)
	filters := filterBar{
		{Name: "severity", Label: "Severity", Choices: choicesOf("Any", worstFirst)},
		{Name: "topic", Label: "Topic"},
		{Name: "code", Label: "Code"},
	}
	found, status, err := filtered(v, listFindings, filters, findingsInList, v.cluster())
	if err != nil {
		return err
	}
	rows, err := v.liveFindings(found.Items)
	if err != nil {
		return err
	}
	content, err := v.listPage("findings", filters, rows, found.Freshness, found.NextCursor)
	if err != nil {
		return err
	}
	return v.show("findings", frame{Title: "Findings", Cluster: v.cluster(), Tab: "findings", Status: status}, content)
}
