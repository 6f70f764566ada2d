package api

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/wire"
)

type numbered struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

// routerWith serves a handler of the test's own in the place of a list.
func routerWith(path string, h handler, log io.Writer) http.Handler {
	s := &Server{Gate: openGate{}, Log: slog.New(slog.NewJSONHandler(log, nil)), limits: newLimits(0)}
	r := chi.NewRouter()
	r.Use(dropSlowClients, s.observe, middleware.GetHead)
	r.Get(prefix+path, s.authenticated(h))
	return r
}

// pagesOf is a list with one row on each page. before runs ahead of each, and can fail it.
func pagesOf(count int, before func(c *call, n int) error) handler {
	return func(c *call) error {
		n := 1
		if last := readCursor[int](c.query, "test"); last != nil {
			n = *last + 1
		}
		if err := before(c, n); err != nil {
			return err
		}
		page := wire.Page[numbered]{Items: []numbered{{N: n, Text: "é\n\"x\""}}}
		if n < count {
			page.NextCursor = encodeCursor("test", &n)
		}
		return reply(c, http.StatusOK, page, nil)
	}
}

func neverFails(*call, int) error { return nil }

// download asks for /history over a real connection, and returns the error of reading the body.
func download(t *testing.T, h handler, method, protocol string) (status int, body, log string, err error) {
	t.Helper()
	var logged strings.Builder
	server := httptest.NewServer(routerWith("/history", h, &logged))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "%s %s/history?format=csv %s\r\nHost: test\r\nAuthorization: Bearer any\r\n\r\n", method, prefix, protocol)
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: method})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if protocol == "HTTP/1.0" && response.ContentLength != int64(len(data)) {
		t.Errorf("Content-Length is %d, for %d bytes", response.ContentLength, len(data))
	}
	server.Close() // waits for the handler, and so for its line in the log
	return response.StatusCode, string(data), logged.String(), err
}

const (
	numberedHeader = "\uFEFFn,text\r\n"
	numberedText   = ",\"é\r\n\"\"x\"\"\"\r\n"
)

func TestACSVHoldsEveryPageUnderOneHeader(t *testing.T) {
	_, body, _, err := download(t, pagesOf(2, neverFails), "GET", "HTTP/1.1")
	if want := numberedHeader + "1" + numberedText + "2" + numberedText; body != want || err != nil {
		t.Errorf("got %q (%v), want %q", body, err, want)
	}
}

func TestACSVThatFailsHalfwayNeverLooksWhole(t *testing.T) {
	for name, fail := range map[string]func() error{
		"an error": func() error { return errors.New("the cause") },
		"a panic":  func() error { panic("the cause") },
	} {
		failing := pagesOf(3, func(_ *call, n int) error {
			if n == 2 {
				return fail()
			}
			return nil
		})
		_, body, log, err := download(t, failing, "GET", "HTTP/1.1")
		if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasPrefix(body, numberedHeader+"1"+numberedText+"INCOMPLETE: ") {
			t.Errorf("%s: got %q (%v)", name, body, err)
		}
		if strings.Contains(body, "the cause\n") || !strings.Contains(log, "the cause") || !strings.Contains(log, `"broken_off":true`) {
			t.Errorf("%s: the cause belongs in the log alone, which has %s", name, log)
		}
	}
}

func TestACSVThatFailsAtOnceIsAProblem(t *testing.T) {
	refused := pagesOf(1, func(*call, int) error { return problem.Forbidden.New("no") })
	if status, body, _, err := download(t, refused, "GET", "HTTP/1.1"); status != 403 || !strings.Contains(body, `"code":"forbidden"`) || err != nil {
		t.Errorf("got %d %q (%v)", status, body, err)
	}
}

func TestHTTP10GetsOnlyACSVWhoseLengthIsKnown(t *testing.T) {
	if status, body, _, _ := download(t, pagesOf(1, neverFails), "GET", "HTTP/1.0"); status != 200 || body != numberedHeader+"1"+numberedText {
		t.Errorf("one page: got %d %q", status, body)
	}
	if status, body, _, _ := download(t, pagesOf(2, neverFails), "GET", "HTTP/1.0"); status != 400 || !strings.Contains(body, "use HTTP/1.1") {
		t.Errorf("two pages: got %d %q", status, body)
	}
}

