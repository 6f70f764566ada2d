package console

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

const eventsPerPage = 50

type eventRow struct {
	wire.Event
	What    string // its type, in words
	Subject link
	Change  string
	Remark  string
	Outside bool
	Glass   bool
}

func (v *visit) eventRow(e wire.Event) eventRow {
	row := eventRow{Event: e, Remark: orZero(e.Detail), Outside: e.Origin == change.OriginOutside && e.Finding == nil}
	row.What = strings.Replace(strings.ToUpper(e.Type[:1])+spaced(e.Type[1:]), "Acl ", "ACL ", 1)
	if e.Cluster != nil {
		row.Subject = v.resourceLink(*e.Cluster, e.Resource)
	}
	if e.Cause != nil {
		row.Change = v.path("changes", orZero(e.ChangeID))
		row.Glass = e.BreakGlass
		if e.Type == string(change.ChangeRequested) {
			row.Remark = e.Reason
		}
	}
	return row
}

func historyFilters() filterBar {
	return filterBar{
		{Name: "cluster", Label: "Cluster"},
		{Name: "topic", Label: "Topic"},
		{Name: "actor", Label: "Who"},
		{Name: "type", Label: "Event", Choices: choicesOf("Any", change.EventTypes)},
		{Name: "origin", Label: "Made", Choices: []choice{{"", "Anywhere"}, {change.OriginChange, "By a change"}, {change.OriginOutside, "Outside"}}},
		{Name: "break_glass", Label: "Break-glass", Choices: []choice{{"", "Either"}, {"true", "Only"}, {"false", "Without"}}},
		{Name: "since", Label: "Since", Hint: "Date, or 24h"},
		{Name: "until", Label: "Until", Hint: "Date, or 24h"},
		{Name: "field", Label: "Field", Rare: true},
		{Name: "change_id", Label: "Change", Rare: true},
	}
}

func showHistory(v *visit) error {
	filters := historyFilters()
	found, status, err := filtered(v, listHistory, filters, eventsPerPage)
	if err != nil {
		return err
	}
	return v.show("history", frame{Title: "History", Section: "history", Status: status}, struct {
		Filters filterBar
		Events  []eventRow
		Pager   pager
		CSV     string
	}{
		Filters: filters,
		Events:  wire.Each(found.Items, v.eventRow),
		Pager:   v.cursorPager("events", found.NextCursor),
		CSV:     withQuery(v.path("history.csv"), v.filters(filters.names()...)),
	})
}

func downloadHistory(v *visit) error {
	return v.call.Download(Request{Route: string(listHistory), Query: v.filters(historyFilters().names()...)})
}
