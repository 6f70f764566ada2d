package e2e

import (
	"encoding/csv"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// sheet is a CSV as a spreadsheet reads it.
type sheet struct {
	header []string
	rows   [][]string
}

func sheetOf(t *testing.T, reply apitest.Reply) sheet {
	t.Helper()
	text, marked := strings.CutPrefix(reply.Want(200).Body, "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if !marked || err != nil || len(rows) == 0 {
		t.Fatalf("no table with a byte order mark and a header (%v):\n%s", err, reply.Body)
	}
	return sheet{header: rows[0], rows: rows[1:]}
}

func (s sheet) column(name string) []string {
	return wire.Each(s.rows, func(row []string) string { return row[slices.Index(s.header, name)] })
}

func TestEveryListComesAsCSV(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Options{
		Brokers: apitest.Story(t).Brokers,
		Cluster: "connect: [{name: workers, config_topic: w-configs, offset_topic: w-offsets, status_topic: w-status}]",
	})
	var storage []object
	for _, name := range []string{"w-configs", "w-offsets", "w-status"} {
		storage = append(storage, object{"op": "create", "topic": name, "partitions": 1, "configs": configs{"cleanup.policy": "compact"}})
	}
	s.Apply(storage...)
	s.Admin.Post("/tokens", nil).Want(201)
	s.Admin.Get(topics + "?fresh").Want(200)

	fill := strings.NewReplacer(
		apitest.Prefix, "",
		"{cluster}", "main",
		"{connect_cluster}", "workers",
		"{topic}", "w-configs",
		"entities?", "entities?cluster=main&",
	)
	var lists int
	for pattern, item := range apitest.Document(t).Paths.Map() {
		if item.Get == nil || item.Get.Responses.Value("200") == nil {
			continue
		}
		answer := item.Get.Responses.Value("200").Value.Content["application/json"]
		if answer == nil || answer.Schema.Value.Properties["items"] == nil {
			continue
		}
		lists++
		path := fill.Replace(pattern + "?")
		// The observer adds to the history meanwhile.
		before := len(apitest.All[any](s.Admin, path))
		table := sheetOf(t, s.Admin.Get(path+"format=csv"))
		if after := len(apitest.All[any](s.Admin, path)); len(table.rows) < min(before, after) || len(table.rows) > max(before, after) {
			t.Errorf("%s has %d rows for %d items", pattern, len(table.rows), after)
		}
		for field := range answer.Schema.Value.Properties["items"].Value.Items.Value.Properties {
			if !slices.ContainsFunc(table.header, func(name string) bool { return name == field || strings.HasPrefix(name, field+".") }) {
				t.Errorf("%s has no column for %s", pattern, field)
			}
		}
		apitest.Equal(t, pattern+" documents csv", slices.Contains(item.Get.Parameters.GetByInAndName("query", "format").Schema.Value.Enum, "csv"), true)
	}
	apitest.Equal(t, "lists were found", lists >= 17, true)
}

func TestACSVHasAllPagesWithinTheCallersRightsAndFilters(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Options{Brokers: apitest.Simulated(t).Brokers})
	// Two events in three are Scoped's to see, which makes two pages.
	openSQLSession(t, s.Options.Database).run(`
		WITH head AS (UPDATE history_head SET position = position + 1800 RETURNING position),
		made AS (SELECT position - i AS position, CASE WHEN i % 3 = 0 THEN 'orders' ELSE 'payments.a' END AS topic FROM head, generate_series(0, 1799) i),
		indexed AS (INSERT INTO history_terms SELECT 'topic:' || topic, position FROM made)
		INSERT INTO history SELECT position, now(), 'topic.purged', '', 'main', '', ARRAY[topic],
			json_build_object('position', position, 'cluster', 'main', 'topics', ARRAY[topic]), '' FROM made`)
	positions := func(events []wire.Event) []string {
		return wire.Each(events, func(e wire.Event) string { return strconv.FormatInt(e.Position, 10) })
	}
	const purges = "/history?type=topic.purged"
	want := positions(s.Scoped.History("type=topic.purged&limit=1000"))
	apitest.Equal(t, "events in the scope", len(want), 1200)
	apitest.Equal(t, "whatever the limit", sheetOf(t, s.Scoped.Get(purges+"&format=csv&limit=2")).column("position"), want)

	cursor := *apitest.Decode[wire.Page[wire.Event]](s.Scoped.Get(purges+"&limit=5"), 200).NextCursor
	apitest.Equal(t, "from a cursor", sheetOf(t, s.Scoped.Get(purges+"&format=csv&cursor="+cursor)).column("position"), want[5:])
	slices.Reverse(want)
	apitest.Equal(t, "oldest first", sheetOf(t, s.Scoped.Get(purges+"&format=csv&after=0")).column("position"), want)

	s.Scoped.Get("/webhooks?format=csv").Problem(403, "forbidden")
	s.Scoped.Get("/history?format=csv&orign=change").Problem(400, "unknown-parameter", `"origin"`)
}

