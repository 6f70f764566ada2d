package api

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/wire"
)

const token = "s3cret-token"

// bare is a server with no service behind it: a request that gets that far panics.
type bare struct {
	http.Handler
	log bytes.Buffer
}

func newBare() *bare {
	b := &bare{}
	gate := auth.NewGate(config.Auth{Tokens: []config.Token{{Subject: "alice", SHA256: sha256.Sum256([]byte(token))}}})
	b.Handler = (&Server{Gate: gate, Log: slog.New(slog.NewJSONHandler(&b.log, nil))}).Handler()
	return b
}

func (b *bare) call(t *testing.T, bearer, route, body string) (wire.Problem, http.Header) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, recorder := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+bearer)
	b.ServeHTTP(recorder, request)
	var p wire.Problem
	err := json.Unmarshal(recorder.Body.Bytes(), &p)
	if header := recorder.Header(); err != nil || p.Status != recorder.Code || p.RequestID != header.Get(requestIDHeader) || header.Get("Content-Type") != "application/problem+json" {
		t.Fatalf("%s: %d %s is no problem document (%v)", route, recorder.Code, recorder.Body, err)
	}
	return p, recorder.Header()
}

func (b *bare) routes(t *testing.T) (routes []string) {
	err := chi.Walk(b.Handler.(chi.Routes), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(path, prefix) {
			routes = append(routes, method+" "+path)
		}
		return nil
	})
	if err != nil || len(routes) == 0 {
		t.Fatalf("found %d routes: %v", len(routes), err)
	}
	return routes
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestEveryRouteNeedsAToken(t *testing.T) {
	b := newBare()
	for _, route := range b.routes(t) {
		for _, bearer := range []string{"", token + "x"} {
			if p, header := b.call(t, bearer, pathParameter.ReplaceAllString(route, "x"), ""); p.Status != 401 || header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s with %q: got %+v", route, bearer, p)
			}
		}
	}
	if strings.Contains(b.log.String(), token) {
		t.Error("the log holds a token")
	}
}

func TestEveryRouteIsInTheOpenAPIDocument(t *testing.T) {
	var document struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal(docs.OpenAPI, &document); err != nil {
		t.Fatal(err)
	}
	var documented []string
	for path, methods := range document.Paths {
		for method := range methods {
			if strings.HasPrefix(path, prefix) {
				documented = append(documented, strings.ToUpper(method)+" "+path)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(newBare().routes(t))), slices.Sorted(slices.Values(documented))); diff != "" {
		t.Errorf("run make generate (-served +documented):\n%s", diff)
	}
}

func TestRefusalsBeforeTheService(t *testing.T) {
	const topics = prefix + "/clusters/x/topics"
	for _, c := range []struct{ route, body, code, says string }{
		{"GET /nothing", "", "not-found", "/docs"},
		{"PUT " + topics + "/a", "", "method-not-allowed", "GET or PATCH or DELETE"},
		{"GET " + topics + "/a%00", "", "bad-request", "NUL"},
		{"GET " + topics + "?ownr=a", "", "unknown-parameter", `"owner"`},
		{"DELETE " + topics + "/a?dry-run=true", "", "unknown-parameter", `"dry_run"`},
		{"DELETE " + topics + "/a", `{"dryRun": true}`, "unknown-field", `"dry_run"`},
		{"POST " + topics + "?reason=a", `{"name": "a", "reason": "b"}`, "bad-request", "keep one"},
		{"POST " + topics, `{"name": `, "invalid-json", "line 1"},
		{"POST " + topics, strings.Repeat(" ", maxBody+1), "body-too-large", "8 MiB"},
		{"POST " + prefix + "/clusters/x/changes", "", "bad-request", "operations is missing"},
		{"POST " + prefix + "/changes/x/approve", "", "bad-request", "digest is missing"},
	} {
		if p, _ := newBare().call(t, token, c.route, c.body); p.Code != c.code || !strings.Contains(p.Detail, c.says) {
			t.Errorf("%s: got %+v, want %s that says %q", c.route, p, c.code, c.says)
		}
	}
}

func TestPanicIsAProblemWhoseCauseIsOnlyLogged(t *testing.T) {
	b := newBare()
	p, _ := b.call(t, token, "GET "+prefix+"/history", "")
	if log := b.log.String(); p.Code != "internal" || strings.Contains(p.Detail, "nil pointer") || !strings.Contains(log, "nil pointer") || !strings.Contains(log, p.RequestID) {
		t.Errorf("got %+v, and the log:\n%s", p, log)
	}
}
