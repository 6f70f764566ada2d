package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func changeIDs(changes []wire.ChangeSummary) []string {
	return wire.Each(changes, func(c wire.ChangeSummary) string { return *c.ID })
}

// withFourChanges files these, in order: an applied update, a rejected delete, a pending growth, and a pending create on "other".
func withFourChanges(t *testing.T) (*apitest.Service, []string) {
	t.Helper()
	t.Parallel()
	brokers := apitest.Simulated(t).Brokers
	s := apitest.Start(t, apitest.Options{Brokers: brokers, Config: "clusters: [{name: other, brokers: ['" + brokers[0] + "']}]"})
	first := s.Apply(set("orders.created", "retention.ms", "30d"), object{"op": "update", "topic": "orders.shipped", "owner": "depot"})
	second := s.Admin.Request(remove("orders.shipped")).Change(202)
	s.SecondAdmin.Post(apitest.Path(second)+"/reject", nil).Want(200)
	third := s.Admin.Request(grow("orders.created", 7)).Change(202)
	fourth := s.Requester.Post("/clusters/other/topics", object{"name": "invoices"}).Change(202)
	return s, []string{*first.ID, *second.ID, *third.ID, *fourth.ID}
}

func TestChangeFilters(t *testing.T) {
	s, ids := withFourChanges(t)
	for query, want := range map[string][]int{
		"":                             {3, 2, 1, 0},
		"limit=1":                      {3, 2, 1, 0},
		"cluster=other":                {3},
		"state=pending":                {3, 2},
		"state=applied,rejected":       {1, 0},
		"state=applied&state=rejected": {1, 0},
		"risk=high":                    {1},
		"risk=low&cluster=main":        {0},
		"topic=orders.shipped":         {1, 0},
		"topic=orders":                 nil,
		"topic='+OR+1=1--":             nil,
		"requested_by=alice&limit=1":   {2, 1},
		"awaiting=me":                  {3},
	} {
		apitest.Equal(t, query, changeIDs(s.Admin.Changes(query)), wire.Each(want, func(i int) string { return ids[i] }))
	}
	apitest.Equal(t, "awaiting an approver", changeIDs(s.Approver.Changes("awaiting=me")), []string{ids[3], ids[2]})
	apitest.Equal(t, "awaiting a viewer", changeIDs(s.Viewer.Changes("awaiting=me")), nil)
	s.Viewer.Get("/changes?state=pendng").Problem(400, "bad-request", `"pending"`)
}

func TestHistoryFilters(t *testing.T) {
	s, ids := withFourChanges(t)
	// ofChanges names the events that changes caused, as "change's number type".
	ofChanges := func(query string) (events []string) {
		for _, e := range s.Viewer.History(query) {
			if e.ChangeID != nil && !strings.HasPrefix(e.Type, "finding.") {
				events = append(events, fmt.Sprint(slices.Index(ids, *e.ChangeID), " ", e.Type))
			}
		}
		return events
	}
	rejection := s.Viewer.History("type=change.rejected")[0]
	at := rejection.At.Format(time.RFC3339Nano)
	for query, want := range map[string][]string{
		"cluster=other":                          {"3 change.requested"},
		"topic=orders.shipped&type=topic.*":      {"0 topic.updated"},
		"topic=orders.shipped&actor=alice":       {"1 change.requested"},
		"actor=anna":                             {"0 change.approved"},
		"type=change.applied,change.rejected":    {"1 change.rejected", "0 change.applied"},
		"field=owner":                            {"0 topic.updated"},
		"field=retention.ms":                     {"0 topic.updated"},
		"field=configs.retention.ms":             {"0 topic.updated"},
		"field=description":                      nil,
		"change_id=" + ids[1]:                    {"1 change.rejected", "1 change.requested"},
		"since=" + at:                            {"3 change.requested", "2 change.requested", "1 change.rejected"},
		"type=change.requested&until=" + at:      {"1 change.requested", "0 change.requested"},
		"since=24h&actor=bob":                    {"1 change.rejected"},
		"until=2020-01-01":                       nil,
		fmt.Sprint("after=", rejection.Position): {"2 change.requested", "3 change.requested"},
	} {
		apitest.Equal(t, query, ofChanges(query), want)
		apitest.Equal(t, query+", page by page", ofChanges(query+"&limit=1"), want)
	}
	s.Viewer.Get("/history?since=yesterday").Problem(400, "bad-request", "24h")
	s.Viewer.Get("/history?type=topic.create").Problem(400, "bad-request", `"topic.created"`)

	hashes := map[string]bool{}
	for i, event := range s.Viewer.History("after=0&limit=3") {
		if event.Position != int64(i+1) || event.Hash == "" || hashes[event.Hash] {
			t.Errorf("event %d has position %d and hash %q; want no gap, and a hash of its own", i+1, event.Position, event.Hash)
		}
		hashes[event.Hash] = true
	}
}