func TestUsersTextStaysTextInACSV(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Options{Brokers: apitest.Simulated(t).Brokers})
	s.Apply(object{"op": "create", "topic": "-sum", "description": "=1+1, \"Grüße\";@x", "configs": configs{"retention.ms": "-1"}})
	table := sheetOf(t, s.Viewer.Get(topics+"?format=csv&q=-sum"))
	apitest.Equal(t, "name", table.column("name"), []string{"'-sum"})
	apitest.Equal(t, "description", table.column("description"), []string{"'=1+1, \"Grüße\";'@x"})
	apitest.Contains(t, table.column("configs")[0], "retention.ms=-1")
	apitest.Equal(t, "stale", table.column("list.stale"), []string{"false"})

	s.Requester.Request(remove("-sum")).Change(202)
	pending := sheetOf(t, s.Viewer.Get("/changes?format=csv&state=pending"))
	apitest.Equal(t, "awaiting", pending.column("awaiting"), []string{"1 from the platform"})
}

func TestChangesAreFilteredByWhenTheyWereFiled(t *testing.T) {
	s, ids := withFourChanges(t)
	filed := s.Admin.Get("/changes/" + ids[1]).Change(200).CreatedAt
	second := url.QueryEscape(filed.Format(time.RFC3339Nano))
	for query, want := range map[string][]int{
		"limit=1&since=" + second:              {3, 2, 1},
		"until=" + second:                      {1, 0},
		"since=" + second + "&until=" + second: {1},
		"topic=orders.created&since=" + second: {2},
		"since=24h":                            {3, 2, 1, 0},
		"until=2020-01-01":                     nil,
	} {
		apitest.Equal(t, query, changeIDs(s.Admin.Changes(query)), wire.Each(want, func(i int) string { return ids[i] }))
	}
	s.Admin.Get("/changes?since=yesterday").Problem(400, "bad-request", "24h")
}

func TestOriginAndBreakGlassFilterTheHistoryOfARelease(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, dir string) {
		s := apitest.Start(t, apitest.Options{
			Name:     "other",
			Brokers:  apitest.Simulated(t).Brokers,
			Database: restoreRelease(t, dir),
			Config:   "auth: {grants: [{to: [alice], role: break-glass}]}",
		})
		// The release's own code wrote every event of the cluster "main".
		const released = "cluster=main&limit=7"
		all := s.Admin.History(released)
		for _, origin := range []string{"change", "outside"} {
			want := slices.DeleteFunc(slices.Clone(all), func(e wire.Event) bool { return e.Origin != origin })
			apitest.Equal(t, "it wrote some of origin "+origin, len(want) > 0, true)
			apitest.Equal(t, origin, s.Admin.History(released+"&origin="+origin), want)
		}
		apitest.Equal(t, "without break-glass", s.Admin.History(released+"&break_glass=false"), all)

		urgent := s.Admin.Post("/clusters/other/topics?break_glass&reason=outage&wait=30s", object{"name": "urgent"}).Change(200)
		const steps = "type=change.*,topic.*"
		apitest.Equal(t, "with break-glass", s.Admin.History(steps+"&break_glass"), s.Admin.History(steps+"&change_id="+*urgent.ID))
		s.Admin.Get("/history?origin=outsde").Problem(400, "bad-request", `"outside"`)
	})
}
