package console

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	changesInSection = 8
	changesInList    = 50
)

type inboxSection struct {
	Title   string
	Empty   string
	Changes []wire.ChangeSummary
	More    string // leads to all of them, if these are not all

	filter url.Values
}

// showInbox puts first what the person has come for: an approver to approve, and anyone else to follow their own requests.
func showInbox(v *visit) error {
	waiting := &inboxSection{
		Title:  "Waiting for you",
		Empty:  "Nothing is waiting for your approval.",
		filter: url.Values{"awaiting": {"me"}},
	}
	mine := &inboxSection{
		Title:  "Your requests",
		Empty:  "You have asked for nothing yet.",
		filter: url.Values{"requested_by": {v.caller.Subject}},
	}
	if v.caller.Holds(access.Requester) {
		mine.Empty += " A request begins at a cluster, a topic or a group."
	}
	running := &inboxSection{
		Title:  "Running",
		Empty:  "No change is running.",
		filter: url.Values{"state": {string(change.Approved) + "," + string(change.Applying)}},
	}
	sections := []*inboxSection{mine, running}
	if v.caller.CanApprove() {
		sections = []*inboxSection{waiting, mine, running}
	}
	for _, section := range sections {
		query := maps.Clone(section.filter)
		query.Set("limit", strconv.Itoa(changesInSection))
		found, err := listChanges.get(v, query)
		if err != nil {
			return err
		}
		section.Changes = found.Items
		if found.NextCursor != nil {
			section.More = withQuery(v.path("changes"), section.filter)
		}
	}
	return v.show("inbox", frame{Title: "Inbox", Section: "inbox"}, struct {
		Sections  []*inboxSection
		HasRights bool
	}{sections, len(v.caller.Grants) > 0})
}

func showChanges(v *visit) error {
	filters := filterBar{
		{Name: "state", Label: "State", Choices: choicesOf("Any", change.StoredStates)},
		{Name: "risk", Label: "Risk", Choices: choicesOf("Any", change.Risks)},
		{Name: "cluster", Label: "Cluster"},
		{Name: "topic", Label: "Topic"},
		{Name: "requested_by", Label: "Requested by"},
		{Name: "awaiting", Label: "Waiting for", Choices: []choice{{"", "Anyone"}, {"me", "Me"}}},
	}
	found, status, err := filtered(v, listChanges, filters, changesInList)
	if err != nil {
		return err
	}
	return v.show("changes", frame{Title: "Changes", Section: "changes", Status: status}, struct {
		Filters filterBar
		Changes []wire.ChangeSummary
		Pager   pager
	}{filters, found.Items, v.cursorPager("changes", found.NextCursor)})
}
