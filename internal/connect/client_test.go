package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func serve(t *testing.T, handler http.HandlerFunc) (*Client, *atomic.Int32) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return New(Options{URL: server.URL, Username: "gate", Password: "hunter2"}), &calls
}

func outcome(err error) string {
	switch refusal := cluster.AsRefusal(err); {
	case err == nil:
		return "done"
	case refusal != nil:
		return refusal.Code
	case errors.Is(err, ErrNoConnector):
		return "no connector"
	case errors.Is(err, cluster.ErrNotSent):
		return "not sent"
	}
	return "open"
}

func TestAWriteIsSentOnceAndItsErrorRepeatsNothing(t *testing.T) {
	for _, c := range []struct {
		status        int
		message, want string
	}{
		{200, "", "done"},
		{307, "", "HTTP_307"},
		{400, "Connectors must be in the STOPPED state", CodeNotStopped},
		{400, "", "HTTP_400"},
		{401, "", "HTTP_401"},
		{404, "Connector x not found", "no connector"},
		{404, "HTTP 404 Not Found", CodeNoRoute},
		{500, "its tasks haven't stopped completely yet", CodeGroupNotEmpty},
		{500, "Request timed out", "open"},
		{502, "", "open"},
	} {
		client, calls := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"message":"%s password=hunter2"}`, c.message)
		})
		err := client.ResetOffsets(t.Context(), "x")
		if outcome(err) != c.want || calls.Load() != 1 || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%d %s: got %s (%v) in %d calls, want %s", c.status, c.message, outcome(err), err, calls.Load(), c.want)
		}
	}
}

func TestAConflictIsRetriedWithTheSameRequest(t *testing.T) {
	var seen atomic.Int32
	client, calls := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		got := fmt.Sprintf("%s:%s %s %s %s", user, password, r.Method, r.RequestURI, body)
		if want := `gate:hunter2 PATCH /connectors/a%2Fb%20%25%3B/offsets {"offsets":[{"partition":{"z":"<","a":1},"offset":{"n":9223372036854775807}}]}` + "\n"; got != want {
			t.Errorf("got %s", got)
		}
		if seen.Add(1) < 3 {
			w.WriteHeader(http.StatusConflict)
		}
	})
	err := client.AlterOffsets(t.Context(), "a/b %;", []cluster.ConnectorOffset{{Partition: []byte(`{"z":"<","a":1}`), Offset: []byte(`{"n":9223372036854775807}`)}})
	if err != nil || calls.Load() != 3 {
		t.Errorf("got %v in %d calls", err, calls.Load())
	}
}

func TestAWriteThatOnlyMetConflictsWasNotSent(t *testing.T) {
	client, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusConflict) })
	client.conflictTime = 2 * firstPause
	if err := client.SetState(t.Context(), "x", cluster.ConnectorStopped); outcome(err) != "not sent" || !errors.Is(err, errRebalancing) {
		t.Errorf("got %v", err)
	}
}

func TestAWriteWithoutAnAnswerIsOpenUnlessItNeverConnected(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	hung, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	cut, cutCalls := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	got := []string{
		outcome(New(Options{URL: gone.URL}).ResetOffsets(t.Context(), "x")), outcome(hung.ResetOffsets(ctx, "x")),
		outcome(cut.ResetOffsets(t.Context(), "x")), outcome(cut.ResetOffsets(t.Context(), "..")),
	}
	if strings.Join(got, ", ") != "not sent, open, open, no connector" || cutCalls.Load() != 1 {
		t.Errorf("got %q, with %d calls cut", got, cutCalls.Load())
	}
}

func TestRepliesThatAreNotConnectsAreRefused(t *testing.T) {
	for body, want := range map[string]string{"<html>hunter2": "not that of Kafka Connect", "{}": "not that of Kafka Connect", strings.Repeat(" ", largestReply+1): "larger than"} {
		client, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		if _, err := client.Server(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v", body, err)
		}
	}
}

func TestWhichVersionsChangeOffsets(t *testing.T) {
	for version, want := range map[string]bool{"2.8.1": false, "3.5.2": false, "3.6.0": true, "4.0.0": true, "7.5.3-ccs": false, "7.6.0-ce": true, "8.0.0-ccs": true, "unknown": true} {
		if got := (Server{Version: version}).ChangesOffsets(); got != want {
			t.Errorf("%s: got %t", version, got)
		}
	}
}