func TestHEADReadsOnePageOfACSV(t *testing.T) {
	var pages int
	counted := pagesOf(3, func(*call, int) error {
		pages++
		return nil
	})
	if status, _, _, _ := download(t, counted, "HEAD", "HTTP/1.1"); status != 200 || pages != 1 {
		t.Errorf("got %d after %d pages", status, pages)
	}
}

// slowClient takes most of the deadline over each write.
type slowClient struct {
	deadlineRecorder
	t *testing.T
}

func (s *slowClient) Write(data []byte) (int, error) {
	time.Sleep(replyTimeout - time.Second)
	if time.Now().After(s.deadline) {
		s.t.Error("the deadline has cut a download that was going on")
	}
	return s.ResponseRecorder.Write(data)
}

func getFrom(h http.Handler, w http.ResponseWriter, path, accept string) {
	r := httptest.NewRequest(http.MethodGet, prefix+path, nil)
	r.Header.Set("Authorization", "Bearer any")
	r.Header.Set("Accept", accept)
	h.ServeHTTP(w, r)
}

func TestALongCSVKeepsItsDeadlineAheadAndItsFiltersStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pages = 100
		w := &slowClient{deadlineRecorder: deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}, t: t}
		since := time.Now().Add(-time.Hour)
		list := pagesOf(pages, func(c *call, n int) error {
			q := c.query
			if !q.moment("since").Equal(since) || q.flag("fresh") != (n == 1) || q.limit() != maxLimit {
				t.Errorf("page %d: since %s, fresh %t, limit %d", n, q.moment("since"), q.flag("fresh"), q.limit())
			}
			if sent := strings.Count(w.Body.String(), numberedText); sent != n-1 {
				t.Errorf("page %d is read when %d have been sent", n, sent)
			}
			return q.err()
		})
		getFrom(routerWith("/history", list, io.Discard), w, "/history?format=csv&since=1h&fresh&limit=2", "")
		if rows := strings.Count(w.Body.String(), numberedText); rows != pages {
			t.Errorf("got %d rows", rows)
		}
	})
}

func TestACSVSaysThatItsListIsStaleOrPartlyUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const header = "\uFEFFn,text,list.as_of,list.stale,list.unknown\r\n"
		list := wire.List[numbered]{Freshness: wire.Freshness{
			AsOf:    time.Now(),
			Stale:   true,
			Unknown: []wire.Unknown{{Field: "lag", Reason: "Kafka is away"}},
		}}
		h := routerWith("/clusters/{cluster}/topics", func(c *call) error {
			if c.query.limit() <= maxLimit {
				t.Error("a snapshot is read in pages, which could come from two snapshots")
			}
			return reply(c, http.StatusOK, list, nil)
		}, io.Discard)
		for _, rows := range []string{"", "1,,2000-01-01 00:00:00,true,lag: Kafka is away\r\n"} {
			w := httptest.NewRecorder()
			getFrom(h, w, "/clusters/a%22%0D%0A;%2F%C3%A9b/topics", "text/csv, text/plain;q=0.5")
			if w.Body.String() != header+rows {
				t.Errorf("got %q", w.Body)
			}
			for name, want := range map[string]string{
				"Content-Disposition": "attachment; filename=clusters-a-b-topics-20000101T000000Z-stale-partial.csv",
				asOfHeader:            "2000-01-01T00:00:00Z",
				staleHeader:           "true",
				unknownHeader:         "lag",
			} {
				if got := w.Header().Get(name); got != want {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
			list.Items = []numbered{{N: 1}}
		}
	})
}

// The bare server has no service, so a handler that did anything would answer 500.
func TestWhatIsNoListRefusesCSVBeforeDoingAnything(t *testing.T) {
	b := newBare()
	for _, route := range b.routes(t) {
		if _, isList := listRoutes()[strings.TrimPrefix(route, "GET ")]; isList {
			continue
		}
		p, _ := b.call(t, token, pathParameter.ReplaceAllString(route, "x")+"?format=csv", "not even JSON")
		if p.Status != 400 || !strings.Contains(p.Detail, "only for reading a list") {
			t.Errorf("%s: got %+v", route, p)
		}
	}
}
