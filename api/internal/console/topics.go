package console

import (
	"cmp"
	"html/template"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
)

const rowsInList = 50

type topicRow struct {
	Name       string
	Kind       string // empty for an application's
	Owner      string
	Severity   string
	Partitions string
	Replicas   string
	Size       string

	UnderReplicated, Offline int
}

type topicsPage struct {
	*listPage
	Head     template.HTML
	NewTopic string
}

type topicsHead struct{ Name, Partitions, Size sortHeader }

// sortHeader is the head of a column that sorts the list.
type sortHeader struct {
	link
	Order string // as aria-sort has it; empty unless the list is in this column's order
}

var kindChoices = choicesOf("Any", cluster.Kinds)

func showTopics(v *visit) error {
	name := v.cluster()
	filters := filterBar{
		{Name: "q", Label: "Search"},
		{Name: "owner", Label: "Owner"},
		{Name: "special", Label: "Kind", Choices: []choice{{"", "Any"}, {"true", "Special"}, {"false", "Applications'"}}},
		{Name: "unhealthy", Label: "Health", Choices: []choice{{"", "Any"}, {"true", "Unhealthy"}}},
		{Name: "idle", Label: "No write for", Choices: []choice{{"", "Any time"}, {"7d", "7 days"}, {"30d", "30 days"}}},
		{Name: "kind", Label: "Exact kind", Choices: kindChoices, Rare: true},
		{Name: "team", Label: "Team", Rare: true},
		{Name: "broker", Label: "Broker", Rare: true},
		{Name: "label", Label: "Label", Rare: true},
		{Name: "application", Label: "Application", Rare: true},
		{Name: "source", Label: "Source", Rare: true},
		{Name: "unowned", Label: "Unowned", Rare: true},
		{Name: "sort", Label: "Order", Rare: true, Choices: sortChoices},
	}
	found, status, err := filtered(v, listTopics, filters, rowsInList, name)
	if err != nil {
		return err
	}
	rows, err := v.topicRows.render(v, "topic-row", wire.Each(found.Items, newTopicRow)...)
	if err != nil {
		return err
	}
	var content topicsPage
	content.listPage, err = v.listPage("topics", filters, rows, found.Freshness, found.NextCursor)
	if err != nil {
		return err
	}
	content.Head, err = v.topicHeads.render(v, "topics-head", topicsHead{
		Name:       v.sortHeader("Name", "name"),
		Partitions: v.sortHeader("Partitions", "-partitions"),
		Size:       v.sortHeader("Size", "-size"),
	})
	if err != nil {
		return err
	}
	if v.mayRequest(name) {
		content.NewTopic = v.path("clusters", name, "new-topic")
	}
	return v.show("topics", frame{Title: "Topics", Cluster: name, Tab: "topics", Status: status}, &content)
}

var sortChoices = []choice{
	{"", "By name"},
	{"-name", "By name, from Z"},
	{"-size", "Largest first"},
	{"size", "Smallest first"},
	{"-partitions", "Most partitions"},
	{"partitions", "Fewest partitions"},
}

// sortHeader leads to the column's first order, or to the reverse if the list is in that order now.
func (v *visit) sortHeader(text, first string) sortHeader {
	column, now := strings.TrimPrefix(first, "-"), cmp.Or(v.query.Get("sort"), "name")
	header, next := sortHeader{link: link{Text: text}}, first
	switch now {
	case column:
		header.Order = "ascending"
		next = "-" + column
	case "-" + column:
		header.Order = "descending"
		next = column
	}
	if next == "name" {
		next = ""
	}
	header.To = v.hereWith("sort", next, "cursor", "")
	return header
}

func newTopicRow(t wire.TopicSummary) topicRow {
	row := topicRow{
		Name:            t.Name,
		Owner:           orZero(t.Owner),
		Severity:        orZero(t.WorstSeverity),
		Partitions:      count(int64(t.Partitions)),
		Replicas:        count(int64(t.ReplicationFactor)),
		Size:            size(t.SizeBytes),
		UnderReplicated: t.UnderReplicated,
		Offline:         t.Offline,
	}
	if t.Special {
		row.Kind = t.Kind
	}
	return row
}
