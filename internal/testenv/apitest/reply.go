package apitest

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/wire"
)

// Reply is an answer that has been checked against the OpenAPI document. Its methods end the test
// on a status other than the one wanted.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	t    testing.TB
	call string
}

// Want requires a status.
func (r Reply) Want(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d\n%s", r.call, r.Status, status, r.Body)
	}
	return r
}

// Decode reads a JSON reply that has this status.
func Decode[T any](r Reply, status int) (value T) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.Want(status).Body), &value))
	return value
}

// Change reads a change.
func (r Reply) Change(status int) wire.Change {
	r.t.Helper()
	return Decode[wire.Change](r, status)
}

// Problem reads a problem with this status and code, whose detail holds each of the phrases.
func (r Reply) Problem(status int, code string, phrases ...string) wire.Problem {
	r.t.Helper()
	p := Decode[wire.Problem](r, status)
	if p.Code != code || p.Status != status || p.RequestID != r.Header.Get("X-Request-Id") {
		r.t.Fatalf("%s: want a problem with code %s, status %d and the reply's request id\n%s", r.call, code, status, r.Body)
	}
	Contains(r.t, p.Detail, phrases...)
	return p
}

// All follows a list's cursors to its end.
func All[T any](c Client, path string) []T {
	c.t.Helper()
	if !strings.Contains(path, "?") {
		path += "?"
	}
	page := Decode[wire.Page[T]](c.Get(path), http.StatusOK)
	items := page.Items
	for page.NextCursor != nil {
		page = Decode[wire.Page[T]](c.Get(path+"&cursor="+*page.NextCursor), http.StatusOK)
		items = append(items, page.Items...)
	}
	return items
}

// Equal reports a difference. An empty slice or map equals a nil one.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains reports each phrase that the text lacks.
func Contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// Lacks reports each phrase that the text holds.
func Lacks(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q should not be in:\n%s", phrase, text)
		}
	}
}
