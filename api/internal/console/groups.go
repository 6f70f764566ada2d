package console

import (
	"html/template"
	"net/url"
	"time"

	"github.com/topicgate/topicgate/internal/wire"
)

const (
	offsetsPerPage = 100
	membersPerPage = 25
)

type groupRow struct {
	Name    string
	Path    string // the name as part of an address
	State   string
	Members int
	Topics  string
	Lag     string
	Bar     int64
}

func newGroupRow(g wire.Group, largestLag int64) groupRow {
	row := groupRow{
		Name:    g.Name,
		Path:    url.PathEscape(g.Name),
		State:   g.State,
		Members: len(g.Members),
		Topics:  some(topicsOf(g), 2),
		Lag:     number(g.Lag),
		Bar:     percent(g.Lag, largestLag),
	}
	if len(g.Offsets) == 0 && len(g.Unknown) == 0 {
		row.Lag = "no offsets"
	}
	return row
}

func showGroups(v *visit) error {
	name := v.cluster()
	filters := filterBar{
		{Name: "q", Label: "Search"},
		{Name: "topic", Label: "Reads the topic"},
		{Name: "state", Label: "State", Choices: choicesOf("Any", []string{"Stable", "Empty"})},
	}
	found, status, err := filtered(v, listGroups, filters, rowsInList, name)
	if err != nil {
		return err
	}
	var largestLag int64
	for i := range found.Items {
		largestLag = max(largestLag, orZero(found.Items[i].Lag))
	}
	rows, err := v.groupRows.render(v, "group-row", wire.Each(found.Items, func(g wire.Group) groupRow { return newGroupRow(g, largestLag) })...)
	if err != nil {
		return err
	}
	content, err := v.listPage("groups", filters, rows, found.Freshness, found.NextCursor)
	if err != nil {
		return err
	}
	return v.show("groups", frame{Title: "Groups", Cluster: name, Tab: "groups", Status: status}, content)
}

func topicsOf(g wire.Group) []string {
	return distinct(wire.Each(g.Offsets, func(o wire.GroupOffset) string { return o.Topic }))
}

type groupPage struct {
	wire.Group
	Cluster     string
	Behind      string
	Reset       string
	FindingRows template.HTML
	LargestLag  int64
	OffsetPager pager
	MemberCount int
	MemberPager pager
}

func showGroup(v *visit) error {
	cluster := v.cluster()
	group, err := getGroup.get(v, nil, cluster, v.call.Param("group"))
	if err != nil {
		return err
	}
	content := &groupPage{Group: group, Cluster: cluster, MemberCount: len(group.Members)}
	if content.FindingRows, err = v.liveFindings(group.Findings); err != nil {
		return err
	}
	if group.Lag != nil && *group.Lag == 0 || len(group.Offsets) == 0 {
		content.Behind = "none"
	} else if seconds := group.LagSeconds; seconds != nil {
		content.Behind = roughSpan(time.Duration(*seconds) * time.Second)
	}
	if v.mayRequest(cluster) {
		query := url.Values{"group": {group.Name}}
		if topics := topicsOf(group); len(topics) == 1 {
			query.Set("topic", topics[0])
		}
		content.Reset = withQuery(v.path("clusters", cluster, "reset"), query)
	}
	for _, offset := range group.Offsets {
		content.LargestLag = max(content.LargestLag, orZero(offset.Lag))
	}
	content.Offsets, content.OffsetPager = cut(v, "offsets", group.Offsets, offsetsPerPage)
	content.Members, content.MemberPager = cut(v, "members", group.Members, membersPerPage)
	return v.show("group", frame{Title: group.Name, Cluster: cluster, Tab: "groups"}, content)
}
