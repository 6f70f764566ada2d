package api

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// readAll reads one parameter of each type, and words what it got.
func readAll(q *query) string {
	got := fmt.Sprintf("reason=%q dry_run=%t limit=%d state=%s", q.text("reason"), q.flag("dry_run"), q.limit(), anyOf(q, "state", change.StoredStates))
	if since := q.moment("since"); since != nil {
		got += " since=" + since.UTC().Format(time.RFC3339)
	}
	if wait := q.wait(""); wait != nil {
		got += " wait=" + wait.String()
	}
	return got
}

func TestQueryValues(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                `reason="" dry_run=false limit=100 state=[]`,
		"reason=a;b+c&reason=a;b+c":       `reason="a;b c"`,
		"dry_run":                         "dry_run=true",
		"dry_run=False":                   "dry_run=false",
		"limit=1000":                      "limit=1000",
		"state=stale,failed&state=stale":  "state=[failed stale]",
		"state=appl*":                     "state=[applied applying]",
		"since=2026-01-31":                "since=2026-01-31T00:00:00Z",
		"since=2026-01-31T09:00:00+02:00": "since=2026-01-31T07:00:00Z",
		"wait=10m":                        "wait=10m0s",
	} {
		q := parseQuery(raw)
		if got := readAll(q); !strings.Contains(got, want) || q.err() != nil {
			t.Errorf("%s: got %s, %v; want %s", raw, got, q.err(), want)
		}
	}
}

func TestQueryFaults(t *testing.T) {
	for raw, says := range map[string]string{
		"dryrun=true": `did you mean "dry_run"`, "dry_run=yes": "true or false", "dry_run=true&dry_run=false": "twice",
		"limit=0": "from 1 to 1000", "limit=1001": "from 1 to 1000", "state=pendng": `did you mean "pending"`,
		"since=yesterday": "a duration before now", "wait=11m": "at most 10m", "wait=-1s": "such as 30s", "wait=": "such as 30s",
		"reason=100%": "%25", "reason=%00": "NUL", "reason=%ff": "UTF-8",
	} {
		q := parseQuery(raw)
		readAll(q)
		if p := problem.As(q.err()); p == nil || p.Status != 400 || len(p.Faults) != 1 || !strings.Contains(p.Detail, says) {
			t.Errorf("%s: got %v, want %q", raw, q.err(), says)
		}
	}
}

func TestCursorWorksOnlyInItsOwnList(t *testing.T) {
	token := *encodeCursor("history", new(int64(1<<62+1)))
	if got := readCursor[int64](parseQuery("cursor="+token), "history"); got == nil || *got != 1<<62+1 {
		t.Errorf("got %v", got)
	}
	for _, bad := range []string{token[:len(token)-4], "!", *encodeCursor("history after", new(1)), *encodeCursor("history", new("1"))} {
		if q := parseQuery("cursor=" + bad); readCursor[int64](q, "history") != nil || !problem.BadRequest.Is(q.err()) {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestPrefersText(t *testing.T) {
	for accept, want := range map[string]bool{
		"": false, "*/*": false, "text/plain": true, "Text/Plain; charset=utf-8": true, "text/plain;q=0": false,
		"application/json, text/plain, */*": false, "application/json;q=0.5, text/plain": true,
	} {
		if prefersText(accept) != want {
			t.Errorf("%q: want %t", accept, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("reason=a&limit=5&state=a*,stale&since=24h&wait=1s&dry_run")
	f.Add("cursor=" + *encodeCursor("changes", new("a\x00")))
	f.Fuzz(func(t *testing.T, raw string) {
		q := parseQuery(raw)
		readAll(q)
		if last := readCursor[string](q, "changes"); last != nil && !isText(*last) || !isText(q.text("reason")) {
			t.Error("a value would be refused by Postgres")
		}
		if err := q.err(); err != nil && problem.As(err).Status != 400 {
			t.Errorf("got %#v", err)
		}
	})
}

func FuzzCursorSurvivesAURL(f *testing.F) {
	f.Add("orders.created")
	f.Add("?>~é")
	f.Fuzz(func(t *testing.T, last string) {
		if !isText(last) || strings.Contains(last, `\`) { // no id or name holds these
			return
		}
		token := *encodeCursor("changes", &last)
		if got := readCursor[string](parseQuery("cursor="+token), "changes"); got == nil || *got != last || url.QueryEscape(token) != token {
			t.Errorf("%q came back from %s as %v", last, token, got)
		}
	})
}
